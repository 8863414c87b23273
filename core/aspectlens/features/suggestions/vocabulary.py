"""The words of a sample that could be keywords, with how they are used and what they mean."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from aspectlens._util.arrays import Floats, Mask
from aspectlens._util.vectors import unit_rows
from aspectlens.features.suggestions.markers import ENGLISH, markers_for
from aspectlens.features.suggestions.qualities import cues, filler, qualities
from aspectlens.features.suggestions.usage import Usage, base_form, count_usage
from aspectlens.text.segmentation import segment_words
from aspectlens.text.words import split_words

Report = Callable[[int, int], None]  # takes the steps done and the steps in all

_MOST_WORDS = 1_500
_LONGEST_WORD = 30
_WORDS_AT_ONCE = 250
_NEAR_FILLER = 0.72  # a cosine, as is the next
_TRANSLATES = 0.8
_COMPANY_WEIGHT = 0.7


@dataclass(frozen=True)
class Vocabulary:
    """Each array has an entry for each word. The comments give the shapes of the others."""

    usages: list[Usage]
    is_filler: Mask
    is_verdict: Mask
    is_english: bool
    alike: Floats  # (words, words): the cosines of their meanings alone
    alike_here: Floats  # (words, words): the same, given their company in these texts
    together: Floats  # (words, words): the share of the column's texts that have it near the row
    sure: Mask  # (qualities, words): whether it is listed as such
    also: Mask  # (qualities, words)
    near: Floats  # (qualities, words): cosines

    @cached_property
    def spellings(self) -> list[str]:
        return [usage.spelling for usage in self.usages]

    @cached_property
    def texts(self) -> Floats:
        return self._column(lambda usage: len(usage.texts))

    @cached_property
    def judged(self) -> Floats:
        """About how many texts judge it. The patterns catch one verdict in four."""
        return np.minimum(self.texts, self._column(lambda use: 4 * use.judged + 0.3 * use.as_noun))

    @cached_property
    def describing(self) -> Floats:
        return self._column(lambda usage: usage.describing)

    @cached_property
    def is_noun(self) -> Mask:
        return self._column(lambda usage: usage.as_noun / usage.count) >= 0.17

    @cached_property
    def nouns(self) -> frozenset[str]:
        """Every form of every noun but the purchases."""
        forms = (self.usages[at].forms for at in np.flatnonzero(self.is_noun & ~self.is_bought))
        return frozenset(chain(*forms)).difference(filler()["modifiers"])  # "A little" is none.

    @cached_property
    def verdict_share(self) -> float:
        """The share of general praise and blame among the words."""
        return float(self.texts[self.is_verdict].sum() / max(self.texts.sum(), 1))

    @cached_property
    def is_bought(self) -> Mask:
        """Whether it is the purchase or a brand. A few occurrences are too few to tell."""
        pointed_at = self._column(lambda usage: usage.pointed_at / (usage.determined + 2))
        as_name = self._column(lambda usage: usage.as_name / (usage.count + 2))
        # A capital marks a name in English, but every noun in German.
        return (pointed_at >= 0.2) | ((as_name >= 0.5) & self.is_english)

    @cached_property
    def is_listed(self) -> Mask:
        return np.asarray((self.sure | self.also).any(axis=0))

    def _column(self, value: Callable[[Usage], float]) -> Floats:
        return np.array([value(usage) for usage in self.usages], dtype=np.float32)


def read_vocabulary(texts: Sequence[str], report: Report, *, english: bool) -> Vocabulary:
    if english:
        found = count_usage(split_words([""] * len(texts), texts), ENGLISH)
    else:
        found = count_usage(segment_words([""] * len(texts), texts), markers_for(texts))
    keys = _worth_embedding(found)
    usages = [found[key] for key in keys]
    spellings, fillers = [usage.spelling for usage in usages], list(chain(*filler().values()))
    listed = cues() + fillers
    meaning = _meanings(spellings, listed, _embed if english else _embed_any_language, report)
    vectors = meaning(spellings)
    to_listed = vectors @ meaning(listed).T
    in_english = np.array(keys, dtype=str)
    if not english:
        nearest = np.array(listed)[to_listed.argmax(axis=1)]
        in_english = np.where(to_listed.max(axis=1) >= _TRANSLATES, nearest, in_english)

    def among(phrases: Sequence[str]) -> Mask:
        return np.isin(in_english, list(_inflected(phrases)))

    anchors = np.array([meaning(quality.sure).mean(axis=0) for quality in qualities()])
    is_like_filler = to_listed[:, -len(fillers) :].max(axis=1) >= _NEAR_FILLER
    counts = np.array([len(usage.texts) for usage in usages], dtype=np.float32)
    together = _association(keys, [usage.company for usage in usages], counts)
    placed = _in_company(vectors, together, counts)
    return Vocabulary(
        usages=usages,
        is_filler=(among(fillers) | is_like_filler) & ~among(cues()),
        is_verdict=among(filler()["praise"] + filler()["blame"]),
        is_english=english,
        alike=vectors @ vectors.T,
        alike_here=placed @ placed.T,
        together=together,
        sure=np.array([among(quality.sure) for quality in qualities()]),
        also=np.array([among(quality.also) for quality in qualities()]),
        near=unit_rows(anchors) @ vectors.T,
    )


def _worth_embedding(found: dict[str, Usage]) -> list[str]:
    """The commonest words, and the qualities' words however rare."""
    repeated = [
        key
        for key, usage in found.items()
        if len(usage.texts) > 1 and key.isalpha() and len(key) <= _LONGEST_WORD
    ]
    frequent = sorted(repeated, key=lambda key: -len(found[key].texts))[:_MOST_WORDS]
    return sorted({*frequent} | (_inflected(cues()) & found.keys()))


def _inflected(phrases: Sequence[str]) -> set[str]:
    """Forms in "-ing" are left out, because many are other words: "lighting", "heating"."""
    return {form for one in phrases for form in (one, base_form(one), f"{one.removesuffix('e')}ed")}


def _meanings(
    words: list[str], listed: list[str], embed: Callable[[list[str]], Floats], report: Report
) -> Callable[[Sequence[str]], Floats]:
    """A look-up of unit vectors for these words, less what all the listed words have in common."""
    phrases = list(dict.fromkeys(listed + words))
    batches = []
    for first in range(0, len(phrases), _WORDS_AT_ONCE):
        report(first, len(phrases))
        batches.append(embed(phrases[first : first + _WORDS_AT_ONCE]))
    report(len(phrases), len(phrases))
    table = np.concatenate(batches)
    table = unit_rows(table - table[: len(set(listed))].mean(axis=0))
    rows = {phrase: row for row, phrase in enumerate(phrases)}
    return lambda asked: table[[rows[phrase] for phrase in asked]]


def _embed(phrases: list[str]) -> Floats:
    """The keyword lens keeps these vectors, so the analysis that follows has less to do."""
    from aspectlens.lenses.keywords.static_encoder import embed_phrases  # Slow to import.

    return embed_phrases(phrases)[0]


def _embed_any_language(phrases: list[str]) -> Floats:
    from aspectlens.lenses.keywords.multilingual.encoder import embed_terms

    return embed_terms(phrases)


def _association(keys: list[str], company: list[Counter[str]], texts: Floats) -> Floats:
    """How often two words meet beyond chance, as a share of the texts that have the second."""
    index = {key: at for at, key in enumerate(keys)}
    met = np.zeros((len(keys), len(keys)), dtype=np.float32)
    for row, counts in enumerate(company):
        for key in counts.keys() & index.keys():
            met[row, index[key]] = counts[key]
    totals = met.sum(axis=0)
    excess = met - np.outer(totals, totals) / max(totals.sum(), 1)
    return np.asarray((excess / (texts + 4)).clip(0, 1), dtype=np.float32)


def _in_company(vectors: Floats, together: Floats, texts: Floats) -> Floats:
    """Move each word towards its company, which shows its sense here: a beer's "head" is foam."""
    company = unit_rows(np.sqrt(together * together.T) @ vectors)
    company = unit_rows(company - company.sum(axis=0) / max(len(company), 1))
    weights = (_COMPANY_WEIGHT * texts / (texts + 10)).astype(np.float32)
    return unit_rows(vectors + weights[:, None] * company)
