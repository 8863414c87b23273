"""The table of study characteristics as files. Each function's name is its file's suffix."""

import pandas as pd

from aspectlens.display.coverage import Coverage
from aspectlens.export.csv import to_csv
from aspectlens.export.docx import to_docx
from aspectlens.export.xlsx import to_xlsx
from aspectlens.features.characteristics.table_one import TableOne

# Study, report, design, participants, population, intervention, comparator and outcomes.
_WIDTHS = (8, 17, 9, 10, 14, 13, 13, 19)


def csv(table: TableOne, coverage: Coverage | None = None) -> bytes:
    return to_csv(coverage.stated_in(table.table) if coverage else table.table)


def xlsx(table: TableOne, coverage: Coverage | None = None) -> bytes:
    notes = pd.DataFrame({"Notes": [table.caption, _note(table, coverage)]})
    return to_xlsx({"Table 1": table.printed(), "Notes": notes})


def docx(table: TableOne, coverage: Coverage | None = None) -> bytes:
    return to_docx(table.printed(), table.caption, _note(table, coverage), _WIDTHS)


def _note(table: TableOne, coverage: Coverage | None) -> str:
    return f"{table.note} {coverage}" if coverage and coverage.filter else table.note


FORMATS = {"csv": csv, "xlsx": xlsx, "docx": docx}
