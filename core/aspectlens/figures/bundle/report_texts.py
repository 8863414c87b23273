"""The report's texts as compact JSON, which report.js turns into highlights as they are shown.

The same texts as markup would take more than twice the room.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from aspectlens.figures.bundle.scope import Scope
from aspectlens.figures.markup import CONTROL_CHARACTER
from aspectlens.figures.shading import SHADE_LEVELS, Look, ShadedText, shade_texts

Record = Mapping[str, Any]

LONGEST_FIELD = 50_000
_LONGEST_DETAIL = 120
_TEXTS_AT_ONCE = 200
_DETAILS = ("authors", "journal", "year", "item", "date", "rating")
STAGE = "Writing the report"


def pack_texts(scope: Scope, room: int) -> tuple[list[str], int]:
    """The first texts that fit into `room` bytes, and how many of those were cut short."""
    packed: list[str] = []
    cut = 0
    for entry in _entries(scope):
        text = as_json(entry)
        room -= len(text.encode(errors="replace")) + len(",\n")
        if room < 0:
            break
        packed.append(text)
        cut += entry["cut"]
    scope.progress(STAGE, len(scope.ids), len(scope.ids))
    return packed, cut


def as_json(value: Any) -> str:
    """JSON that cannot end the script element it stands in."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _entries(scope: Scope) -> Iterator[dict[str, Any]]:
    for block, phrases in scope.in_blocks(STAGE, _TEXTS_AT_ONCE):
        records = block.filter(["id", "title", "text", *_DETAILS])
        shades = shade_texts(scope.study, list(phrases), window=scope.window)
        for values, shaded in zip(records.itertuples(index=False), shades, strict=True):
            record = dict(zip(records.columns, values, strict=True))
            yield _entry(record, shaded, phrases[record["id"]])


def _entry(record: Record, shaded: ShadedText, phrases: dict[str, list[str]]) -> dict[str, Any]:
    aspects = len(phrases)
    return {
        "id": record["id"][:_LONGEST_DETAIL],
        "details": " · ".join(_details(record)),
        "title": _field(shaded.title, aspects),
        "text": _field(shaded.text, aspects),
        "phrases": [_phrases(found) for found in phrases.values()],
        "cut": int(max(len(record["title"]), len(record["text"])) > LONGEST_FIELD),
    }


def _details(record: Record) -> Iterator[str]:
    for name in _DETAILS:
        value = record.get(name)
        if value is None or pd.isna(value) or value == "":
            continue
        text = str(value.date() if isinstance(value, pd.Timestamp) else value)
        if name == "authors" and "; " in text:
            text = text.partition("; ")[0] + " et al."
        if name == "rating":
            text = "rated " + text.removesuffix(".0")
        yield text[:_LONGEST_DETAIL]


def _field(runs: list[tuple[str, Look]], aspects: int) -> tuple[str, list[int]]:
    """The text, and each run's length in UTF-16 units followed by the number of its look."""
    parts, numbers, room = [], [], LONGEST_FIELD
    for text, look in runs:
        if room <= 0:
            break
        parts.append(text[:room])
        numbers += [len(parts[-1].encode("utf-16-le", "replace")) // 2, _number(look, aspects)]
        room -= len(text)
    return CONTROL_CHARACTER.sub(" ", "".join(parts)), numbers


def _number(look: Look, aspects: int) -> int:
    """report.js takes this apart again. Plain text is 0."""
    phrase, sentiment = (0 if part is None else part + 1 for part in (look.phrase, look.sentiment))
    kind = (sentiment * (aspects + 1) + phrase) * aspects + (look.shade or 0)
    return kind * (SHADE_LEVELS + 1) + look.level


def _phrases(phrases: list[str]) -> list[str]:
    kept, room = [], LONGEST_FIELD
    for phrase in phrases:
        if room > 0:
            kept.append(CONTROL_CHARACTER.sub(" ", phrase[:room]))
        room -= len(phrase)
    return kept
