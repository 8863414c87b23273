"""Texts with labelled spans, as JSON Lines or as spaCy's DocBin. docs/correcting.md has both."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from aspectlens.corpus import limits
from aspectlens.corpus.cells import as_label, as_text, encodable
from aspectlens.corpus.decoding import decode
from aspectlens.corpus.formats.docbin import read_docbin, write_docbin
from aspectlens.corpus.formats.structured import json_values
from aspectlens.errors import InputError

SPAN_FORMATS = ("jsonl", "spacy")
_COLUMNS = ["id", "title", "text", "spans", "aspects"]
_SPAN_KEYS = ("spans", "entities", "label", "labels")  # ours and Prodigy's, then doccano's
_GZIP, _ZLIB = b"\x1f\x8b", (b"x\x01", b"x^", b"x\x9c", b"x\xda")
_EXAMPLE = '{"text": "Rude staff", "spans": [{"start": 0, "end": 10, "label": "service"}]}'

Record = dict[str, Any]


def read_spans(path: str | Path) -> pd.DataFrame:
    """A row per text: id, title, text, spans, aspects.

    `spans` is a list of dicts with start, end and label; one in the title has the field "title".
    `aspects` are the labels that were looked for in the text: all the file's, unless it says.
    """
    file = Path(path).expanduser()
    try:
        if file.stat().st_size > limits.FILE_BYTES:
            raise InputError(f"{file} is too large for a file of spans. Split it.")
        content = file.read_bytes()
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}. Check its name.") from error
    return parse_spans(content, file.name)


def parse_spans(content: bytes, name: str) -> pd.DataFrame:
    """As `read_spans`, for a file's content. The format is told from that, not from the name."""
    try:
        records = list(_records(content))
        if not any(isinstance(one, dict) and _listed_spans(one) is not None for one in records):
            raise InputError(f"It holds no spans. Each line should look like {_EXAMPLE}")
        rows = [
            _checked(record, position)
            for position, record in enumerate(records)
            # Prodigy keeps the examples that were turned down in the same file.
            if not isinstance(record, dict) or record.get("answer") not in ("reject", "ignore")
        ]
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    labels = list(dict.fromkeys(span["label"] for row in rows for span in row["spans"]))
    for row in rows:
        own = (span["label"] for span in row["spans"])
        row["aspects"] = list(dict.fromkeys([*(row["aspects"] or labels), *own]))
    return pd.DataFrame(rows, columns=_COLUMNS).astype(dict.fromkeys(_COLUMNS[:3], "str"))


def format_spans(table: pd.DataFrame, format: str) -> bytes:
    """The inverse of `parse_spans`. `format` is one of SPAN_FORMATS."""
    records = [dict(zip(_COLUMNS, row, strict=True)) for row in table[_COLUMNS].to_numpy()]
    if format == "spacy":
        return write_docbin(records)
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def _records(content: bytes) -> Iterator[Any]:
    if content.startswith(_GZIP):
        content = _unpacked(content)
    if content.startswith(_ZLIB):
        _unpacked(content)  # spaCy would unpack it without a limit
        yield from read_docbin(content)
        return
    decoded = None if content.startswith(b"\x80") else decode(content)  # that byte opens a pickle
    if decoded is None:
        raise InputError("It is neither JSON Lines nor a spaCy DocBin. Export the spans as one.")
    for value in json_values(decoded.text):
        yield from value if isinstance(value, list) else [value]


def _unpacked(content: bytes) -> bytes:
    unpacker, unpacked = zlib.decompressobj(zlib.MAX_WBITS | 32), bytearray()
    try:
        for start in range(0, len(content), 2**16):
            unpacked += unpacker.decompress(content[start : start + 2**16])
            limits.check_unpacked(len(unpacked), len(content))
    except zlib.error as error:
        raise InputError("It is damaged. Export it again.") from error
    if not unpacker.eof or unpacker.unused_data:
        raise InputError("It is cut short, or is several files in one. Export it again.")
    return bytes(unpacked)


def _listed_spans(record: Record) -> list[Any] | None:
    lists = [record[key] for key in _SPAN_KEYS if isinstance(record.get(key), list)]
    return lists[0] if lists else None


def _checked(record: Any, position: int) -> Record:
    where = f"Record {position + 1:,}"
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise InputError(f'{where} has no "text". Each line should look like {_EXAMPLE}')
    if not isinstance(record.get("spans") or [], list):
        raise InputError(f'The "spans" of {where.lower()} are not a list. Write it like {_EXAMPLE}')
    fields = {"title": as_text(record.get("title")), "text": encodable(record["text"])}
    spans = [_checked_span(span, fields, where) for span in _listed_spans(record) or []]
    named = record.get("aspects")
    aspects = [as_label(as_text(name)) for name in named] if isinstance(named, list | tuple) else []
    text_id = as_text(record.get("id")) or str(position)
    return {"id": text_id, **fields, "spans": spans, "aspects": aspects}


def _checked_span(span: Any, fields: dict[str, str], where: str) -> Record:
    if isinstance(span, list):
        span = dict(zip(("start", "end", "label"), span, strict=False))
    if not isinstance(span, dict):
        span = {}
    start, end = (_offset(span.get(at, span.get(f"{at}_offset"))) for at in ("start", "end"))
    label = as_label(as_text(span.get("label", span.get("aspect"))))
    field = span.get("field") or "text"
    if start is None or end is None or not label or field not in ("title", "text"):
        raise InputError(
            f"{where} has a span without a whole-number start and end, a label, or a known field. "
            f"Write it like {_EXAMPLE}"
        )
    source, quoted = fields[field], span.get("text")
    advice = "Count characters from 0, with an emoji as one and the end left out."
    if not 0 <= start < end <= len(source):
        raise InputError(
            f"{where} has a span from {start} to {end}, but its {field} has "
            f"{len(source):,} characters. {advice}"
        )
    if isinstance(quoted, str) and encodable(quoted).strip() != source[start:end].strip():
        raise InputError(
            f"{where} has a span for {quoted[:40]!r}, but from {start} to {end} its {field} "
            f"reads {source[start:end][:40]!r}. {advice}"
        )
    found = {"start": start, "end": end, "label": label}
    if sentiment := as_label(as_text(span.get("sentiment"))):
        found["sentiment"] = sentiment
    return {**found, "field": field} if field == "title" else found


def _offset(value: object) -> int | None:
    """Spreadsheets and pandas write 12 as "12" or 12.0."""
    digits = as_text(value).strip()
    return int(digits) if digits.removeprefix("-").isdecimal() and len(digits) < 12 else None
