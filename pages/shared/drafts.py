"""What a tab has typed or uploaded and not yet applied, kept on the server across a reload.

A reload starts a new session. To have a value outlast it, name its key of `st.session_state`:

    drafts.protect(state.own_key("pasted"))

Do so on each run, or wherever the value is set. The key may be a widget's, but not a button's or a
file uploader's. The address then gains a `tab`, by which the new session finds the values before
its page is drawn. They are held in memory, so they last until the dashboard is stopped.
"""

import secrets
from typing import Any

import streamlit as st

_TABS_KEPT = 50


def protect(*keys: str) -> None:
    st.session_state.setdefault("draft keys", set()).update(keys)
    if "tab" not in st.session_state:
        st.session_state["tab"] = secrets.token_hex(4)
    save()


def save() -> None:
    """The frame calls this before and after each page."""
    if (tab := tab_id()) is not None:
        session = st.session_state
        _values_of(tab).update({k: session[k] for k in session["draft keys"] if k in session})


def restore(tab: str | None) -> None:
    """Copy a tab's values under a new id, so that a duplicated tab cannot overwrite them."""
    if tab and (values := dict(_values_of(tab))):
        st.session_state.update(values)
        protect(*values)


def tab_id() -> str | None:
    return st.session_state.get("tab")


@st.cache_resource(max_entries=_TABS_KEPT, show_spinner=False)
def _values_of(tab: str) -> dict[str, Any]:
    return {}
