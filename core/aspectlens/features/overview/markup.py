"""An overview as HTML, for the dashboard, the report and a notebook.

The report's content security policy allows no style attributes, so bars are small SVG pictures.
"""

from importlib.resources import files

from aspectlens.display.html import as_html, button
from aspectlens.display.labels import screen_width
from aspectlens.features.overview.chart import Dot, lay_out, leader
from aspectlens.features.overview.parts import (
    NO_ESTIMATE,
    Headline,
    Listing,
    Name,
    Number,
    Parts,
    Point,
    Section,
    Sentence,
)

# The chart's plotting area, the room around it and its type, in the picture's own units.
_WIDTH, _HEIGHT, _LEFT, _TOP, _RIGHT, _BOTTOM, _SIZE = 400, 240, 56, 10, 14, 42, 12


def stylesheet() -> str:
    return files(__package__).joinpath("overview.css").read_text(encoding="utf-8")


def overview_html(parts: Parts, *, numbers: bool = False, themes: bool = False) -> str:
    """With `numbers`, each is a button: the action "number", with its place in `parts.numbers`.

    With `themes`, so are their names and quotes: "theme" and "quote", by `parts.listed`.
    """
    return _Writer(parts, numbers, themes).page()


class _Writer:
    def __init__(self, parts: Parts, numbers: bool, themes: bool) -> None:
        self._parts, self._links_themes = parts, themes
        self._places = {one: at for at, one in enumerate(parts.numbers) if numbers and one.ids}
        shares = [point.share.value for own in parts.aspects for point in own.points]
        self._longest_bar = max(shares, default=0) or 1

    def page(self) -> str:
        parts = self._parts
        warnings = "".join(f'<p class="status weak">{as_html(one)}</p>' for one in parts.warnings)
        # The tables of the two sides are kept level, unless that would leave a hole in one.
        level = " level" * (len({len(own.points) for own in parts.themes}) == 1)
        listings = "".join(
            f'<div class="side {name}{level}">{"".join(map(self._listing, own))}</div>'
            for name, own in zip(("negative", "positive"), parts.sides, strict=True)
        )
        return (
            f'<div class="al-overview"><p class="scope">{self._sentence(parts.scope)}</p>{warnings}'
            f'<div class="headlines">{"".join(map(self._headline, parts.headlines))}</div>'
            f'<p class="status{"" if parts.is_corrected else " weak"}">'
            f'{self._sentence(parts.audit)}</p><div class="pairs">{listings}'
            f"{self._chart(parts.chart)}{self._section(parts.changes)}"
            f"{self._section(parts.standouts)}</div>{_note(parts.footnote)}</div>"
        )

    def _number(self, number: Number) -> str:
        shown = as_html(number.shown)
        if number not in self._places:
            return shown
        return button(shown, "number", str(self._places[number]), "number")

    def _sentence(self, sentence: Sentence) -> str:
        return "".join(
            self._number(piece)
            if isinstance(piece, Number)
            else f"<b><bdi>{as_html(piece)}</bdi></b>"
            if isinstance(piece, Name)
            else as_html(piece)
            for piece in sentence
        )

    def _headline(self, headline: Headline) -> str:
        return (
            f'<div class="{as_html(headline.sentiment.lower())}"><h3>{as_html(headline.label)}</h3>'
            f'<p class="name" dir="auto">{as_html(headline.name)}</p>'
            f"<p>{self._sentence(headline.detail)}</p></div>"
        )

    def _listing(self, listing: Listing) -> str:
        if not listing.points:
            return f"<section>{_title(listing.title)}{_note(listing.note)}</section>"
        head = "".join(f'<th scope="col">{as_html(name)}</th>' for name in listing.columns)
        rows = "".join(self._row(point, len(listing.columns)) for point in listing.points)
        return (
            f'<section><table><thead><tr><th scope="col">{_title(listing.title)}</th>{head}</tr>'
            f"</thead>{rows}</table>{_note(listing.note)}</section>"
        )

    def _row(self, point: Point, columns: int) -> str:
        cost, subject = point.cost, point.subject
        cells = [
            self._number(point.texts),
            self._number(point.share) + _small(point.interval),
            self._number(cost.stars) + _small(cost.margin) if cost else _small(NO_ESTIMATE),
        ]
        name = f"<bdi>{as_html(subject.name)}</bdi>"
        if subject.theme:
            tag = f' <span class="tag">{as_html(point.tag)}</span>' * bool(point.tag)
            name = self._link(name, "theme", point) + _small(subject.aspect) + tag
        else:
            length = f"{point.share.value / self._longest_bar:.1%}"
            bar = f'<svg aria-hidden="true"><rect width="{length}" height="100%" rx="2"/></svg>'
            name = f'<div class="bar">{name}{bar}</div>'
        quote = ""
        if point.quote:
            words = self._link(f"“<bdi>{as_html(point.quote.text)}</bdi>”", "quote", point)
            quote = f'<tr><td class="quote" colspan="{columns + 1}">{words}</td></tr>'
        numbers = "".join(f"<td>{cell}</td>" for cell in cells[:columns])
        return f'<tbody><tr><th scope="row">{name}</th>{numbers}</tr>{quote}</tbody>'

    def _link(self, content: str, action: str, point: Point) -> str:
        if not self._links_themes:
            return content
        return button(content, action, str(self._parts.listed.index(point)), "words")

    def _section(self, section: Section) -> str:
        lines = "".join(f"<li>{self._sentence(line)}</li>" for line in section.lines)
        listed = f"<ul>{lines}</ul>" if lines else ""
        return f"<section>{_title(section.title)}{listed}{_note(section.note)}</section>"

    def _chart(self, chart: Listing) -> str:
        if not chart.points:
            return f'<section class="whole">{_title(chart.title)}{_note(chart.note)}</section>'
        layout = lay_out(chart.points, _WIDTH, _HEIGHT, _SIZE, _label_width)
        marks = [
            f'<path class="{"zero" if label == "0" else "grid"}" d="M0 {y:.1f}H{_WIDTH}"/>'
            f"{_text(-7, y, label, 'axis end')}"
            for label, y in layout.up.items()
        ]
        marks += [_text(x, _HEIGHT + 13, label, "axis") for label, x in layout.across.items()]
        marks += [
            _text(_WIDTH / 2, _HEIGHT + 33, chart.columns[0], "axis"),
            f'<g transform="rotate(-90)">{_text(-_HEIGHT / 2, -48, chart.columns[1], "axis")}</g>',
        ]
        marks += [
            f'<path class="interval" d="M{dot.x:.1f} {dot.ends[0]:.1f}V{dot.ends[1]:.1f}"/>'
            for dot in layout.dots
        ]
        frame = f"{-_LEFT} {-_TOP} {_LEFT + _WIDTH + _RIGHT} {_TOP + _HEIGHT + _BOTTOM}"
        return (
            f'<section class="chart negative">{_title(chart.title)}<svg viewBox="{frame}" '
            f'role="group" aria-label="{as_html(chart.title)}">{"".join(marks)}'
            f"{''.join(map(self._dot, layout.dots))}</svg>{_note(chart.note)}</section>"
        )

    def _dot(self, dot: Dot) -> str:
        point, label = dot.point, ""
        if end := leader(dot, _label_width(dot.label), _SIZE):
            label = f'<path class="leader" d="M{dot.x:.1f} {dot.y:.1f}L{end[0]:.1f} {end[1]:.1f}"/>'
        if dot.label_at:
            label += _text(*dot.label_at, dot.label, "label")
        place = self._places.get(point.share)
        action = "" if place is None else f' data-action="number" data-value="{place}"'
        about = f"{point.subject.name}: {point.share}, {point.cost.stars if point.cost else ''}"
        return (
            f"<g{action}><title>{as_html(about)}</title>{label}"
            f'<circle cx="{dot.x:.1f}" cy="{dot.y:.1f}" r="5"/></g>'
        )


def _label_width(label: str) -> float:
    return 0.95 * screen_width(label, _SIZE, bold=False)


def _text(x: float, y: float, text: str, style: str) -> str:
    return f'<text class="{style}" x="{x:.1f}" y="{y:.1f}">{as_html(text)}</text>'


def _title(text: str) -> str:
    return f"<h2>{as_html(text)}</h2>" if text else ""


def _small(text: str) -> str:
    return f" <small>{as_html(text)}</small>" if text else ""


def _note(text: str) -> str:
    return f'<p class="note">{as_html(text)}</p>' if text else ""
