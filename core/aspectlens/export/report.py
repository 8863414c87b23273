"""The report: one HTML file that needs no network, with figures, methods and searchable texts.

The texts are stored as JSON, which report.js turns into highlights as they are shown. As HTML they
would take more than twice the room.
"""

import base64
import hashlib
import io
import json
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from string import Template
from typing import Any

import pandas as pd
from PIL import Image

from aspectlens.display.html import CONTROL_CHARACTER, as_html, stylesheet
from aspectlens.display.palette import SHADE_LEVELS, sentiment_color, sentiment_mark
from aspectlens.display.prose import counted
from aspectlens.export.brief import brief_section
from aspectlens.export.report_evidence import evidence_section
from aspectlens.export.report_search import search_entries, search_rules
from aspectlens.export.scope import ExportScope
from aspectlens.features.audit import wording
from aspectlens.features.evidence_map import markup
from aspectlens.features.highlights.shading import RunStyle, ShadedText, shade_texts
from aspectlens.features.overview import markup as overview_markup
from aspectlens.study import view_of

Record = Mapping[str, Any]

LONGEST_FIELD = 50_000
_LONGEST_DETAIL = 120
_TEXTS_AT_ONCE = 200
_DETAILS = ("authors", "journal", "year", "item", "date", "rating")
_SCRIPTS = ("report_search.js", "report.js", "report_evidence.js", "report_brief.js")
STAGE = "Writing the report"

MOST_BYTES = 14_500_000
_LEAST_FOR_PICTURES, _MOST_FOR_PICTURES = 5_000_000, 12_000_000
_MOST_FOR_EVIDENCE = 5_000_000
_ROOM_FOR_NOTES = 2_000
_LONGEST_NAME, _LONGEST_NOTE, _LONGEST_METHODS = 200, 2_000, 50_000
_MOST_NOTES = 20
_WIDE_PIXELS = 1_500
_MOST_PIXELS = 16_383  # on a side, in WebP


def pack_texts(scope: ExportScope, room: int) -> tuple[list[str], int]:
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


def _entries(scope: ExportScope) -> Iterator[dict[str, Any]]:
    for block, phrases in scope.in_blocks(STAGE, _TEXTS_AT_ONCE):
        records = block.filter(["id", "title", "text", *_DETAILS])
        shades = shade_texts(view_of(scope.study), list(phrases), window=scope.window)
        searched = search_entries(view_of(scope.study), list(phrases), LONGEST_FIELD)
        rows = records.itertuples(index=False)
        for values, shaded, words in zip(rows, shades, searched, strict=True):
            record = dict(zip(records.columns, values, strict=True))
            yield _entry(record, shaded, phrases[record["id"]]) | words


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


def _field(runs: list[tuple[str, RunStyle]], aspects: int) -> tuple[str, list[int]]:
    """The text, and each run's length in UTF-16 units followed by the number of its style."""
    parts, numbers, room = [], [], LONGEST_FIELD
    for text, style in runs:
        if room <= 0:
            break
        parts.append(text[:room])
        numbers += [len(parts[-1].encode("utf-16-le", "replace")) // 2, _style_code(style, aspects)]
        room -= len(text)
    return CONTROL_CHARACTER.sub(" ", "".join(parts)), numbers


def _style_code(style: RunStyle, aspects: int) -> int:
    """Pack a run's style into one number, which report.js unpacks. Plain text is 0."""
    phrase, sentiment = (
        0 if part is None else part + 1 for part in (style.phrase, style.sentiment)
    )
    kind = (sentiment * (aspects + 1) + phrase) * aspects + (style.shade or 0)
    return kind * (SHADE_LEVELS + 1) + style.level


def _phrases(phrases: list[str]) -> list[str]:
    kept, room = [], LONGEST_FIELD
    for phrase in phrases:
        if room > 0:
            kept.append(CONTROL_CHARACTER.sub(" ", phrase[:room]))
        room -= len(phrase)
    return kept


def report_html(scope: ExportScope, methods: str, pictures: Sequence[tuple[str, bytes]]) -> bytes:
    """`pictures` are titles and PNG files. Texts get the room that the rest leaves."""
    scope.progress(STAGE, 0, len(scope.ids))
    notes = list(scope.notes)
    sections = {**_overview(scope), **_evidence(scope, notes)}
    room = MOST_BYTES - sum(len(part.encode(errors="replace")) for part in sections.values())
    figures = _figures(pictures, _room_for_pictures(scope, room))
    if scope.is_selection:
        notes.append(f"Not in the selection: {counted(scope.available - len(scope.ids), 'text')}.")
    if len(figures) < len(pictures):
        notes.append(
            f"To stay small, this report shows {len(figures)} of {len(pictures)} figures. "
            "All are in the figures folder."
        )
    room = MOST_BYTES - _ROOM_FOR_NOTES - len(_page(scope, methods, sections, figures, notes, []))
    texts, cut = pack_texts(scope, room)
    if len(texts) < len(scope.ids):
        notes.append(
            f"To stay small, this report holds the first {len(texts):,} of {len(scope.ids):,} "
            f"texts, and its search does not cover the other {len(scope.ids) - len(texts):,}. "
            "All are in tables/records.csv; export a selection to see others highlighted."
        )
    if cut:
        notes.append(
            f"Cut to the first {LONGEST_FIELD:,} characters: {counted(cut, 'long text')}. "
            "Whole texts are in tables/records.csv."
        )
    return _page(scope, methods, sections, figures, notes, texts)


def _overview(scope: ExportScope) -> dict[str, str]:
    html, data = brief_section(scope) or ("", None)
    return {"brief": html, "brief_data": as_json(data)}


def _evidence(scope: ExportScope, notes: list[str]) -> dict[str, str]:
    """The evidence map's HTML and its JSON. If they are too large, `notes` gains a line."""
    if section := evidence_section(scope):
        data = as_json(section.data)
        if len((section.html + data).encode(errors="replace")) <= _MOST_FOR_EVIDENCE:
            return {"evidence": section.html, "evidence_data": data}
        notes.append(
            "To stay small, this report has the evidence map only as a picture. Its studies are in "
            "tables/evidence-members.csv; export a selection for a map that can be clicked."
        )
    return {"evidence": "", "evidence_data": "null"}


def _page(
    scope: ExportScope,
    methods: str,
    sections: Mapping[str, str],
    figures: list[str],
    notes: list[str],
    texts: list[str],
) -> bytes:
    study = scope.study
    style = _resource("report.css") + markup.stylesheet() + stylesheet(len(study.aspects))
    style += overview_markup.stylesheet()
    script = "".join(map(_resource, _SCRIPTS))
    selection = f"A selection of {len(scope.ids):,} of " if scope.is_selection else ""
    extent = f"{selection}{counted(scope.available, 'text')}"
    rule = _brief(scope.selection, _LONGEST_NOTE) * scope.is_selection
    page = Template(_resource("report.html")).substitute(
        sections,
        style=style,
        script=script,
        style_hash=_hash(style),
        script_hash=_hash(script),
        name=_brief(study.name, _LONGEST_NAME),
        summary=f"{extent}, read through the {_brief(study.lens.name, _LONGEST_NAME)} lens."
        + f" Filter: {rule}." * bool(rule),
        counts=_counts(scope),
        left_out=_items(notes or ["Nothing: every exported text and figure is in this report."]),
        warnings=_items(study.notes[:_MOST_NOTES]),
        shares=_shares(scope),
        evidence_link='<a href="#evidence">Evidence map</a>' * bool(sections["evidence"]),
        figures="".join(figures),
        methods=_brief(methods, _LONGEST_METHODS),
        levels=SHADE_LEVELS,
        **{name: as_json(rule) for name, rule in search_rules().items()},
        aspects=as_json([aspect[:_LONGEST_NAME] for aspect in study.aspects]),
        sentiments=as_json(_sentiment_signs(study.lens.sentiments)),
        texts=",\n".join(texts),
    )
    return page.encode(errors="replace")


def _sentiment_signs(names: list[str]) -> list[tuple[str, str, str]]:
    return [(name, sentiment_mark(name, names), sentiment_color(name, names)) for name in names]


def _room_for_pictures(scope: ExportScope, room: int) -> int:
    """The bytes of `room` that are sure to be left after the texts, within limits."""
    texts = 3 * int(scope.records["text"].str.len().sum()) + 500 * len(scope.ids)
    return min(max(room - texts, _LEAST_FOR_PICTURES), _MOST_FOR_PICTURES)


def _figures(pictures: Sequence[tuple[str, bytes]], room: int) -> list[str]:
    figures, size = [], 0
    for title, png in pictures:
        picture, webp = Image.open(io.BytesIO(png)), io.BytesIO()
        picture.thumbnail((_MOST_PIXELS, _MOST_PIXELS))
        # This is a third of the PNG's size.
        picture.save(webp, "webp", lossless=True, method=1, quality=20)
        figure = (
            f'<img class="{"double" if picture.width > _WIDE_PIXELS else "single"}" '
            f'alt="{_brief(title, _LONGEST_NAME)}" '
            f'src="data:image/webp;base64,{base64.b64encode(webp.getvalue()).decode()}">'
        )
        if size + len(figure) <= room:
            figures.append(figure)
            size += len(figure)
    return figures


def _counts(scope: ExportScope) -> str:
    report = scope.study.report
    counts = {
        "Records imported": report.records,
        "Duplicates removed": report.duplicates,
        "Without title or text": report.without_text,
        "Texts exported": len(scope.ids),
    }
    return "".join(f"<div><dt>{name}</dt><dd>{n:,}</dd></div>" for name, n in counts.items())


def _shares(scope: ExportScope) -> str:
    if not scope.has_estimates:
        return ""
    view = view_of(scope.study)
    parts = [(wording.status(view), wording.shares_in_words(view))]
    if wording.is_checked(view):
        about = f"{wording.verdict(view)} {wording.ABOUT_ACCURACY}"
        parts.append((about, wording.accuracy_in_words(view)))
    tables = (f"<p>{as_html(note)}</p>{wording.as_html_table(view, own)}" for note, own in parts)
    return f'<section id="shares"><h2>Shares of the whole study</h2>{"".join(tables)}</section>'


def _items(notes: Sequence[str]) -> str:
    return "".join(f"<li>{_brief(note, _LONGEST_NOTE)}</li>" for note in notes)


def _brief(text: str, longest: int) -> str:
    return as_html(text if len(text) <= longest else text[:longest] + "…")


def _resource(name: str) -> str:
    return files("aspectlens.export").joinpath(name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    """How the page's content security policy names its one style sheet and its one script."""
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
