"""Long lists, a page at a time, so that every entry can be reached."""

import streamlit as st


def page_of(title: str, count: int, size: int, key: str) -> slice:
    """The part of a long list that is shown. Only a list of several pages gets a box to choose."""
    first = 0
    if count > size:
        first = st.selectbox(
            title,
            range(0, count, size),
            format_func=lambda at: f"{at + 1:,} to {min(at + size, count):,} of {count:,}",
            key=f"page of {count} {key}",
            label_visibility="collapsed",
            width=210,
        )
    return slice(first, first + size)
