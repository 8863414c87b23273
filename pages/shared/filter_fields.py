"""The sidebar's fields. Each shows a part of the tab's filter, and changes only that part."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from aspectlens import Study
from aspectlens.corpus.conversion import in_natural_order
from aspectlens.features.connectives.labelled import KINDS_OF_SENSE
from aspectlens.features.filters import is_ordered
from pages.shared import state
from pages.shared.text_filter import Column, TextFilter
from pages.shared.widgets import small

_MOST_CHOICES = 1_000


def show_fields(study: Study, shown: TextFilter, columns: list[str]) -> None:
    st.text_input(
        "Search",
        shown.query,
        placeholder="Words or an id",
        icon=":material/search:",
        help='Finds words that start so. Use "quotes" for whole words or a phrase.',
        **_tied("query", lambda now, query: replace(now, query=query)),
    )
    _choice(
        "Search within",
        study.aspects,
        shown.aspect,
        placeholder="The whole text",
        **_tied("aspect", lambda now, aspect: replace(now, aspect=aspect)),
    )
    _show_columns(study.metadata(), shown, columns)
    _choice(
        "Statements of",
        KINDS_OF_SENSE,
        shown.sense,
        placeholder="Cause, contrast, time…",
        help='Keeps the texts with a connective of this sense, such as "because" for cause.',
        **_tied("sense", _with_sense),
    )
    if shown.sense:
        _choice(
            "About",
            study.aspects,
            shown.about,
            placeholder="Anything",
            **_tied("about", lambda now, about: replace(now, about=about)),
        )


def _key(name: str) -> str:
    return state.own_key(f"filter field {state.recall('filter edition', 0)} {name}")


def _tied(name: str, change: Callable[[TextFilter, Any], TextFilter]) -> dict[str, Any]:
    """The arguments by which a field puts its value into the filter."""
    key = _key(name)

    def follow() -> None:
        state.set_filter(change(state.text_filter(), st.session_state[key]), by_field=True)

    return {"key": key, "on_change": follow}


def _choice(title: str, choices: Iterable[str], chosen: str | None, **options: Any) -> None:
    # Only a box whose default is empty can be emptied, so its value goes by its key.
    if options["key"] not in st.session_state:
        st.session_state[options["key"]] = chosen
    st.selectbox(title, choices, index=None, **options)


def _with_sense(now: TextFilter, sense: str | None) -> TextFilter:
    state.keep("connectives", bool(sense))
    return replace(now, sense=sense, about=now.about if sense else None)


def _with_columns(now: TextFilter, names: list[str]) -> TextFilter:
    known = {column.name: column for column in now.columns}
    return replace(now, columns=tuple(known.get(name, Column(name)) for name in names))


def _with_column(now: TextFilter, new: Column) -> TextFilter:
    return replace(now, columns=tuple(new if old.name == new.name else old for old in now.columns))


def _show_columns(metadata: pd.DataFrame, shown: TextFilter, columns: list[str]) -> None:
    chosen = [column.name for column in shown.columns]
    if not (offered := list(dict.fromkeys([*columns, *chosen]))):
        return
    st.multiselect(
        "Filter by", offered, chosen, placeholder="A column", **_tied("columns", _with_columns)
    )
    for column in shown.columns:
        small(column.name)
        values = metadata[column.name]
        (_show_range if is_ordered(values) else _show_values)(column, values)


def _show_range(column: Column, values: pd.Series) -> None:
    low, high = values.min(), values.max()
    if pd.isna(low) or low == high:
        return
    if values.dtype.kind == "M":
        ends = [low.date(), high.date(), *(column.bounds or ())]
    else:
        ends = [low, high, *(column.bounds or ())]
        is_whole = (values.dropna() % 1 == 0).all() and all(end % 1 == 0 for end in ends)
        ends = list(map(int if is_whole else float, ends))
    if (whole := (min(ends), max(ends)))[0] == whole[1]:
        return

    def narrow(now: TextFilter, bounds: tuple[Any, Any]) -> TextFilter:
        # The whole range is no filter, so that texts without a value stay until it is narrowed.
        return _with_column(now, Column(column.name, bounds=None if bounds == whole else bounds))

    options = _tied(f"range {column.name}", narrow)
    st.slider("Range", *whole, tuple(ends[-2:]), label_visibility="collapsed", **options)


def _show_values(column: Column, values: pd.Series) -> None:
    commonest = in_natural_order(values.value_counts().index[:_MOST_CHOICES])
    st.multiselect(
        "Values",
        list(dict.fromkeys([*commonest, *column.values])),
        column.values,
        placeholder="Any",
        label_visibility="collapsed",
        accept_new_options=len(commonest) == _MOST_CHOICES,
        **_tied(
            f"values {column.name}",
            lambda now, chosen: _with_column(now, Column(column.name, tuple(chosen))),
        ),
    )
