"""Tables as an Excel workbook whose text cells show as typed.

openpyxl makes the workbook, its styles and its headings. The rows are written here, since its
object for every cell takes minutes for a large study.
"""

import io
import math
import re
import tempfile
import zipfile
from collections.abc import Collection, Iterator, Mapping
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import to_excel

from aspectlens.files import explain_write_errors
from aspectlens.progress import Progress, no_progress

# Excel's limits. It counts a cell's length in UTF-16 units.
_CELL_UNITS = 32_767
_SHEET_ROWS = 1_048_576
_SHEET_COLUMNS = 16_384
_NAME_LENGTH = 31
_FIRST_YEAR = 1900

_ROWS_AT_ONCE = 10_000
_END_OF_ROWS = b"</sheetData>"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_IN_NAMES = re.compile(r"[\\/*?:\[\]\s]")
# Excel would read "_x0041_" as "A".
_LOOKS_ESCAPED = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
_LOOKS_ACTIVE = ("=", "+", "-", "@", "#")  # a formula, or an error such as #N/A


class _Column(NamedTuple):
    heading: str
    values: list[Any]  # the last is None
    codes: NDArray[np.intp]  # each row's place among them


class _Styles(NamedTuple):
    quoted: int  # it stays text when the user edits it
    day: int
    moment: int


def to_xlsx(tables: Mapping[str, pd.DataFrame], *, progress: Progress = no_progress) -> bytes:
    """A workbook with a sheet per table.

    A text too long for a cell goes on in the next column, and a table too large for a sheet
    on the next sheet. Control characters, which the format cannot hold, become spaces.
    """
    frame, pages = io.BytesIO(), []
    with explain_write_errors(Path(tempfile.gettempdir())):  # where openpyxl keeps its sheets
        workbook = Workbook(write_only=True)
        workbook.properties.creator = "AspectLens"
        for done, (name, table) in enumerate(tables.items()):
            progress("Preparing the workbook", done, len(tables))
            for columns in _pages(table):
                sheet = workbook.create_sheet(_sheet_name(name, workbook.sheetnames))
                if columns:
                    pages.append((sheet, columns, _begin(sheet, columns)))
        workbook.save(frame)
    # A sheet learns its path as it is saved.
    return _filled(frame, {sheet.path[1:]: (own, styles) for sheet, own, styles in pages}, progress)


def _pages(table: pd.DataFrame) -> Iterator[list[_Column]]:
    for top in range(0, max(len(table), 1), _SHEET_ROWS - 1):
        rows = table.iloc[top : top + _SHEET_ROWS - 1]
        columns = [part for name, values in rows.items() for part in _columns(str(name), values)]
        for left in range(0, max(len(columns), 1), _SHEET_COLUMNS):
            yield columns[left : left + _SHEET_COLUMNS]


def _columns(name: str, values: pd.Series) -> Iterator[_Column]:
    if values.dtype == object:  # it may hold lists, and both 1 and True
        codes, distinct = np.where(values.isna(), -1, np.arange(len(values))), values.tolist()
    else:
        codes, found = values.factorize()
        if found.dtype == np.float32:  # or 0.9 would show as 0.899999976
            found = np.asarray(found).astype(str).astype(float)
        distinct = found.tolist()
    cells = [*map(_cell_value, distinct), None]
    heading, part = _cut(_cell_text(name))[0], 1
    while True:
        cut = [_cut(cell) if isinstance(cell, str) else (cell, None) for cell in cells]
        title = heading if part == 1 else f"{heading} (part {part})"
        yield _Column(title, [head for head, _ in cut], codes)
        cells, part = [rest for _, rest in cut], part + 1
        if not any(cells):
            return


def _cell_value(value: Any) -> Any:
    if isinstance(value, datetime) and value.year >= _FIRST_YEAR:
        naive = value.replace(tzinfo=None)
        return naive if naive.time() != datetime.min.time() else naive.date()
    if value is None or (isinstance(value, int | float) and math.isfinite(value)):
        return value
    return _cell_text(str(value)) or None


def _cell_text(text: str) -> str:
    return _LOOKS_ESCAPED.sub("_x005F_", _NOT_IN_XML.sub(" ", text.replace("\r\n", "\n")))


def _cut(text: str) -> tuple[str, str | None]:
    """As much as a cell holds, and the rest."""
    if len(text) <= _CELL_UNITS // 2:
        return text, None
    head = text[:_CELL_UNITS].encode("utf-16-le")[: 2 * _CELL_UNITS].decode("utf-16-le", "ignore")
    return head, text[len(head) :] or None


def _sheet_name(name: str, taken: Collection[str]) -> str:
    clean = _NOT_IN_NAMES.sub(" ", _NOT_IN_XML.sub(" ", name))
    used = {"history", *(other.casefold() for other in taken)}  # Excel keeps "History" for itself
    suffixes = ("", *(f" ({number})" for number in range(2, len(used) + 2)))
    names = ((clean[: _NAME_LENGTH - len(end)].strip("' ") or "table") + end for end in suffixes)
    return next(name for name in names if name.casefold() not in used)


def _begin(sheet: Any, columns: list[_Column]) -> _Styles:
    """All but the rows beneath the headings."""
    for number, (heading, values, codes) in enumerate(columns, start=1):
        longest = max(len(str(cell or "")) for cell in [heading, *(values[c] for c in codes[:200])])
        sheet.column_dimensions[get_column_letter(number)].width = min(max(longest, 6), 60) + 4
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{len(columns[0].codes) + 1}"
    sheet.append([_heading(sheet, column.heading) for column in columns])
    dates: list[Any] = [date.max, datetime.max]  # a cell takes its style from its value
    dated = (WriteOnlyCell(sheet, value) for value in dates)
    return _Styles(*(cell.style_id for cell in (_text_cell(sheet, ""), *dated)))


def _text_cell(sheet: Any, text: str) -> Any:
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"
    cell.quotePrefix = True
    return cell


def _heading(sheet: Any, name: str) -> Any:
    cell = _text_cell(sheet, name)
    cell.font = Font(name="Calibri", size=11, bold=True)
    cell.fill = PatternFill("solid", fgColor="E8EDF2")
    return cell


def _filled(
    frame: io.BytesIO, pages: Mapping[str, tuple[list[_Column], _Styles]], progress: Progress
) -> bytes:
    """The saved workbook, with the rows put into each sheet's XML."""
    content = io.BytesIO()
    done, total = 0, sum(len(columns[0].codes) for columns, _ in pages.values())
    with (
        zipfile.ZipFile(frame) as empty,
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as full,
    ):
        for path in empty.namelist():
            if path not in pages:
                full.writestr(path, empty.read(path))
                continue
            opening, closing = empty.read(path).split(_END_OF_ROWS)
            xml = bytearray(opening)
            for rows in _rows(*pages[path]):
                progress("Writing the workbook", done, total)
                xml += "".join(rows).encode()
                done += len(rows)
            xml += _END_OF_ROWS + closing
            full.writestr(path, xml)
    return content.getvalue()


def _rows(columns: list[_Column], styles: _Styles) -> Iterator[list[str]]:
    cells = (f'<c r="{get_column_letter(n)}{{0}}"{{{n}}}' for n in range(1, len(columns) + 1))
    template = f'<row r="{{0}}">{"".join(cells)}</row>'
    endings = [
        np.array([_ending(value, styles) for value in column.values], dtype=object)[column.codes]
        for column in columns
    ]
    for first in range(0, len(endings[0]), _ROWS_AT_ONCE):
        block = zip(*(own[first : first + _ROWS_AT_ONCE] for own in endings), strict=True)
        yield [template.format(number, *row) for number, row in enumerate(block, first + 2)]


def _ending(value: Any, styles: _Styles) -> str:
    """A cell's XML after its address."""
    if value is None:
        return "/>"
    if isinstance(value, str):
        style = f' s="{styles.quoted}"' if value.startswith(_LOOKS_ACTIVE) else ""
        return f'{style} t="inlineStr"><is><t xml:space="preserve">{escape(value)}</t></is></c>'
    if isinstance(value, date):
        number = styles.moment if isinstance(value, datetime) else styles.day
        return f' s="{number}"><v>{to_excel(value)}</v></c>'  # type: ignore[no-untyped-call]
    return f' t="b"><v>{value:d}</v></c>' if isinstance(value, bool) else f"><v>{value}</v></c>"
