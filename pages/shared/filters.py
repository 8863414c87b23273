"""The search, filters and selections that every page shares, with their count and their chips."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd
import streamlit as st

from aspectlens import Study
from aspectlens.display.coverage import Coverage
from aspectlens.features.filters import metadata
from aspectlens.study import view_of
from pages.shared import selections, state, work
from pages.shared.filter_fields import show_fields
from pages.shared.frame import nothing_to_show
from pages.shared.markup.filters import chips
from pages.shared.selections import Selection
from pages.shared.text_filter import TextFilter
from pages.shared.widgets import clickable, label, notice


def filtered_ids(study: Study, *, allow_none: bool = False) -> list[str]:
    """Draw the filters and return the texts that pass. If none do, the page ends here."""
    shown = _fit_filter(study)
    with st.sidebar, st.container(key="filters"):
        # It stands first, so that many filters cannot push it out of sight.
        with st.container(gap="xsmall"):
            count = st.container()
            clickable(chips(shown.parts()), key="filter chips", on_click=_remove_part)
            # Always there, or it would move the fields below just as one of them is clicked.
            st.button(
                "Show all texts",
                icon=":material/filter_alt_off:",
                on_click=state.set_filter,
                args=(TextFilter(),),
                disabled=shown == TextFilter(),
            )
        show_fields(study, shown, varied_columns(metadata(view_of(study))))
        if shown.sense and not work.ensure_connectives(study):
            raise nothing_to_show()
    ids = shown.ids(study)
    state.keep("passing", ids)
    with count:
        label(f"{len(ids):,} of {len(study.filter()):,} texts")
    if not ids and not allow_none:
        raise nothing_to_show(
            "No text passes the search and filters in the sidebar. Loosen them, or show all texts."
        )
    return ids


def filter_in_words() -> str:
    """Every part of the filter, as its chips say them, or nothing if it has none."""
    return "; ".join(state.text_filter().parts())


def coverage(study: Study) -> Coverage:
    """What every download says of its texts."""
    available, passing = int(view_of(study).shown.sum()), state.recall("passing")
    count = len(passing) if filter_in_words() and passing is not None else available
    return Coverage.of(count, available, filter_in_words())


def varied_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if table[name].nunique() > 1]


def select(ids: Iterable[str], source: str) -> None:
    """Show exactly these texts. The other filters stay, unless they would hide some of them."""
    chosen = frozenset(ids)
    are_shown = chosen.issubset(state.recall("passing", ()))
    _add(state.text_filter() if are_shown else TextFilter(), Selection(chosen, source))


def read_these(ids: Iterable[str], source: str) -> None:
    """Select these texts, and go to the first of them."""
    select(ids, source)
    state.keep("text", None)
    state.go_to("read")


def selectable_on(study: Study, map_name: str) -> set[str]:
    """The texts that pass every filter but this map's own selection."""
    return set(state.text_filter().apart_from_map(map_name).ids(study))


def select_on_map(map_name: str, ids: Iterable[str], source: str) -> None:
    """Select some of the texts that are `selectable_on` a map, in place of its last selection."""
    others = state.text_filter().apart_from_map(map_name)
    _add(others, Selection(frozenset(ids), source, map=map_name))


def _add(others: TextFilter, selection: Selection) -> None:
    selection = replace(selection, among=others.conditions())
    selections.save(state.study_folder(), selection)
    # A second click on the same thing takes the place of the first.
    earlier = (one for one in others.selections if one.source != selection.source)
    state.set_filter(replace(others, selections=(*earlier, selection)))


def _remove_part(_: str, words: str) -> None:
    if (rest := state.text_filter().parts().get(words)) is not None:
        state.set_filter(rest)


def _fit_filter(study: Study) -> TextFilter:
    """A new lens, a column's new type or an old address may leave a part with no meaning."""
    asked = state.text_filter()
    if (fitted := asked.fitted_to(study)) != asked:
        lost = [part for part in asked.parts() if part not in fitted.parts()]
        problems = [f"This study can no longer be filtered by: {part}." for part in lost]
        state.set_filter(fitted, problems=[*state.recall("filter problems", ()), *problems])
        state.write_address()
    if problems := state.recall("filter problems"):
        notice(" ".join(problems), "warning")
    return fitted
