"""Change one part of a stored study, and bring a study of an earlier format up to date."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from aspectlens._util.errors import InputError
from aspectlens.store.folder import (
    FORMAT_VERSION,
    DamagedStudyError,
    Manifest,
    Writer,
    check_has_log,
    read_manifest,
    writing,
)
from aspectlens.store.identity import RecordIndex
from aspectlens.store.log import Log
from aspectlens.store.log_file import merge_into_file, read_entries
from aspectlens.store.manifest import (
    expecting_format,
    log_in_manifest,
    put_annotations,
    put_artifact,
    put_spec,
    put_tables,
    read_corpus,
)
from aspectlens.store.state import AnalysisSpec, Artifact, StudyState
from aspectlens.store.versions import all_versions, without_version


@contextmanager
def writing_study(folder: Path) -> Iterator[Writer]:
    """The only writer of a folder, whose study is first brought up to the present format."""
    with writing(folder) as writer:
        manifest = writer.manifest
        if manifest is not None and manifest["format_version"] < FORMAT_VERSION:
            # If the work stops between these steps, the same entries are in both places.
            merge_into_file(folder, _earlier_edits(folder, manifest))
            writer.commit({key: value for key, value in manifest.items() if key != "edits"})
        yield writer


def began_alike(spec: AnalysisSpec, manifest: Manifest) -> bool:
    """Whether a stored study began with the same records and the same lens."""
    lens, first_lens = manifest["lens"], spec.lens.original or spec.lens.fingerprint
    same_lens = first_lens == (lens.get("original") or lens["fingerprint"])
    return bool(same_lens and manifest["additions"][0] == asdict(spec.additions[0]))


def is_version_of(spec: AnalysisSpec, manifest: Manifest) -> bool:
    """Whether this is the stored study, even if another of its versions is now the present one."""
    return any(began_alike(spec, one) for one in all_versions(manifest))


def prepare_log(folder: Path, spec: AnalysisSpec) -> None:
    """Fail if the study was moved, deleted or replaced, so that its user learns of that."""
    manifest = read_manifest(folder)
    with expecting_format(folder):
        if not is_version_of(spec, manifest):
            raise _another_study(folder)
    check_has_log(folder, manifest)
    if manifest["format_version"] < FORMAT_VERSION:
        with writing_study(folder):
            pass


def stored_log(folder: Path) -> Log:
    """A study's decisions, even if its other files are damaged. The study is not changed."""
    return _earlier_edits(folder, read_manifest(folder)).merged(read_entries(folder).entries)


def _earlier_edits(folder: Path, manifest: Manifest) -> Log:
    if not manifest.get("edits"):
        return Log()
    records = None
    with suppress(DamagedStudyError), expecting_format(folder):
        records = RecordIndex(read_corpus(folder, manifest), "")
    return log_in_manifest(folder, manifest, records)


def update_maps(folder: Path, state: StudyState) -> None:
    """Store these maps, unless the folder now holds other records or another lens."""
    read_manifest(folder)
    with writing_study(folder) as writer, expecting_format(folder):
        manifest, spec = read_manifest(folder), state.spec
        if (
            manifest["lens"]["fingerprint"] == spec.lens.fingerprint
            and manifest["additions"] == [asdict(addition) for addition in spec.additions]
            and not state.pending
        ):
            writer.commit({**manifest, "maps": put_tables(writer, "map", state.maps)})


def update_artifact(folder: Path, spec: AnalysisSpec, name: str, artifact: Artifact) -> None:
    with _changing(folder, spec) as (writer, manifest):
        stored = put_artifact(writer, artifact)
        writer.commit({**manifest, "attachments": {**manifest["attachments"], name: stored}})


def update_lens(folder: Path, earlier: AnalysisSpec, state: StudyState) -> Manifest:
    """Store new annotations of the same records, and return the changed part of the manifest."""
    with _changing(folder, earlier) as (writer, manifest):
        if len(manifest["additions"]) > len(earlier.additions):
            raise InputError(f"Records were added to {folder} meanwhile. Open it and try again.")
        results = {"shards": put_annotations(writer, state.annotations), "maps": {}}
        changed = put_spec(writer, state.spec) | results | {"name": manifest["name"]}
        writer.commit(manifest | changed)
    return changed


def update_name(folder: Path, name: str) -> None:
    read_manifest(folder)
    with writing_study(folder) as writer:
        writer.commit({**read_manifest(folder), "name": name})


def delete_version(folder: Path, number: int) -> None:
    """Remove a version's lens and results. The records and the decisions stay."""
    read_manifest(folder)
    with writing_study(folder) as writer, expecting_format(folder):
        writer.commit(without_version(read_manifest(folder), number))


@contextmanager
def _changing(folder: Path, spec: AnalysisSpec) -> Iterator[tuple[Writer, Manifest]]:
    """The writer and manifest of a folder that still holds this study's records in its rows."""
    read_manifest(folder)
    with writing_study(folder) as writer, expecting_format(folder):
        manifest = read_manifest(folder)
        additions = [asdict(addition) for addition in spec.additions]
        same_lens = manifest["lens"]["fingerprint"] == spec.lens.fingerprint
        if not same_lens or manifest["additions"][: len(additions)] != additions:
            raise _another_study(folder)
        yield writer, manifest


def _another_study(folder: Path) -> InputError:
    return InputError(f"{folder} now holds another study. Open it again, then edit it.")
