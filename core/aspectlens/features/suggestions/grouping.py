"""Group a vocabulary into aspects, and choose the most judged of them."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from aspectlens._util.arrays import Floats, Indices, Mask
from aspectlens.features.suggestions.qualities import qualities
from aspectlens.features.suggestions.vocabulary import Vocabulary
from aspectlens.text.stop_words import stem

_KEYWORDS = 5
_FEWEST_TEXTS = 3
_NOUNS_TRIED = 40
_BORNE_OUT = 3  # doubtful occurrences that count for each sure one
# The rest are cosines.
_JOINS_QUALITY = 0.55
_REPEATS_QUALITY = 0.42
_REPEATS_ASPECT = 0.5
_JOINS_NOUN = 0.42
_FILLS_UP = 0.33
_RELATED_NOUN = 0.15
_RELATED_WORD = 0.35


@dataclass(frozen=True)
class _Candidate:
    name: str
    weight: float  # about how many texts judge it
    words: Indices  # the best keywords first
    spare: list[str]  # further keywords, in case those are too few
    quality: int | None = None


def choose_aspects(vocabulary: Vocabulary, n: int) -> dict[str, list[str]]:
    """Take the weightiest candidate, remove its words from the others, and go on."""
    free = ~vocabulary.is_filler
    is_general = vocabulary.is_listed | (vocabulary.near.max(axis=0) >= _JOINS_QUALITY)
    may_name = vocabulary.is_noun & ~vocabulary.is_bought & ~is_general
    left = list(range(len(qualities())))
    chosen: list[_Candidate] = []
    while len(chosen) < n:
        nouns = _ranked(vocabulary.judged * (free & may_name))[:_NOUNS_TRIED]
        candidates = [_general(vocabulary, at, free) for at in left]
        candidates += [_particular(vocabulary, at, free) for at in nouns]
        best = max(candidates, key=lambda candidate: candidate.weight, default=None)
        if best is None or best.weight < _FEWEST_TEXTS:
            break
        free[best.words] = False
        if best.quality is None and any(_repeats(vocabulary, best, one) for one in chosen):
            continue
        chosen.append(best)
        if best.quality is not None:
            left.remove(best.quality)
            may_name &= vocabulary.near[best.quality] < _REPEATS_QUALITY
    return _with_keywords(vocabulary, chosen)


def _general(vocabulary: Vocabulary, at: int, free: Mask) -> _Candidate:
    """A quality, with its listed words and the unlisted ones that mean the same."""
    texts, near, name = vocabulary.texts, vocabulary.near[at], qualities()[at].name
    sure, also = vocabulary.sure[at] & free, vocabulary.also[at] & free
    similar = (near >= _JOINS_QUALITY) & (near == vocabulary.near.max(axis=0))
    similar &= free & ~vocabulary.is_listed & ~vocabulary.is_bought
    # "Very clean" and "the quality is" are likelier to be meant than "clean the filter".
    meant = np.minimum(texts, 0.25 * texts + 2 * vocabulary.describing + 0.5 * vocabulary.judged)
    doubtful = meant * (also + 0.5 * similar)
    borne_out = min(1, _BORNE_OUT * texts[sure].sum() / max(doubtful.sum(), 1))
    counted = texts * sure + doubtful * borne_out
    is_named = np.isin(vocabulary.spellings, name.split()) & (texts >= _FEWEST_TEXTS)
    scores = counted**0.7 * near.clip(0.2) * (1 + 2 * is_named)
    return _Candidate(name, counted.sum(), _ranked(scores), [], at)


def _particular(vocabulary: Vocabulary, noun: int, free: Mask) -> _Candidate:
    """A part of this field, with the less judged words that go with it."""
    texts, is_noun = vocabulary.texts, vocabulary.is_noun
    alike, alike_here = vocabulary.alike[noun], vocabulary.alike_here[noun]
    closeness = alike_here + 0.3 * np.minimum(vocabulary.together[noun], 0.5)
    # Company alone would make "long" a keyword for a battery.
    is_related = alike >= np.where(is_noun, _RELATED_NOUN, _RELATED_WORD)
    is_related &= free & _may_go_with(vocabulary, noun)
    scores = is_related * np.log1p(texts) * (closeness - 0.25) * (1 + 0.5 * is_noun)
    scores[noun] = scores.max() + 1
    members = is_related & (closeness >= _JOINS_NOUN)
    weight = (vocabulary.judged * alike_here)[members & ~vocabulary.is_bought].sum()

    # Meaning alone would make "legs" a keyword for a wine's body.
    is_borne_out = (closeness >= np.maximum(_FILLS_UP, alike)) & (texts >= _FEWEST_TEXTS)
    further = _ranked(scores * (is_borne_out & ~members & ~vocabulary.is_listed))
    name, compounds = _name_and_compounds(vocabulary, noun)
    spare = compounds[:1] + [vocabulary.spellings[at] for at in further] + compounds[1:]
    return _Candidate(name, weight, _ranked(scores * members), spare)


def _may_go_with(vocabulary: Vocabulary, noun: int) -> Mask:
    """Leave out the purchase, the words of qualities, and nouns that deserve their own aspect."""
    texts, is_noun = vocabulary.texts, vocabulary.is_noun
    is_purchase = vocabulary.is_bought & (texts > 0.2 * texts[noun])
    is_general = vocabulary.sure.any(axis=0) | (vocabulary.is_listed & ~is_noun)
    usable = ~is_general & ~is_purchase & (vocabulary.judged <= vocabulary.judged[noun])
    usable &= is_noun | vocabulary.is_english  # The multilingual model tells words apart less well.
    return np.asarray(usable)


def _name_and_compounds(vocabulary: Vocabulary, noun: int) -> tuple[str, list[str]]:
    """A noun that is mostly part of one compound is named by it: "speed limit", not "limit"."""
    usage = vocabulary.usages[noun]
    if not vocabulary.is_english:  # Other languages join their nouns in other ways.
        return usage.spelling, []
    compounds = [
        compound
        for compound, count in usage.compounds.most_common(3)
        if count >= _FEWEST_TEXTS and vocabulary.nouns.issuperset(compound.split())
    ]
    if compounds and usage.compounds[compounds[0]] > usage.count / 2:
        return compounds[0], compounds
    return usage.spelling, compounds


def _repeats(vocabulary: Vocabulary, one: _Candidate, other: _Candidate) -> bool:
    """Whether their keywords mean much the same: "pasta" is no aspect beside "food"."""
    left, right = one.words[:_KEYWORDS], other.words[:_KEYWORDS]
    between, *within = (
        vocabulary.alike[np.ix_(*pair)].mean()
        for pair in ((left, right), (left, left), (right, right))
    )
    return bool(between >= _REPEATS_ASPECT * np.sqrt(np.prod(within)))


def _ranked(scores: Floats) -> Indices:
    return np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 0)]


def _with_keywords(vocabulary: Vocabulary, chosen: list[_Candidate]) -> dict[str, list[str]]:
    """Each aspect's best words. Spare words and second forms of a word only fill up."""
    taken = {vocabulary.spellings[at] for one in chosen for at in one.words}
    aspects = {}
    for one in chosen:
        own = [vocabulary.spellings[at] for at in one.words]
        kept: list[str] = []
        for word in own:
            if not any(_share_a_root(word, other) for other in kept):
                kept.append(word)
        for word in [spare for spare in one.spare if spare not in taken] + own:
            if stem(word) not in map(stem, kept):
                kept.append(word)
        aspects[one.name] = kept[:_KEYWORDS]
        taken.update(aspects[one.name])
    return aspects


def _share_a_root(one: str, other: str) -> bool:
    """As "easy", "easier" and "easy to use" do."""
    for left, right in product(one.split(), other.split()):
        root = max(3, min(len(left), len(right), 7) - 1)
        if left[:root] == right[:root] or stem(left) == stem(right):
            return True
    return False
