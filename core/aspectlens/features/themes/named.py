"""The themes as the user has left them: with the corrections, the names and the merges."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from aspectlens._util.progress import Progress, no_progress
from aspectlens.features.themes.clauses import KEY, PLACE, is_among, of_opinions
from aspectlens.features.themes.edits import THEME_EDITS, outcome
from aspectlens.features.themes.stored import finds_themes, found_themes
from aspectlens.store.state import Artifact
from aspectlens.store.view import CorrectedView

_THEME_TYPES = {"theme": "str", "aspect": "str", "sentiment": "str"}
_FLAG_TYPES = {"general": "bool", "hidden": "bool"}
_CLAUSE_TYPES = dict.fromkeys([*KEY, "theme", "part"], "int32") | {
    "in_title": "bool",
    "fit": "float",
}


class NamedThemes(NamedTuple):
    """All of a study's themes, hidden ones too. A merged theme has several parts."""

    themes: pd.DataFrame  # theme, aspect, sentiment, general, hidden
    parts: pd.DataFrame  # as they were found: key, name, sentiment, theme (a position)
    clauses: pd.DataFrame  # in reading order: `KEY`, fit, and the positions theme and part


def named_themes(view: CorrectedView, progress: Progress = no_progress) -> NamedThemes:
    if not finds_themes(view):
        types = _THEME_TYPES | _FLAG_TYPES, {"key": "str", "theme": "int"}, _CLAUSE_TYPES
        return NamedThemes(*(pd.DataFrame(columns=list(own)).astype(own) for own in types))
    found, steps = found_themes(view, progress), view.state.log.steps(THEME_EDITS)
    return view.cache.get("named themes", lambda: _named(view, found), source=[found, steps])


def _named(view: CorrectedView, found: Artifact) -> NamedThemes:
    members = view.cache.get("theme members", lambda: _corrected(view, found), source=found)
    names, hidden = outcome(view.state.log.steps(THEME_EDITS))
    parts = found.tables["themes"]
    keys = parts["key"].tolist()
    listed = parts.assign(
        theme=[names.get(key, name) for key, name in zip(keys, parts["name"], strict=True)],
        hidden=[key in hidden for key in keys],
        size=np.bincount(found.tables["members"]["theme"], minlength=len(parts)),
    )
    # A merged theme is filed where its largest part is.
    largest = listed.sort_values("size", ascending=False, kind="stable").drop_duplicates("theme")
    types = _THEME_TYPES | _FLAG_TYPES
    themes = largest[list(types)].astype(types).reset_index(drop=True)
    positions = pd.Index(themes["theme"]).get_indexer(pd.Index(listed["theme"], dtype="str"))
    clauses = members.assign(part=members["theme"], theme=positions[members["theme"]])
    return NamedThemes(themes, parts.assign(theme=positions), clauses)


def _corrected(view: CorrectedView, found: Artifact) -> pd.DataFrame:
    """The members, less the clauses whose opinions the user has changed, which are placed anew."""
    members = found.tables["members"]
    if not view.corrections:
        return members
    is_corrected, own = view.corrected.is_corrected, view.state.annotations.tables["opinions"]
    before, after = own[is_corrected[own["row"]]], view.corrected.table("opinions", is_corrected)
    columns = [*KEY, "aspect"]
    both = pd.concat([before[columns].drop_duplicates(), after[columns].drop_duplicates()])
    changed = both.drop_duplicates(keep=False)
    kept = members[~is_among(members, changed, PLACE)]
    fresh = of_opinions(after[is_among(after, changed, PLACE)], view.lens)
    if not len(fresh.table):
        return kept
    from aspectlens.features.themes.finding import place_clauses  # This loads ONNX Runtime.

    return pd.concat([kept, place_clauses(view, found, fresh)]).sort_values(KEY, ignore_index=True)
