"""Quotes under their titles, set for print."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from matplotlib.figure import Figure

from aspectlens.display import palette
from aspectlens.display.canvas import (
    BODY,
    GREY,
    LINE,
    MARGIN,
    SMALL,
    Canvas,
    print_settings,
)
from aspectlens.display.fonts import wrap
from aspectlens.display.prose import counted
from aspectlens.features.summaries.sections import Section, in_brief
from aspectlens.features.summaries.summary import Summary, differences_of

_INDENT, _SOURCE_ROOM = 5.0, 105.0
_QUOTE_ROOM, _TITLE = 386.0, BODY + 11
_KEY = "Verbatim quotes, each with how many texts say the same and the id of its source."
_UNCORRECTED = " Counts and shares are the lens's own, with no correction for its errors."
_NO_ROOM = " There is room for only {} of the {} quotes; the table has them all."


@print_settings()
def summaries_figure(
    sections: Sequence[Section], sentiments: Sequence[str], settings: str = ""
) -> Figure:
    """As many of the summaries as fit on a page. `settings` open the caption."""
    shown = next(iter(_pages(sections, sentiments, settings)), [])
    drawn, quotes = (sum(len(one.summary.sentences) for one in own) for own in (shown, sections))
    return _draw(shown, sentiments, settings, _NO_ROOM.format(drawn, quotes) * (drawn < quotes))


@print_settings()
def summary_pages(
    sections: Sequence[Section], sentiments: Sequence[str], settings: str = ""
) -> list[Callable[[], Figure]]:
    """All the summaries, as a function that draws each page."""
    pages = _pages(sections, sentiments, settings)
    return [partial(_draw, page, sentiments, settings, "") for page in pages]


def _pages(
    sections: Sequence[Section], sentiments: Sequence[str], settings: str
) -> list[list[Section]]:
    marks = palette.explain_marks(sentiments, sentiments)
    room = Canvas("double").lowest(f"{settings} {_KEY}{marks}{_UNCORRECTED}{_NO_ROOM}") - MARGIN
    pages: list[list[Section]] = []
    free = 0.0
    for part in (one for section in sections for one in _parts(section, sentiments, room)):
        if (height := _height(part.summary, sentiments)) > free:
            pages.append([])
            free = room
        pages[-1].append(part)
        free -= height
    return pages


def _parts(section: Section, sentiments: Sequence[str], room: float) -> list[Section]:
    """A summary taller than a page is dealt out in turns, since one half could be all praise."""
    summary, parts = section.summary, [section]
    while len(parts) < len(summary.sentences) and any(
        _height(part.summary, sentiments) > room for part in parts
    ):
        count = len(parts) + 1
        parts = [
            Section(
                f"{section.title} (part {at + 1} of {count})",
                replace(summary, sentences=summary.sentences.iloc[at::count]),
            )
            for at in range(count)
        ]
    return parts


def _height(summary: Summary, sentiments: Sequence[str]) -> float:
    keywords = len(list(wrap(", ".join(summary.keywords), _QUOTE_ROOM, SMALL)))
    quotes = sum(len(own) * LINE + 1 for own in _quote_lines(summary, sentiments))
    return _TITLE + LINE * keywords + quotes


@print_settings()
def _draw(shown: Sequence[Section], sentiments: Sequence[str], settings: str, cut: str) -> Figure:
    canvas, top = Canvas("double"), MARGIN
    quoted = (name for section in shown for name in section.summary.sentences["sentiment"])
    caption = f"{settings} {_KEY}{palette.explain_marks(quoted, sentiments)}"
    caption += _UNCORRECTED * any(section.summary.shares for section in shown) + cut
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
