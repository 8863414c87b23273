"""The dashboard's navigation: six steps in the sidebar, and a step's pages in the heading."""

import re
from pathlib import PurePath
from typing import NamedTuple

import streamlit as st

from pages.shared import state
from pages.shared.widgets import asset


class Step(NamedTuple):
    """An entry in the sidebar, with the pages that it leads to."""

    icon: str
    pages: dict[str, str]  # title and file; the first that is offered opens from the sidebar


STEPS = {
    "Home": Step("home", {"Home": "app.py"}),
    "Lens": Step("tune", {"Lens": "pages/lens.py"}),
    "Read": Step(
        "ink_highlighter",
        {
            "Read": "pages/read.py",
            "Check": "pages/check.py",
            "Duplicates": "pages/duplicates.py",
            "Screen": "pages/screen.py",
            "Neighbours": "pages/neighbors.py",
        },
    ),
    "Explore": Step(
        "grid_on",
        {
            "Matrix": "pages/matrix.py",
            "Studies": "pages/studies.py",
            "Evidence": "pages/evidence.py",
            "Maps": "pages/maps.py",
            "Words": "pages/words.py",
            "Topics": "pages/topics.py",
            "Columns": "pages/columns.py",
        },
    ),
    "Summaries": Step(
        "format_quote",
        {
            "Overview": "pages/overview.py",
            "Themes": "pages/themes.py",
            "Summaries": "pages/summaries.py",
        },
    ),
    "Export": Step("archive", {"Export": "pages/export.py"}),
}
# Only some studies have a use for these pages.
_OFFERED_IF = {
    "Overview": state.has_praise_and_blame,
    "Check": state.has_opinions,
    "Themes": state.has_opinions,
    "Duplicates": state.has_citations,
    "Studies": state.has_trials,
    "Evidence": state.has_trials,
}


def page_name(title: str) -> str:
    """As `state.go_to` takes it."""
    return PurePath(_step_of(title).pages[title]).stem


def show_menu(title: str) -> None:
    with st.sidebar, st.container(gap="xsmall", key="menu"):
        st.html('<a class="al-skip" href="#stMain">Skip to the page</a>')
        for name, (icon, pages) in STEPS.items():
            with st.container(key="current-step" if title in pages else None):
                st.page_link(
                    pages[next(filter(_is_offered, pages))],
                    label=name,
                    icon=f":material/{icon}:",
                    query_params=state.address(),
                )


def show_heading(title: str, question: str) -> None:
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="bottom", key="heading"):
            for name, page in _step_of(title).pages.items():
                if name == title:
                    st.html(f"<h1>{'AspectLens' if name == 'Home' else name}</h1>", width="content")
                elif _is_offered(name):
                    st.page_link(page, label=name, query_params=state.address())
            st.space("stretch")
            with st.popover("Method", icon=":material/info:", type="tertiary"):
                st.markdown(_method(title), width=460)
        st.html(f'<p class="al-question">{question}</p>')


def _is_offered(title: str) -> bool:
    return title not in _OFFERED_IF or _OFFERED_IF[title]()


def _step_of(title: str) -> Step:
    return next(step for step in STEPS.values() if title in step.pages)


def _method(title: str) -> str:
    _, *parts = re.split(r"^# (\w+)$", asset("methods.md"), flags=re.MULTILINE)
    return parts[parts.index(title) + 1]
