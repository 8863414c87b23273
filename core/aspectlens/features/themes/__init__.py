"""Themes: groups of clauses that make the same point, whatever their wording.

They are found once for the whole study, so a filter changes counts but never groups. No two themes
of a study share a name. A theme's aspect is the one that the lens gives to most of its clauses.
"""

import numpy as np
import pandas as pd

from aspectlens._util.arrays import named_at
from aspectlens.features.themes.editing import positions_of
from aspectlens.features.themes.named import NamedThemes, named_themes
from aspectlens.features.themes.stored import has_themes, keep_themes
from aspectlens.store.records import Ids
from aspectlens.store.view import CorrectedView

__all__ = [
    "has_themes",
    "hidden_themes",
    "keep_themes",
    "theme_clauses",
    "theme_counts",
    "theme_ids",
    "theme_rows",
    "themes",
]

_NAMES = ["theme", "aspect", "sentiment"]
_PLACES = ["id", "field", "start", "end"]
_QUOTE_CHARACTERS = 35, 90  # A shorter quote would only repeat the name.
_AWKWARD_LENGTH = 0.07  # A quote outside those limits counts as if it fitted this much worse.


def themes(view: CorrectedView, ids: Ids) -> pd.DataFrame:
    """A row per clause in a theme: theme, aspect, sentiment, id, start, end, field, text."""
    found = view.records.located(theme_rows(view, ids))
    return found[[*_NAMES, "id", "start", "end", "field", "text"]]


def theme_rows(view: CorrectedView, ids: Ids) -> pd.DataFrame:
    """As `themes`, but quick: theme, aspect, sentiment, row, in_title, start, end, fit."""
    named = named_themes(view)
    own = _visible(view, named, ids)
    names = {name: named_at(named.themes[name], own["theme"]) for name in _NAMES}
    return own.assign(**names)[[*_NAMES, "row", "in_title", "start", "end", "fit"]]


def theme_counts(view: CorrectedView, ids: Ids) -> pd.DataFrame:
    """A row per theme of these texts, largest first.

    The columns are theme, aspect, sentiment, texts, clauses, general, quote, and the quote's id,
    field, start and end. A theme is general if it only gives a verdict, such as "not good".
    """
    named = named_themes(view)
    own = _visible(view, named, ids)
    best = _best_first(own).drop_duplicates("theme").sort_index()
    quotes, numbers = view.records.located(best.reset_index(drop=True)), best["theme"].to_numpy()
    table = named.themes.iloc[numbers].reset_index(drop=True)
    counts = table[_NAMES].assign(
        texts=np.bincount(own.drop_duplicates(["theme", "row"])["theme"])[numbers],
        clauses=np.bincount(own["theme"])[numbers],
        general=table["general"],
        quote=quotes["text"],
    )
    return counts.join(quotes[_PLACES]).sort_values(
        ["texts", "clauses", "theme"], ascending=[False, False, True], ignore_index=True
    )


def theme_clauses(view: CorrectedView, theme: str, ids: Ids) -> pd.DataFrame:
    """All of one theme's clauses, the best quotes first: id, field, start, end, text."""
    own = _of_theme(view, theme, ids)
    return (
        view.records.located(own)
        .loc[_best_first(own).index, [*_PLACES, "text"]]
        .reset_index(drop=True)
    )


def theme_ids(view: CorrectedView, theme: str, aspect: str, sentiment: str, ids: Ids) -> list[str]:
    """The texts that a row of `theme_counts` counts."""
    named = named_themes(view)
    if not (named.themes[_NAMES] == [theme, aspect, sentiment]).all(axis=1).any():
        return []
    return list(view.ids[_of_theme(view, theme, ids)["row"].unique()])


def hidden_themes(view: CorrectedView) -> list[str]:
    table = named_themes(view).themes
    return list(table.loc[table["hidden"], "theme"])


def _visible(view: CorrectedView, named: NamedThemes, ids: Ids) -> pd.DataFrame:
    clauses, hidden = named.clauses, named.themes["hidden"].to_numpy()
    return clauses[view.choose(ids)[clauses["row"]] & ~hidden[clauses["theme"]]].reset_index(
        drop=True
    )


def _of_theme(view: CorrectedView, theme: str, ids: Ids) -> pd.DataFrame:
    named = named_themes(view)
    (position,) = positions_of(named, [theme])
    own = named.clauses[named.clauses["theme"] == position]
    return own[view.choose(ids)[own["row"]]].reset_index(drop=True)


def _best_first(clauses: pd.DataFrame) -> pd.DataFrame:
    is_awkward = ~(clauses["end"] - clauses["start"]).between(*_QUOTE_CHARACTERS)
    return clauses.iloc[np.argsort(_AWKWARD_LENGTH * is_awkward - clauses["fit"], kind="stable")]
