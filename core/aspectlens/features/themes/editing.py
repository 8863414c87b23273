"""Rename, merge and hide themes."""

from collections.abc import Iterable
from difflib import get_close_matches

import numpy as np

from aspectlens._util.errors import InputError
from aspectlens.display.prose import listed
from aspectlens.features.themes.edits import THEME_EDITS, Edit, Pin, as_edit, waiting_theme_edits
from aspectlens.features.themes.named import NamedThemes, named_themes
from aspectlens.features.themes.stored import keep_themes
from aspectlens.store import StudyStore
from aspectlens.store.view import CorrectedView

Names = str | Iterable[str]

_EXAMPLES = 24  # of each part, in the step
_LONGEST_NAME = 100


def rename_themes(store: StudyStore, themes: Names, name: str) -> None:
    if not isinstance(name, str) or not 0 < len(name := " ".join(name.split())) <= _LONGEST_NAME:
        raise InputError(f"A theme's name needs 1 to {_LONGEST_NAME} characters. Type another.")
    keep_themes(store)
    wanted = _as_list(themes)

    def step(view: CorrectedView) -> dict[str, object] | None:
        named = named_themes(view)
        chosen = positions_of(named, wanted + [name] * (name in named.themes["theme"].tolist()))
        old = named.themes.iloc[chosen]
        if old["theme"].tolist() == [name]:
            return None
        if old["sentiment"].nunique() > 1:
            raise InputError(
                f"{_quoted(old['theme'])} differ in sentiment, and so cannot share a name. "
                "Choose themes of one sentiment, and a name that no other sentiment uses."
            )
        did = "Merged {} as {}" if len(old) > 1 else "Renamed {} to {}"
        summary = did.format(_quoted(old["theme"]), _quoted([name]))
        return Edit(
            _pins(view, named, chosen), name, old["hidden"].all().item(), summary
        ).as_content()

    store.decide(THEME_EDITS, step)


def hide_themes(store: StudyStore, themes: Names, hidden: bool) -> None:
    keep_themes(store)
    wanted = _as_list(themes)

    def step(view: CorrectedView) -> dict[str, object] | None:
        named = named_themes(view)
        chosen = [at for at in positions_of(named, wanted) if named.themes["hidden"][at] != hidden]
        if not chosen:
            return None
        summary = f"{'Hid' if hidden else 'Brought back'} {_quoted(named.themes['theme'][chosen])}"
        return Edit(_pins(view, named, chosen), None, hidden, summary).as_content()

    store.decide(THEME_EDITS, step)


def theme_edits(view: CorrectedView) -> list[str]:
    waiting = waiting_theme_edits(view)
    return [as_edit(one).summary for one in view.state.log.steps(THEME_EDITS) if one not in waiting]


def undo_theme_edit(store: StudyStore) -> None:
    store.undo(THEME_EDITS, skipped=[step["id"] for step in waiting_theme_edits(store.view)])


def redo_theme_edit(store: StudyStore) -> None:
    store.redo(THEME_EDITS)


def positions_of(named: NamedThemes, names: list[str]) -> list[int]:
    known = {name: at for at, name in enumerate(named.themes["theme"].tolist())}
    for name in names:
        if not isinstance(name, str) or name not in known:
            close = get_close_matches(str(name), known, n=1)
            advice = f"Did you mean {close[0]!r}?" if close else "List its themes to see the names."
            raise InputError(f"The study has no theme {name!r}. {advice}")
    return [known[name] for name in dict.fromkeys(names)]


def _pins(view: CorrectedView, named: NamedThemes, chosen: list[int]) -> list[Pin]:
    pins = []
    for part in np.flatnonzero(named.parts["theme"].isin(chosen)):
        own = named.clauses[named.clauses["part"] == part].sort_values("fit", kind="stable")
        spread = own.iloc[:: -(-len(own) // _EXAMPLES) or 1].sort_index()
        key, name, sentiment = named.parts.iloc[part][["key", "name", "sentiment"]]
        pins.append(Pin(key, name, sentiment, sorted(view.records.quotes(spread))))
    return pins


def _as_list(themes: Names) -> list[str]:
    if isinstance(themes, str):
        return [themes]
    if not isinstance(themes, Iterable) or not (names := list(themes)):
        raise InputError("No theme is chosen. Give one name or several.")
    return names


def _quoted(names: Iterable[str]) -> str:
    return listed(f"“{name}”" for name in names)
