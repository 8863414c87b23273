"""Themes as HTML: a table of them, and one theme's clauses in their texts."""

from collections.abc import Mapping

import pandas as pd

from aspectlens.corpus.describe import short_detail
from aspectlens.display import palette
from aspectlens.display.html import as_html, aspect_key, button
from aspectlens.display.prose import counted
from aspectlens.study import Study
from pages.shared.markup.summaries import quote_in_context

NO_ASPECT = "no aspect"
_FEW_TEXTS = 30


def theme_table(study: Study, counts: pd.DataFrame, total: int, trends: Mapping[str, str]) -> str:
    """The action is "theme", with its name. `trends` has HTML for some of the names."""
    rows, most = [], counts["texts"].max()
    for one in counts.to_dict("records"):
        name, texts = one["theme"], one["texts"]
        color = palette.sentiment_color(one["sentiment"], study.lens.sentiments)
        rows.append(
            f'<tr><td dir="auto">{button(as_html(name), "theme", name, "al-link")}'
            f'<p class="al-small">“{as_html(one["quote"])}”</p></td>'
            f"<td>{aspect_label(study, one['aspect'])}</td>"
            f"<td>{button(counted(texts, 'text'), 'theme', name)} {share(texts, total)}"
            f'<div class="al-meter"><div style="width:{texts / most:.1%};background:{color}"></div>'
            f"</div></td>{f'<td>{trends.get(name, str())}</td>' if trends else ''}</tr>"
        )
    titles = ["Theme", "Aspect", "Said in", *["Trend"] * bool(trends)]
    head = "".join(f"<th>{title}</th>" for title in titles)
    return f'<table class="al-table al-themes"><tr>{head}</tr>{"".join(rows)}</table>'


def period_bars(counts: pd.Series, totals: pd.Series, color: str) -> str:
    """A theme's share of each period's texts. With few texts it is pale, and with none blank."""
    shares = counts / totals.clip(lower=1)
    is_sure = totals >= min(_FEW_TEXTS, totals.max())
    top = shares[is_sure].max() or shares.max() or 1
    bars = (
        f'<span title="{as_html(str(period))}: {counts[period]:,} of {counted(texts, "text")}">'
        f'<i style="height:{min(shares[period] / top, 1):.0%};background:{color};'
        f'opacity:{1 if is_sure[period] else 0.3}"></i></span>'
        if texts
        else f'<span class="empty" title="{as_html(str(period))}: no texts"></span>'
        for period, texts in zip(totals.index, totals, strict=True)
    )
    ends = as_html(f"Share of texts, {totals.index[0]} to {totals.index[-1]}")
    return f'<div class="al-periods" role="img" aria-label="{ends}">{"".join(bars)}</div>'


def aspect_label(study: Study, aspect: str) -> str:
    if aspect:
        return aspect_key(study.aspects, aspect)
    return f'<span class="al-absent">{NO_ASPECT}</span>'


def share(texts: int, total: int) -> str:
    return f"{texts / total:.1%}" if texts / total >= 0.0005 else "under 0.1%"


def clause_list(study: Study, clauses: pd.DataFrame) -> str:
    """The action is "clause", with its label in the table's index."""
    items = []
    for at, id, field, start, end in clauses[["id", "field", "start", "end"]].itertuples():
        record = study.record(id)
        items.append(
            f"<li>{quote_in_context(record[field], start, end)}"
            f'<span class="al-small">{as_html(short_detail(record))}</span>'
            f"{button('Read', 'clause', str(at))}</li>"
        )
    return f'<ul class="al-theme-clauses">{"".join(items)}</ul>'
