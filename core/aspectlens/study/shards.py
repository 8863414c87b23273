"""A reading as Parquet and .npy bytes, for a study's folder or for a worker's answer."""

import io
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from aspectlens.lenses.reading import Reading

# Takes a part's name, its suffix and its bytes. `Get` turns what it returns into those bytes again.
Put = Callable[[str, str, bytes], Any]
Get = Callable[[Any], bytes]

_WORD_COLUMNS = {"in_title": "in_title", "start": "starts", "end": "ends", "term": "term_ids"}
_ARRAYS = ("bounds", "gates", "vectors")


def encode_shard(reading: Reading, put: Put) -> dict[str, Any]:
    def put_table(part: str, table: pd.DataFrame) -> Any:
        return put(part, "parquet", encode_table(table))

    words = {column: getattr(reading, name) for column, name in _WORD_COLUMNS.items()}
    return {
        "records": len(reading),
        "words": put_table("words", pd.DataFrame(words)),
        "terms": put_table("terms", pd.DataFrame({"term": reading.terms}, dtype="str")),
        **{name: put(name, "npy", _encode_array(getattr(reading, name))) for name in _ARRAYS},
        "tables": {name: put_table(name, table) for name, table in reading.tables.items()},
    }


def decode_shard(shard: Mapping[str, Any], get: Get) -> Reading:
    """Raises ValueError for parts that do not belong together."""
    words = _parquet(get(shard["words"]))
    arrays: dict[str, Any] = {
        **{name: words[column].to_numpy() for column, name in _WORD_COLUMNS.items()},
        **{name: np.load(io.BytesIO(get(shard[name])), allow_pickle=False) for name in _ARRAYS},
    }
    reading = Reading(
        terms=_parquet(get(shard["terms"]))["term"].to_pylist(),
        tables={name: decode_table(get(part)) for name, part in shard["tables"].items()},
        **arrays,
    )
    if not (
        shard["records"] == len(reading) == len(reading.vectors)
        and reading.bounds[-1] == len(words) == len(reading.gates)
    ):
        raise ValueError("the parts of a shard differ in length")
    return reading


def encode_table(table: pd.DataFrame) -> bytes:
    return table.to_parquet(index=False, compression="zstd")


def decode_table(content: bytes) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(content))


def _parquet(content: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)


def _encode_array(array: NDArray[Any]) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()
