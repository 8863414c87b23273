"""Learn from the texts what their abbreviations stand for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import pandas as pd

from aspectlens.views.phrase_groups.terms import EVERY_ROW, SHORT_FORM, Term, terms_of

_CLAUSE_END = re.compile(r"[^\w\s'’-]")
_TYPES = {"row": "int32", "short": "str", "key": "str", "term": "str"}


def find_meanings(texts: Iterable[tuple[int, str]]) -> pd.DataFrame:
    """From rows and their texts, what the abbreviations mean: row, short, key, term.

    `EVERY_ROW` has what most texts mean. Any other row has what that text means otherwise.
    """
    definitions = list(_definitions(texts))
    long_forms = {long for *_, long in definitions}
    common: dict[str, Term] = {}
    for _ in range(2):  # a long form may hold an abbreviation, as in "systolic BP (SBP)"
        parsed = {long: terms_of(long, common) for long in long_forms}
        senses: dict[str, list[tuple[int, Term]]] = defaultdict(list)
        for row, short, long in definitions:
            if len(parsed[long]) == 1:
                senses[short].append((row, parsed[long][0]))
        common = {short: term for short, uses in senses.items() if (term := _usual(uses))}
    meanings = [(EVERY_ROW, short, *term) for short, term in common.items()]
    for short, uses in senses.items():
        usual = common.get(short, ("", ""))[0]
        meanings += [(row, short, *term) for row, term in uses if term[0] != usual]
    return pd.DataFrame(meanings, columns=list(_TYPES)).astype(_TYPES)


def _usual(uses: list[tuple[int, Term]]) -> Term | None:
    """The commonest spelling of the sense that has a majority."""
    if len(uses) == 1:
        return uses[0][1]
    key, count = Counter([term[0] for _, term in uses]).most_common(1)[0]
    if count <= len(uses) / 2:
        return None
    return Counter([term for _, term in uses if term[0] == key]).most_common(1)[0][0]


def _definitions(texts: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str, str]]:
    """Row, short, long: each "long form (SHORT)" whose words hold those letters, in order."""
    for row, text in texts:
        for match in SHORT_FORM.finditer(text):
            short, before = match[1].removesuffix("s"), text[: match.start()][-120:]
            if sum(map(str.isupper, short)) >= 2 and (long := _long_form(short, before)):
                yield row, short, long


def _long_form(short: str, before: str) -> str:
    """The last words if these are their initials; else match letters from right to left."""
    words = _CLAUSE_END.split(before)[-1].split()[-min(len(short) + 5, 2 * len(short)) :]
    candidate = " " + " ".join(words)
    letters, searched = [letter for letter in short.lower() if letter.isalpha()], candidate.lower()
    if [word[0].lower() for word in words[-len(letters) :]] == letters:
        return " ".join(words[-len(letters) :])
    for letter in letters[:0:-1]:
        searched = searched[: max(searched.rfind(letter), 0)]
    start = searched.replace("-", " ").rfind(" " + letters[0])
    return "" if start < 0 or short in words else candidate[start + 1 :]
