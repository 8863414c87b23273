"""Cut a text into runs that look alike, and write them as HTML."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aspectlens.display import palette
from aspectlens.display.html import as_html
from aspectlens.display.palette import SHADE_LEVELS
from aspectlens.features.highlights import highlight
from aspectlens.store.view import CorrectedView
from aspectlens.text.headings import find_headings

_CORRECTED_STRENGTH = 0.8
_NONE = -1
_PLAIN = (_NONE, 0, _NONE, _NONE)

Numbers = NDArray[np.int64]


class Boxed(NamedTuple):
    """Words of the text to draw a box round, such as a connective."""

    start: int
    end: int
    name: str  # for the caption


class RunStyle(NamedTuple):
    """How a run of text is drawn. Aspects and sentiments are positions in the lens's lists."""

    shade: int | None = None  # the aspect whose colour lies behind the words
    level: int = 0  # how strongly, up to SHADE_LEVELS
    phrase: int | None = None  # the aspect whose extracted phrase they are part of
    sentiment: int | None = None  # of the phrase that ends with this run


@dataclass(frozen=True)
class ShadedText:
    """A title and a text as runs. Joining a field's runs gives that field unchanged."""

    title: list[tuple[str, RunStyle]]
    text: list[tuple[str, RunStyle]]
    found: list[str]  # the aspects asked for that the text has


def shade_text(
    view: CorrectedView, id: str, *, aspects: Sequence[str] | None = None, window: int = 5
) -> ShadedText:
    """Shade each word by its strongest aspect.

    An aspect with no phrase in the text gets no shade: min-max would stretch its noise to
    full strength. A corrected text is shaded evenly, and no further than its phrases.
    """
    return next(shade_texts(view, [id], aspects=aspects, window=window))


def shade_texts(
    view: CorrectedView,
    ids: Sequence[str],
    *,
    aspects: Sequence[str] | None = None,
    window: int = 5,
) -> Iterator[ShadedText]:
    """As `shade_text` for each, and much quicker for many."""
    names = view.lens.aspects
    rows = [view.row(id) for id in ids]
    annotations = (
        view.annotations_of(rows[0]) if len(rows) == 1 else view.annotations.take(np.array(rows))
    )
    asked = np.zeros(len(names), dtype=bool)
    asked[[view.aspect_index(name) for name in (names if aspects is None else aspects)]] = True
    titles, bodies = (view.table[field].iloc[rows].tolist() for field in ("title", "text"))
    for at, row in enumerate(rows):
        words = annotations.words_of(at)
        marked = annotations.marked[words] & asked
        gates, strengths = annotations.gates[words].astype(np.float32), np.zeros(marked.shape)
        found = np.flatnonzero(marked.any(axis=0))
        for aspect in found:
            strengths[:, aspect] = highlight(gates[:, aspect], window)
            if names[aspect] in view.corrections.get(row, {}):
                strengths[:, aspect] = marked[:, aspect] * _CORRECTED_STRENGTH
        styles = _word_styles(gates, strengths, marked, annotations.closing_sentiments[words])
        edges = np.column_stack([annotations.starts[words], annotations.ends[words]])
        in_title = annotations.in_title[words]
        yield ShadedText(
            title=_runs(titles[at], edges[in_title], styles[in_title]),
            text=_runs(bodies[at], edges[~in_title], styles[~in_title]),
            found=[names[index] for index in found],
        )


def _word_styles(
    gates: NDArray[np.float32],
    strengths: NDArray[np.float64],
    marked: NDArray[np.bool_],
    closing: NDArray[np.int16],
) -> Numbers:
    """Shape (words, 4): the fields of `RunStyle`."""
    in_phrase = marked.any(axis=1)
    phrase = np.where(in_phrase, (gates * marked).argmax(axis=1), _NONE)
    # Smoothing must not shade a word that belongs to another aspect's phrase.
    shade = np.where(in_phrase, phrase, strengths.argmax(axis=1))
    level = np.rint(strengths[np.arange(len(shade)), shade] * SHADE_LEVELS)
    columns = [
        np.where(level > 0, shade, _NONE),
        level,
        phrase,
        np.where(in_phrase, closing, _NONE),
    ]
    return np.column_stack(columns).astype(np.int64)


def _runs(source: str, edges: NDArray[np.int32], styles: Numbers) -> list[tuple[str, RunStyle]]:
    """Join words and gaps into runs. A gap takes the style that the words on both sides share."""
    pieces = np.tile(_PLAIN, (2 * len(styles) + 1, 1))
    pieces[1::2] = styles
    gaps, left, right = pieces[2:-1:2], styles[:-1], styles[1:]
    same_shade, same_phrase = left[:, 0] == right[:, 0], left[:, 2] == right[:, 2]
    gaps[same_shade, :2] = np.minimum(left, right)[same_shade, :2]
    gaps[same_phrase, 2] = left[same_phrase, 2]

    firsts = np.flatnonzero(np.diff(pieces, axis=0, prepend=-2).any(axis=1))
    cuts = [*np.append(0, edges)[firsts].tolist(), len(source)]
    return [
        (source[start:end], RunStyle._make(None if part == _NONE else part for part in style))
        for (start, end), style in zip(pairwise(cuts), pieces[firsts].tolist(), strict=True)
        if start < end
    ]


def highlighted_html(
    view: CorrectedView, id: str, *, aspects: Sequence[str] | None = None, window: int = 5
) -> str:
    """A text with its words shaded by gate and its phrases underlined. Needs `stylesheet`."""
    shaded = shade_text(view, id, aspects=aspects, window=window)
    fields = (("al-title", shaded.title), ("al-text", shaded.text))
    return "".join(
        f'<p class="{css_class}" dir="auto">'
        f"{''.join(run_html(*run, view.lens.sentiments) for run in runs)}</p>"
        for css_class, runs in fields
        if runs
    )


def sectioned_html(
    view: CorrectedView,
    id: str,
    *,
    aspects: Sequence[str] | None = None,
    window: int = 5,
    notes: Mapping[int, str] | None = None,
) -> str:
    """As `highlighted_html`, with each section of a structured abstract set apart.

    `notes` are short labels to show after the characters before their offsets. The stylesheet draws
    both, so the paragraph still holds the text's characters and no others.
    """
    shaded, sentiments = shade_text(view, id, aspects=aspects, window=window), view.lens.sentiments
    title = "".join(run_html(*run, sentiments) for run in shaded.title)
    tags: dict[int, str] = defaultdict(str)
    for offset, note in (notes or {}).items():
        tags[offset] += f'<i class="al-note" data-mark="{as_html(note)}"></i>'
    for start, end, _ in find_headings("".join(text for text, _ in shaded.text)):
        tags[start] += '<i class="al-section"></i><b>' if start else "<b>"
        tags[end] = "</b>" + tags[end]
    body = "".join(_with_tags(shaded.text, tags, sentiments))
    fields = (("al-title", title), ("al-text", body))
    return "".join(f'<p class="{name}" dir="auto">{html}</p>' for name, html in fields if html)


def _with_tags(
    runs: Sequence[tuple[str, RunStyle]], tags: Mapping[int, str], sentiments: Sequence[str]
) -> Iterator[str]:
    """Each run as HTML, cut where a tag is to stand."""
    offsets, first = sorted(tags), 0
    for text, style in runs:
        last = first + len(text)
        inside = offsets[bisect_right(offsets, first) : bisect_left(offsets, last)]
        for start, end in pairwise([first, *inside, last]):
            own = style if end == last else style._replace(sentiment=None)
            yield tags.get(start, "") + run_html(text[start - first : end - first], own, sentiments)
        first = last
    yield tags.get(first, "") if runs else ""


def run_html(text: str, style: RunStyle, sentiments: Sequence[str]) -> str:
    classes = []
    if style.shade is not None:
        classes += [f"s{style.shade}", f"l{style.level}"]
    if style.phrase is not None:
        classes.append(f"p{style.phrase}")
    html = f'<span class="{" ".join(classes)}">{as_html(text)}</span>' if classes else as_html(text)
    if style.sentiment is None:
        return html
    # The sign comes from the stylesheet, so that a copy of the text is the text alone.
    name = sentiments[style.sentiment]
    return (
        f'{html}<i class="al-sentiment" role="img" aria-label="{as_html(name)}" '
        f'title="{as_html(name)}" data-mark="{as_html(palette.sentiment_mark(name, sentiments))}" '
        f'style="background:{palette.sentiment_color(name, sentiments)}"></i>'
    )
