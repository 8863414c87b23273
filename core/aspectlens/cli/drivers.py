"""The commands that say what goes with the ratings, what has changed and who stands out."""

from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer

from aspectlens._util.errors import InputError
from aspectlens.cli.options import Folder
from aspectlens.cli.output import check_unused, echo, save_csv
from aspectlens.display.coverage import Coverage
from aspectlens.display.prose import counted
from aspectlens.features.adjustment.trend import FALLS, RISES, TOO_FEW
from aspectlens.features.filters.wording import filter_in_words
from aspectlens.features.trends import early_and_late_texts, group_columns
from aspectlens.store.coverage import coverage_of
from aspectlens.study import Study, load, view_of

_Themes = Annotated[bool, typer.Option("--themes", help="By theme instead of by aspect.")]
_Search = Annotated[
    str, typer.Option(metavar="WORDS", help="Only the texts that hold these words.")
]
_Out = Annotated[Path | None, typer.Option(metavar="FILE", help="Save the whole table as CSV too.")]


def drivers(study: Folder, themes: _Themes = False, search: _Search = "", out: _Out = None) -> None:
    """List the difference in rating that goes with each complaint and praise: an association."""
    from aspectlens.features.drivers.plots import Chart  # Matplotlib would slow the help.

    opened, ids, coverage = _open(study, search, out)
    chart = Chart.of(view_of(opened), ids, themes)
    estimated = chart.table.dropna(subset="stars")
    for row in estimated.to_dict("records"):
        stars = f"{row['stars']:+.2f} {chart.unit} ({row['low']:+.2f} to {row['high']:+.2f})"
        echo(f"{stars}  {_name(row)}, in {counted(row['texts'], 'text')}")
    echo(chart.caption(len(estimated), intervals="In brackets"))
    save_csv(chart.table, out, coverage)


def trends(
    study: Folder,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Dates or numbers. Default: the date.")
    ] = None,
    themes: _Themes = False,
    search: _Search = "",
    out: _Out = None,
) -> None:
    """Say which shares rise or fall, and what explains the changes that do not hold."""
    opened, ids, coverage = _open(study, search, out)
    table = opened.trends(by, by_theme=themes, ids=ids)
    early, late = early_and_late_texts(view_of(opened), ids, by)
    if early.label:
        echo(f"Shares of the early texts ({early.label}) and of the late ones ({late.label}).")
    is_real = table["verdict"].isin([RISES, FALLS]) | (table["flag"] != "")
    changed = pd.concat([table[is_real], table[~is_real & (table["explanation"] != "")]])
    for row in changed.to_dict("records"):
        shares = f"{row['early']:.1%} to {row['late']:.1%}"
        echo(f"{_name(row)}: {row['verdict']}, {shares}. {row['explanation']}")
    untested = (table["verdict"] == TOO_FEW).sum()
    steady = len(table) - len(changed) - untested
    echo(f"No clear change: {counted(steady, 'more share')}. Too few texts to test: {untested:,}.")
    save_csv(table, out, coverage)


def standouts(
    study: Folder,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Default: the branch or the item.")
    ] = None,
    themes: _Themes = False,
    search: _Search = "",
    out: _Out = None,
) -> None:
    """List the branches or items whose shares differ from the rest's."""
    opened, ids, coverage = _open(study, search, out)
    if (by := by or next(iter(group_columns(view_of(opened))), None)) is None:
        raise InputError("These texts have no branch or item. Name another column with --by.")
    table = opened.standouts(by, by_theme=themes, ids=ids)
    for row in table.to_dict("records"):
        own = f"{row['texts']:,} of {row['of']:,} texts ({row['share']:.1%})"
        echo(f"{row['value']}: {_name(row)}, in {own} against {row['rest']:.1%} of the rest")
    found = counted(len(table), "difference") if len(table) else "no difference"
    echo(f"By {by}, {found} held after allowing for length and the number of tests.")
    save_csv(table, out, coverage)


def _open(folder: Path, search: str, out: Path | None) -> tuple[Study, list[str], Coverage]:
    check_unused(out)
    study = load(folder)
    if not (ids := study.filter(search)):
        raise InputError("No text is left to count. Loosen the search.")
    coverage = coverage_of(view_of(study), ids, filter_in_words(search, None, {}))
    if coverage.filter:
        echo(str(coverage))
    return study, ids, coverage


def _name(row: dict[Any, Any]) -> str:
    subject = " ".join(filter(None, [row["aspect"], row["sentiment"]]))
    return f'"{row["theme"]}" ({subject})' if "theme" in row else subject
