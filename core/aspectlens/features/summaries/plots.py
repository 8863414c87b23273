"""Quotes under their titles, set for print."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from aspectlens.display import palette
from aspectlens.display.canvas import (
    BODY,
    GREY,
    LINE,
    MARGIN,
    PAGE_HEIGHT,
    SMALL,
    Canvas,
    print_settings,
)
from aspectlens.display.fonts import wrap
from aspectlens.display.prose import counted
from aspectlens.features.summaries.sections import Section, in_brief
from aspectlens.features.summaries.summary import Summary, differences_of

_INDENT, _SOURCE_ROOM = 5.0, 105.0
_QUOTE_ROOM, _TITLE, _CAPTION = 386.0, BODY + 11, 30.0


@print_settings()
def summary_pages(sections: Sequence[Section], sentiments: Sequence[str]) -> list[list[Section]]:
    """Group the summaries into pages. None is split, since one half could be all praise."""
    pages: list[list[Section]] = []
    free = 0.0
    for section in sections:
        lines = _quote_lines(section.summary, sentiments)
        height = _TITLE + LINE * bool(section.summary.keywords)
        height += sum(len(own) * LINE + 1 for own in lines)
        if height > free:
            pages.append([])
            free = PAGE_HEIGHT - _CAPTION
        pages[-1].append(section)
        free -= height
    return pages


@print_settings()
def summaries_figure(sections: Sequence[Section], sentiments: Sequence[str]) -> Figure:
    """As many of the summaries as fit on a page."""
    canvas, top = Canvas("double"), MARGIN
    shown = next(iter(summary_pages(sections, sentiments)), [])
    caption = "Verbatim quotes, each with how many texts say the same and the id of its source."
    quoted = (name for section in shown for name in section.summary.sentences["sentiment"])
    caption += palette.explain_marks(quoted, sentiments)
    if any(section.summary.shares for section in shown):
        caption += " Counts and shares are the lens's own, with no correction for its errors."
    if len(shown) < len(sections):
        caption += f" The first {len(shown)} of {len(sections)} summaries."
    for title, summary, _ in shown:
        quotes, lines = summary.sentences.to_dict("records"), _quote_lines(summary, sentiments)
        canvas.text(canvas.left, top + BODY, title, size=BODY, bold=True, room=canvas.room / 2)
        brief = in_brief(summary)
        canvas.text(canvas.right, top + BODY, brief, color=GREY, ha="right", room=canvas.room / 2)
        canvas.line([canvas.left, canvas.right], [top + BODY + 3] * 2)
        top = canvas.note(top + BODY + 6, ", ".join(summary.keywords))
        for quote, own in zip(quotes, lines, strict=True):
            color = palette.sentiment_color(quote["sentiment"], sentiments)
            canvas.box(canvas.left, top + 0.5, 1.5, len(own) * LINE - 1, facecolor=color)
            note = f"{counted(quote['support'], 'text')} · {quote['id']}"
            canvas.text(canvas.right, top + SMALL, note, color=GREY, ha="right", room=_SOURCE_ROOM)
            for line in own:
                canvas.text(canvas.left + _INDENT, top + SMALL, line)
                top += LINE
            top += 1
        top += 5
    return canvas.finish(top, caption)


def _quote_lines(summary: Summary, sentiments: Sequence[str]) -> list[list[str]]:
    """The wrapped lines of each quote."""
    texts = (
        f"{palette.sentiment_mark(sentiment, sentiments)} “{' '.join(quote.split())}”"
        for quote, sentiment in summary.sentences[["text", "sentiment"]].to_numpy()
    )
    whole = (
        f"{why}\n{text}".lstrip("\n")
        for text, why in zip(texts, differences_of(summary), strict=True)
    )
    return [[text[a:b] for a, b in wrap(text, _QUOTE_ROOM, SMALL)] for text in whole]
