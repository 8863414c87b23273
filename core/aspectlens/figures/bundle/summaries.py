"""The bundle's summaries and reviewers: tables, and sentences for the methods."""

from collections.abc import Iterator

import pandas as pd

from aspectlens.figures.bundle.scope import Scope
from aspectlens.figures.quotes import about_reviewers, as_table, usual_length


def summaries(scope: Scope) -> pd.DataFrame | None:
    return as_table(scope.summaries) if scope.summaries else None


def reviewers(scope: Scope) -> pd.DataFrame | None:
    return scope.study.reviewers(ids=scope.ids) if scope.study.knows_leniency else None


def item_ratings(scope: Scope) -> pd.DataFrame | None:
    if not scope.study.knows_leniency:
        return None
    items = scope.study.item_ratings(ids=scope.ids)
    return None if items.empty else items


def described(scope: Scope) -> Iterator[str]:
    study = scope.study
    balance = ", with each sentiment in proportion to its share" if study.lens.sentiments else ""
    yield (
        f"Summaries of up to {usual_length(study)} words were extracted verbatim, by greedy "
        f"coverage of the texts' common words and word pairs{balance}."
    )
    if study.knows_leniency:
        yield "Reviewers' leniency was estimated with crossed random effects for reviewer and item."
    if study.has_reviewers:
        yield from about_reviewers(study)[:1]
