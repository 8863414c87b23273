"""The texts that a keyword lens doubts most, and learning from the user's answers about them."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from aspectlens._util.errors import InputError, check_count
from aspectlens._util.progress import Progress, no_progress
from aspectlens.display.prose import counted
from aspectlens.features.corrections.learning import adopt, fitted_model
from aspectlens.features.doubts.selection import most_doubted
from aspectlens.lenses.keywords import draw_sample
from aspectlens.store import StudyStore
from aspectlens.store.view import CorrectedView

FEWEST_ANSWERS = 10
_CANDIDATES = 4_000  # texts, so that the list comes as quickly in any study
_MOST_WORDS = 30_000  # learning takes memory by the square of the answered clauses


def doubted_rows(view: CorrectedView, n: int, exclude: Collection[int] = ()) -> list[int]:
    """The rows of the n texts whose answers should teach the lens most, best first.

    Corrected texts and the rows in `exclude` are left out.
    """
    check_count(n, "n")
    _check_lens(view)
    annotations = view.state.annotations
    is_open = view.shown & (np.diff(annotations.bounds) > 0)
    originals = view.state.spec.records.first_copies[: len(view)]
    is_open &= originals == np.arange(len(view))
    is_open[originals[np.array([*exclude, *view.corrections], dtype=np.intp)]] = False
    # A random order that stays the same when more rows are excluded.
    rows = np.random.default_rng(view.seed).permutation(len(view))
    rows = np.sort(rows[is_open[rows]][: max(_CANDIDATES, n)])
    if not len(rows):
        return []
    return [int(rows[at]) for at in most_doubted(annotations.take(rows), n)]


def learn_from_answers(
    store: StudyStore, answers: Mapping[int, Collection[str]], progress: Progress = no_progress
) -> pd.DataFrame:
    """Make a new version of the lens, and give its cross-validated F1: aspect, before, after.

    `answers` has, by row, all the aspects that a text is about, such as {"price": "negative"} or {}
    for none. The lens learns the aspects, and not their sentiments.
    """
    from aspectlens.lenses.revised.answers import Answers, revise  # Slow to import.

    view = store.view
    _check_lens(view)
    by_digest = _answered_texts(view, answers)
    truth = np.zeros((len(by_digest), len(view.lens.aspects)), dtype=bool)
    for own, row in zip(truth, by_digest.values(), strict=True):
        own[[view.aspect_index(aspect) for aspect in answers[row]]] = True
    is_other = view.shown.copy()
    is_other[list(by_digest.values())] = False
    answered, others = view.table.iloc[list(by_digest.values())], view.table[is_other]
    titles, texts = draw_sample(others["title"].tolist(), others["text"].tolist(), view.seed)
    examples = Answers(
        list(by_digest), truth, [*answered["title"], *titles], [*answered["text"], *texts]
    )
    progress("Loading the model", 0, 1)
    return adopt(store, revise(fitted_model(view), examples, progress), progress)


def _answered_texts(view: CorrectedView, rows: Collection[int]) -> dict[str, int]:
    """A row for each distinct text with words, up to a limit. Digests give a random order."""
    lengths = np.diff(view.state.annotations.bounds)
    by_digest = {
        view.records.digest(row): row
        for row in rows
        if 0 < lengths[row] <= _MOST_WORDS // FEWEST_ANSWERS
    }
    if len(by_digest) < FEWEST_ANSWERS:
        raise InputError(
            f"Learning needs answers about at least {FEWEST_ANSWERS} texts, and has "
            f"{counted(len(by_digest), 'answer')}. Answer more: about a hundred teach a lens well."
        )
    digests = sorted(by_digest)
    fits = lengths[[by_digest[digest] for digest in digests]].cumsum() <= _MOST_WORDS
    return {digest: by_digest[digest] for digest in digests[: fits.sum()]}


def _check_lens(view: CorrectedView) -> None:
    if not view.lens.has_opinions:
        raise InputError(
            f"The {view.lens.name} lens does not judge whole texts, so it cannot learn from "
            "answers about them. Use a keyword lens, or correct its highlights instead."
        )
