"""Is each column a category, a number or a date?"""

import streamlit as st

from aspectlens import InputError, Study
from aspectlens.corpus.conversion import DATE
from aspectlens.corpus.dates import ORDER_ADVICE, DateOrder
from aspectlens.features.columns.editing import UnclearDates, set_type
from aspectlens.store.log import COLUMNS
from aspectlens.study import store_of, view_of
from pages.shared import state
from pages.shared.frame import frame, nothing_to_show, require_study
from pages.shared.markup.columns import GUESS, column_types
from pages.shared.undo import undo_buttons
from pages.shared.widgets import clickable, notice, scroll_to, small, use_stylesheet

_ORDERS = {
    "Day first": DateOrder(day_first=True),
    "Month first": DateOrder(day_first=False),
    "Year first": DateOrder(year_first=True),
}
_ANY_ORDER = DateOrder()


def choose(type: str, column: str, order: DateOrder = _ANY_ORDER) -> None:
    store = store_of(state.load_study(state.study_folder()))
    try:
        note = set_type(store, column, None if type == GUESS else type, order)
    except UnclearDates as error:
        state.keep("unclear dates", (column, str(error)))
    except InputError as error:
        state.keep("column error", str(error))
    else:
        if ORDER_ADVICE in note:
            state.keep("unclear dates", (column, note))


def show_problems() -> bool:
    """Show what the latest click has left open, if anything."""
    error, unclear = state.recall("column error"), state.recall("unclear dates")
    state.keep("column error", None)
    state.keep("unclear dates", None)
    if error:
        notice(error, "error")
    if unclear:
        column, cause = unclear
        notice(f"{cause.replace(ORDER_ADVICE, '')}Which comes first in “{column}”?", "warning")
        with st.container(horizontal=True):
            for name, order in _ORDERS.items():
                st.button(name, on_click=choose, args=(DATE, column, order))
    return bool(error or unclear)


def offer_undo(study: Study) -> None:
    steps = view_of(study).state.log.steps(COLUMNS)
    with st.container(horizontal=True, vertical_alignment="center"):
        small(
            f"Saved. Latest: {steps[-1].get('summary', '')}" if steps else "All types are guessed."
        )
        undo_buttons(study, COLUMNS, study.undo_column_type, study.redo_column_type)


with frame("Columns", "Is each column a category, a number or a date? Every page follows this."):
    study = require_study()
    if (columns := study.columns()).empty:
        raise nothing_to_show(
            "These texts came with no other columns. Import a table with a date, a branch or a "
            "rating beside each text to filter and split by them."
        )
    use_stylesheet("columns.css")
    with st.container(width=992):
        offer_undo(study)
        with st.container(key="column-problems"):
            if show_problems():
                scroll_to("column-problems")
        clickable(column_types(columns), key="column types", on_click=choose)
