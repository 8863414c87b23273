"""Drivers, trends and standouts in the bundle: their tables, figures and methods."""

from collections.abc import Iterator

import pandas as pd

from aspectlens.export.scope import ExportScope
from aspectlens.features.adjustment import covariates
from aspectlens.features.drivers import why_no_drivers
from aspectlens.features.drivers.plots import Chart
from aspectlens.features.trends import early_and_late_texts, group_columns, time_column
from aspectlens.study import view_of


def driver_charts(scope: ExportScope) -> dict[str, Chart]:
    """By file name, the charts that have anything to draw."""
    view = view_of(scope.study)
    if why_no_drivers(view):
        return {}
    names = ("drivers", "theme-drivers")
    charts = {names[by_theme]: Chart.of(view, scope.ids, by_theme) for by_theme in _levels(scope)}
    return {name: chart for name, chart in charts.items() if chart.table["stars"].count()}


def drivers_table(scope: ExportScope, name: str) -> pd.DataFrame | None:
    return None if (chart := driver_charts(scope).get(name)) is None else chart.table


def theme_trends(scope: ExportScope) -> pd.DataFrame | None:
    view = view_of(scope.study)
    if True not in _levels(scope) or time_column(view) is None:
        return None
    early, late = early_and_late_texts(view, scope.ids)
    table = scope.study.trends(by_theme=True, ids=scope.ids)
    return table.assign(early_period=early.label, late_period=late.label) if len(table) else None


def standouts(scope: ExportScope) -> pd.DataFrame | None:
    study = scope.study
    parts = [
        study.standouts(column, by_theme=by_theme, ids=scope.ids).assign(by=column)
        for column in group_columns(view_of(study))
        for by_theme in _levels(scope)
    ]
    if not any(map(len, parts)):
        return None
    return pd.concat(parts, ignore_index=True)[["by", *parts[-1].columns[:-1]]]


def methods(scope: ExportScope) -> Iterator[str]:
    view = view_of(scope.study)
    texts = covariates(view).take(view.choose(scope.ids))
    fixed = f" and fixed effects for {texts.groups}" * texts.has_groups
    errors = "errors clustered by reviewer" if texts.is_clustered else "robust errors"
    if any(one.columns.places is not None for one in (*scope.matrices, *scope.topic_matrices)):
        yield (
            "Trends in shares of all texts were tested with score tests on the texts' rank order, "
            f"with splines of length{fixed}, {errors} and Holm's adjustment; a trend had to hold "
            "both with and without the length terms."
        )
    if driver_charts(scope):
        yield (
            "Ratings were regressed on all complaints and praise together, with a spline of "
            f"length{fixed} and {errors}; the coefficients are associations, not effects."
        )
    if standouts(scope) is not None:
        yield (
            f"Each of the {texts.groups} was compared with the rest by G-tests with and without "
            "standardising for length, with Holm's adjustment."
        )


def _levels(scope: ExportScope) -> tuple[bool, ...]:
    """The values of `by_theme` that the study has results for."""
    lens = scope.study.lens
    return () if not lens.has_opinions else (False, True) if lens.sentiments else (False,)
