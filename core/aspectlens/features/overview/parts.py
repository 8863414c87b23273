"""Every number and sentence of an overview. The page, the brief and the command only draw them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple


class Subject(NamedTuple):
    """One sentiment on an aspect, or one theme within that."""

    aspect: str
    sentiment: str
    theme: str = ""

    @property
    def name(self) -> str:
        return self.theme or self.aspect

    @property
    def is_complaint(self) -> bool:
        return self.sentiment.lower() == "negative"


@dataclass(frozen=True, eq=False)
class Number:
    """A number as it is shown, with the texts that were counted for it."""

    shown: str
    value: float
    counts: str  # which texts those are, such as "complaints about price"
    ids: list[str] = field(repr=False)
    subject: Subject | None = None  # whose clauses put the texts there

    def __str__(self) -> str:
        return self.shown


class Name(str):
    """The name of an aspect, a theme or a branch in a sentence, which is set in bold."""


Sentence = tuple[str | Number, ...]


def plainly(sentence: Sentence) -> str:
    return "".join(map(str, sentence))


class Quote(NamedTuple):
    text: str
    id: str
    field: str
    start: int
    end: int


class Cost(NamedTuple):
    """The difference in rating that goes with a complaint or a praise, and its 95% interval."""

    stars: Number
    low: float
    high: float
    margin: str  # as it is printed after the stars


@dataclass(frozen=True)
class Point:
    """A complaint or a praise: an aspect's, or a theme's."""

    subject: Subject
    texts: Number
    share: Number
    interval: str = ""  # of a share that an audit has corrected
    cost: Cost | None = None
    quote: Quote | None = None
    tag: str = ""  # of a theme that has changed, such as "rising"


@dataclass(frozen=True)
class Listing:
    """A table of points. `note` says what it leaves out, or why it is empty."""

    title: str
    points: list[Point]
    columns: tuple[str, ...] = ()  # over the texts, the share and, given ratings, the cost
    note: str = ""


@dataclass(frozen=True)
class Headline:
    label: str
    name: str
    detail: Sentence
    sentiment: str


@dataclass(frozen=True)
class Section:
    title: str
    lines: list[Sentence]
    note: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Parts:
    name: str
    scope: Sentence  # how many texts, under which filter
    warnings: list[str]
    headlines: list[Headline]
    audit: Sentence
    is_corrected: bool
    themes: tuple[Listing, Listing]  # complaints, then praise
    aspects: tuple[Listing, Listing]
    chart: Listing  # its columns name the axes
    changes: Section
    standouts: Section
    footnote: str

    @property
    def numbers(self) -> list[Number]:
        """Each number once, with the ids of its texts."""
        return list(dict.fromkeys(one for one in self._pieces() if isinstance(one, Number)))

    @property
    def sides(self) -> list[list[Listing]]:
        """The complaints' tables and the praise's. Without themes, aspects come first."""
        return [
            [themes, aspects] if themes.points else [aspects, themes]
            for themes, aspects in zip(self.themes, self.aspects, strict=True)
        ]

    @property
    def listed(self) -> list[Point]:
        """The rows of those tables."""
        return [point for own in (*self.themes, *self.aspects) for point in own.points]

    def _pieces(self) -> Iterator[str | Number]:
        yield from self.scope
        for headline in self.headlines:
            yield from headline.detail
        yield from self.audit
        for point in (*self.listed, *self.chart.points):
            yield from (point.texts, point.share)
            if point.cost:
                yield point.cost.stars
        for line in (*self.changes.lines, *self.standouts.lines):
            yield from line


NO_ESTIMATE = "too few"  # in place of a cost
