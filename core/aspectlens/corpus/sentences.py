"""Split a text into sentences with spaCy's rule-based tokenizer, which needs no model."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from spacy.language import Language

# A full stop after one of these ends no sentence.
_ABBREVIATIONS = frozenset(
    {"al", "approx", "ca", "cf", "dr", "e.g", "eq", "esp", "fig", "figs", "i.e", "incl", "mr"}
    | {"mrs", "mt", "prof", "ref", "refs", "resp", "st", "vol", "vs"}
)
_LAST_WORD = re.compile(r"(?<![\w.])([a-z.]*[a-z]) ?\.$", re.IGNORECASE)
# Ends that need no tokenizer: blank lines, list items, and the stops of scripts without spaces.
_SURE_END = re.compile(r"\n[^\S\n]*(?=\n|[-*•] )|[。！？]+[」』”）]*|[!?]+(?=[^\W\d_])")
_POSSIBLE_END = re.compile(r"[.!?…।؟۔]\W*\w")
# The tokenizer's time grows with the square of a run without spaces.
_LONG_RUN = re.compile(r"\S{100,}")
_WORD = re.compile(r"\w")
_OPENING = "([“‘¿¡$#"


def split_sentences(text: str) -> list[tuple[int, int]]:
    """Each sentence's start and end, without the space around it. Each holds a word."""
    blocks = [0, *(match.end() for match in _SURE_END.finditer(text)), len(text)]
    cuts = [0]
    for start, end in pairwise(blocks):
        cuts += [start + offset for offset in _later_starts(text[start:end])]
        cuts.append(end)
    return [trimmed(text, *edges) for edges in pairwise(cuts) if _WORD.search(text, *edges)]


def _later_starts(block: str) -> Iterator[int]:
    if not _POSSIBLE_END.search(block):
        return
    pipeline = _pipeline()
    tame = _LONG_RUN.sub(lambda run: "x" * (len(run[0]) - 1) + run[0][-1], block)
    # Calling the tokenizer directly avoids the pipeline's limit on length.
    tokens = pipeline(pipeline.tokenizer(tame.encode(errors="replace").decode()))
    opens, offsets = tokens.to_array(["SENT_START", "IDX"]).astype(np.int64).T
    for offset in offsets[opens == 1][1:].tolist():
        start = _with_opening_marks(block, offset)
        if not follows_abbreviation(block, start):
            yield start


def _with_opening_marks(block: str, start: int) -> int:
    """spaCy leaves an opening bracket or quote with the sentence before."""
    while start > 1 and (block[start - 1] in _OPENING or block[start - 2 : start] in (' "', " '")):
        start -= 1
    return start


def follows_abbreviation(block: str, start: int) -> bool:
    word = _LAST_WORD.search(block[max(start - 12, 0) : start].rstrip())
    if word is None:
        return False
    name = word[1].lower()
    return name in _ABBREVIATIONS or (name == "no" and block[start].isdigit())


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    part = text[start:end]
    return end - len(part.lstrip()), start + len(part.rstrip())


@cache
def _pipeline() -> "Language":
    import spacy

    pipeline = spacy.blank("en")
    pipeline.add_pipe("sentencizer")
    return pipeline
