"""A matrix as the Matrix and Topics pages show it."""

import pandas as pd
import streamlit as st

from aspectlens import Study
from aspectlens.features.matrix.cells import FEWEST_TO_SHADE, caption, interval_limit
from aspectlens.features.matrix.counts import PERIODS, Matrix
from aspectlens.features.matrix.plots import trend_figure
from pages.shared.markup.matrix import matrix_html
from pages.shared.widgets import clickable, download, kept, optional_choice, small, use_stylesheet


def exact_switch() -> bool:
    return st.toggle("Counts and ranges", **kept("exact"))


def show_heat_map(study: Study, matrix: Matrix, key: str, exact: bool) -> tuple[str, str]:
    """Returns what `clickable` does. Unless `exact`, a share's count shows only on hovering."""
    use_stylesheet("matrix.css")
    html = matrix_html(study, matrix)
    clicked = clickable(html if exact else f'<div class="al-plain">{html}</div>', key=key)
    small(caption(matrix, intervals=exact))
    return clicked


def ask_for_period(values: pd.Series) -> str | None:
    """Only a column of dates is split into periods."""
    if values.dtype.kind != "M":
        return None
    return optional_choice("Period", PERIODS, "Automatic", "period", width=150)


def show_trend_heading(matrix: Matrix, file_name: str, note: str = "") -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Trend", anchor=False)
        download(file_name, figure=lambda: trend_figure(matrix), table=matrix.trends)
    small(
        f"{note}Is each share of all texts rising or falling? A verdict must hold after allowing "
        "for the texts' length, any mix of items or branches, and the number of lines. "
        f"Bands are 95% intervals. {interval_limit(matrix)} "
        f"Lines break where there are fewer than {FEWEST_TO_SHADE} texts."
    )
