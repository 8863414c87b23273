"""Versions of a study's lens: learning one from the corrections, and going back."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from aspectlens._util.errors import InputError
from aspectlens._util.progress import Progress
from aspectlens.display.prose import counted
from aspectlens.lenses.catalog import restore_model
from aspectlens.lenses.protocol import LensInfo, LensModel
from aspectlens.pipeline import predict_shards
from aspectlens.store import StudyStore
from aspectlens.store.corrected import as_arrays
from aspectlens.store.state import join_shards
from aspectlens.store.view import CorrectedView

FEWEST_TEXTS = 3  # to learn from two and hold one aside
_MOST_WORDS = 40_000


def learn(store: StudyStore, progress: Progress, withheld: Collection[int] = ()) -> pd.DataFrame:
    """Learn from the corrected texts, except the rows in `withheld`."""
    from aspectlens.lenses.revised.learning import Examples, revise  # Slow to import.

    view = store.view
    rows = _example_rows(view, withheld)
    table = view.table.iloc[rows]
    examples = Examples(
        [view.records.digest(row) for row in rows],
        table["title"].tolist(),
        table["text"].tolist(),
        *as_arrays(view.lens, [view.corrections[row] for row in rows]),
    )
    progress("Loading the model", 0, 1)
    return adopt(store, revise(fitted_model(view), examples, progress), progress)


def adopt(store: StudyStore, model: LensModel, progress: Progress) -> pd.DataFrame:
    """Make a new version the study's lens, and give its scores: aspect, before, after."""
    _annotate_again(store, model, progress)
    return _newest_scores(store.view.lens)[["aspect", "before", "after"]].reset_index(drop=True)


def roll_back(store: StudyStore, progress: Progress) -> None:
    from aspectlens.lenses.revised import RevisedLens

    model = fitted_model(store.view)
    if not isinstance(model, RevisedLens):
        raise InputError(
            f"The {store.view.lens.name} lens is at its first version, so there is none to go back "
            "to. Learning from corrections makes the second."
        )
    _annotate_again(store, model.rolled_back(), progress)


def fitted_model(view: CorrectedView) -> LensModel:
    """The study's lens, with all that it has learnt."""
    return restore_model(view.state.spec.lens_file)


def lens_versions(lens: LensInfo) -> pd.DataFrame:
    found = [
        (version, revision["texts"], aspect, revision["before"][aspect], score)
        for version, revision in enumerate(lens.lessons, start=2)
        for aspect, score in revision["after"].items()
    ]
    return pd.DataFrame(found, columns=["version", "texts", "aspect", "before", "after"])


def verdict(lens: LensInfo) -> str:
    """What the newest version's scores say, in words."""
    scores = _newest_scores(lens)
    before, after = (round(scores[column].mean(), 2) for column in ("before", "after"))
    change = f"{'rose' if after > before else 'fell'} from {before:.2f} to {after:.2f}"
    from_answers = lens.lessons[-1].get("source") == "answers"
    verb, score = ("Answer", "mention F1") if from_answers else ("Correct", "word F1")
    advice = "" if after > before else f" {verb} more texts and learn again, or roll back."
    return (
        f"Version {lens.version} learnt from {lens.lessons[-1]['texts']:,} texts. "
        f"On texts held aside, its agreement with you ({score}, from 0 to 1) "
        f"{f'stayed at {after:.2f}' if after == before else change}.{advice}"
    )


def _newest_scores(lens: LensInfo) -> pd.DataFrame:
    versions = lens_versions(lens)
    return versions[versions["version"] == lens.version]


def _example_rows(view: CorrectedView, withheld: Collection[int]) -> list[int]:
    """One row for each distinct corrected text, up to a limit. Digests give a random order."""
    lengths = np.diff(view.state.annotations.bounds)
    usable = view.corrections.keys() - set(withheld)
    by_digest = {view.records.digest(row): row for row in sorted(usable) if lengths[row]}
    if len(by_digest) < FEWEST_TEXTS:
        raise InputError(
            f"Learning needs at least {FEWEST_TEXTS} corrected texts, so that some can be held "
            f"aside to score it, and this study has {counted(len(by_digest), 'corrected text')}"
            ". Correct or confirm more: about twenty teach a lens well."
            + (" Audited texts do not count." if withheld else "")
        )
    rows = [by_digest[digest] for digest in sorted(by_digest)]
    fitting = int(np.count_nonzero(lengths[rows].cumsum() <= _MOST_WORDS))
    return rows[: max(fitting, FEWEST_TEXTS)]


def _annotate_again(store: StudyStore, model: LensModel, progress: Progress) -> None:
    spec = replace(store.state.spec, lens=model.info, lens_file=model.to_bytes())
    store.replace_lens(spec, join_shards(spec, list(predict_shards(spec, 0, progress, model))))
