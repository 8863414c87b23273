"""The command that suggests aspects for files or for a study."""

from pathlib import Path
from typing import Annotated

import typer

from aspectlens.cli import options
from aspectlens.cli.output import check_unused, echo, echo_saved_lens, progress_bar
from aspectlens.features.suggestions import LENS_NAME, USUAL_COUNT
from aspectlens.lenses import Lens
from aspectlens.lenses.keywords.definition import format_keywords
from aspectlens.study import suggest_aspects


@options.reading_files
def suggest(
    context: typer.Context,
    files: options.Files,
    n: Annotated[
        int, typer.Option("--aspects", "-n", help="How many to suggest, at most.")
    ] = USUAL_COUNT,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save them as a lens file, such as my.toml.")
    ] = None,
) -> None:
    """Suggest aspects, with keywords, for the reviews in files or in a study."""
    check_unused(out)
    study = options.study_among(files)
    texts = options.read_as_asked(files, context) if study is None else study
    with progress_bar() as progress:
        aspects = suggest_aspects(texts, n, progress=progress)
    echo(format_keywords(aspects))
    if out is not None:
        Lens.from_keywords(aspects, name=LENS_NAME).save(out)
        echo_saved_lens(out)
