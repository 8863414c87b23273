"""MeSH as a teacher of the vectors: a vector for each entry, and for the entries a text names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from aspectlens._util.arrays import Floats, Indices
from aspectlens._util.progress import Progress
from aspectlens._util.vectors import unit_rows
from aspectlens.models.encoder import load_encoder
from aspectlens.models.pretrained import MINILM
from aspectlens.recipes.pico.thesaurus import Thesaurus
from aspectlens.text.stop_words import is_content_word
from aspectlens.text.words import Words, find_words

# By kind of entry: how much it counts in a text, and how often its names are practised.
_KINDS = {
    "drug": (1.0, 6.0),
    "condition": (1.0, 2.0),
    "treatment": (0.8, 1.0),
    "substance": (0.7, 0.4),
    "measure": (0.7, 0.5),
    "anatomy": (0.5, 0.3),
    "person": (0.4, 0.5),
    "other": (0.3, 0.0),
    "none": (0.0, 0.0),
}
_BROADER = (0.7, 0.7, 1.5)  # the weights of an entry's ancestors, actions and family
_RARE = 0.007  # An entry that more than this share of the texts name counts for less.
_NAMED = 0.02  # the share of a text's vectors from which it names an entry
_DAMPING = 0.75  # the power of an entry's share, so that the commonest does not stand alone
_LONGEST_NAME, _MOST_NAMES = 4, 8  # words in a name, and names of an entry
_NAMES_AT_ONCE = 64


@dataclass(frozen=True)
class Names:
    """MeSH's names as bags of word forms, each to be given its entry's vector."""

    forms: list[str]  # the training texts' forms, and then the names' new ones
    bags: sparse.csr_array  # (names, forms)
    entries: Indices
    running_chances: NDArray[np.float64]
    vectors: Floats  # (entries, d)

    @classmethod
    def none(cls, forms: Sequence[str], width: int) -> "Names":
        bags = sparse.csr_array((0, len(forms)), dtype=np.float32)
        vectors = np.zeros((0, width), dtype=np.float32)
        return cls(list(forms), bags, np.zeros(0, dtype=np.intp), np.zeros(0), vectors)

    def draw(self, count: int, rng: np.random.Generator) -> Indices:
        if not len(self.entries):
            return self.entries
        drawn = rng.random(count) * self.running_chances[-1]
        return np.asarray(self.running_chances.searchsorted(drawn))


def concept_vectors(
    thesaurus: Thesaurus, words: Words, weights: Floats, whole: Floats, progress: Progress
) -> tuple[Floats, Floats]:
    """Vectors of the entries (entries, d) and of the texts' entries (texts, aspects, d).

    An entry stands for MiniLM's vector of its name, plus the mean of the `whole` texts that name
    it or anything beneath it, which puts a drug near its uses. To that it adds the same for its
    ancestors, its actions and its family. `weights` are the words' shares in each aspect.
    """
    places, entries = _mentions(thesaurus, words)
    shape = len(whole), len(thesaurus)
    named = [
        sparse.csr_array((own, (words.rows[places], entries)), shape) for own in weights[places].T
    ]
    above = sparse.eye_array(len(thesaurus), dtype=np.float32, format="csr")
    for weight, links in zip(_BROADER, thesaurus.broader(), strict=True):
        above = above + weight * links
    in_any = sum(named[1:], named[0])
    users = (in_any @ above).T
    usage = users @ whole / (users.sum(axis=1)[:, None] + 1)
    shares = ((in_any > _NAMED).sum(axis=0) + 1) / (len(whole) + 1)
    rarity = np.minimum(np.log(shares) / np.log(_RARE), 1)
    salience = rarity * [_KINDS[kind][0] for kind in thesaurus.kinds]
    vectors = unit_rows(above @ (_encode(thesaurus.names, progress) + usage))
    vectors *= salience[:, None]
    sums = np.stack([own.power(_DAMPING) @ vectors for own in named], axis=1)
    # A text that hardly names an entry keeps a short vector, and so follows MiniLM.
    sums /= np.linalg.norm(sums, axis=-1, keepdims=True) + 0.1
    return vectors, sums - sums.mean(axis=0)


def names_to_learn(thesaurus: Thesaurus, vectors: Floats, forms: Sequence[str]) -> Names:
    """An entry's own name is drawn as often as all its synonyms together."""
    numbers = {form: number for number, form in enumerate(forms)}
    spellings, entries, chances = [], [], []
    for entry, (name, terms) in enumerate(zip(thesaurus.names, thesaurus.terms, strict=True)):
        listed = [own for own in map(_as_in_a_sentence, [name, *terms]) if own][:_MOST_NAMES]
        practice = _KINDS[thesaurus.kinds[entry]][1]
        for place, spelt in enumerate(listed if practice else []):
            if place == 1:  # This repeats the entry's own name, as a title would have it.
                spelt = [spelt[0][0].upper() + spelt[0][1:], *spelt[1:]]
            spellings.append([numbers.setdefault(word, len(numbers)) for word in spelt])
            entries.append(entry)
            chances.append(practice / (len(listed) - 1 if place else 1))
    lengths = np.array(list(map(len, spellings)), dtype=np.intp)
    columns = [number for spelt in spellings for number in spelt]
    bags = sparse.csr_array(
        ((1 / lengths).repeat(lengths).astype(np.float32), columns, np.cumsum([0, *lengths])),
        shape=(len(spellings), len(numbers)),
    )
    return Names(list(numbers), bags, np.array(entries, np.intp), np.cumsum(chances), vectors)


def _as_in_a_sentence(name: str) -> list[str]:
    words = find_words(name)
    content = [word for word in words if is_content_word(word.lower())]
    spelt = [word.lower() if word.istitle() else word for word in content]
    return spelt if len(words) <= _LONGEST_NAME else []


def _mentions(thesaurus: Thesaurus, words: Words) -> tuple[Indices, Indices]:
    """The words that name an entry, and their entries. An unlisted drug stands for its class."""
    by_stem = [thesaurus.family_by_stem(form) for form in words.forms]
    entries = np.array([-1 if one is None else one for one in by_stem])[words.form_ids]
    forms = np.array(words.forms, dtype=object)
    for first, last in zip(words.bounds[:-1], words.bounds[1:], strict=True):
        for start, end, entry in thesaurus.find(forms[words.form_ids[first:last]].tolist()):
            entries[first + start : first + end] = entry
    places = np.flatnonzero(entries >= 0)
    return places, entries[places]


def _encode(names: Sequence[str], progress: Progress) -> Floats:
    encoder, means = load_encoder(MINILM), []
    for first in range(0, len(names), _NAMES_AT_ONCE):
        progress("Reading MeSH's names", first, len(names))
        pieces = encoder.encode_apart(names[first : first + _NAMES_AT_ONCE])
        starts = np.flatnonzero(np.diff(pieces.passages, prepend=-1))
        sums = np.add.reduceat(pieces.states.astype(np.float32), starts)
        means.append(sums / np.bincount(pieces.passages)[:, None])
    vectors = np.concatenate(means)
    return unit_rows(vectors - vectors.mean(axis=0))
