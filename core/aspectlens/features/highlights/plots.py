"""A highlighted text, set for print."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from aspectlens.display import fonts, palette
from aspectlens.display.canvas import (
    BODY,
    GUTTER,
    HEADING,
    INK,
    MARGIN,
    SMALL,
    Canvas,
    print_settings,
)
from aspectlens.display.palette import SHADE_LEVELS
from aspectlens.display.prose import abridged
from aspectlens.features.highlights.shading import Boxed, RunStyle, ShadedText, shade_text
from aspectlens.store.view import CorrectedView

_LINE_SPACING = 1.6
_SPACING_FOR_SIGNS = 2.1  # Otherwise a minus sign would join the underline above it.
_PARAGRAPH_GAP = 3.5
_NARROWEST_PANEL = 150.0
_LOWEST_PANEL = 60.0
_LAST_LINE = 34.0  # from the top of a panel's last line to the next panel
_MOST_KEYS = 500  # characters
_NO_ROOM = " There is room for only the first {} of {} aspects."
_KEY_LEVEL = 7
_DASHES = {"dashed": (0, (3, 1.5)), "dotted": (0, (1, 1.2))}


@dataclass(frozen=True)
class _TextPanel:
    """Where on the page one copy of the text is set, and in what type size."""

    x: float
    top: float
    width: float
    limit: float  # no line starts below this
    size: float
    sentiments: list[str]


@print_settings()
def text_figure(
    view: CorrectedView,
    id: str,
    *,
    aspects: Sequence[str] | None = None,
    window: int = 5,
    side_by_side: bool = False,
    boxed: Sequence[Boxed] = (),
    width: str = "double",
) -> Figure:
    """One text, with its words shaded by their gates and its phrases underlined.

    `side_by_side` gives each aspect a panel. A text longer than a page is cut, with a note.
    """
    canvas = Canvas(width)
    asked = view.lens.aspects if aspects is None else list(aspects)
    groups = [[aspect] for aspect in asked] if side_by_side and asked else [asked]
    texts = [shade_text(view, id, aspects=group, window=window) for group in groups]
    across = min(len(groups), canvas.panels_across(_NARROWEST_PANEL))
    panel_width = canvas.panel_width(across)
    names, keys = view.lens.sentiments, abridged("; ".join(one.name for one in boxed), _MOST_KEYS)
    boxes = f" Boxed, in order: {keys}." * bool(boxed)
    longest = _caption(id, texts[0], 1, window) + palette.explain_marks(names, names) + boxes
    free = canvas.lowest(longest + _NO_ROOM) - _LAST_LINE
    down = min(-(-len(groups) // across), int(free // (_LOWEST_PANEL + _LAST_LINE)))
    more = _NO_ROOM.format(down * across, len(groups)) * (down * across < len(groups))
    groups, texts, height = groups[: down * across], texts[: down * across], free / down
    size = BODY if len(groups) == 1 else SMALL

    top = bottom = MARGIN
    left_out = 0
    for number, (group, shaded) in enumerate(zip(groups, texts, strict=True)):
        if number and number % across == 0:
            top = bottom + GUTTER
        x = canvas.left + number % across * (panel_width + GUTTER)
        below = _draw_key(canvas, view, group, shaded.found, x, top, panel_width)
        canvas.line([x, x + panel_width], [below + 2] * 2)
        panel = _TextPanel(x, below + 6, panel_width, top + height - _LAST_LINE, size, names)
        end, left_out = _draw_text(canvas, shaded, panel, boxed)
        bottom = max(bottom, end)
    shown = {style.sentiment for shaded in texts for _, style in shaded.title + shaded.text}
    signs = palette.explain_marks((names[at] for at in shown if at is not None), names)
    caption = _caption(id, texts[0], left_out, window) + signs + boxes + more
    return canvas.finish(bottom + 3, caption)


def _caption(id: str, shaded: ShadedText, left_out: int, window: int) -> str:
    name = f"Record {fonts.shortened(fonts.one_line(str(id)), 150, SMALL)}"
    length = sum(len(text) for text, _ in shaded.title + shaded.text)
    if not length:
        return f"{name} has no title and no text."
    cut = f", cut to its first {length - left_out:,} of {length:,} characters" if left_out else ""
    smoothing = f", averaged over {window} words" if window > 1 else ""
    return f"{name}{cut}. Shade: gate activation{smoothing}. Underline: extracted phrase."


def _draw_key(
    canvas: Canvas,
    view: CorrectedView,
    aspects: list[str],
    found: list[str],
    left: float,
    top: float,
    room: float,
) -> float:
    """Set the aspects' names as highlighted words. Returns where they end on the page."""
    x, baseline = left, top + SMALL
    for aspect in aspects:
        name = fonts.shortened(aspect, room - 50, SMALL)
        name += "" if aspect in found else ": not found"
        index, width = view.lens.aspects.index(aspect), fonts.width_of(name, SMALL) + 4
        if x > left and x + width - 2 > canvas.right:
            x, baseline = left, baseline + 12
        if aspect in found:
            _shade(canvas, index, _KEY_LEVEL, x, x + width, baseline, SMALL)
        _underline(canvas, index, x, x + width, baseline, SMALL)
        canvas.text(x + 2, baseline, name)
        x += width + 8
    return baseline + 4


def _draw_text(
    canvas: Canvas, shaded: ShadedText, panel: _TextPanel, boxed: Sequence[Boxed]
) -> tuple[float, int]:
    """Returns where the text ends on the page, and how many characters did not fit."""
    top = panel.top
    left_out = 0
    title_size = HEADING if panel.size == BODY else panel.size
    for runs, size, bold in ((shaded.title, title_size, True), (shaded.text, panel.size, False)):
        source = "".join(text for text, _ in runs)
        ends = np.cumsum([len(text) for text, _ in runs])
        for start, end in fonts.wrap(source, panel.width, size, bold=bold):
            if source[start - 1 : start] in ("\n", "\r") and start:
                top += _PARAGRAPH_GAP
            if top > panel.limit:
                left_out += len(source) - start
                break
            run_ids = np.searchsorted(ends, np.arange(start, end), side="right")
            line = list(_runs(source[start:end], [runs[at][1] for at in run_ids]))
            _draw_line(canvas, line, panel, top + size * 1.1, size, bold)
            for one in boxed if runs is shaded.text else ():
                if one.start < end and start < one.end:
                    edges = max(one.start, start), min(one.end, end)
                    left, right = (fonts.width_of(source[start:at], size) for at in edges)
                    place = panel.x + left - 0.8, top + size * 0.1, right - left + 1.6, size * 1.3
                    canvas.box(*place, layer=3, fill=False, edgecolor=INK, linewidth=0.6)
            top += size * (_SPACING_FOR_SIGNS if panel.sentiments else _LINE_SPACING)
        top += _PARAGRAPH_GAP if runs else 0
    return top, left_out


def _runs(line: str, styles: list[RunStyle]) -> Iterator[tuple[str, RunStyle]]:
    for style, group in groupby(zip(line, styles, strict=True), key=lambda pair: pair[1]):
        yield "".join(character for character, _ in group), style


def _draw_line(
    canvas: Canvas,
    line: list[tuple[str, RunStyle]],
    panel: _TextPanel,
    baseline: float,
    size: float,
    bold: bool,
) -> None:
    prefixes = list(accumulate((text for text, _ in line), initial=""))
    offsets = np.array([fonts.width_of(prefix, size, bold) for prefix in prefixes])
    directions = [fonts.is_right_to_left(letter) for letter in prefixes[-1] if letter.isalpha()]
    mirrored = sum(directions) > len(directions) / 2
    edges = panel.x + (panel.width - offsets if mirrored else offsets)
    places = np.sort(np.column_stack([edges[:-1], edges[1:]])).tolist()

    if any(directions):  # Set as one line, the words would be reordered and leave their shades.
        for (text, _), (left, right) in zip(line, places, strict=True):
            lead = fonts.width_of(text[: len(text) - len(text.lstrip())], size, bold)
            x, side = (right - lead, "right") if mirrored else (left + lead, "left")
            canvas.text(x, baseline, text.strip(), size=size, bold=bold, ha=side)
    else:
        canvas.text(panel.x, baseline, prefixes[-1], size=size, bold=bold)

    placed = list(zip((style for _, style in line), places, strict=True))
    for style, (left, right) in placed:
        if style.shade is not None:
            _shade(canvas, style.shade, style.level, left, right, baseline, size)
        if style.sentiment is not None:
            name = panel.sentiments[style.sentiment]
            sign = palette.sentiment_mark(name, panel.sentiments)[:3]
            color = palette.sentiment_color(name, panel.sentiments)
            canvas.text(right, baseline - size * 0.95, sign, bold=True, color=color, ha="center")
    for phrase, group in groupby(placed, key=lambda pair: pair[0].phrase):
        if phrase is not None:
            xs = [x for _, place in group for x in place]
            _underline(canvas, phrase, min(xs), max(xs), baseline, size)


def _shade(
    canvas: Canvas, aspect: int, level: int, left: float, right: float, baseline: float, size: float
) -> None:
    # The tint is opaque, since some publishers' software drops transparency.
    strength = palette.FULL_SHADE * level / SHADE_LEVELS
    tint = tuple(1 - strength * (1 - part) for part in to_rgb(palette.color(aspect)))
    canvas.box(left, baseline - size * 0.92, right - left, size * 1.2, facecolor=tint)


def _underline(
    canvas: Canvas, aspect: int, left: float, right: float, baseline: float, size: float
) -> None:
    style, color, y = palette.underline(aspect), palette.color(aspect), baseline + size * 0.34
    if style == "wavy":
        xs = np.arange(left, right, 0.4)
        canvas.line(xs.tolist(), (y + 0.5 * np.sin(xs * 2)).tolist(), color=color, linewidth=0.7)
    elif style == "double":
        for shift in (-0.2, 0.9):
            canvas.line([left, right], [y + shift] * 2, color=color, linewidth=0.55)
    else:
        dashes = _DASHES.get(style, "solid")
        canvas.line([left, right], [y, y], color=color, linewidth=1.0, linestyle=dashes)
