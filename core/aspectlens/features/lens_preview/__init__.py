"""Try a keyword lens on a small sample, quickly enough to do so after every edit."""

import warnings
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from aspectlens._util.errors import InputError
from aspectlens._util.progress import no_progress
from aspectlens.corpus import Corpus, as_corpus
from aspectlens.features.suggestions import USUAL_COUNT, suggest
from aspectlens.lenses import Lens, model_of
from aspectlens.lenses.keywords import KeywordLens
from aspectlens.lenses.keywords.definition import format_keywords
from aspectlens.lenses.keywords.multilingual.choice import language_notice
from aspectlens.pipeline import analyze_corpus, originals
from aspectlens.store.view import CorrectedView

_SAMPLE_TEXTS = 150
_SAMPLE_CHARACTERS = 50_000
_LONGEST_TEXT = 2_000
_TERMS_OF_A_NEW_ASPECT = 4


@dataclass(frozen=True)
class LensPreview:
    """How well a draft lens covers a sample, and what could be added to it."""

    view: CorrectedView
    texts_with: dict[str, float]  # per aspect, the share of texts in which it is found
    uncovered_texts: float  # the share with no aspect at all
    uncovered_words: float  # the share in clauses about no aspect
    keywords: dict[str, list[str]]  # suggested, per aspect
    aspects: dict[str, list[str]]  # suggested, of those that the lens lacks


def sample_of(corpus: Corpus) -> pd.DataFrame:
    """The same random texts each time, cut to their openings: id, title, text."""
    table = corpus.table
    readable = table[(table["duplicate_of"] == "") & (table["title"] + table["text"] != "")]
    sample = readable.sample(min(len(readable), _SAMPLE_TEXTS), random_state=0)[
        ["id", "title", "text"]
    ]
    sample["text"] = sample["text"].str[:_LONGEST_TEXT]
    return sample[sample["text"].str.len().cumsum() <= _SAMPLE_CHARACTERS]


def multilingual_notice(corpus: Corpus) -> str:
    """What to say before a keyword lens that names no model reads the corpus, or "" for English."""
    return language_notice(*originals(corpus))


def for_corpus(lens: Lens, corpus: Corpus) -> Lens:
    """The lens with the model that it will choose for the whole corpus, whatever the sample."""
    model = model_of(lens)
    if isinstance(model, KeywordLens):
        return Lens(model.for_language_of(*originals(corpus)))
    return lens


def preview_lens(sample: pd.DataFrame, lens: Lens) -> LensPreview:
    corpus = as_corpus(sample)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # The notes have them.
        view = CorrectedView(analyze_corpus(corpus, model_of(lens)))
    learned, spans = view.state.spec.learned, view.passages("spans", None)
    counts = spans.groupby("aspect")["id"].nunique()
    keywords = learned["suggested_keywords"]
    return LensPreview(
        view=view,
        texts_with={aspect: counts.get(aspect, 0) / len(view) for aspect in view.lens.aspects},
        uncovered_texts=1 - spans["id"].nunique() / len(view),
        uncovered_words=_uncovered_words(view),
        keywords={
            a: keywords.loc[keywords["aspect"] == a, "term"].tolist() for a in view.lens.aspects
        },
        aspects=_further_aspects(corpus, view),
    )


def _further_aspects(corpus: Corpus, view: CorrectedView) -> dict[str, list[str]]:
    """What the texts judge. Failing that, as for abstracts, the words that no aspect covers."""
    # With any other model or language, suggesting could start a download.
    if view.lens.english_only and not multilingual_notice(corpus):
        with suppress(InputError):
            draft = format_keywords(view.lens.settings["keywords"])
            return suggest(corpus, USUAL_COUNT, no_progress).lacking(draft)
    groups = view.state.spec.learned["suggested_aspects"].groupby("group")["term"]
    return {terms.iloc[0]: terms.tolist()[:_TERMS_OF_A_NEW_ASPECT] for _, terms in groups}


def _uncovered_words(view: CorrectedView) -> float:
    annotations = view.state.annotations
    covered = annotations.words_in(annotations.tables["opinions"]).any(axis=1)
    return float(np.mean(~covered)) if covered.size else 1.0
