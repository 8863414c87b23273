"""Files to download. Each says which texts it covers, in its content and in its name."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd
import streamlit as st

from aspectlens.display.coverage import Coverage, Reach, stating
from aspectlens.export.csv import to_csv
from pages.shared import filters, state

if TYPE_CHECKING:  # Matplotlib is slow to import, and a page shows without it.
    from matplotlib.figure import Figure

_FIGURE_FORMATS = {"svg": "SVG", "pdf": "PDF", "png": "PNG, 300 dpi"}

Draw = Callable[[], "Figure"]


class Offer(NamedTuple):
    """An entry of the menu."""

    title: str
    make: Callable[[Coverage], bytes]
    reach: Reach | None = None  # where it differs from the rest of the menu's


def csv_offer(title: str, table: Callable[[], pd.DataFrame], reach: Reach | None = None) -> Offer:
    return Offer(title, lambda coverage: to_csv(coverage.stated_in(table())), reach)


def download(
    name: str,
    *about: str | None,
    figure: Draw | None = None,
    pages: Callable[[], Iterable[Draw]] | None = None,
    table: Callable[[], pd.DataFrame] | None = None,
    others: Mapping[str, Offer] | None = None,
    reach: Reach | None = "filtered",
) -> None:
    """The download menu. Nothing is made until it is asked for.

    `about` are the page's settings, for the files' names. `pages` is for a figure that may not fit
    on one, and `others` go by the ends of their names. `reach` is None for what is of no study.
    """
    offers: dict[str, Offer] = {}
    if figure is not None:
        for suffix, title in _FIGURE_FORMATS.items():
            offers[suffix] = Offer(f"Figure as {title}", partial(_one_page, figure, suffix))
    if pages is not None:
        offers["in-full.pdf"] = Offer("Figure in full, as PDF pages", partial(_all_pages, pages))
    if table is not None:
        offers["csv"] = csv_offer("Table as CSV", table)
    study, coverage = _open_study(reach) if reach else ("", Coverage(0, 0, reach="whole study"))
    with st.popover("Download", icon=":material/download:"):
        for ending, offer in {**offers, **(others or {})}.items():
            own = coverage.reaching(offer.reach or coverage.reach)
            part, _, suffix = ending.rpartition(".")
            st.download_button(
                offer.title,
                partial(offer.make, own),
                file_name=f"{own.file_stem(study, name, _joined(about), part)}.{suffix}",
                key=f"download-{name}-{ending}",
                on_click="ignore",
                type="tertiary",
            )


def file_name(name: str, suffix: str, reach: Reach = "filtered") -> str:
    """For a file of the open study that has a button of its own."""
    study, coverage = _open_study(reach)
    return f"{coverage.file_stem(study, name)}.{suffix}"


def _open_study(reach: Reach) -> tuple[str, Coverage]:
    study = state.load_study(state.study_folder())
    coverage = filters.coverage(study)
    if reach == "whole study":  # Its page may have counted no texts, although a filter is on.
        coverage = replace(coverage, filter=filters.filter_in_words())
    return study.name, coverage.reaching(reach)


def _joined(about: Iterable[str | None]) -> str:
    return " ".join(filter(None, about))


def _one_page(figure: Draw, suffix: str, coverage: Coverage) -> bytes:
    from aspectlens.display.canvas import render

    with stating(coverage):
        return render(figure(), suffix)


def _all_pages(pages: Callable[[], Iterable[Draw]], coverage: Coverage) -> bytes:
    from aspectlens.display.canvas import render_pages

    with stating(coverage):
        return render_pages([draw() for draw in pages()])
