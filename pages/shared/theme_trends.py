"""The trends of themes, as small charts."""

from typing import cast

import pandas as pd
import streamlit as st

from aspectlens import Study
from aspectlens.display import palette
from aspectlens.display.html import as_html
from aspectlens.features.filters import facet
from aspectlens.features.matrix.themes import themes_by_period
from aspectlens.features.trends import time_column
from aspectlens.study import view_of
from pages.shared.markup.themes import period_bars


class ThemeTrends:
    """Each theme's share by period, with the verdict of the test. Texts without dates have none."""

    def __init__(self, study: Study, ids: list[str]) -> None:
        self._sentiments, self._periods, view = study.lens.sentiments, None, view_of(study)
        if (column := time_column(view)) is not None and facet(view, column)[
            view.choose(ids)
        ].nunique() > 1:
            self._periods = themes_by_period(view, column, ids)
            self._verdicts = study.trends(by_theme=True, ids=ids).set_index("theme")

    def cells(self, themes: pd.DataFrame) -> dict[str, str]:
        return {
            name: self._html(name, in_full=False) for name in themes["theme"] if self._has(name)
        }

    def show(self, name: str) -> None:
        if self._has(name):
            st.html(f'<div class="al-theme-trend">{self._html(name, in_full=True)}</div>')

    def _has(self, name: str) -> bool:
        return self._periods is not None and name in self._periods.counts.index

    def _html(self, name: str, in_full: bool) -> str:
        assert self._periods is not None
        test, totals = cast("pd.Series[str]", self._verdicts.loc[name]), self._periods.totals
        color = palette.sentiment_color(test["sentiment"], self._sentiments)
        counts = cast("pd.Series[int]", self._periods.counts.loc[name])
        bars = period_bars(counts, totals, color)
        verdict = as_html(", ".join(filter(None, [test["flag"], test["verdict"]])).capitalize())
        why = as_html(test["explanation"])
        if not in_full:
            return f'{bars}<span title="{why}">{verdict}</span>'
        ends = totals.index[0], "Share of each period's texts", totals.index[-1]
        axis = "".join(f"<span>{as_html(one)}</span>" for one in ends)
        return f'{bars}<footer class="al-small">{axis}</footer><p><b>{verdict}.</b> {why}</p>'
