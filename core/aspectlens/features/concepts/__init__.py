"""Recognise what a clinical term names: its concept, its kind and its family."""

from collections.abc import Sequence
from itertools import chain, compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from aspectlens.features.concepts import model
from aspectlens.features.concepts.model import CLINICAL_ASPECTS
from aspectlens.features.concepts.wording import (
    ABSENCE_KEYS,
    FORM_KEYS,
    MEASURE_KEYS,
    class_names,
    class_of_drug,
    is_listed,
    is_nameless,
    outcome_family,
    usual_name,
    without_tail,
)

EDITION = 6  # Raise this with any change to what is recognised, so that studies group anew.
_CLOSE = 0.9  # the cosine at which a term is taken for a concept's name
_NAMELESS, _UNSUITED = 0.0, -2.0  # the log odds below which an unknown term makes no row
_LONGEST_ENDING = 4  # words
_MOST_READ = 20_000  # The rarer terms of a large study are judged by their last words.
# Beside a drug's name, these speak of another drug or of none.
_OTHER_DRUG = {"agonist", "analog", "antagonist", "derivative", "free", "like", "placebo"}
_GIVEN = CLINICAL_ASPECTS.index("intervention")


class Meaning(NamedTuple):
    concept: str = ""  # Synonyms share it.
    known: bool = False  # The term is a concept's whole name, and not just a wording.
    score: float = 0  # how typical a name it is
    fits: bool = True  # The aspect can have a term of this kind.
    family: str = ""
    sign: int = 1  # -1 if more of the term is less of its family


_TYPES = dict(zip(Meaning._fields, ("str", "bool", "float32", "bool", "str", "int8"), strict=True))


def is_clinical(aspect: str) -> bool:
    return aspect.lower() in CLINICAL_ASPECTS


def recognize(keys: Sequence[str], aspect: str) -> pd.DataFrame:
    """The `Meaning` of each key of a term, as a row. In other aspects than PICO's, none has any.

    Give the commonest keys first: beyond the first 20,000, only single words are recognised.
    """
    if not keys or not is_clinical(aspect):
        return pd.DataFrame(Meaning()._asdict(), pd.RangeIndex(len(keys))).astype(_TYPES)
    last_words = [key.rpartition(" ")[2] for key in keys[_MOST_READ:]]
    read = list(dict.fromkeys([*keys[:_MOST_READ], *last_words]))
    reader = _Reader(read, aspect.lower())
    meanings = {key: reader.meaning(key) for key in read}
    rows = [meanings[key] for key in keys[:_MOST_READ]]
    for key, word in zip(keys[_MOST_READ:], last_words, strict=True):
        rows.append(meanings.get(key) or _by_last_word(key, meanings[word], aspect.lower()))
    return pd.DataFrame(rows, columns=list(_TYPES)).astype(_TYPES)


def _by_last_word(key: str, last: Meaning, aspect: str) -> Meaning:
    if aspect == "outcome" and (family := outcome_family(key)):
        return Meaning(family=family[0], sign=family[1])
    return Meaning(fits=last.fits or not last.known)


class _Readings(NamedTuple):
    """The ways in which a key may be known, from the most faithful on."""

    written: str
    usual: str  # with synonyms replaced
    bare: str  # also without a drug's salt or an outcome's measure
    endings: tuple[str, ...]  # its last few words, and fewer and fewer of them


class _Reader:
    """Asks the model about all readings of some keys at once, and then explains each key."""

    def __init__(self, keys: Sequence[str], aspect: str) -> None:
        self._aspect, column = aspect, CLINICAL_ASPECTS.index(aspect)
        self._tails = MEASURE_KEYS if aspect == "outcome" else FORM_KEYS
        self._readings = {key: self._read(key) for key in keys}
        flat = chain.from_iterable((*own[:-1], *own.endings) for own in self._readings.values())
        wanted = list(dict.fromkeys(flat))
        if aspect == "intervention":
            wanted += sorted({word for key in wanted for word in key.split()} - set(wanted))
        self._known, self._drugs = _known(wanted, column)
        judged = list({key for own in self._readings.values() for key in (own.usual, own.bare)})
        names, suits = model.built_in().odds(judged, column)
        self._likely = set(compress(judged, (names > _NAMELESS) & (suits > _UNSUITED)))

    def meaning(self, key: str) -> Meaning:
        readings = self._readings[key]
        found = self._recognized(readings) or self._by_drug(readings) or self._guessed(readings)
        is_name = found.known and (" " in key or is_listed(key))
        if not is_name and is_nameless(key, self._aspect):
            return Meaning(fits=False)
        if self._aspect != "outcome":
            return found
        if family := outcome_family(key) or outcome_family(readings.usual):
            return found._replace(fits=True, family=family[0], sign=family[1])
        is_absence = found.family and not ABSENCE_KEYS.isdisjoint(key.split()[1:])
        return found._replace(sign=-1) if is_absence else found

    def _read(self, key: str) -> _Readings:
        usual = usual_name(key)
        bare = usual if is_listed(usual) else usual_name(without_tail(usual, self._tails))
        words = without_tail(bare, ABSENCE_KEYS).split()
        starts = range(max(len(words) - _LONGEST_ENDING, 0), len(words))
        return _Readings(key, usual, bare, tuple([" ".join(words[start:]) for start in starts]))

    def _recognized(self, readings: _Readings) -> Meaning | None:
        written, usual, bare, _ = readings
        whole = self._whole(usual) or self._whole(written)
        if whole and not whole.fits and self._known.get(written, whole).fits:
            return self._known[written]  # Glucose is blood glucose only where it is measured.
        short = self._whole(bare) if bare != usual else None
        if short and short.fits and not is_nameless(bare, self._aspect):
            # A survival rate is survival, but a bleeding time is not bleeding.
            family = outcome_family(usual) if self._aspect == "outcome" else None
            if not whole or not whole.fits or (family and family == outcome_family(bare)):
                return short._replace(score=0)
        return whole._replace(score=0) if whole and written != usual else whole

    def _by_drug(self, readings: _Readings) -> Meaning | None:
        """The one drug that an intervention names, as in "nifedipine gastrointestinal system"."""
        words = readings.usual.split()
        if self._aspect != "intervention" or not _OTHER_DRUG.isdisjoint(words):
            return None
        if any(" " in ending and ending in self._known for ending in readings.endings):
            return None
        drugs = [word for word in words if word in self._drugs or class_of_drug(word) is not None]
        found = self._whole(drugs[0]) if len(set(drugs)) == 1 else None
        return found and found._replace(score=0)

    def _whole(self, key: str) -> Meaning | None:
        if key in self._known:
            return self._known[key]
        drug = class_names().get(key) or (None if " " in key else class_of_drug(key))
        if drug is not None:
            return Meaning(key, True, 0, self._aspect == "intervention", drug)
        if is_listed(key):
            return self._guessed(self._read(key))._replace(known=True)
        return None

    def _guessed(self, readings: _Readings) -> Meaning:
        """An unknown term has the family of its last words."""
        _, usual, bare, endings = readings
        concept = bare if bare in self._likely and not is_nameless(bare, self._aspect) else usual
        if (drug := class_of_drug(usual)) is not None:
            return Meaning(concept, fits=self._aspect == "intervention", family=drug)
        ending = next((self._known[key] for key in endings if key in self._known), Meaning())
        family = ending.family if ending.fits else ""
        return Meaning(concept, fits=bool(family) or concept in self._likely, family=family)


def _known(keys: list[str], aspect: int) -> tuple[dict[str, Meaning], set[str]]:
    """The meanings of the keys that the model recognises, and those of them that are drugs."""
    # Two letters, as in "diltiazem CD", are some concept's abbreviation only by chance.
    built_in, keys = model.built_in(), [key for key in keys if len(key) != 2]
    nearest, cosines = built_in.nearest(keys)
    known, drugs = {}, set()
    for at in np.flatnonzero(cosines >= _CLOSE):
        fits, family = built_in.fits[nearest[at]], built_in.families[nearest[at]]
        # Norepinephrine is a vasopressor when it is given, but not when it is measured.
        if fits[_GIVEN] != (aspect == _GIVEN):
            family = ""
        known[keys[at]] = Meaning(f"#{nearest[at]}", True, cosines[at], fits[aspect], family)
        if fits[_GIVEN] and fits.sum() == 1 and family:
            drugs.add(keys[at])
    return known, drugs
