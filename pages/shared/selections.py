"""Texts that a click or a lasso has chosen. Their ids are on disk, and the address has a token."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from aspectlens import InputError
from aspectlens._util.files import write_atomically
from aspectlens.store import library

_KEPT_PER_STUDY = 500
_TOKEN_LENGTH = 12


@dataclass(frozen=True)
class Selection:
    ids: frozenset[str]
    source: str  # what was clicked, in words
    among: tuple[str, ...] = ()  # the filter that it was made under, part by part
    map: str | None = None  # the map that it was made on, where the next selection replaces it

    @property
    def words(self) -> str:
        return f"selected: {self.source}"

    @cached_property
    def token(self) -> str:
        return _token_of(self.to_bytes())

    def to_bytes(self) -> bytes:
        return json.dumps([sorted(self.ids), self.source, self.among, self.map]).encode()


def save(study: Path, selection: Selection) -> None:
    """If the disk refuses, the selection still holds until a reload, which says that it is gone."""
    folder = library.selections_folder(study)
    with suppress(InputError, OSError):
        write_atomically(folder / f"{selection.token}.json", selection.to_bytes())
        by_last_use = sorted(folder.glob("*.json"), key=lambda path: path.stat().st_mtime)
        for path in by_last_use[:-_KEPT_PER_STUDY]:
            path.unlink()


def load(study: Path, token: str) -> Selection | None:
    """None if it is no longer kept, or its file is damaged."""
    if not re.fullmatch(f"[0-9a-f]{{{_TOKEN_LENGTH}}}", token):
        return None
    path = library.selections_folder(study) / f"{token}.json"
    try:
        content = path.read_bytes()
    except OSError:
        return None
    if _token_of(content) != token:
        return None
    with suppress(OSError):
        path.touch()
    ids, source, among, on_map = json.loads(content)
    return Selection(frozenset(ids), source, tuple(among), on_map)


def _token_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_TOKEN_LENGTH]
