"""Name each region of a map by a phrase from its texts' highlights."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
import pandas as pd

from aspectlens._util.arrays import Indices
from aspectlens.store.view import CorrectedView
from aspectlens.text.stop_words import NEGATION, is_worth_listing

Words = tuple[str, ...]  # in lower case

_TEXTS_READ = 200  # of each region
_MOST_WORDS = 4
_LINKS = ("of",)  # as in "quality of life"
# A hyphen stays inside its word, and any other mark ends a phrase.
_WORD_OR_MARK = re.compile(r"\w(?:[-'’]?[\w\u0300-\u036f])*|\S")
_LONE_WORD = 0.5  # A word alone says less than a phrase.
_UNFINISHED = 0.1  # the weight of a use that a noun follows, as "hypertensive" before "patients"
_USUALLY = 0.6  # A phrase gives way to a longer one that this share of its texts have.


@dataclass
class _Uses:
    """The texts of one region that use a phrase."""

    weights: dict[int, float] = field(default_factory=dict)
    spellings: Counter[str] = field(default_factory=Counter)


def region_names(
    view: CorrectedView, aspect: int | None, points: pd.DataFrame, regions: Indices
) -> list[str]:
    """`regions` numbers each point's region. Without an aspect, all highlights count."""
    by_place = points.assign(region=regions).sort_values(["x", "y"])
    read = [
        own["row"].to_numpy()[:: math.ceil(len(own) / _TEXTS_READ)]
        for _, own in by_place.groupby("region")
    ]
    spans = view.corrected.table("spans")
    wanted = spans["row"].isin(np.concatenate([[], *read]))
    spans = spans[wanted if aspect is None else wanted & (spans["aspect"] == aspect)]
    highlights = defaultdict(list)
    for row, phrase in zip(spans["row"], view.records.quotes(spans), strict=True):
        highlights[row].append(phrase)
    texts = [[highlights[row] for row in rows] for rows in read]
    return name_by_phrases(texts, np.bincount(regions).tolist())


def name_by_phrases(regions: Sequence[Sequence[Sequence[str]]], sizes: Sequence[int]) -> list[str]:
    """For each region, a phrase that is common in it and rare outside it. No two are the same.

    A region is given as a sample of its texts, and a text as its highlights.
    """
    uses = [_uses_in(texts) for texts in regions]
    overall: defaultdict[Words, float] = defaultdict(float)
    for own, texts, size in zip(uses, regions, sizes, strict=True):
        for words, one in own.items():
            overall[words] += len(one.weights) / len(texts) * size / sum(sizes)
    offers = []
    for region, (own, texts) in enumerate(zip(uses, regions, strict=True)):
        for words, one in own.items():
            # The small constant orders phrases by share when one region holds every text.
            lift = math.log(len(one.weights) / len(texts) / overall[words]) + 0.01
            weight = sum(one.weights.values()) / len(texts) * (_LONE_WORD if len(words) < 2 else 1)
            offers.append((-weight * lift, -len(words), words, region))
    names, taken = [""] * len(regions), set()
    for _, _, words, region in sorted(offers):
        if not names[region] and (whole := _completed(words, uses[region])) not in taken:
            spellings = uses[region][whole].spellings
            names[region] = min(spellings, key=lambda one: (-spellings[one], one))
            taken.add(whole)
    return names


def _uses_in(texts: Sequence[Sequence[str]]) -> dict[Words, _Uses]:
    found: dict[Words, _Uses] = defaultdict(_Uses)
    for at, highlights in enumerate(texts):
        for phrase, is_finished in _phrases(highlights):
            own = found[tuple(word.lower() for word in phrase)]
            own.weights[at] = max(own.weights.get(at, 0), 1 if is_finished else _UNFINISHED)
            own.spellings[
                " ".join(word.lower() if word.istitle() else word for word in phrase)
            ] += 1
    return found


def _phrases(highlights: Iterable[str]) -> Iterator[tuple[list[str], bool]]:
    """Runs of words that start and end on a content word, and whether none follows each."""
    for highlight in highlights:
        is_denied = False
        for is_run, group in groupby(_WORD_OR_MARK.findall(highlight), _may_be_inside):
            words = list(group)
            if not is_run or is_denied:  # "Not very good" must not name its region "good".
                is_denied = not is_run and bool(NEGATION.search(" ".join(words)))
                continue
            edges = [at for at, word in enumerate(words) if word.lower() not in _LINKS]
            for place, first in enumerate(edges):
                for last in edges[place : place + _MOST_WORDS]:
                    if last - first < _MOST_WORDS:
                        yield words[first : last + 1], last + 1 not in edges


def _may_be_inside(word: str) -> bool:
    if word.lower() in _LINKS:
        return True
    is_unit = len(word) <= 2 and word.isascii() and not word.isupper()  # such as "mm Hg"
    return (
        word[0].isalnum()
        and not (is_unit or NEGATION.match(word))
        and is_worth_listing(word.lower())
    )


def _completed(words: Words, uses: dict[Words, _Uses]) -> Words:
    """The longest phrase that these words are usually part of: "heart failure" for "failure"."""
    least = max(_USUALLY * len(uses[words].weights), 2)
    wider = [
        other
        for other, own in uses.items()
        if sum(own.weights.values()) >= least and f" {' '.join(words)} " in f" {' '.join(other)} "
    ]
    return max(
        wider, key=lambda other: (len(other), len(uses[other].weights), other), default=words
    )
