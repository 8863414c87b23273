"""What a name's own words say of it, by the lists in the TOML files beside this one."""

import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from itertools import groupby
from typing import Any

from aspectlens.features.concepts.spelling import key_of, name_key

# After a drug, these name its salt or its form.
_SALTS = """
    acetate besylate besilate bromide calcium carbonate chloride cilexetil citrate decanoate
    dihydrochloride dipropionate disodium etexilate fumarate furoate HCl hydrobromide hydrochloride
    magnesium maleate medoxomil mesylate mesilate mofetil palmitate phosphate potassium propionate
    sodium succinate sulfate tartrate valerate
"""
_VEHICLES = """
    capsule cream gel infusion injection ointment patch solution spray suspension extended sustained
    release CR ER GITS LA SR XL XR retard therapy
"""
# After an outcome, these say how it was measured.
_MEASURES = """
    benefit count curve data duration episode index intensity probability profile questionnaire rate
    rating risk scale status symptom time total
"""
# After a complaint, these name its absence.
_ABSENCES = "cessation free freedom healing relief remission resolution"
_SHORTEST_PREFIX = 2  # letters before a stem, so that "April" is no ACE inhibitor
_SHORTEST_NAME = 7  # letters in a word that may be a stem and no more, as "fentanyl" is
_LONGEST_UNIT = 2  # letters; anything so short is a unit or an unexplained abbreviation
_NO_DRUG = "none"

FORM_KEYS, MEASURE_KEYS, ABSENCE_KEYS = (
    frozenset(map(key_of, words.split())) for words in (_SALTS + _VEHICLES, _MEASURES, _ABSENCES)
)


def without_tail(key: str, tails: frozenset[str]) -> str:
    """The key without those of its last words that are among `tails`. The first word stays."""
    while (parts := key.rpartition(" "))[0] and parts[2] in tails:
        key = parts[0]
    return key


def class_of_drug(key: str) -> str | None:
    """The class of a drug by its ending, "" for a drug of no one class, or None for no drug."""
    return _class_by_stem(without_tail(key, FORM_KEYS).rpartition(" ")[2])


@lru_cache(maxsize=100_000)
def _class_by_stem(word: str) -> str | None:
    stems = _stems()
    for start in range(len(word) - 2):
        may_start = start >= _SHORTEST_PREFIX or len(word) >= _SHORTEST_NAME
        if may_start and word[start:] in stems:
            return None if stems[word[start:]] == _NO_DRUG else stems[word[start:]]
    return None


@cache
def class_names() -> dict[str, str]:
    """The classes that stems mark, by the keys of their own names."""
    return {name_key(name): name for name in _stems().values() if name not in ("", _NO_DRUG)}


def usual_name(key: str) -> str:
    """The key with its words, and then the whole of it, replaced by their first synonyms."""
    key = _usual_words(key)
    return _synonyms("synonyms").get(key, key)


def is_listed(key: str) -> bool:
    return key in _synonyms("synonyms")


def is_nameless(key: str, aspect: str) -> bool:
    is_short = len(key) <= _LONGEST_UNIT and key != key_of("pH")
    is_vague = _nameless(aspect).issuperset(key.split())
    return is_short or is_vague or (aspect == "outcome" and key in _general())


def is_general(key: str) -> bool:
    """Whether an outcome's name is one word that unrelated outcomes end in, with any measure."""
    return without_tail(key, MEASURE_KEYS | {"response"}) in _general()


def outcome_family(key: str) -> tuple[str, int] | None:
    """The family of an outcome, and -1 if more of the outcome is less of the family, or else 1."""
    outcomes, words, sign = _outcomes(), key.split(), 1
    while words:
        for start in range(len(words)):
            if found := outcomes.get(" ".join(words[start:])):
                return found[0], found[1] * sign
        last = words.pop()
        if last in ABSENCE_KEYS:
            sign = -1
        elif last not in MEASURE_KEYS:
            break
    return None


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


@cache
def _synonyms(section: str) -> dict[str, str]:
    lines = [[name_key(name) for name in line.split(",")] for line in _read("names.toml")[section]]
    if section == "words":
        return {key: keys[0] for keys in lines for key in keys}
    return {form: keys[0] for keys in lines for key in keys for form in (key, _usual_words(key))}


def _usual_words(key: str) -> str:
    words = _synonyms("words")
    # An abbreviation's long form may end in the word that follows it: "ACEI inhibitor".
    return " ".join([word for word, _ in groupby(words.get(one, one) for one in key.split())])


@cache
def _nameless(aspect: str) -> frozenset[str]:
    listed = _read("names.toml")
    words = listed["nameless"] + (listed["giving"] + _VEHICLES if aspect == "intervention" else "")
    return frozenset(map(key_of, words.split()))


@cache
def _general() -> frozenset[str]:
    return frozenset(map(key_of, _read("names.toml")["general"].split()))


@cache
def _stems() -> dict[str, str]:
    # The rules of spelling look at the letters before an ending, so each stem is given some.
    listed = _read("stems.toml").items()
    return {key_of(f"xxx{stem}")[3:]: name for name, stems in listed for stem in stems.split()}


@cache
def _outcomes() -> dict[str, tuple[str, int]]:
    return {
        name_key(name): (family, sign)
        for family, lists in _read("outcomes.toml").items()
        for side, sign in (("same", 1), ("opposite", -1))
        for name in lists.get(side, "").split(",")
        if name
    }
