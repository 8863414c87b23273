"""Analyse into a folder, committing shard by shard, so that stopped work can be resumed."""

import dataclasses
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from aspectlens._util.errors import InputError
from aspectlens._util.progress import Progress, no_progress
from aspectlens.corpus import Corpus
from aspectlens.corpus.additions import AdditionCounts, count_addition
from aspectlens.corpus.assembly import as_continuation
from aspectlens.lenses import Lens, model_of
from aspectlens.lenses.protocol import LensModel
from aspectlens.pipeline import predict_shards, prepare, with_records
from aspectlens.pipeline.cluster import Cluster
from aspectlens.pipeline.rereading import outdated_rows, predict_rows, with_rows, without_points
from aspectlens.store.folder import REPLACEMENT, Manifest, Writer, read_file, read_manifest
from aspectlens.store.log import Log
from aspectlens.store.log_file import merge_into_file
from aspectlens.store.manifest import (
    expecting_format,
    put_spec,
    put_tables,
    read_corpus,
    read_spec,
    read_state,
    read_tables,
    records_done,
)
from aspectlens.store.maps import extended_maps
from aspectlens.store.shards import decode_shard, encode_shard
from aspectlens.store.state import Addition, AnalysisSpec, fingerprint
from aspectlens.store.updates import stored_log, writing_study
from aspectlens.store.versions import next_version, number_of, with_present


def analyze_into(
    folder: Path,
    corpus: Corpus,
    lens: Lens,
    *,
    name: str = "",
    seed: int = 0,
    replace: bool = False,
    earlier: Path | None = None,
    progress: Progress = no_progress,
    cluster: Cluster | None = None,
) -> None:
    """Make a study, or go on with one that holds the first of these records under this lens.

    The folder keeps its decisions, and gets those of the study in `earlier`. A study that is
    being replaced goes on opening as it was until the new one is whole.
    """
    with writing_study(folder) as writer:
        manifest = writer.manifest
        if manifest is not None and not replace:
            stored = read_spec(folder, manifest)
            grown = _continued(folder, stored, corpus, lens, seed)
            _grow(writer, stored, grown, manifest, progress, cluster)
            return
        merge_into_file(folder, Log() if earlier is None else stored_log(earlier))
        if manifest and (begun := _begun_replacement(folder, manifest, corpus, lens, seed)):
            spec, fitted, results = begun, None, manifest[REPLACEMENT]
        else:
            name = name or str((manifest or {}).get("name") or "")
            spec, fitted = prepare(corpus, model_of(lens), name=name, seed=seed, progress=progress)
            results = {"shards": [], "maps": {}, "attachments": {}}
        _finish(writer, spec, results, progress, cluster, fitted, replaced=manifest)


def add_into(
    folder: Path,
    corpus: Corpus | None,
    progress: Progress = no_progress,
    cluster: Cluster | None = None,
) -> AdditionCounts:
    """Analyse whatever the study has left to do, and then these records."""
    read_manifest(folder)  # This fails if there is no study, so that adding never makes a folder.
    with writing_study(folder) as writer:
        manifest = read_manifest(folder)
        spec = read_spec(folder, manifest)
        grown = spec if corpus is None else with_records(spec, corpus)
        _grow(writer, spec, grown, manifest, progress, cluster)
    return _counts(spec, grown, len(corpus or ()))


def apply_lens(
    folder: Path, lens: Lens, progress: Progress = no_progress, cluster: Cluster | None = None
) -> int:
    """Read a study's records through another lens, and return the new version's number.

    The study goes on opening as it was until the new version is whole. Stopped work is resumed
    when the same lens is applied again.
    """
    read_manifest(folder)
    with writing_study(folder) as writer:
        manifest = read_manifest(folder)
        stored = read_spec(folder, manifest)
        corpus, seed = stored.corpus, stored.seed
        if begun := _begun_replacement(folder, manifest, corpus, lens, seed):
            spec, fitted, shards = begun, None, manifest[REPLACEMENT]["shards"]
        else:
            spec, fitted = prepare(corpus, model_of(lens), name="", seed=seed, progress=progress)
            shards = []
        with expecting_format(folder):
            results = {**next_version(manifest, spec.lens.aspects), "shards": shards, "maps": {}}
        spec = _of_study(spec, stored)
        _finish(writer, spec, results, progress, cluster, fitted, replaced=manifest)
    return number_of(results)


def return_to_version(
    folder: Path, number: int, progress: Progress = no_progress, cluster: Cluster | None = None
) -> None:
    """Make another version the present one. Its lens reads the records that were added since."""
    read_manifest(folder)
    with writing_study(folder) as writer:
        manifest = read_manifest(folder)
        with expecting_format(folder):
            chosen = with_present(manifest, number)
        earlier = read_spec(folder, chosen)
        spec = _of_study(earlier, read_spec(folder, manifest))
        if spec.additions == earlier.additions and records_done(chosen) == len(spec.corpus):
            writer.commit({**chosen, **put_spec(writer, spec)})
        else:
            _grow(writer, earlier, spec, chosen, progress, cluster)


def _of_study(version: AnalysisSpec, study: AnalysisSpec) -> AnalysisSpec:
    """A version's lens with the name and the records that the study has now."""
    return dataclasses.replace(
        version, name=study.name, corpus=study.corpus, additions=study.additions
    )


def preview_addition(folder: Path, corpus: Corpus) -> AdditionCounts:
    """What `add_into` would make of these records. Nothing is analysed or written."""
    spec = read_spec(folder, read_manifest(folder))
    return _counts(spec, with_records(spec, corpus), len(corpus))


def latest_addition(folder: Path) -> AdditionCounts | None:
    """What the study's latest addition brought, as it was imported, or None if it has had none."""
    manifest = read_manifest(folder)
    with expecting_format(folder):
        first_row = manifest["additions"][-1]["first_row"]
        return count_addition(read_corpus(folder, manifest), first_row) if first_row else None


def _counts(spec: AnalysisSpec, grown: AnalysisSpec, records: int) -> AdditionCounts:
    if grown is spec:
        return AdditionCounts(new=0, known=records)
    return count_addition(grown.corpus, len(spec.corpus))


def _begun_replacement(
    folder: Path, manifest: Manifest, corpus: Corpus, lens: Lens, seed: int
) -> AnalysisSpec | None:
    """The spec of a stopped replacement, if it was of the same records, lens and seed."""
    if REPLACEMENT in manifest:
        with suppress(InputError):
            begun = read_spec(folder, manifest[REPLACEMENT])
            if len(corpus) == len(begun.corpus):
                return _continued(folder, begun, corpus, lens, seed)
    return None


def _grow(
    writer: Writer,
    stored: AnalysisSpec,
    spec: AnalysisSpec,
    results: Manifest,
    progress: Progress,
    cluster: Cluster | None,
) -> None:
    """Go on with a stored study. The records that were filled in are committed with the spec."""
    with expecting_format(writer.folder):
        rows = outdated_rows(stored, spec, records_done(results))
    if len(rows):
        fresh = predict_rows(spec, rows, progress, cluster)
        shards, first = [], 0
        for shard in results["shards"]:
            end = first + shard["records"]
            if len(own := np.flatnonzero((first <= rows) & (rows < end))):
                earlier = decode_shard(shard, partial(read_file, writer.folder))
                changed = with_rows(earlier, rows[own] - first, fresh.take(own))
                shard = encode_shard(changed, writer.put)
            shards.append(shard)
            first = end
        maps = without_points(read_tables(writer.folder, results["maps"]), rows)
        results = {**results, "shards": shards, "maps": put_tables(writer, "map", maps)}
    _finish(writer, spec, results, progress, cluster)


def _finish(
    writer: Writer,
    spec: AnalysisSpec,
    results: Manifest,
    progress: Progress,
    cluster: Cluster | None,
    lens: LensModel | None = None,
    replaced: Manifest | None = None,
) -> None:
    def commit() -> None:
        writer.commit(manifest if replaced is None else {**replaced, REPLACEMENT: manifest})

    with expecting_format(writer.folder):
        done, drawn = records_done(results), bool(results["maps"])
    manifest = {**results, **put_spec(writer, spec)}
    commit()
    for shard in predict_shards(spec, done, progress, lens, cluster):
        manifest["shards"] = [*manifest["shards"], encode_shard(shard, writer.put)]
        commit()
    if replaced is not None:
        writer.commit(manifest)
    if drawn:
        # Storing the new points keeps them in place when more records are added.
        maps = extended_maps(read_state(writer.folder, manifest))
        writer.commit({**manifest, "maps": put_tables(writer, "map", maps)})


def _continued(
    folder: Path, stored: AnalysisSpec, corpus: Corpus, lens: Lens, seed: int
) -> AnalysisSpec:
    """The stored spec with this corpus, which must start with the stored records."""
    # A lens that has learnt from corrections still counts as the one that it started from.
    same_lens = lens.info.fingerprint in (stored.lens.fingerprint, stored.lens.original)
    if not same_lens or stored.seed != seed:
        raise InputError(
            f"{folder} holds a study made with another lens or seed ({stored.lens.name}, seed "
            f"{stored.seed}). Choose another folder, or pass --replace to start it afresh."
        )
    if (continued := as_continuation(stored.corpus, corpus)) is None:
        raise InputError(
            f"{folder} holds a study of other records. Add these to it with `aspectlens add`, "
            "choose another folder, or pass --replace to start it afresh."
        )
    known, additions = len(stored.corpus), stored.additions
    if len(corpus) > known:
        additions = [*additions, Addition(known, fingerprint(corpus.table.iloc[known:]))]
    return dataclasses.replace(stored, corpus=continued, additions=additions)
