"""Summaries as HTML: quotes on cards, and generated sentences beside their sources."""

from collections.abc import Sequence

from aspectlens.display import palette
from aspectlens.display.html import as_html, aspect_key, button, columns
from aspectlens.display.prose import counted
from aspectlens.features.abstractive import WrittenSummary
from aspectlens.features.audit.wording import one_aspect
from aspectlens.features.summaries.sections import NOTHING_TO_QUOTE, Section, in_brief
from aspectlens.features.summaries.summary import Summary, differences_of
from aspectlens.study import Study, view_of

_CONTEXT = 90  # characters on each side of a quote


def summary_cards(study: Study, sections: Sequence[Section]) -> str:
    """The actions are "quote" and "agreeing", each with "SECTION QUOTE" as two positions."""
    cards = []
    for number, (title, summary, aspect) in enumerate(sections):
        heading = as_html(title) if aspect is None else aspect_key(study.aspects, aspect)
        keywords = "".join(f"<span>{as_html(keyword)}</span>" for keyword in summary.keywords)
        rows = summary.sentences[["text", "sentiment", "support"]].to_numpy()
        quotes = "".join(
            _quote(study, f"{number} {at}", why, *rows[at])
            for at, why in enumerate(differences_of(summary))
        )
        cards.append(
            f'<article class="al-card al-summary"><h3 dir="auto">{heading}</h3>'
            f'<p class="al-small">{as_html(in_brief(summary))}</p>{_share_bars(summary)}'
            f'{_corrected(study, aspect)}<p class="al-keywords">{keywords}</p>'
            + (f"<ul>{quotes}</ul>" if quotes else f'<p class="al-absent">{NOTHING_TO_QUOTE}</p>')
            + "</article>"
        )
    return columns(cards, "wide" if len(cards) > 3 else "")


def quote_in_context(source: str, start: int, end: int) -> str:
    before, after = source[max(start - _CONTEXT, 0) : start], source[end : end + _CONTEXT]
    opening = "…" + before.partition(" ")[2] if start > _CONTEXT else before
    closing = after.rpartition(" ")[0] + "…" if end + _CONTEXT < len(source) else after
    return (
        f'<blockquote class="al-quoted" dir="auto">{as_html(opening)}'
        f"<mark>{as_html(source[start:end])}</mark>{as_html(closing)}</blockquote>"
    )


def _quote(study: Study, place: str, why: str, text: str, sentiment: str, support: int) -> str:
    names = study.lens.sentiments
    color, mark = palette.sentiment_color(sentiment, names), ""
    if sentiment:
        mark = (
            f'<i class="al-sentiment" role="img" aria-label="{as_html(sentiment)}" '
            f'data-mark="{as_html(palette.sentiment_mark(sentiment, names))}" '
            f'style="background:{color}"></i>'
        )
    count = button(counted(support, "text"), "agreeing", place) if support > 1 else ""
    quote = button(f"“{as_html(text)}”{mark}", "quote", place, "al-link")
    heading = f'<li class="al-difference" dir="auto">{as_html(why)}</li>' * bool(why)
    return f'{heading}<li style="border-color:{color}"><span dir="auto">{quote}</span>{count}</li>'


def _corrected(study: Study, aspect: str | None) -> str:
    if aspect is None or not study.lens.has_opinions:
        return ""
    return f'<p class="al-small al-corrected">{as_html(one_aspect(view_of(study), aspect))}</p>'


def _share_bars(summary: Summary) -> str:
    """A bar for each sentiment, since a text with both praise and blame is in both shares."""
    names = list(summary.shares)
    return "".join(
        f'<div class="al-meter"><div style="width:{share:.1%};'
        f'background:{palette.sentiment_color(name, names)}"></div></div>'
        for name, share in summary.shares.items()
    )


def written_beside_sources(summary: WrittenSummary) -> str:
    """A click on a source is the action "source", with the sentence's position."""
    rows = []
    for position, row in enumerate(summary.sentences.to_dict("records")):
        flag = f'<div class="al-notice warning"><b>No support.</b> {as_html(row["problem"])}</div>'
        source = button(f"“{as_html(row['source'])}”", "source", str(position), "al-link")
        rows.append(
            f'<tr><td dir="auto">{as_html(row["text"])}{"" if row["supported"] else flag}</td>'
            f'<td dir="auto">{source}<p class="al-small">Text {as_html(row["id"])}</p></td></tr>'
        )
    head = "<tr><th>Generated</th><th>Closest source sentence</th></tr>"
    return f'<table class="al-table al-written">{head}{"".join(rows)}</table>'
