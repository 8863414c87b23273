"""The commands that summarise texts and find headlines."""

from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from aspectlens._util.errors import InputError
from aspectlens.cli import options
from aspectlens.cli.output import check_unused, echo, progress_bar, save_csv
from aspectlens.display.prose import counted
from aspectlens.features import summaries
from aspectlens.features.abstractive import DEFAULT_MODEL, write_summary
from aspectlens.features.filters.wording import filter_in_words
from aspectlens.features.reviewer_bias import about_reviewers
from aspectlens.features.stories.grouping import LIKENESS, find_stories
from aspectlens.features.summaries.sections import (
    Section,
    as_table,
    as_text,
    per_aspect,
    per_leniency,
    per_side,
)
from aspectlens.store.coverage import coverage_of
from aspectlens.study import Study, view_of

_FOR_A_STUDY = ("aspect", "search", "by", "contrast", "compare", "reviewers")
_MOST_SHOWN = 5


@options.reading_files
def summarize(
    context: typer.Context,
    files: Annotated[
        list[Path], typer.Argument(metavar="STUDY | FILE...", help="A study's folder, or files.")
    ],
    words: Annotated[int, typer.Option(help="The most words in each summary.")] = 60,
    keywords: Annotated[
        str | None, typer.Option(metavar="WORDS", help="Steer by these, with commas between.")
    ] = None,
    aspect: Annotated[str | None, typer.Option(metavar="NAME", help="Only this aspect.")] = None,
    search: Annotated[
        str | None, typer.Option(metavar="WORDS", help="Only the texts that hold these words.")
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="A summary for each of its 12 commonest values."),
    ] = None,
    compare: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="A B", help="With --by: compare these two of the column's values."),
    ] = None,
    contrast: Annotated[
        bool,
        typer.Option(
            "--contrast", help="With --search: what sets those texts apart. --by names twins."
        ),
    ] = False,
    reviewers: Annotated[
        bool, typer.Option("--reviewers", help="Harsh and lenient reviewers, and items' ratings.")
    ] = False,
    written: Annotated[
        bool, typer.Option("--written", help="Let a language model write, instead of quoting.")
    ] = False,
    model: Annotated[
        str, typer.Option(metavar="NAME_OR_FOLDER", help="The model for --written.")
    ] = DEFAULT_MODEL,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the sentences as CSV too.")
    ] = None,
) -> None:
    """Summarise in verbatim quotes, each with its source and how many texts say the same."""
    study = options.study_among(files)
    _check(context, is_study=study is not None)
    check_unused(out)
    ids = [] if study is None else study.filter(search or "")
    searched = filter_in_words(search or "", None, {})
    coverage = None if study is None else coverage_of(view_of(study), ids, searched)
    if written:
        with progress_bar() as progress:
            if study is None:
                corpus = options.read_as_asked(files, context)
                result = write_summary(
                    corpus, words, keywords=keywords, model=model, progress=progress
                )
            else:
                result = study.write_summary(
                    aspect, words=words, keywords=keywords, model=model, ids=ids, progress=progress
                )
        echo(str(result))
        save_csv(result.sentences.assign(generated_by=result.model), out, coverage)
        return
    if study is None:
        corpus = options.read_as_asked(files, context)
        sections = [Section("Overall", summaries.summarize(corpus, words, keywords=keywords))]
    elif reviewers:
        sections = per_leniency(view_of(study), ids, words, aspect, keywords)
        echo(_about_items(study, ids))
    elif contrast:
        apart = study.contrast(ids, aspect, words=words, keywords=keywords, category=by)
        sections = [Section("Set apart", apart)]
    elif by and compare:
        a, b = (study.filter(where={by: value}, ids=ids) for value in compare)
        if not (a and b):
            raise InputError(f"No text has {compare[bool(a)]!r} as its {by}. Check the spelling.")
        comparison = study.compare_groups(a, b, aspect, words=words, keywords=keywords)
        sections = per_side(comparison, *compare)
    elif by:
        found = study.summarize_by(by, aspect, words=words, keywords=keywords, ids=ids)
        sections = [Section(f"{by}: {value}", summary) for value, summary in found.items()]
    elif aspect:
        summary = study.summarize(aspect, words=words, keywords=keywords, ids=ids)
        sections = [Section(aspect, summary)]
    else:
        with progress_bar() as progress:
            sections = per_aspect(view_of(study), ids, words, keywords, progress)
    if not sections:
        raise InputError(f"None of these texts has a value for {by}. Loosen the search.")
    echo(as_text(sections))
    save_csv(as_table(sections), out, coverage)


def _check(context: typer.Context, *, is_study: bool) -> None:
    given = {name for name in (*_FOR_A_STUDY, "written") if context.params[name]}
    if not is_study and (asked := sorted(given - {"written"})):
        raise InputError(
            f"--{asked[0]} needs a study. Make one with `aspectlens analyze`, and name its folder."
        )
    kinds = given & {"contrast", "compare", "reviewers", "written"}
    if "by" in given and not kinds & {"contrast", "compare"}:
        kinds.add("by")
    if len(kinds) > 1:
        raise InputError(f"--{' and --'.join(sorted(kinds))} do not go together. Choose one.")
    if "compare" in given and "by" not in given:
        raise InputError("--compare needs the column of its two values. Add --by COLUMN.")


def _about_items(study: Study, ids: list[str]) -> str:
    lines = [
        f"  {name}: {raw:.2f} raw, {corrected:.2f} corrected (n = {reviews:,})"
        for name, reviews, raw, corrected in study.item_ratings(ids=ids).head(20).to_numpy()
    ]
    items = ["", "The most reviewed items", *lines] if lines else []
    return "\n".join([*about_reviewers(view_of(study)), *items, ""])


@options.reading_files
def headlines(
    context: typer.Context,
    files: options.Files,
    likeness: Annotated[
        float, typer.Option(help="Up to 1: higher gives smaller stories; 0 makes all one story.")
    ] = LIKENESS,
    days: Annotated[
        float | None, typer.Option(help="End a story after so many days without an article.")
    ] = None,
    regions: Annotated[
        str | None,
        typer.Option(metavar="ASPECT", help="For a study: name the regions of this map instead."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save every article's row as CSV.")
    ] = None,
) -> None:
    """Group the articles in files, or in a study, into stories, and give each a headline."""
    check_unused(out)
    with progress_bar() as progress:
        if (study := options.study_among(files)) is not None:
            if regions is None:
                found = study.stories(likeness=likeness, days=days, progress=progress)
            else:
                found = study.region_headlines(regions, progress=progress)
        elif regions is not None:
            raise InputError("Only a study has maps. Name a study's folder, or drop --regions.")
        else:
            corpus = options.read_as_asked(files, context)
            found = find_stories(corpus, likeness=likeness, days=days, progress=progress)
    echo(_listing(found))
    save_csv(found, out)


def _listing(found: pd.DataFrame) -> str:
    shared = found["story"].duplicated(keep=False) | (len(found) == 1)
    lines = []
    for _, story in found[shared].groupby("story"):
        lines.append(f"{story['headline'].iloc[0]} ({counted(len(story), 'text')})")
        for outvoted, own in story.groupby("outvoted"):
            mark, shown = "outvoted: " if outvoted else "", own[["id", "title"]].head(_MOST_SHOWN)
            lines += [f"  {mark}[{text_id}] {title}" for text_id, title in shown.to_numpy()]
            lines += [f"  {mark}{len(own) - _MOST_SHOWN:,} more"] * (len(own) > _MOST_SHOWN)
        lines.append("")
    return "\n".join([*lines, f"In no story with another: {counted((~shared).sum(), 'text')}."])
