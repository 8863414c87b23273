"""Build and save a print figure: a page of a journal's column width, with text and charts on it.

A figure is laid out downwards, in points from its top left corner, and gets its height at the
end. Matplotlib draws and lays out the axes, legends and colour bars; the page only stacks them.
"""

import io
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, BboxTransformTo, ScaledTranslation

from aspectlens._util.errors import InputError
from aspectlens.display import fonts
from aspectlens.display.coverage import statement

WIDTHS_MM = {"single": 85, "double": 180}
FORMATS = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}
_PRINT_DPI, _NOTEBOOK_DPI = 300, 130

_POINTS_PER_MM = 72 / 25.4
PAGE_HEIGHT = 230 * _POINTS_PER_MM
MARGIN = 3.0
GUTTER, ROW_GAP = 14.0, 7.0  # between panels, across and down
SMALL, BODY, HEADING = 7.0, 8.0, 9.0
LINE = SMALL * 1.3
INK, GREY, RULE = "#1F2328", "#59636E", "#C8CED5"

_LONGEST_LEGEND_LABEL, _LEGEND_KEY_WIDTH = 220.0, 20.0
_MISSING_GLYPHS_NAMED = 4
_UNDATED: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_SETTINGS: Any = {
    **{name: value for name, value in matplotlib.rcParamsDefault.items() if name != "backend"},
    "font.sans-serif": list(fonts.TEXT_FAMILIES),
    "font.size": SMALL,
    "text.color": INK,
    "text.parse_math": False,
    "text.hinting": "no_hinting",  # Words then keep their measured widths at any resolution.
    "svg.fonttype": "none",
    "svg.hashsalt": "aspectlens",
    **{f"axes.spines.{side}": False for side in ("left", "right", "top", "bottom")},
    "axes.axisbelow": True,
    "axes.labelcolor": INK,
    "axes.titley": 1.0,  # A fixed place spares Matplotlib measuring every tick at each save.
    "grid.color": RULE,
    "grid.linewidth": 0.3,
    "lines.linewidth": 1.0,
    "lines.markeredgewidth": 0,
    "xtick.color": GREY,
    "xtick.major.size": 2,
    "xtick.major.width": 0.5,
    "xtick.major.pad": 2,
    "ytick.color": GREY,
    "ytick.major.size": 0,
    "ytick.major.pad": 3,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0,
    "legend.labelspacing": 0.3,
    "legend.columnspacing": 1.3,
    "legend.handlelength": 1.0,
    "legend.handletextpad": 0.4,
}
_LOCK = threading.RLock()


@contextmanager
def print_settings() -> Iterator[None]:
    """Apply the print style. This decorates every function that builds or saves a figure.

    Matplotlib takes some settings, such as how fonts are embedded, only from its global
    rcParams. So one thread at a time sets them, and the user's own are put back afterwards.
    """
    with _LOCK, matplotlib.rc_context(_SETTINGS):
        yield


@print_settings()
def render(figure: Figure, format: str) -> bytes:
    """The figure as "svg", "pdf" or "png" at 300 dpi. Equal figures give equal bytes."""
    if format not in FORMATS:
        raise InputError(f"A figure cannot be saved as {format!r}. Use {', '.join(FORMATS)}.")
    content = io.BytesIO()
    with matplotlib.rc_context({"pdf.fonttype": _font_type([figure])}):
        figure.savefig(content, format=format, dpi=_PRINT_DPI, metadata=_UNDATED.get(format))
    if format == "svg":  # Otherwise a browser rounds letter widths, and words leave their shades.
        return content.getvalue().replace(b"*{", b"*{text-rendering: geometricPrecision; ", 1)
    return content.getvalue()


@print_settings()
def render_pages(figures: Sequence[Figure]) -> bytes:
    """One PDF with a page for each figure."""
    content = io.BytesIO()
    with (
        matplotlib.rc_context({"pdf.fonttype": _font_type(figures)}),
        PdfPages(content, metadata=_UNDATED["pdf"]) as pdf,
    ):
        for figure in figures:
            pdf.savefig(figure, dpi=_PRINT_DPI)
    return content.getvalue()


def _font_type(figures: Sequence[Figure]) -> int:
    """Type 42 keeps a PDF's text editable, but Matplotlib labels other outlines wrongly in it."""
    texts = (text for figure in figures for text in figure.findobj(Text))
    families = {family for text in texts for family in text.get_fontfamily()}
    return 42 if all(map(fonts.is_truetype, families)) else 3


def plain_number(value: float, _position: float) -> str:
    """A tick formatter that writes no trailing zeros, rounding noise or negative zero."""
    return f"{round(value, 9) + 0:g}"


class _NotebookFigure(Figure):
    """A figure that Jupyter displays even though pyplot has never been used."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return render(self, "png"), {"width": round(self.get_figwidth() * _NOTEBOOK_DPI)}


class Canvas:
    """A page being drawn. `room` is always a width in points.

    `heading`, `note` and `legend` take the `top` to start at, and return the next free one.
    Users' text must pass through `label` before it is given to Matplotlib.
    `zoom` enlarges what `text`, `box` and `line` draw, for a page that then sets its own size.
    """

    def __init__(self, width: str, *, zoom: float = 1.0) -> None:
        if not isinstance(width, str) or width not in WIDTHS_MM:
            raise InputError(
                f'A figure has no width {width!r}. Use "single" (85 mm) or "double" (180 mm).'
            )
        self.width = WIDTHS_MM[width] * _POINTS_PER_MM
        self.left, self.right = MARGIN, self.width - MARGIN
        self.room = self.right - self.left
        self.figure: Figure = _NotebookFigure(figsize=(self.width / 72, 1))
        self._transform = (
            Affine2D().scale(zoom / 72, -zoom / 72)
            + self.figure.dpi_scale_trans
            + ScaledTranslation(0, 1, BboxTransformTo(self.figure.bbox))
        )
        self._zoom = zoom
        self._axes_boxes: dict[Axes, Bbox] = {}
        self._missing_glyphs: set[str] = set()

    def panels_across(self, narrowest: float) -> int:
        """How many panels of at least this width fit side by side."""
        return int((self.room + GUTTER) // (narrowest + GUTTER))

    def panel_width(self, across: int) -> float:
        return (self.room + GUTTER) / across - GUTTER

    def label(
        self, text: str, room: float | None = None, size: float = SMALL, *, bold: bool = False
    ) -> str:
        """The text on one line, shortened to `room`, with □ for any character that no font has."""
        if room is not None:
            text = fonts.shortened(text, room, size, bold=bold)
        self._missing_glyphs |= fonts.missing_glyphs(text)
        return fonts.drawable(text)

    def text(
        self,
        x: float,
        baseline: float,
        text: str,
        *,
        size: float = SMALL,
        bold: bool = False,
        room: float | None = None,
        **style: Any,
    ) -> None:
        shown = self.label(text, room, size, bold=bold)
        font = fonts.font_for(shown, size * self._zoom, bold=bold)
        self._add(Text(x, baseline, shown, fontproperties=font, rotation_mode="anchor", **style), 4)

    def box(
        self, x: float, top: float, width: float, height: float, *, layer: int = 1, **style: Any
    ) -> None:
        self._add(Rectangle((x, top), width, height, **{"linewidth": 0, **style}), layer)

    def line(self, xs: Sequence[float], ys: Sequence[float], **style: Any) -> None:
        hairline = {"color": RULE, "linewidth": 0.5, "solid_capstyle": "butt"}
        self._add(Line2D(xs, ys, **{**hairline, **style}), 2)

    def heading(self, top: float, text: str) -> float:
        self.text(self.left, top + HEADING, text, size=HEADING, bold=True, room=self.room)
        return top + HEADING * 1.7

    def note(self, top: float, text: str) -> float:
        """Wrap small grey text across the page."""
        for start, end in fonts.wrap(text, self.room, SMALL):
            self.text(self.left, top + SMALL, text[start:end], color=GREY)
            top += LINE
        return top

    def legend(self, top: float, handles: Sequence[Artist], names: Sequence[str]) -> float:
        """Add a legend with as many columns as fit across the page."""
        labels = [self.label(name, _LONGEST_LEGEND_LABEL) for name in names]
        widths = [fonts.width_of(label, SMALL) + _LEGEND_KEY_WIDTH for label in labels]
        splits = (np.array_split(widths, count) for count in range(1, len(labels) + 1))
        fitting = (len(columns) for columns in splits if sum(map(max, columns)) <= self.room)
        legend = self.figure.legend(
            handles,
            labels,
            ncols=max(fitting, default=1),
            loc="upper left",
            bbox_to_anchor=(self.left, top),
            bbox_transform=self._transform,
        )
        _set_fonts(legend)
        return top + legend.get_window_extent().height * 72 / self.figure.dpi + 4

    def framed_axes(self, top: float, height: float) -> Axes:
        """Axes without ticks across the page. Their units are points from their top left corner."""
        axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, self.room), ylim=(height, 0))
        axes.set_axis_off()
        self.box(self.left, top, self.room, height, fill=False, edgecolor=RULE, linewidth=0.5)
        self._axes_boxes[axes] = Bbox.from_bounds(self.left, top, self.room, height)
        return axes

    @contextmanager
    def panels(
        self, top: float, height: float, count: int = 1, across: int = 1, **grid: Any
    ) -> Iterator[list[Axes]]:
        """Axes to draw on, in rows. On exit they and their labels are fitted into `height`.

        The layout is solved once and kept, so every format gets the same one at no further cost.
        """
        cells = self.figure.add_gridspec(-(-count // across), across, **grid)
        panels = [self.figure.add_subplot(cells[index]) for index in range(count)]
        yield panels
        # Constrained layout fills a whole figure and pads its edges, so it gets one of this size.
        size = np.array([self.room + GUTTER, height + ROW_GAP])
        self.figure.set_size_inches(*size / 72)
        for axes in panels:
            _set_fonts(axes)
        padding = {"w_pad": GUTTER / 144, "h_pad": ROW_GAP / 144, "wspace": 0, "hspace": 0}
        ConstrainedLayoutEngine(**padding).execute(self.figure)  # type: ignore[arg-type]
        to_page = Affine2D().scale(size[0], -size[1])
        to_page.translate(self.left - GUTTER / 2, top + height + ROW_GAP / 2)
        for axes in panels:
            self._axes_boxes[axes] = axes.get_position().transformed(to_page)
            axes.set_in_layout(False)

    def panel_title(self, axes: Axes, text: str, room: float, outdent: float) -> None:
        """Title a panel from `outdent` points left of its axes, where its tick labels start."""
        title = self.label(text, room, BODY, bold=True)
        place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
        axes.annotate(title, (0, 1), (-outdent, 6), size=BODY, weight="bold", **place)

    def lowest(self, caption: str) -> float:
        """The lowest `bottom` at which `finish` with this caption still ends on the page."""
        notes = caption, statement(), _missing_glyphs_note(set("ABCDE"))
        lines = sum(len(list(fonts.wrap(note, self.room, SMALL))) for note in notes)
        return PAGE_HEIGHT - MARGIN - 2 - lines * LINE

    def finish(self, bottom: float, caption: str = "") -> Figure:
        """End the page with its caption, the texts that it covers, and any missing characters."""
        bottom = self.note(self.note(bottom, caption), statement())
        if self._missing_glyphs:
            bottom = self.note(bottom + 2, _missing_glyphs_note(self._missing_glyphs))
        height = bottom + MARGIN
        self.figure.set_size_inches(self.width / 72, height / 72)
        to_fractions = self._transform + self.figure.transFigure.inverted()
        for axes, box in self._axes_boxes.items():
            axes.set_position(Bbox(np.sort(to_fractions.transform(box.get_points()), axis=0)))
        return self.figure

    def _add(self, artist: Artist, layer: int) -> None:
        artist.set(transform=self._transform, zorder=layer)
        self.figure.add_artist(artist)


def _set_fonts(parent: Artist) -> None:
    """Give the texts that Matplotlib made the fallback fonts that they need."""
    for text in parent.findobj(Text):
        size, bold = float(text.get_fontsize()), text.get_fontweight() == "bold"
        text.set_fontproperties(fonts.font_for(text.get_text(), size, bold=bold))


def _missing_glyphs_note(characters: set[str]) -> str:
    codes = [f"U+{ord(character):04X}" for character in sorted(characters)[:_MISSING_GLYPHS_NAMED]]
    more = " and others" if len(characters) > len(codes) else ""
    return (
        f"{fonts.NO_GLYPH} stands for a character that no installed font has "
        f"({', '.join(codes)}{more}). Install a font for its script, such as a Noto font."
    )
