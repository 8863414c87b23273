"""A matrix for the dashboard: a table of buttons, and the texts behind a cell."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import pandas as pd

from aspectlens.corpus.describe import headline, short_detail
from aspectlens.display.html import as_html, aspect_key, button, phrase_chips
from aspectlens.display.prose import counted
from aspectlens.features.highlights import distinct_phrases
from aspectlens.features.matrix.cells import FEWEST_TO_SHADE, cell_of
from aspectlens.features.matrix.counts import Matrix
from aspectlens.study import Study
from aspectlens.text.stop_words import content_words

_PHRASES_PER_TEXT = 4
_MOST_COLUMNS = 150


def matrix_html(study: Study, matrix: Matrix) -> str:
    """A cell's button has "row column" as its value. In a gap map, the names are buttons too."""
    rows, columns, shown = matrix.rows, matrix.columns, shown_columns(matrix)
    split = any(rows.sentiments)
    head = "".join(
        f'<th scope="col">{_heading(matrix, "column", columns.labels[at], columns.texts[at])}</th>'
        for at in shown
    )
    body = []
    for label, group in groupby(range(len(rows.labels)), key=rows.labels.__getitem__):
        own = list(group)
        if matrix.kind == "gaps" or rows.name != "aspect":
            name = _heading(matrix, "row", label, rows.texts[own[0]])
        else:
            name = aspect_key(study.aspects, label)
        opening = f'<th scope="{"rowgroup" if split else "row"}" rowspan="{len(own)}">{name}</th>'
        lines = [
            split * f'<th scope="row">{as_html(rows.sentiments[row])}</th>'
            + "".join(_cell_html(matrix, row, column) for column in shown)
            for row in own
        ]
        body.append(f"<tbody><tr>{opening}{'</tr><tr>'.join(lines)}</tr></tbody>")
    corner = as_html(f"{rows.name} by {columns.name}")
    timeline = " timeline" * (columns.places is not None)
    return (
        f'<div class="al-matrix {matrix.kind}{timeline}"><table aria-label="{corner}"><thead><tr>'
        f'<td colspan="{1 + split}">{corner}</td>{head}</tr></thead>{"".join(body)}</table></div>'
    )


def shown_columns(matrix: Matrix) -> list[int]:
    """All columns, or those with the most texts if there are more than a page can hold."""
    largest = np.argsort(-matrix.columns.texts, kind="stable")[:_MOST_COLUMNS]
    return sorted(largest.tolist())


def cell_texts(study: Study, matrix: Matrix, row: int, column: int, ids: Sequence[str]) -> str:
    """These texts of a cell, each with the clauses or phrases that put it there."""
    find = _phrases if matrix.kind == "gaps" else _clauses
    cards = []
    for text_id, evidence in zip(ids, find(study, matrix, row, column, ids), strict=True):
        record = study.record(text_id)
        detail = as_html(short_detail(record))
        if record["title"] or matrix.kind == "gaps":
            title = button(as_html(headline(record)), "read", text_id, "al-link")
            cards.append(f"<li>{title} <small>{detail}</small><div>{evidence}</div></li>")
        else:
            link = button(f"<small>{detail}</small>", "read", text_id, "al-link")
            cards.append(f"<li>{evidence} {link}</li>")
    return f'<ul class="al-cell-texts">{"".join(cards)}</ul>'


def term_chips(study: Study, aspect: str, texts: pd.Series, most: int) -> str:
    """Terms with their counts from `Study.group_sizes`."""
    chips = (f"{term} ({count:,})" for term, count in texts.items())
    return f'<div class="al-phrases">{phrase_chips(study.aspects, aspect, chips, most=most)}</div>'


def _rgba(color: str, opacity: float) -> str:
    return f"rgba({','.join(map(str, bytes.fromhex(color[1:])))},{opacity:.2f})"


def _heading(matrix: Matrix, side: str, label: str, texts: int) -> str:
    name = f'<span title="{as_html(label)}">{as_html(label)}</span>'
    if matrix.kind != "gaps":
        return name
    return button(f"{name} <small>{texts:,}</small>", side, label, "al-link")


def _cell_html(matrix: Matrix, row: int, column: int) -> str:
    cell = cell_of(matrix, row, column)
    if not cell.lines:
        return '<td class="gap" aria-label="no texts"></td>'
    content = f"<b>{cell.lines[0]}</b> " + "".join(f"<small>{x}</small>" for x in cell.lines[1:])
    few = ' class="few"' * (
        matrix.kind != "gaps" and int(matrix.totals[row, column]) < FEWEST_TO_SHADE
    )
    if not cell.count:
        return f"<td{few}><div>{content}</div></td>"
    spoken = counted(cell.count, "text") if matrix.kind == "gaps" else " ".join(cell.lines)
    label = as_html(f"{cell.name}: {spoken}")
    return (
        f'<td{few}><button data-action="cell" data-value="{row} {column}" aria-label="{label}" '
        f'title="{label}" style="background: {_rgba(cell.color, cell.opacity)}">'
        f"{content}</button></td>"
    )


def _clauses(
    study: Study, matrix: Matrix, row: int, column: int, ids: Sequence[str]
) -> Iterator[str]:
    found = study.opinions(ids=ids) if study.lens.has_opinions else study.spans(ids=ids)
    found = found[found["aspect"] == matrix.rows.labels[row]]
    if sentiment := matrix.sentiment(row, column):
        found = found[found["sentiment"] == sentiment]
    for text_id in ids:
        clauses = found.loc[found["id"] == text_id, "text"].head(_PHRASES_PER_TEXT)
        yield " ".join(f'<q dir="auto">{as_html(clause)}</q>' for clause in clauses)


def _phrases(
    study: Study, matrix: Matrix, row: int, column: int, ids: Sequence[str]
) -> Iterator[str]:
    chips = dict.fromkeys(ids, "")
    for side, at in ((matrix.rows, row), (matrix.columns, column)):
        terms = study.phrase_groups(side.name, ids=ids)
        for text_id, own in terms[terms["group"] == side.labels[at]].groupby("id"):
            phrases, words = distinct_phrases(own["text"]), content_words(own["term"])
            chips[str(text_id)] += phrase_chips(
                study.aspects, side.name, phrases[:_PHRASES_PER_TEXT], shared=words
            )
    yield from chips.values()
