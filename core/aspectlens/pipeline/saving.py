"""Save a study to a folder without losing what has been done there since the study was opened."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import accumulate, pairwise
from pathlib import Path

import pandas as pd

from aspectlens._util.progress import no_progress
from aspectlens.corpus import Corpus, extend
from aspectlens.corpus.completion import without_borrowed
from aspectlens.pipeline import annotate_rest
from aspectlens.store import Origin, StudyStore
from aspectlens.store.folder import DamagedStudyError, Manifest
from aspectlens.store.log_file import merge_into_file
from aspectlens.store.manifest import (
    expecting_format,
    put_state,
    read_artifacts,
    read_spec,
    read_state,
    read_tables,
    records_done,
)
from aspectlens.store.state import Addition, AnalysisSpec, StudyState
from aspectlens.store.updates import began_alike, is_version_of, writing_study
from aspectlens.store.versions import OTHER_VERSIONS, VERSION

_THE_FOLDERS_OWN = ("name", VERSION, OTHER_VERSIONS)


def save_study(store: StudyStore, folder: Path) -> None:
    """A copy of the folder's study is merged with it, and any other study takes its place.

    The decisions of both are kept in either case. The store's own records stay as they are.
    """
    mine, origin = store.state, store.origin
    is_back = origin is not None and origin.folder.resolve() == folder.resolve()
    with writing_study(folder) as writer:
        merge_into_file(folder, mine.log)
        merged, stored, kept = mine, writer.manifest, {}
        if origin is not None and stored is not None:
            with suppress(DamagedStudyError), expecting_format(folder):
                if is_version_of(mine.spec, stored) and stored["seed"] == mine.spec.seed:
                    merged = _merged(mine, folder, stored, origin.manifest if is_back else stored)
                    kept = {key: stored[key] for key in _THE_FOLDERS_OWN if key in stored}
        saved = put_state(writer, merged) | kept
        writer.commit(saved)
    is_outdated = merged.spec is not mine.spec or any(
        merged.artifacts.get(name) is not one for name, one in mine.artifacts.items()
    )
    store.attach(origin if origin and is_back and is_outdated else Origin(folder, saved))


def _merged(mine: StudyState, folder: Path, stored: Manifest, known: Manifest) -> StudyState:
    """`known` is the manifest that `mine` came from. What has changed since then is the newer."""
    additions = [asdict(addition) for addition in mine.spec.additions]
    shared = sum(a == b for a, b in zip(stored["additions"], additions, strict=False))
    lens = stored["lens"]["fingerprint"]
    same_lens = lens == mine.spec.lens.fingerprint
    same_version = began_alike(mine.spec, stored)
    lens_is_newer = not same_version or (not same_lens and lens != known["lens"]["fingerprint"])
    has_all_records = (
        shared == len(stored["additions"])
        and stored["records"] == known["records"]
        and records_done(stored) <= len(mine.annotations)
    )
    if has_all_records and not lens_is_newer:
        merged = mine
        if same_lens and stored["maps"] and (stored["maps"] != known["maps"] or not mine.maps):
            merged = replace(mine, maps=read_tables(folder, stored["maps"]))
    elif records_done(stored) and (same_lens or lens_is_newer):
        theirs = read_state(folder, stored)
        merged = annotate_rest(_with_additions(theirs.spec, mine.spec), theirs, no_progress)
    else:
        spec = read_spec(folder, stored)
        if not lens_is_newer:
            spec = replace(mine.spec, corpus=spec.corpus, additions=spec.additions)
        merged = annotate_rest(_with_additions(spec, mine.spec), None, no_progress)
    # An artifact refers to rows, so it fits only while its records stay in theirs.
    rows_stay = merged.spec.additions[: len(additions)] == mine.spec.additions
    artifacts = dict(mine.artifacts) if rows_stay and same_version else {}
    newer = {
        name: files
        for name, files in stored["attachments"].items()
        if name not in artifacts or files != known["attachments"].get(name)
    }
    return replace(merged, artifacts=artifacts | read_artifacts(folder, newer))


def _with_additions(spec: AnalysisSpec, other: AnalysisSpec) -> AnalysisSpec:
    """The spec with those of the other's additions that it lacks, at its end."""
    known = {addition.fingerprint for addition in spec.additions}
    for addition, corpus in zip(other.additions, _imports(other), strict=True):
        if addition.fingerprint not in known:
            additions = [*spec.additions, Addition(len(spec.corpus), addition.fingerprint)]
            spec = replace(spec, corpus=extend(spec.corpus, corpus), additions=additions)
    return spec


def _imports(spec: AnalysisSpec) -> Iterator[Corpus]:
    """Each addition's records as they were imported, with ids that count from 0 again."""
    report = replace(spec.corpus.report, borrowed=())
    table = without_borrowed(spec.corpus.table, spec.corpus.report.borrowed)
    file_starts = [0, *accumulate(file.records for file in report.files)]
    for first, end in pairwise([*(one.first_row for one in spec.additions), len(table)]):
        own = table.iloc[first:end].reset_index(drop=True)
        ids = {
            text_id: text_id
            if spec.records.has_own_id[first + row] or text_id != str(first + row)
            else str(row)
            for row, text_id in enumerate(own["id"].tolist())
        }
        originals = [ids.get(text_id, "") for text_id in own["duplicate_of"].tolist()]
        own = own.assign(
            id=pd.array(list(ids.values()), "str"), duplicate_of=pd.array(originals, "str")
        )
        files = tuple(
            f for f, at in zip(report.files, file_starts, strict=False) if first <= at < end
        )
        names = {file.name for file in files}
        skipped = tuple(one for one in report.skipped if one.file in names)
        yield Corpus(own, replace(report, files=files, skipped=skipped))
