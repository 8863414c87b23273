"""The user's list of studies: those in the dashboard's folder, and links to those elsewhere.

Deleting a study only marks it, so it can be restored, and a job or a tab that uses it goes on.
"""

import hashlib
import json
import os
import re
import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from platformdirs import user_data_path

from aspectlens._util.errors import InputError
from aspectlens._util.files import explain_write_errors, write_atomically
from aspectlens.display.prose import counted
from aspectlens.store.folder import LOG, MANIFEST, erase, read_manifest
from aspectlens.store.manifest import expecting_format, records_done
from aspectlens.store.updates import update_name
from aspectlens.store.versions import number_of

HOME_VARIABLE = "ASPECTLENS_HOME"
LONGEST_NAME = 200


@dataclass(frozen=True)
class Listing:
    """What the list of studies shows of one study."""

    folder: Path
    name: str
    lens: str
    records: int
    done: int
    changed: datetime
    version: int = 1
    aspects: tuple[str, ...] = ()
    is_readable: bool = True

    @property
    def summary(self) -> str:
        if not self.is_readable:
            return "Cannot be read. Open it to see why."
        done = "" if self.done == self.records else f"{self.done:,} of "
        version = f" · version {self.version}" if self.version > 1 else ""
        return f"{done}{counted(self.records, 'record')} · {self.lens}{version}"


def home() -> Path:
    chosen = os.environ.get(HOME_VARIABLE)
    return Path(chosen).expanduser().resolve() if chosen else user_data_path("aspectlens")


def studies_folder() -> Path:
    return home() / "studies"


def selections_folder(study: Path) -> Path:
    """Where the dashboard keeps the ids behind the selections in a study's addresses."""
    return home() / "selections" / key_of(study)


def new_folder(name: str) -> Path:
    """Make an empty folder named after a study, and never return one twice."""
    stem = re.sub(r"\W+", "-", name.lower()).strip("-")[:50] or "study"
    with explain_write_errors(studies_folder()):
        studies_folder().mkdir(parents=True, exist_ok=True)
        while True:
            with suppress(FileExistsError):
                # A count would give an erased study's address to a new one.
                (folder := studies_folder() / f"{stem}-{secrets.token_hex(3)}").mkdir()
                return folder


def key_of(folder: Path) -> str:
    """A hash that identifies a study in the address bar without revealing its path."""
    return hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:12]


def folder_of(key: str) -> Path | None:
    return next((folder for folder in _known_folders() if key_of(folder) == key), None)


def remember(folder: Path) -> None:
    """List a study from any folder, even if it was deleted. A failure to do so is ignored."""
    with suppress(InputError):
        write_atomically(_link(folder), json.dumps(str(folder.resolve())).encode())
        restore(folder)


def describe(folder: Path) -> Listing:
    manifest = read_manifest(folder)
    with expecting_format(folder):
        return Listing(
            folder=folder,
            name=str(manifest["name"] or folder.name),
            lens=manifest["lens"]["name"],
            records=manifest["report"]["records"],
            done=records_done(manifest),
            changed=datetime.fromtimestamp(_changed_at(folder)),
            version=number_of(manifest),
            aspects=tuple(map(str, manifest["lens"]["aspects"])),
        )


def recent_folders(*, deleted: bool = False) -> list[Path]:
    """Every listed study, or every deleted one. The most recently changed comes first."""
    folders = [
        folder
        for folder in _known_folders()
        if (folder / MANIFEST).is_file() and is_deleted(folder) == deleted
    ]
    return sorted(folders, key=_changed_at, reverse=True)


def listings(*, deleted: bool = False) -> list[Listing]:
    """As `recent_folders`, described. A study that cannot be read has its folder's name."""
    return [_listing(folder) for folder in recent_folders(deleted=deleted)]


def matching(studies: list[Listing], query: str) -> list[Listing]:
    """The studies that have every word of the query in their name, lens or aspects."""
    words = query.casefold().split()

    def matches(study: Listing) -> bool:
        described = f"{study.name} {study.lens} {' '.join(study.aspects)}".casefold()
        return all(word in described for word in words)

    return list(filter(matches, studies))


def rename(folder: Path, name: str) -> None:
    """Change the name that pages and exports show. The folder keeps its own."""
    if not (name := " ".join(name.split())):
        raise InputError("A study needs a name. Type one.")
    if len(name) > LONGEST_NAME:
        raise InputError(f"The name has {len(name):,} characters. Use at most {LONGEST_NAME}.")
    update_name(folder, name)


def delete(folder: Path) -> None:
    """Take a study off the list. No file of it changes."""
    if folder.resolve() not in _known_folders():
        raise InputError(f"{folder} is not in your list of studies, so it was left as it is.")
    write_atomically(_deletion(folder), b"")


def restore(folder: Path) -> None:
    with explain_write_errors(home()):
        _deletion(folder).unlink(missing_ok=True)


def is_deleted(folder: Path) -> bool:
    return _deletion(folder).exists()


def is_in_home(folder: Path) -> bool:
    """Whether the dashboard keeps this study, and not the user in a folder of their own."""
    return folder.resolve().parent == studies_folder().resolve()


def delete_for_good(folder: Path) -> None:
    """Erase a deleted study. One that the user keeps elsewhere is only forgotten."""
    if not is_deleted(folder := folder.resolve()):
        raise InputError(f"The study in {folder} is in your list. Delete it first.")
    if is_in_home(folder):
        erase(folder)
    shutil.rmtree(selections_folder(folder), ignore_errors=True)
    with explain_write_errors(home()):
        for entry in studies_folder().glob("*"):
            if entry.is_symlink() and entry.resolve() == folder:
                entry.unlink()
        _link(folder).unlink(missing_ok=True)
        _deletion(folder).unlink(missing_ok=True)


def _listing(folder: Path) -> Listing:
    try:
        return describe(folder)
    except InputError:
        changed = datetime.fromtimestamp(_changed_at(folder))
        return Listing(folder, folder.name, "", 0, 0, changed, is_readable=False)


def _link(folder: Path) -> Path:
    return home() / "elsewhere" / f"{key_of(folder)}.json"


def _deletion(folder: Path) -> Path:
    return home() / "deleted" / key_of(folder)


def _changed_at(folder: Path) -> float:
    times = [0.0]
    for name in (MANIFEST, LOG):
        with suppress(OSError):  # An early format has no log, and another tab may erase the study.
            times.append((folder / name).stat().st_mtime)
    return max(times)


def _known_folders() -> set[Path]:
    folders = {folder.resolve() for folder in studies_folder().glob("*")}
    for link in (home() / "elsewhere").glob("*.json"):
        with suppress(OSError, ValueError, TypeError):
            folders.add(Path(json.loads(link.read_bytes())))
    return folders
