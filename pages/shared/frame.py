"""What surrounds every page: the menu, the heading, and errors as plain messages."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from aspectlens import InputError, Study
from aspectlens.figures.markup import stylesheet
from aspectlens.models.device import device_label
from aspectlens.study.folder import MANIFEST
from pages.shared import state, work
from pages.shared.widgets import ASSETS, asset, label, notice, small

_log = logging.getLogger("aspectlens.dashboard")

_MENU = {
    "Home": ("app.py", "home"),
    "Lens": ("pages/lens.py", "tune"),
    "Read": ("pages/read.py", "ink_highlighter"),
    "Screen": ("pages/screen.py", "checklist"),
    "Neighbours": ("pages/neighbors.py", "compare_arrows"),
    "Maps": ("pages/maps.py", "scatter_plot"),
    "Words": ("pages/words.py", "bar_chart"),
    "Matrix": ("pages/matrix.py", "grid_on"),
    "Summaries": ("pages/summaries.py", "format_quote"),
    "Topics": ("pages/topics.py", "category"),
    "Export": ("pages/export.py", "archive"),
}
_STYLED_ASPECTS = 40  # after so many, colours and underlines have come round together


class _NothingToShow(Exception):
    """Ends a page early."""


@contextmanager
def frame(title: str, question: str) -> Iterator[None]:
    icon = str(ASSETS / "icon.svg")
    st.set_page_config(f"{title} · AspectLens", icon, layout="wide", initial_sidebar_state=260)
    st.html(f"<style>{asset('dashboard.css')}{stylesheet(_STYLED_ASPECTS)}</style>")
    st.logo(icon, size="large")
    state.write_address()
    with st.sidebar, st.container(gap="xsmall"):
        for name, (page, symbol) in _MENU.items():
            st.page_link(
                page, label=name, icon=f":material/{symbol}:", query_params=state.address()
            )
    heading = "AspectLens" if title == "Home" else title
    st.html(f'<div class="al-heading"><h1>{heading}</h1><p>{question}</p></div>')
    with plain_errors():
        yield


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except _NothingToShow:
        pass
    except InputError as error:
        notice(str(error), "error")
    except Exception as error:
        _log.exception("A page failed")
        notice(
            f"Something went wrong ({type(error).__name__}). Your study is safe: reload the page. "
            "The terminal has the details.",
            "error",
        )


def nothing_to_show(reason: str | None = None) -> Exception:
    """Raise the result to end the page here."""
    if reason:
        notice(reason)
    return _NothingToShow()


def require_study() -> Study:
    """The open study, as far as it has been analysed. Without one the page ends here."""
    folder = state.open_folder()
    if folder is None:
        notice("No study is open. On the home page, try the demo or bring your own files.")
        st.page_link("app.py", label="Go to the home page", icon=":material/home:")
        raise nothing_to_show()
    running = work.ANALYSES.is_running(folder)
    with st.container():
        work.show_analysis(folder)
    if work.records_done(folder) == 0 and work.ANALYSES.get(folder) is not None:
        if running or (folder / MANIFEST).exists():
            raise nothing_to_show()
        raise nothing_to_show("Nothing was analysed. Start again from the home page.")
    study = state.load_study(folder)
    work.ensure_maps(folder, study)
    with st.sidebar, st.container(gap=None, border=True):
        label(study.name)
        small(f"{study.lens.name} lens, run on the {device_label(study.settings['device'])}")
    return study
