"""What a text names in one aspect, and how two texts' terms are related."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from aspectlens.features import concepts
from aspectlens.features.concepts import Meaning
from aspectlens.features.concepts.spelling import name_key
from aspectlens.features.concepts.wording import usual_name
from aspectlens.features.phrase_groups.rewording import tidy_names
from aspectlens.features.phrase_groups.terms import is_comparator, long_forms_in, terms_of
from aspectlens.store.view import CorrectedView
from aspectlens.text.stop_words import content_words, is_worth_listing, stem


class Term(NamedTuple):
    """A name within a phrase. Outside the clinical aspects, each content word is one."""

    phrase: str  # as the text has it
    name: str
    key: str
    concept: str = ""  # Synonyms share it.
    family: str = ""
    family_concept: str = ""  # the concept that the family's own name has
    core: str = ""  # its longest ending that is a concept: "asthma" in "severe nocturnal asthma"
    uses: int = 1  # how often the text names it in this aspect

    def is_same(self, other: "Term") -> bool:
        return self.key == other.key or bool(self.concept and self.concept == other.concept)

    def includes(self, other: "Term") -> bool:
        """Whether the other is a kind of this: by a further word, or as a drug of this class."""
        is_class = bool(self.concept) and self.concept == other.family_concept
        return is_class or set((self.core or self.key).split()) <= {
            *other.key.split(),
            *other.core.split(),
        }

    def overlaps(self, other: "Term") -> bool:
        return self.is_same(other) or self.includes(other) or other.includes(self)


def highlighted_terms(
    view: CorrectedView, rows: Sequence[int], aspect: str
) -> dict[int, list[Term]]:
    """By row, the terms in the highlights. Those of every aspect stand for the sentiment."""
    known: dict[int, list[Term]] = view.cache.get(("neighbor terms", aspect), dict)
    if missing := [row for row in rows if row not in known]:
        chosen = np.zeros(len(view), dtype=bool)
        chosen[missing] = True
        spans = view.corrected.table("spans", chosen)
        if aspect in view.lens.aspects:
            spans = spans[spans["aspect"] == view.aspect_index(aspect)]
        phrases: dict[int, list[str]] = {row: [] for row in missing}
        for row, phrase in zip(spans["row"].tolist(), view.records.quotes(spans), strict=True):
            phrases[row].append(phrase)
        known.update(terms_in(view, phrases, aspect))
    return {row: known[row] for row in rows}


def terms_in(
    view: CorrectedView, phrases: Mapping[int, Sequence[str]], aspect: str
) -> dict[int, list[Term]]:
    """By row, each distinct term of its phrases, in the order of their first use."""
    known: dict[tuple[object, ...], list[Term]] = view.records.cache.get(
        ("phrases' terms", aspect), dict
    )
    new = {row: own for row, own in phrases.items() if (row, *own) not in known}
    if new and concepts.is_clinical(aspect):
        found = _clinical_terms(view, new, aspect)
    else:
        found = {row: _words(own) for row, own in new.items()}
    known.update({(row, *own): _distinct(found[row]) for row, own in new.items()})
    return {row: known[row, *own] for row, own in phrases.items()}


def _words(phrases: Sequence[str]) -> list[Term]:
    return [
        Term(phrase, word, stem(word))
        for phrase in phrases
        for word in sorted(filter(is_worth_listing, content_words([phrase])))
    ]


def _clinical_terms(
    view: CorrectedView, phrases: Mapping[int, Sequence[str]], aspect: str
) -> dict[int, list[Term]]:
    named = []
    for row, title, text in view.records.fields(np.array(sorted(phrases), dtype=np.intp)):
        # Only the text's own, because those of a whole large study take seconds to find.
        long_forms = long_forms_in(f"{title}. {text}")
        named += [
            (row, Term(phrase, name, key))
            for phrase in phrases[row]
            for key, name in terms_of(tidy_names(phrase), long_forms)
            if not is_comparator(name)
        ]
    endings = {term.key: _endings(term.key, aspect) for _, term in named}
    meanings = _meanings(view, [key for own in endings.values() for key in own], aspect)
    families = [name_key(meanings[key].family) for key in endings if meanings[key].family]
    meanings = _meanings(view, families, aspect)
    found = defaultdict(list)
    for row, term in named:
        if (meaning := meanings[term.key]).fits:
            cores = (
                key for key in endings[term.key] if meanings[key].known and meanings[key].family
            )
            family = meanings[name_key(meaning.family)] if meaning.family else Meaning()
            keys = usual_name(term.key), meaning.concept, meaning.family, family.concept
            found[row].append(Term(term.phrase, term.name, *keys, usual_name(next(cores, ""))))
    return found


def _endings(key: str, aspect: str) -> list[str]:
    """The longest come first. A population may end in its people, as "hypertensive men" does."""
    whole = key.split()
    names = [whole, whole[:-1]] if aspect.lower() == "population" and whole[1:] else [whole]
    return [" ".join(words[-size:]) for words in names for size in (len(words), 3, 2, 1)]


def _meanings(view: CorrectedView, keys: list[str], aspect: str) -> dict[str, Meaning]:
    """The meanings of these keys, and of all that were asked for before."""
    known: dict[str, Meaning] = view.records.cache.get(("meanings of terms", aspect), dict)
    if new := [key for key in dict.fromkeys(keys) if key not in known]:
        rows = concepts.recognize(new, aspect).to_numpy(dtype=object).tolist()
        known.update({key: Meaning(*row) for key, row in zip(new, rows, strict=True)})
    return known


def _distinct(terms: list[Term]) -> list[Term]:
    uses = Counter(term.concept or term.key for term in terms)
    first: dict[str, Term] = {}
    for term in terms:
        first.setdefault(term.concept or term.key, term)
    return [term._replace(uses=uses[name]) for name, term in first.items()]
