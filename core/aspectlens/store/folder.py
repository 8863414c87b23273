"""A folder that changes in one step or not at all.

Files in `data/` are named by their content and never rewritten. The manifest lists those that
count, so replacing it is the only step that changes them. The user's decisions are apart from all
this, in a log that no analysis touches.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from aspectlens._util.errors import InputError
from aspectlens._util.files import PARTIAL_SUFFIX, explain_write_errors, write_atomically

FORMAT = "aspectlens-study"
FORMAT_VERSION = 3
MANIFEST = "manifest.json"
REPLACEMENT = "replacement"  # the key under which a manifest lists its unfinished successor
LOG = "decisions.jsonl"
LOG_LOCK = ".decisions.lock"
_FIRST_FORMAT_WITH_LOG = 3
_DATA = "data"
_LOCK = ".lock"
_LOCK_WAIT_SECONDS = 2
_DATA_FILE = re.compile(r"[a-z_]+-([0-9a-f]{16})\.(npy|parquet|safetensors)")
_LEFT_BY_FILE_BROWSERS = (".DS_Store", "Thumbs.db", "desktop.ini")

Manifest = dict[str, Any]


class DamagedStudyError(InputError):
    """A study's files are missing, changed or unreadable."""

    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(
            f"The study in {folder} is damaged: {cause}. "
            "Restore it from a backup, or analyse the original files into it again with "
            "--replace, which keeps your decisions."
        )


def read_manifest(folder: Path) -> Manifest:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        raise _not_a_study(folder) from None
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}. Check its rights.") from error
    except (ValueError, RecursionError) as error:
        raise DamagedStudyError(folder, f"{MANIFEST} is not valid JSON") from error
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise _not_a_study(folder)
    found = manifest.get("format_version")
    if not isinstance(found, int):
        raise DamagedStudyError(folder, f"{MANIFEST} has no format version")
    if found > FORMAT_VERSION:
        raise InputError(
            f"The study in {folder} was saved by a newer version of AspectLens (format {found}; "
            f"this one reads up to {FORMAT_VERSION}). Upgrade AspectLens to open it."
        )
    if found == 1:
        return {**manifest, "attachments": {}}
    return manifest


def check_has_log(folder: Path, manifest: Manifest) -> None:
    if manifest["format_version"] >= _FIRST_FORMAT_WITH_LOG and not (folder / LOG).is_file():
        raise InputError(
            f"The study in {folder} is damaged: {LOG}, which holds your decisions, is missing. "
            "Restore it from a backup, or put an empty file in its place to go on without them."
        )


def column_names(folder: Path, name: str) -> list[str]:
    """Of one of the study's tables, which is not read. A damaged one has none."""
    with suppress(OSError, ValueError):
        if _DATA_FILE.fullmatch(name):
            return list(pq.read_schema(folder / _DATA / name).names)
    return []


def read_file(folder: Path, name: str) -> bytes:
    parts = _DATA_FILE.fullmatch(name)
    if parts is None:
        raise DamagedStudyError(folder, f"{MANIFEST} lists {name!r}, which is no file of a study")
    try:
        content = (folder / _DATA / name).read_bytes()
    except OSError as error:
        raise DamagedStudyError(folder, f"{_DATA}/{name} is missing or unreadable") from error
    if _digest(content) != parts[1]:
        raise DamagedStudyError(folder, f"{_DATA}/{name} was changed or cut short")
    return content


class Writer:
    """The only writer of a folder. Get one from `writing`. `manifest` is None for a new study."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = _replaceable_manifest(folder)

    def put(self, part: str, suffix: str, content: bytes) -> str:
        """Store a file and return its name. It counts only once a committed manifest lists it."""
        name = f"{part}-{_digest(content)}.{suffix}"
        path = self.folder / _DATA / name
        with suppress(OSError):
            if path.read_bytes() == content:  # Windows cannot replace a file that is being read.
                return name
        write_atomically(path, content)
        return name

    def commit(self, manifest: Manifest) -> None:
        header = {"format": FORMAT, "format_version": FORMAT_VERSION}
        manifest = header | manifest | header
        text = json.dumps(manifest, indent=1)
        write_atomically(self.folder / MANIFEST, text.encode())
        self.manifest = manifest

    def remove_unlisted(self) -> None:
        if self.manifest is None and (self.folder / MANIFEST).exists():
            return  # A damaged manifest may yet be restored, and would need its files.
        listed = {match[0] for match in _DATA_FILE.finditer(json.dumps(self.manifest))}
        for path in (self.folder / _DATA).glob("*"):
            if _is_data_file(path) and path.name not in listed:
                with suppress(OSError):
                    path.unlink()


@contextmanager
def writing(folder: Path) -> Iterator[Writer]:
    with explain_write_errors(folder):
        check_writable(folder)
        folder.mkdir(parents=True, exist_ok=True)
    with locked(folder, _LOCK, _LOCK_WAIT_SECONDS):
        writer = Writer(folder)
        yield writer
        writer.remove_unlisted()


@contextmanager
def locked(folder: Path, name: str, seconds: float) -> Iterator[None]:
    """Hold a lock file. The system releases it when the process ends, however it ends."""
    lock = FileLock(folder / name, timeout=seconds)
    with explain_write_errors(folder):
        try:
            lock.acquire(poll_interval=0.01)
        except Timeout:
            raise InputError(
                f"Another job is writing to the study in {folder}. "
                "Wait for it to finish, or choose another folder."
            ) from None
    try:
        yield
    finally:
        lock.release()


def erase(folder: Path) -> None:
    """Remove a study's files, and then its folder unless that holds anything else."""
    with locked(folder, _LOCK, _LOCK_WAIT_SECONDS), explain_write_errors(folder):
        data = filter(_is_data_file, (folder / _DATA).glob("*"))
        for path in (folder / MANIFEST, folder / LOG, *data):
            path.unlink(missing_ok=True)
    for name in (_LOCK, LOG_LOCK, *_LEFT_BY_FILE_BROWSERS):
        with suppress(OSError):
            (folder / name).unlink()
    for emptied in (folder / _DATA, folder):
        with suppress(OSError):
            emptied.rmdir()


def check_writable(folder: Path) -> None:
    """Refuse any place but a study that this version reads, an empty folder or a new one."""
    if not folder.exists() or (folder.is_dir() and _holds_only_leftovers(folder)):
        return
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"{folder} exists and is not a study, so it will not be overwritten. "
            "Choose a new or empty folder."
        )
    _replaceable_manifest(folder)


def _replaceable_manifest(folder: Path) -> Manifest | None:
    """None if there is no manifest, or if it is damaged and the decisions are safe in the log."""
    try:
        return read_manifest(folder) if (folder / MANIFEST).exists() else None
    except DamagedStudyError:
        if (folder / LOG).is_file():
            return None
        raise InputError(
            f"The study in {folder} is damaged: its {MANIFEST} cannot be read, and may hold your "
            "decisions. Restore it from a backup, or choose another folder."
        ) from None


def _holds_only_leftovers(folder: Path) -> bool:
    """Whether the folder holds only what a job leaves when it stops before its first commit."""
    ignored = {_LOCK, LOG, LOG_LOCK, MANIFEST + PARTIAL_SUFFIX, *_LEFT_BY_FILE_BROWSERS}
    return all(
        path.name in ignored
        or (path.name == _DATA and path.is_dir() and all(map(_is_data_file, path.iterdir())))
        for path in folder.iterdir()
    )


def _is_data_file(path: Path) -> bool:
    return bool(_DATA_FILE.fullmatch(path.name.removesuffix(PARTIAL_SUFFIX)))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _not_a_study(folder: Path) -> InputError:
    cause = f"it has no {MANIFEST} of AspectLens" if folder.exists() else "it does not exist"
    return InputError(
        f"{folder} is not a study: {cause}. Name the folder that a study was saved in, "
        "or make one in a new folder with `aspectlens analyze`."
    )
