"""A matrix as the Matrix and Topics pages show it."""

from collections.abc import Mapping
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from aspectlens import Study
from aspectlens.features.matrix.cells import FEWEST_TO_SHADE, caption, interval_limit
from aspectlens.features.matrix.counts import PERIODS, Matrix
from aspectlens.features.matrix.plots import matrix_figure, matrix_pages
from aspectlens.features.matrix.trend_plot import trend_figure
from pages.shared.downloads import download
from pages.shared.markup.matrix import matrix_html, shown_columns
from pages.shared.markup.trends import trend_panels
from pages.shared.widgets import clickable, kept, optional_choice, small, use_stylesheet


def exact_switch() -> bool:
    return st.toggle("Counts and ranges", **kept("exact"))


def show_heat_map(study: Study, matrix: Matrix, key: str, exact: bool) -> tuple[str, str]:
    """Returns what `clickable` does. Unless `exact`, a share's count shows only on hovering."""
    use_stylesheet("matrix.css")
    html = matrix_html(study, matrix)
    clicked = clickable(html if exact else f'<div class="al-plain">{html}</div>', key=key)
    small(caption(matrix, intervals=exact))
    if (shown := len(shown_columns(matrix))) < (every := len(matrix.columns.labels)):
        small(
            f"These are the {shown} values with the most texts. The CSV has all {every:,}, and "
            "“Filter by” in the sidebar shows any of them."
        )
    return clicked


def ask_for_period(values: pd.Series) -> str | None:
    """Only a column of dates is split into periods."""
    if values.dtype.kind != "M":
        return None
    return optional_choice("Period", PERIODS, "Automatic", "period", width=150)


def download_heat_map(name: str, matrix: Matrix, exact: bool) -> None:
    download(
        name,
        f"{matrix.rows.name} by {matrix.columns.name}",
        figure=partial(matrix_figure, matrix, exact=exact),
        pages=partial(matrix_pages, matrix, exact=exact),
        table=matrix.table,
    )


def show_trend_heading(matrix: Matrix, note: str = "") -> DeltaGenerator:
    """Returns the place for `show_trend_panels` to put its download."""
    with (bar := st.container(horizontal=True, vertical_alignment="bottom")):
        st.subheader("Trend", anchor=False)
    small(
        f"{note}Is each share of all texts rising or falling? A verdict must hold after allowing "
        "for the texts' length, any mix of items or branches, and the number of lines. "
        f"Bands are 95% intervals. {interval_limit(matrix)} "
        f"Lines break where there are fewer than {FEWEST_TO_SHADE} texts."
    )
    return bar


def show_trend_panels(
    name: str, matrix: Matrix, headings: Mapping[str, str], bar: DeltaGenerator
) -> None:
    """A chart for each of these names of rows, on the page and in its files alike."""
    clickable(trend_panels(matrix, headings), key="trends")
    if rows := list(headings):
        with bar:
            download(
                name,
                f"along {matrix.columns.name}",
                figure=partial(trend_figure, matrix, rows=rows),
                table=lambda: matrix.trends().loc[lambda trends: trends["row"].isin(rows)],
            )
