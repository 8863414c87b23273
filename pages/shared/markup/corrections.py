"""The HTML for correcting a text, and the browser's way of counting its characters."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aspectlens.display.html import as_html, aspect_key
from aspectlens.lenses.protocol import NEUTRAL
from aspectlens.store.log import CORRECTIONS
from aspectlens.store.spans import FIELDS
from aspectlens.study import Study, view_of


def browser_offsets(source: str) -> NDArray[np.int64]:
    """Where each offset, the end too, lies in `as_html`'s text, counted in UTF-16 units."""
    codes = np.frombuffer(source.encode("utf-32-le", errors="replace"), dtype="<u4")
    widths = np.where(codes > 0xFFFF, 2, 1)
    widths[:-1][(codes[:-1] == ord("\r")) & (codes[1:] == ord("\n"))] = 0
    return np.append(0, widths.cumsum())


def source_offset(source: str, in_browser: int) -> int:
    return min(int(np.searchsorted(browser_offsets(source), in_browser)), len(source))


def browser_spans(study: Study, id: str) -> list[dict[str, str | int]]:
    """A text's highlights, so that a click can select one. Aspects are positions."""
    view = view_of(study)
    offsets = {field: browser_offsets(study.record(id)[field]).tolist() for field in FIELDS}
    return [
        {"field": field, "start": offsets[field][start], "end": offsets[field][end], "aspect": at}
        for at, spans in enumerate(view.highlights(view.row(id)).values())
        for field, start, end, _ in spans
    ]


def sentiment_choices(study: Study) -> list[str]:
    return list(dict.fromkeys([*study.lens.sentiments, NEUTRAL])) if study.lens.sentiments else []


def message(text: str, kind: str = "info", *, offers_text: bool = False) -> str:
    """A line for the toolbar, which stays in sight while a long text is scrolled."""
    role, offer = "alert" if kind == "error" else "status", _tool("Open it", "open") * offers_text
    return text and f'<div class="al-notice {kind}" role="{role}">{as_html(text)}{offer}</div>'


def toolbar(study: Study, id: str, messages: str = "") -> str:
    """Its buttons carry a verb and a position, never a name that the user chose."""
    tools = [
        _tool(aspect_key(study.aspects, aspect), "mark", at, f"Key {at + 1}" if at < 9 else "")
        for at, aspect in enumerate(study.aspects)
    ]
    tools.append(_tool("Remove", "remove", hint="Delete"))
    sentiments = [
        _tool(as_html(name), "feel", at) for at, name in enumerate(sentiment_choices(study))
    ]
    view = view_of(study)
    if view.correction_of(view.row(id)).highlights.keys() & study.aspects:
        status = "Corrected by you. These highlights stay, whatever the lens finds."
        whole = _tool("Discard", "discard", hint="Show what the lens finds in this text")
    else:
        status = "To correct a highlight, click it or select words."
        whole = _tool("All correct", "confirm", hint="Keep these highlights, and learn from them")
    latest = [step.get("summary", "") for step in view.steps[-1:]]
    undo = _tool("Undo", "undo", hint=f"Ctrl+Z: {''.join(latest)}", enabled=bool(latest))
    undone = view.state.log.to_redo(CORRECTIONS) or {}
    hint = f"Ctrl+Shift+Z: {undone.get('summary', '')}"
    undo += _tool("Redo", "redo", hint=hint, enabled=bool(undone))
    return (
        '<div class="al-tools" role="toolbar" aria-label="Correct the highlights">'
        f"<div><span>{''.join(tools)}</span><span>{''.join(sentiments)}</span></div>"
        f'<div><p class="al-small" role="status">{status}</p><span>{whole}{undo}</span></div>'
        f"{messages}</div>"
    )


def score_table(study: Study, scores: pd.DataFrame) -> str:
    """One version's rows of `Study.lens_versions`."""
    rows = [
        (aspect_key(study.aspects, aspect), before, after)
        for aspect, before, after in scores[["aspect", "before", "after"]].to_numpy()
    ]
    rows.append(("<b>Mean</b>", scores["before"].mean(), scores["after"].mean()))
    body = (
        f'<tr><td>{name}</td><td class="number">{before:.2f}</td>'
        f'<td class="number">{after:.2f}</td></tr>'
        for name, before, after in rows
    )
    head = '<tr><th>Aspect</th><th class="number">Before</th><th class="number">After</th></tr>'
    return f'<table class="al-table al-scores">{head}{"".join(body)}</table>'


def _tool(content: str, verb: str, position: int = 0, hint: str = "", enabled: bool = True) -> str:
    return (
        f'<button class="al-button" data-verb="{verb}" data-position="{position}" '
        f'title="{as_html(hint)}"{"" if enabled else " disabled"}>{content}</button>'
    )
