"""Extract terms from highlighted phrases, each with a key that all its spellings share."""

import re
from collections import ChainMap, Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import count

import numpy as np
import pandas as pd

from aspectlens.features.concepts.spelling import join_keys, key_of
from aspectlens.features.concepts.wording import class_of_drug
from aspectlens.features.phrase_groups.rewording import tidy_names
from aspectlens.text.stop_words import FUNCTION_WORDS

# These report on a thing, count it or dose it, and are no part of its name.
_FILLER = """
    according achieved added adding addition adjusted administered administration age aged aim
    allocated alone analysis arm assessed assigned associated average background baseline beneficial
    benefit better bid blind blinded caused change combination combined compared comparison
    completed concentration conclusion continued controlled daily day decline decrease decreased
    design developed development difference dosage dose dosing effective endpoint enrolled evaluated
    evaluation fall fell fewer finding followed following frequency given greater group higher hour
    improve improved improvement incidence included including increase increased increasing
    individual induced initial intervention introduction least less level lower lowered lowering
    main material mean measure measured measurement median method monotherapy month monthly number
    objective observed occurred occurrence old orally outcome overall parameter participant patient
    people percent period person plus population presence prevalence prevent prevented proportion
    randomised randomly receive received receiving recorded recruited reduce reduced reducing
    reduction regimen related remained reported respectively result rise rose score setting severity
    showed significant significantly similar studied study subject tablet taken taking treated trial
    twice unchanged undergoing underwent use used using value week weekly well year
    one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety
    mg kg m2 ng pg µg μg mcg ml dl iu mol mmol nmol pmol µmol μmol mm hg mmhg min ci rr sd
    hundred thousand add-on follow-up run-in
"""
_FILLER_PAIRS = """
    hazard ratio, odds ratio, rate ratio, risk ratio, confidence interval, relative risk, end point,
    long term, short term, low dose, high dose, fixed dose, single dose, double blind, single blind,
    open label
"""
# After a name, these leave its meaning as it is: "enalapril therapy", "pain intensity".
_TAILS = """
    class control course duration intensity management mellitus profile program scale session
    supplement supplementation therapy training
"""
# These belong in a name, as in "heart rate", but are no name alone or with one another.
_VAGUE = """
    acid action active activity acute adverse care chronic clinical condition data disease disorder
    dysfunction early effect efficacy episode evening event factor failure first function gain high
    home index infusion injection left length life long low major mild moderate morning new normal
    onset oral plasma pressure primary progression quality rate ratio relief response right risk
    secondary serum severe short side single standard status syndrome system term test time total
    type usual
"""
# After a name, these make it another thing: "calcium antagonist".
NEW_CONCEPT_WORDS = {"agonist", "antagonist", "blocker", "enzyme", "inhibitor", "receptor"}
_TAKES_OF = {"quality", "length", "range", "loss", "shortness", "fear", "return", "standard"}

_CLAUSE_END = re.compile(r"[^\w\s'’-]")
_TYPES = {"row": "int32", "short": "str", "key": "str", "term": "str"}

_EVERY_ROW = -1
NO_ROW = -2  # The row of a phrase that comes from no record.
_SHORT_FORM = re.compile(r"\(([A-Za-z][A-Za-z\d-]{1,8})[);,]")
_BRAND = re.compile(r"\((?!Control|Group|Placebo|Study)([A-Z][a-z]{4,})(?: [A-Z]{2})?[®™)]")
# An optional hyphen, then a word with its inseparable affixes, or punctuation that ends a term.
_TOKEN = re.compile(
    r"(-?)((?:(?i:non|no|anti|without|type[ -](?:\d|ii?)|activities of daily)[ -]|[Aa]ll-)?"
    r"\w[\w'’\u0300-\u036f]*(?:-\d{1,2}\b|-(?:to|in|on|up|off|of|the|and)\b)*|[^\w\s]+)"
)
_QUANTITY = re.compile(r"\d+(?:[a-zµμ]{0,4}|(?:-\w+)+)|[a-z]", re.IGNORECASE)
COMPARATOR = re.compile(
    r"\b(?:placebo|sham|(?:usual|standard(?: of)?|routine|conventional) (?:care|therapy)"
    r"|wait(?:ing)? ?list|no(?:treatment|intervention))\b"
)
_CAPITALIZED = re.compile(r"\b[A-Z][a-z]+\b")
_LONGEST_TERM = 10  # words

Term = tuple[str, str]  # key, spelling
Word = tuple[str, str]  # "-" if a hyphen joins it to the last one, and its spelling

_FILLER_KEYS = frozenset(map(key_of, _FILLER.split()))
_FILLER_PAIR_KEYS = {tuple(map(key_of, pair.split())) for pair in _FILLER_PAIRS.split(",")}
TAIL_KEYS = frozenset(map(key_of, _TAILS.split()))
_VAGUE_KEYS = frozenset(map(key_of, _VAGUE.split())) | TAIL_KEYS | NEW_CONCEPT_WORDS


def find_long_forms(texts: Iterable[tuple[int, str]]) -> pd.DataFrame:
    """What the abbreviations in these rows' texts stand for: row, short, key, term.

    The majority's sense has the row `_EVERY_ROW`. Any other row is a text with its own sense.
    """
    return pd.DataFrame(_meanings(texts), columns=list(_TYPES)).astype(_TYPES)


def long_forms_in(text: str) -> dict[str, Term]:
    """What one text's own abbreviations stand for."""
    return {short: (key, term) for _, short, key, term in _meanings([(0, text)])}


def _meanings(texts: Iterable[tuple[int, str]]) -> list[tuple[int, str, str, str]]:
    definitions = list(_definitions(texts))
    long_forms = {long for *_, long in definitions}
    common: dict[str, Term] = {}
    for _ in range(2):  # A long form may contain an abbreviation: "systolic BP (SBP)".
        parsed = {long: terms_of(long, common) for long in long_forms}
        senses: dict[str, list[tuple[int, Term]]] = defaultdict(list)
        for row, short, long in definitions:
            if len(parsed[long]) == 1:
                senses[short].append((row, parsed[long][0]))
        common = {short: term for short, uses in senses.items() if (term := _majority_sense(uses))}
    meanings = [(_EVERY_ROW, short, *term) for short, term in common.items()]
    for short, uses in senses.items():
        usual = common.get(short, ("", ""))[0]
        meanings += [(row, short, *term) for row, term in uses if term[0] != usual]
    return meanings


def _majority_sense(uses: list[tuple[int, Term]]) -> Term | None:
    """The commonest spelling of the sense that has a majority."""
    if len(uses) == 1:
        return uses[0][1]
    key, count = Counter([term[0] for _, term in uses]).most_common(1)[0]
    if count <= len(uses) / 2:
        return None
    return Counter([term for _, term in uses if term[0] == key]).most_common(1)[0][0]


def _definitions(texts: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str, str]]:
    """Row, short, long: each "long form (SHORT)" whose words contain those letters, in order."""
    for row, text in texts:
        for match in _SHORT_FORM.finditer(text):
            short, before = match[1].removesuffix("s"), text[: match.start()][-120:]
            if sum(map(str.isupper, short)) >= 2 and (long := _long_form(short, before)):
                yield row, short, long
        yield from _brands(row, text)


def _brands(row: int, text: str) -> Iterator[tuple[int, str, str]]:
    """Row, brand, drug: each "drug (Brand)" whose drug has a class's stem."""
    for match in _BRAND.finditer(text):
        drug = text[: match.start()][-40:].rstrip().rpartition(" ")[2]
        if drug.isalpha() and class_of_drug(key_of(drug)) and not class_of_drug(key_of(match[1])):
            yield row, match[1].removesuffix("s"), drug


def _long_form(short: str, before: str) -> str:
    """The last words if `short` is their initials, or else a match of its letters from the end."""
    words = _CLAUSE_END.split(before)[-1].split()[-min(len(short) + 5, 2 * len(short)) :]
    candidate = " " + " ".join(words)
    letters, searched = [letter for letter in short.lower() if letter.isalpha()], candidate.lower()
    if [word[0].lower() for word in words[-len(letters) :]] == letters:
        return " ".join(words[-len(letters) :])
    for letter in letters[:0:-1]:
        searched = searched[: max(searched.rfind(letter), 0)]
    start = searched.replace("-", " ").rfind(" " + letters[0])
    return "" if start < 0 or short in words else candidate[start + 1 :]


def find_terms(
    phrases: Iterable[tuple[int, str]], meanings: pd.DataFrame, clinical: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """From rows and their phrases, the uses (phrase, term: positions) and the terms (key, term)."""
    own: dict[int, dict[str, Term]] = defaultdict(dict)
    for row, short, key, spelling in meanings.to_numpy(dtype=object).tolist():
        own[row][short] = key, spelling
    common = own.pop(_EVERY_ROW, {})
    numbers: dict[Term, int] = defaultdict(count().__next__)
    known: dict[str, tuple[int, ...]] = {}
    uses: list[int] = []
    counts: list[int] = []
    tidy = tidy_names if clinical else str
    for row, phrase in phrases:
        if row in own and any(short in phrase for short in own[row]):
            meant = ChainMap(own[row], common)
            found = tuple([numbers[term] for term in terms_of(tidy(phrase), meant)])
        elif phrase in known:
            found = known[phrase]
        else:
            found = tuple([numbers[term] for term in terms_of(tidy(phrase), common)])
            known[phrase] = found
        uses += found
        counts.append(len(found))
    phrase_ids = np.repeat(np.arange(len(counts)), counts)
    return (
        pd.DataFrame({"phrase": phrase_ids, "term": np.array(uses, dtype=np.int32)}),
        pd.DataFrame(list(numbers), columns=["key", "term"], dtype="str"),
    )


def terms_of(phrase: str, meanings: Mapping[str, Term]) -> list[Term]:
    if "(" in phrase:  # "converting enzyme (ACE) inhibitor" is one term
        phrase = _SHORT_FORM.sub(
            lambda m: " " if m[0][1:].rstrip(")s") in meanings else m[0], phrase
        )
    terms = [
        _term(run, tuple([meanings.get(word.removesuffix("s")) for _, word in run]))
        for run in _runs(phrase)
    ]
    return [term for term in terms if term is not None]


def is_comparator(name: str) -> bool:
    return bool(COMPARATOR.search(join_keys(key_of(word) for _, word in _TOKEN.findall(name))))


@lru_cache(maxsize=50_000)
def _term(run: tuple[Word, ...], meant: tuple[Term | None, ...]) -> Term | None:
    if len(run) > _LONGEST_TERM:
        return None
    keys = [long[0] if long else key_of(word) for long, (_, word) in zip(meant, run, strict=True)]
    key = join_keys(keys)
    is_vague = _VAGUE_KEYS.issuperset(key.split())
    if is_vague and key != "adverse event" and not COMPARATOR.search(key):
        return None
    if len(run) == 1 and meant[0]:
        return key, meant[0][1]
    written = "".join([(hyphen or " ") + word for hyphen, word in run])[1:]
    return key, _CAPITALIZED.sub(lambda word: word[0].lower(), written)


def _runs(phrase: str) -> list[tuple[Word, ...]]:
    """The stretches between filler words. "Of" stays only in names such as "quality of life"."""
    runs = []
    run: list[Word] = []
    last = ""
    for word in _TOKEN.findall(f"{phrase} ;"):
        key, is_filler, is_letter = _kind(word[1])
        if run and (last, key) in _FILLER_PAIR_KEYS:
            run.pop()
        elif not is_filler or (run and (is_letter or (key == "of" and last in _TAKES_OF))):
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
    is_filler = word.lower() in FUNCTION_WORDS or key_of(word) in _FILLER_KEYS
    return key_of(word), is_filler or not is_name, len(word) == 1 and word.isupper()
