"""The regressions and tests behind an overview. A large study stores those of all its texts."""

import hashlib
from dataclasses import dataclass

import pandas as pd

from aspectlens._util.arrays import Mask
from aspectlens.features.adjustment import covariates, group_columns
from aspectlens.features.columns import chosen_types
from aspectlens.features.drivers import drivers
from aspectlens.features.filters import facet
from aspectlens.features.overview.counts import Row, Tally
from aspectlens.features.reviewer_bias import ratings_of
from aspectlens.features.shares import findings
from aspectlens.features.trends import early_and_late_texts, standouts, time_column, trends
from aspectlens.store import StudyStore
from aspectlens.store.state import Artifact

OVERVIEW_RESULTS = "overview results"  # the artifact's name
EDITION = 2  # Raise it with any change to drivers, trends, standouts or the guess of types.
FEWEST_TO_KEEP = 10_000


@dataclass(frozen=True)
class Results:
    """Each table's rows, of aspects and of themes together. An aspect's row has no theme."""

    _found: Artifact

    def rows(self, table: str) -> list[Row]:
        """Of "drivers", "trends" or "standouts". The last also name their `column`."""
        tables = self._found.tables
        return list(tables[table].to_dict("records")) if table in tables else []

    @property
    def early_and_late(self) -> list[Mask]:
        return [self._found.tables["periods"][name].to_numpy() for name in ("early", "late")]

    @property
    def groups(self) -> str:
        """What the study's items and branches are called, or "" if it has none."""
        return str(self._found.settings["groups"])

    @property
    def group_sizes(self) -> list[float]:
        """For each column in which these texts differ, how many texts a value usually has."""
        return list(self._found.settings["sizes"])


def results_of(store: StudyStore, tally: Tally) -> Results:
    is_final = tally.is_whole and tally.has_themes and not tally.view.state.pending
    if not is_final or tally.total < FEWEST_TO_KEEP:
        return Results(_compute(tally, ""))
    source, kept = _source(tally), store.state.artifacts.get(OVERVIEW_RESULTS)
    if kept is None or kept.settings["source"] != source:
        store.put_artifact(OVERVIEW_RESULTS, kept := _compute(tally, source))
    return Results(kept)


def _compute(tally: Tally, source: str) -> Artifact:
    view, ids, levels = tally.view, tally.ids, tally.levels
    columns = group_columns(view)
    counts = {name: facet(view, name)[tally.chosen].value_counts() for name in columns}
    compared = {name: float(own.median()) for name, own in counts.items() if len(own) > 1}
    # Files are often in the order of their dates, so a part of one has no trend to trust.
    has_trends = time_column(view) is not None and not view.state.pending
    parts = {
        "drivers": [drivers(view, ids, by_theme) for by_theme in levels if tally.rated.any()],
        "trends": [trends(view, ids, by_theme=by_theme) for by_theme in levels if has_trends],
        "standouts": [
            standouts(view, name, ids, by_theme).assign(column=name)
            for name in compared
            for by_theme in levels
        ],
    }
    tables = {
        name: pd.concat([one.assign(theme=one.get("theme", "")) for one in own], ignore_index=True)
        for name, own in parts.items()
        if own
    }
    if has_trends:
        early, late = early_and_late_texts(view, ids)
        tables["periods"] = pd.DataFrame({"early": early.chosen, "late": late.chosen})
    groups = covariates(view).groups if columns else ""
    return Artifact(
        tables, settings={"source": source, "groups": groups, "sizes": list(compared.values())}
    )


def _source(tally: Tally) -> str:
    """A hash that changes with the lens, the texts, and every edit that bears on the results."""
    view = tally.view
    types = sorted(chosen_types(view).items())
    digest = hashlib.sha256(f"{EDITION} {view.lens.fingerprint} {types}".encode())
    themes = pd.util.hash_pandas_object(tally.theme_rows[["theme", "aspect", "row"]], index=False)
    for part in (view.shown, findings(view), ratings_of(view), themes.to_numpy()):
        digest.update(part.tobytes())
    return digest.hexdigest()
