"""The commands that list, rename, delete and restore studies, and manage a study's versions."""

from pathlib import Path
from typing import Annotated

import typer

from aspectlens._util.errors import InputError
from aspectlens.cli.output import echo, progress_bar
from aspectlens.pipeline.jobs import return_to_version
from aspectlens.store import library
from aspectlens.store.folder import MANIFEST
from aspectlens.store.updates import delete_version
from aspectlens.store.versions import versions as versions_in

Named = Annotated[str, typer.Argument(help="A study's folder, or its name in your list.")]


def list_studies(
    words: Annotated[
        list[str] | None, typer.Argument(help="Words of a study's name, lens or aspects.")
    ] = None,
    deleted: Annotated[bool, typer.Option("--deleted", help="List the deleted studies.")] = False,
) -> None:
    """List the studies that Home shows, the most recently changed first."""
    found = library.matching(library.listings(deleted=deleted), " ".join(words or []))
    for study in found:
        echo(f"{study.changed:%Y-%m-%d %H:%M}  {study.name}  ({study.summary})\n    {study.folder}")
    echo(f"{'Deleted studies' if deleted else 'Studies'}: {len(found):,}")


def rename(study: Named, name: Annotated[str, typer.Argument(help="The new name.")]) -> None:
    """Change the name that pages and exports show. The folder keeps its own."""
    library.rename(folder := _find(study), name)
    echo(f'Renamed to "{library.describe(folder).name}".')


def delete(
    study: Named,
    for_good: Annotated[
        bool,
        typer.Option(
            "--for-good",
            help="Erase a study that is already deleted, if the dashboard keeps it. "
            "A folder of your own is never erased.",
        ),
    ] = False,
) -> None:
    """Take a study off your list. Its files stay, and `restore` brings it back."""
    folder = _find(study, deleted=for_good)
    if for_good:
        library.delete_for_good(folder)
        echo("Erased." if library.is_in_home(folder) else f"Forgotten. {folder} is as it was.")
    else:
        library.delete(folder)
        echo(f'Deleted. To undo that: aspectlens restore "{folder}"')


def restore(study: Named) -> None:
    """Bring a deleted study back into your list."""
    if not library.is_deleted(folder := _find(study, deleted=True)):
        raise InputError(f"{folder} is not deleted. `aspectlens list --deleted` shows which are.")
    library.restore(folder)
    echo(f'Restored. To see it: aspectlens open "{folder}"')


def versions(
    study: Named,
    return_to: Annotated[
        int | None, typer.Option(metavar="N", help="Make this version the present one.")
    ] = None,
    delete: Annotated[
        int | None, typer.Option(metavar="N", help="Erase this version's lens and results.")
    ] = None,
) -> None:
    """List a study's versions, one for each lens that was applied. All share your decisions."""
    folder = _find(study)
    if return_to is not None:
        with progress_bar() as progress:
            return_to_version(folder, return_to, progress)
    if delete is not None:
        delete_version(folder, delete)
    for version in versions_in(folder):
        echo(f"Version {version.number}{' (present)' * version.is_present}: {version.summary}")


def _find(study: str, *, deleted: bool = False) -> Path:
    """A study's folder counts before a name, so that a path always means the same study."""
    folder = Path(study).expanduser()
    if (folder / MANIFEST).is_file():
        return folder.resolve()
    named = [one.folder for one in library.listings(deleted=deleted) if one.name == study]
    if len(named) > 1:
        folders = "\n".join(map(str, named))
        raise InputError(f'{len(named)} studies are named "{study}". Give its folder:\n{folders}')
    if not named:
        raise InputError(
            f'"{study}" is neither a study\'s folder nor the name of a '
            f"{'deleted' if deleted else 'listed'} study. "
            f"`aspectlens list{' --deleted' * deleted}` shows both."
        )
    return named[0]
