"""The PubMed search form on the home page."""

import os
import re
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

import streamlit as st

from aspectlens._util.progress import Progress
from aspectlens.corpus.pubmed import MOST_RECORDS, save_search
from aspectlens.corpus.searches import PubMedSearch
from pages.shared import drafts, work
from pages.shared.jobs import Job
from pages.shared.widgets import notice, small


def search_results(scratch: Path) -> list[Path]:
    with st.form("pubmed", border=False):
        query = st.text_input(
            "PubMed query", placeholder="asthma AND randomized controlled trial[pt]"
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            limit = st.number_input("At most", min_value=1, value=5_000, step=1_000)
            email = st.text_input("Your e-mail address (optional)")
            asked = st.form_submit_button("Search")
        small("The query, and the address if you give one, are sent to NCBI.")
    if asked:
        _start_search(query, int(limit), email, scratch)
    job = st.session_state.get("search")
    if not work.follow(job, "search") and job is not None and job.result:
        file, search, asked_for = job.result
        _show(search)
        with st.container(horizontal=True):
            if asked_for < search.hits <= MOST_RECORDS:
                again = (search.query, MOST_RECORDS, email, scratch)
                st.button(f"Fetch all {search.hits:,}", on_click=_start_search, args=again)
            st.button("Discard these results", on_click=_discard)
        return [file]
    return []


def _discard() -> None:
    st.session_state["search"] = None


def _show(search: PubMedSearch) -> None:
    ran = f". Run as: {search.translation}" if search.translation else ""
    small(f"{search.summary}{ran}")
    if search.warnings:
        notice("\n".join(search.warnings), "warning")


def _start_search(query: str, limit: int, email: str, scratch: Path) -> None:
    if earlier := st.session_state.get("search"):
        earlier.cancel()
    words = "-".join(re.findall(r"\w+", query))[:50]
    out = Path(mkdtemp(dir=scratch)) / f"pubmed-{words}.nbib"

    def search(progress: Progress) -> tuple[Path, PubMedSearch, int]:
        progress("Searching PubMed", 0, 1)
        found = save_search(
            query,
            out,
            email=email or None,
            api_key=os.environ.get("NCBI_API_KEY"),
            limit=limit,
            progress=partial(progress, "Fetching records"),
        )
        return out, found, limit

    st.session_state["search"] = Job(search)
    drafts.protect("search", "scratch")
