"""Cut highlighted phrases into terms."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import count

import numpy as np
import pandas as pd

from aspectlens.corpus.function_words import FUNCTION_WORDS
from aspectlens.views.phrase_groups import wording
from aspectlens.views.phrase_groups.wording import key_of

EVERY_ROW = -1
SHORT_FORM = re.compile(r"\(([A-Za-z][A-Za-z\d-]{1,8})[);,]")
# A joint, then a word with what must not be parted from it, or else a mark that ends a term.
_TOKEN = re.compile(
    r"(-?)((?:(?i:non|no|anti|without|type[ -](?:\d|ii?)|activities of daily)[ -]|[Aa]ll-)?"
    r"\w[\w'’\u0300-\u036f]*(?:-\d{1,2}\b|-(?:to|in|on|up|off|of|the|and)\b)*|[^\w\s]+)"
)
_QUANTITY = re.compile(r"\d+(?:[a-zµμ]{0,4}|(?:-\w+)+)|[a-z]", re.IGNORECASE)
_SYNONYM = re.compile(rf"\b(?:{'|'.join(wording.SYNONYMS)})\b")
_COMPARATOR = re.compile(
    r"\b(?:placebo|sham|(?:usual|standard(?: of)?|routine|conventional) (?:care|therapy)"
    r"|wait(?:ing)? ?list|no(?:treatment|intervention))\b"
)
_CAPITALIZED = re.compile(r"\b[A-Z][a-z]+\b")
_LONGEST_TERM = 10  # words

Term = tuple[str, str]  # key, spelling
Word = tuple[str, str]  # "-" if a hyphen joins it to the last one, and its spelling


def find_terms(
    phrases: Iterable[tuple[int, str]], meanings: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """From rows and their phrases, the uses (phrase, term: positions) and the terms (key, term)."""
    own: dict[int, dict[str, Term]] = defaultdict(dict)
    for row, short, key, spelling in meanings.to_numpy(dtype=object).tolist():
        own[row][short] = key, spelling
    common = own.pop(EVERY_ROW, {})
    numbers: dict[Term, int] = defaultdict(count().__next__)
    known: dict[str, tuple[int, ...]] = {}
    uses: list[int] = []
    counts: list[int] = []
    for row, phrase in phrases:
        if row in own and any(short in phrase for short in own[row]):
            meant = ChainMap(own[row], common)
            found = tuple([numbers[term] for term in terms_of(phrase, meant)])
        elif phrase in known:
            found = known[phrase]
        else:
            found = known[phrase] = tuple([numbers[term] for term in terms_of(phrase, common)])
        uses += found
        counts.append(len(found))
    owners = np.repeat(np.arange(len(counts)), counts)
    return (
        pd.DataFrame({"phrase": owners, "term": np.array(uses, dtype=np.int32)}),
        pd.DataFrame(list(numbers), columns=["key", "term"], dtype="str"),
    )


def terms_of(phrase: str, meanings: Mapping[str, Term]) -> list[Term]:
    if "(" in phrase:  # "converting enzyme (ACE) inhibitor" is one term
        phrase = SHORT_FORM.sub(
            lambda m: " " if m[0][1:].rstrip(")s") in meanings else m[0], phrase
        )
    terms = [
        _term(run, tuple([meanings.get(word.removesuffix("s")) for _, word in run]))
        for run in _runs(phrase)
    ]
    return [term for term in terms if term is not None]


def is_comparator(name: str) -> bool:
    return bool(_COMPARATOR.search(" ".join(key_of(word) for _, word in _TOKEN.findall(name))))


@lru_cache(maxsize=50_000)
def _term(run: tuple[Word, ...], meant: tuple[Term | None, ...]) -> Term | None:
    if len(run) > _LONGEST_TERM:
        return None
    keys = [long[0] if long else key_of(word) for long, (_, word) in zip(meant, run, strict=True)]
    key = _SYNONYM.sub(lambda match: wording.SYNONYMS[match[0]], " ".join(keys))
    is_vague = wording.VAGUE_KEYS.issuperset(key.split())
    if is_vague and key != "adverse event" and not _COMPARATOR.search(key):
        return None
    if len(run) == 1 and meant[0]:
        return key, meant[0][1]
    written = "".join([(joint or " ") + word for joint, word in run])[1:]
    return key, _CAPITALIZED.sub(lambda word: word[0].lower(), written)


def _runs(phrase: str) -> list[tuple[Word, ...]]:
    """The stretches between filler words. "Of" holds only in names such as "quality of life"."""
    runs = []
    run: list[Word] = []
    last = ""
    for word in _TOKEN.findall(f"{phrase} ;"):
        key, is_filler, is_letter = _kind(word[1])
        if run and (last, key) in wording.FILLER_PAIR_KEYS:
            run.pop()
        elif not is_filler or (run and (is_letter or (key == "of" and last in wording.TAKES_OF))):
            run.append(word)
            last = key
            continue
        if run:
            runs.append(tuple(run[:-1] if run[-1][1].lower() == "of" else run))
            run = []
    return runs


@lru_cache(maxsize=50_000)
def _kind(word: str) -> tuple[str, bool, bool]:
    """A word's key, whether it is filler, and whether it is a letter, as in "vitamin D"."""
    is_name = word[0].isalnum() and not _QUANTITY.fullmatch(word)
    is_filler = word.lower() in FUNCTION_WORDS or key_of(word) in wording.FILLER_KEYS
    return key_of(word), is_filler or not is_name, len(word) == 1 and word.isupper()
