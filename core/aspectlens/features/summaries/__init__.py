"""Summaries in verbatim quotes, of any texts or of a study's."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from aspectlens._util.arrays import Mask
from aspectlens._util.errors import InputError, check_count, position_of
from aspectlens.corpus import Corpus, as_corpus
from aspectlens.corpus.conversion import in_natural_order
from aspectlens.corpus.values import as_text
from aspectlens.features.filters import facet, is_ordered
from aspectlens.features.reviewer_bias import has_reviewers, ratings_of, reviewer_groups
from aspectlens.features.reviewer_bias.leniency import HARSH, LENIENT, TYPICAL
from aspectlens.features.shares import findings
from aspectlens.features.summaries.contrast import against_background, compare
from aspectlens.features.summaries.index import SentenceIndex
from aspectlens.features.summaries.points import plain_subjects, study_subjects
from aspectlens.features.summaries.query import Query, Summarizer
from aspectlens.features.summaries.summary import Comparison, Summary, summary_of
from aspectlens.features.summaries.themed import ThemedSentences
from aspectlens.features.themes.stored import finds_themes
from aspectlens.store.records import Ids
from aspectlens.store.view import CorrectedView

Texts = Corpus | pd.DataFrame | Iterable[str]
Keywords = str | Iterable[str] | None

SUMMARIZER = "summarizer"  # its key in the records' cache
_OUTLIER_WEIGHT = 0.8  # of a harsh or lenient reviewer's sentence, in a summary of everyone
_COLUMNS = ["id", "title", "text"]


def summarize(
    texts: Texts, words: int = 60, *, keywords: Keywords = None, background: Texts | None = None
) -> Summary:
    """Quotes of at most so many words in all, which cover what the texts have in common.

    `keywords` limit it to a subject. With a `background` of other texts, it says what sets these
    apart from those.
    """
    if background is None:
        return summary_of(_plain_query(_records(texts), keywords), words)
    records, own = _joined(texts, background)
    return against_background(_plain_query(records, keywords), own, ~own, None, words)


def compare_groups(a: Texts, b: Texts, words: int = 60, *, keywords: Keywords = None) -> Comparison:
    """Three summaries: what the first texts say more often, what the second do, and what both say.

    The two may use the same ids, so the tables have a column `group`: "a" or "b".
    """
    records, first = _joined(a, b)
    records["id"] = pd.Series(np.where(first, "a", "b"), dtype="str") + records["id"]
    query = _plain_query(records, keywords)
    found = compare(query, first, ~first, words, plain_subjects(query.summarizer.index))
    only_a, only_b, both = map(_with_groups, (found.only_a, found.only_b, found.both))
    return Comparison(only_a, only_b, both, found.is_tested)


def summarize_study(
    view: CorrectedView,
    aspect: str | None,
    words: int,
    keywords: Keywords = None,
    sentiment: str | None = None,
    reviewers: str | None = None,
    balanced: bool = True,
    ids: Ids = None,
) -> Summary:
    query = _study_query(view, aspect, keywords).within(view.choose(ids))
    if sentiment is not None:
        query = query.with_sentiment(position_of(sentiment, view.lens.sentiments, "sentiment"))
    if reviewers is not None:
        position_of(reviewers, [LENIENT, TYPICAL, HARSH], "group of reviewers")
        query = query.within(reviewer_groups(view) == reviewers)
    elif balanced and has_reviewers(view):
        outliers = np.isin(reviewer_groups(view), [LENIENT, HARSH])
        query = query.within(np.where(outliers, _OUTLIER_WEIGHT, 1))
    return summary_of(query, words, balanced=balanced)


def summarize_by(
    view: CorrectedView,
    column: str,
    aspect: str | None,
    words: int,
    keywords: Keywords,
    n: int,
    ids: Ids,
) -> dict[str, Summary]:
    check_count(n, "n")
    values = categories(view, column)[view.choose(ids)]
    counts = values.value_counts(sort=False).loc[lambda counts: counts > 0]
    is_date = facet(view, column).dtype.kind == "M"
    kept = counts[-n:] if is_date else counts.nlargest(n).sort_index()
    keywords = list(keywords) if isinstance(keywords, Iterator) else keywords
    groups = {value: view.ids[values.index[values == value]] for value in kept.index}
    return {
        value: summarize_study(view, aspect, words, keywords, ids=members)
        for value, members in groups.items()
    }


def contrast_in_study(
    view: CorrectedView,
    ids: Iterable[str],
    aspect: str | None,
    words: int,
    keywords: Keywords,
    category: str | None,
) -> Summary:
    target = view.choose(ids)
    if not (view.shown & ~target).any():
        raise InputError(
            "These are all the study's texts, so there is no background to set them against. "
            "Search, filter or select some first."
        )
    twins = None
    if category is not None:
        values = categories(view, category)
        twins = values.isin(values[target]).to_numpy()
    return against_background(
        _study_query(view, aspect, keywords), target, view.shown, twins, words
    )


def compare_in_study(
    view: CorrectedView,
    a: Iterable[str],
    b: Iterable[str],
    aspect: str | None,
    words: int,
    keywords: Keywords,
) -> Comparison:
    first, second = view.choose(a), view.choose(b)
    query = _study_query(view, aspect, keywords)
    return compare(
        query, first, second, words, study_subjects(view, query.summarizer.index, aspect)
    )


def summarizer_of(view: CorrectedView) -> Summarizer:
    """The index of a study's sentences. It depends on the words alone, so it outlasts edits."""
    return view.records.cache.get(
        SUMMARIZER, lambda: Summarizer(SentenceIndex(view.table, view.state.annotations))
    )


def categories(view: CorrectedView, column: str) -> pd.Series:
    """Each record's value as a text category, in the values' order. Dates count by month."""
    values = facet(view, column)
    if not is_ordered(values):
        return values.astype(pd.CategoricalDtype(in_natural_order(values.unique())))
    groups = (values.dt.to_period("M") if values.dtype.kind == "M" else values).astype("category")
    return groups.cat.rename_categories(as_text if values.dtype.kind == "f" else str)


def _study_query(view: CorrectedView, aspect: str | None, keywords: Keywords) -> Query:
    position = None if aspect is None else view.aspect_index(aspect)
    query = Query.from_annotations(
        summarizer_of(view), view.annotations, position, view.lens.sentiments, ratings_of(view)
    )
    found = findings(view)[:, :, : 1 + len(view.lens.sentiments)]
    if position is None:
        counted = np.asarray(found.any(axis=1))
        counted[query.rows, 0] = True
    else:
        counted = found[:, position]
    # The themes of an unfinished analysis would have to be found anew for every shard.
    if finds_themes(view) and not view.state.pending:
        query = query.with_themes(ThemedSentences.of(view, query.summarizer.index, aspect))
    return replace(query, findings=counted).with_keywords(keywords)


def _with_groups(summary: Summary) -> Summary:
    def split(table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(id=table["id"].str[1:], group=table["id"].str[:1])

    return replace(summary, sentences=split(summary.sentences), agreement=split(summary.agreement))


def _plain_query(records: pd.DataFrame, keywords: Keywords) -> Query:
    index = SentenceIndex(records)
    query = Query(Summarizer(index), np.ones(len(index)), np.zeros((len(index), 0)))
    return query.with_keywords(keywords)


def _joined(first: Texts, second: Texts) -> tuple[pd.DataFrame, Mask]:
    parts = _records(first), _records(second)
    joined = pd.concat(parts, ignore_index=True)
    return joined, np.arange(len(joined)) < len(parts[0])


def _records(texts: Texts) -> pd.DataFrame:
    """The id, title and text of each record that is no duplicate. There may be none."""
    if isinstance(texts, Iterable) and not isinstance(texts, str | bytes | dict | pd.DataFrame):
        texts = list(texts)
    if isinstance(texts, list | pd.DataFrame) and not len(texts):
        return pd.DataFrame(columns=_COLUMNS, dtype="str")
    table = as_corpus(texts).table
    return table.loc[table["duplicate_of"] == "", _COLUMNS]
