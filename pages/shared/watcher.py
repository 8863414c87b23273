"""Keep a study in memory in step with its folder, while jobs and other tabs write there."""

import json
import threading
import time
from pathlib import Path

from aspectlens.features.overview.results import OVERVIEW_RESULTS
from aspectlens.features.phrase_groups import PHRASE_TERMS
from aspectlens.store import StudyStore
from aspectlens.store.folder import LOG, REPLACEMENT, Manifest, read_manifest
from aspectlens.store.manifest import expecting_format, read_tables, records_done
from aspectlens.study import Study, view_of

# A study that is still growing is opened again only after this many times as long as opening took.
_OPENINGS_APART = 10
# Moving a study to the present format changes the last two, but nothing that the study holds.
_IGNORED = dict.fromkeys(["maps", REPLACEMENT, "format_version", "edits"])
_DERIVED = PHRASE_TERMS, OVERVIEW_RESULTS


class StudyWatcher:
    """Gives every tab the same study of one folder, as the folder has it now."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._store: StudyStore | None = None
        self._seen: Manifest = {}
        self._recent_until = 0.0

    def study(self) -> Study:
        """New decisions and maps are taken over in place. Other changes open the study again."""
        with self._lock, expecting_format(self._folder):
            manifest = read_manifest(self._folder)
            if self._store is None or self._is_outdated(manifest) or not self._store.follow_log():
                return Study(self._open(manifest))
            store = self._store
            if manifest["maps"] != self._seen["maps"] and not store.state.pending:
                store.adopt_maps(read_tables(self._folder, manifest["maps"]))
                self._seen["maps"] = manifest["maps"]
            return Study(store)

    def _is_outdated(self, manifest: Manifest) -> bool:
        growing = records_done(manifest) < manifest["report"]["records"]
        if growing and time.monotonic() < self._recent_until:
            return False
        return _version(manifest) != _version(self._seen)

    def _open(self, manifest: Manifest) -> StudyStore:
        self._store = None  # Two versions of a large study would take gigabytes.
        started = time.monotonic()
        self._store, self._seen = StudyStore.open(self._folder), manifest
        self._recent_until = started + _OPENINGS_APART * (time.monotonic() - started)
        return self._store


def version_of(folder: Path) -> str:
    """Changes with all that a study holds, except the maps and tables that it computes itself."""
    with expecting_format(folder):
        log = folder / LOG
        return f"{_version(read_manifest(folder))} {log.stat().st_size if log.exists() else 0}"


def latest_step(study: Study, kind: str) -> str:
    """The id of the step that Undo would take back, to compare with the one that a tab shows."""
    return "".join(step["id"] for step in view_of(study).state.log.steps(kind)[-1:])


def _version(manifest: Manifest) -> str:
    artifacts = manifest["attachments"].items()
    kept = {name: files for name, files in artifacts if not name.startswith(_DERIVED)}
    return json.dumps({**manifest, "attachments": kept} | _IGNORED, sort_keys=True)
