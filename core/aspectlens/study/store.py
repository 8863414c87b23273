"""A study as JSON, Parquet and .npy files. The format is described in docs/studies.md."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from aspectlens.corpus import Corpus, ImportReport
from aspectlens.errors import InputError
from aspectlens.lenses.base import LensInfo
from aspectlens.lenses.reading import Reading
from aspectlens.models.lookahead import ahead
from aspectlens.study.contents import Addition, Attachment, Contents, Setup, join_shards
from aspectlens.study.folder import (
    MANIFEST,
    DamagedStudyError,
    Manifest,
    Writer,
    read_file,
    read_manifest,
    writing,
)
from aspectlens.study.shards import (
    decode_shard,
    decode_table,
    encode_shard,
    encode_table,
    shared_vocabulary,
)

_SAVED_AT_ONCE = 2_000  # records
_OPENING_THREADS = 3


def write_study(folder: Path, contents: Contents) -> None:
    with writing(folder) as writer:
        manifest = {
            **put_setup(writer, contents.setup),
            "shards": _put_reading(writer, contents.reading),
            "maps": put_tables(writer, "map", contents.maps),
            "edits": contents.edits,
            "attachments": {
                name: _put_attachment(writer, one) for name, one in contents.attachments.items()
            },
        }
        writer.commit(manifest)


def update_maps(folder: Path, contents: Contents) -> None:
    """Store these maps, unless the folder has come to hold other records or another lens."""
    read_manifest(folder)  # a study that was moved or deleted is not made again
    with writing(folder) as writer, expecting_format(folder):
        manifest, setup = read_manifest(folder), contents.setup
        if (
            manifest["lens"]["fingerprint"] == setup.lens.fingerprint
            and manifest["additions"] == [asdict(addition) for addition in setup.additions]
            and len(contents.reading) == len(setup.corpus)
        ):
            writer.commit({**manifest, "maps": put_tables(writer, "map", contents.maps)})


def update_edits(
    folder: Path, contents: Contents, kind: str, change: Callable[[list[Any]], list[Any]]
) -> None:
    """Change one list of edits as the folder has it now, so that another tab's are not lost."""
    with _changing(folder, contents.setup) as (writer, manifest):
        changed = {kind: change(manifest["edits"].get(kind, []))}
        writer.commit({**manifest, "edits": {**manifest["edits"], **changed}})
    contents.edits.update(changed)


def update_attachment(folder: Path, contents: Contents, name: str) -> None:
    with _changing(folder, contents.setup) as (writer, manifest):
        stored = _put_attachment(writer, contents.attachments[name])
        writer.commit({**manifest, "attachments": {**manifest["attachments"], name: stored}})


def update_lens(folder: Path, earlier: Setup, contents: Contents) -> None:
    """Store another reading of the same records. Edits made while it was under way are kept."""
    with _changing(folder, earlier) as (writer, manifest):
        if manifest["additions"] != [asdict(addition) for addition in earlier.additions]:
            raise InputError(f"Records were added to {folder} meanwhile. Open it and try again.")
        results = {"shards": _put_reading(writer, contents.reading), "maps": {}}
        writer.commit({**manifest, **put_setup(writer, contents.setup), **results})
    contents.edits.update(manifest["edits"])


@contextmanager
def _changing(folder: Path, setup: Setup) -> Iterator[tuple[Writer, Manifest]]:
    """The writer and manifest of a folder that still holds this study."""
    read_manifest(folder)
    with writing(folder) as writer, expecting_format(folder):
        manifest = read_manifest(folder)
        same_lens = manifest["lens"]["fingerprint"] == setup.lens.fingerprint
        if not same_lens or manifest["additions"][0] != asdict(setup.additions[0]):
            raise InputError(f"{folder} now holds another study. Open it again, then edit it.")
        yield writer, manifest


def read_study(folder: Path) -> Contents:
    manifest = read_manifest(folder)
    try:
        return read_contents(folder, manifest)
    except DamagedStudyError:
        # A writer may have committed, and cleared the old files away, while they were read.
        latest = read_manifest(folder)
        if latest == manifest:
            raise
        return read_contents(folder, latest)


def read_contents(folder: Path, manifest: Manifest) -> Contents:
    get = partial(read_file, folder)
    with expecting_format(folder), ThreadPoolExecutor(_OPENING_THREADS) as pool:
        vocabularies = pool.submit(shared_vocabulary, manifest["shards"], get)
        setup = read_setup(folder, manifest)
        if not manifest["shards"]:
            raise InputError(
                f"No text of the study in {folder} is analysed yet. Wait for its job, "
                "or run the command that made it again."
            )
        if records_done(manifest) > len(setup.corpus):
            raise DamagedStudyError(folder, f"{MANIFEST} lists more results than records")
        started = (
            pool.submit(decode_shard, shard, get, vocabulary)
            for shard, vocabulary in zip(manifest["shards"], vocabularies.result(), strict=True)
        )
        shards = (one.result() for one in ahead(started, lambda: 2 * _OPENING_THREADS))
        reading = join_shards(setup, shards)
        if reading.vectors.shape[1] != len(setup.lens.spaces):
            raise DamagedStudyError(folder, f"its results do not fit {MANIFEST}")
        return Contents(
            setup,
            reading,
            _read_tables(folder, manifest["maps"]),
            dict(manifest["edits"]),
            {name: _read_attachment(folder, one) for name, one in manifest["attachments"].items()},
        )


def put_setup(writer: Writer, setup: Setup) -> Manifest:
    return {
        "name": setup.name,
        "seed": setup.seed,
        "settings": setup.settings,
        "lens": setup.lens.to_dict(),
        "lens_file": writer.put("lens", "safetensors", setup.lens_file),
        "learned": put_tables(writer, "learned", setup.learned),
        "records": _put_table(writer, "records", setup.corpus.table),
        "report": setup.corpus.report.to_dict(),
        "additions": [asdict(addition) for addition in setup.additions],
    }


def read_setup(folder: Path, manifest: Manifest) -> Setup:
    with expecting_format(folder):
        report = ImportReport.from_dict(manifest["report"])
        return Setup(
            name=str(manifest["name"]),
            corpus=Corpus(_read_table(folder, manifest["records"]), report),
            additions=[Addition(**addition) for addition in manifest["additions"]],
            lens=LensInfo(**manifest["lens"]),
            lens_file=read_file(folder, manifest["lens_file"]),
            learned=_read_tables(folder, manifest["learned"]),
            seed=int(manifest["seed"]),
            settings=dict(manifest["settings"]),
        )


def put_shard(writer: Writer, reading: Reading) -> dict[str, Any]:
    return encode_shard(reading, writer.put)


def put_tables(writer: Writer, part: str, tables: Mapping[str, pd.DataFrame]) -> dict[str, str]:
    return {name: _put_table(writer, part, table) for name, table in tables.items()}


def records_done(manifest: Manifest) -> int:
    return sum(int(shard["records"]) for shard in manifest["shards"])


@contextmanager
def expecting_format(folder: Path) -> Iterator[None]:
    """Report a manifest with parts missing or misshapen as damage."""
    try:
        yield
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
        cause = f"{MANIFEST} does not describe its files ({type(error).__name__}: {error})"
        raise DamagedStudyError(folder, cause) from error


def _put_reading(writer: Writer, reading: Reading) -> list[dict[str, Any]]:
    return [put_shard(writer, part) for part in reading.split(_SAVED_AT_ONCE)]


def _put_attachment(writer: Writer, attachment: Attachment) -> Manifest:
    weights = attachment.weights
    return {
        "tables": put_tables(writer, "attached", attachment.tables),
        "weights": weights and writer.put("attached", "safetensors", weights),
        "settings": attachment.settings,
    }


def _read_attachment(folder: Path, stored: Manifest) -> Attachment:
    weights = stored["weights"] and read_file(folder, stored["weights"])
    return Attachment(_read_tables(folder, stored["tables"]), weights, dict(stored["settings"]))


def _put_table(writer: Writer, part: str, table: pd.DataFrame) -> str:
    return writer.put(part, "parquet", encode_table(table))


def _read_table(folder: Path, name: str) -> pd.DataFrame:
    return decode_table(read_file(folder, name))


def _read_tables(folder: Path, names: Mapping[str, str]) -> dict[str, pd.DataFrame]:
    return {key: _read_table(folder, name) for key, name in names.items()}
