"""Tables as CSV and Excel files, in which text is never run as a formula."""

import re

import pandas as pd

from aspectlens.figures.workbook import to_xlsx

__all__ = ["to_csv", "to_xlsx"]

_FORMULA_START = re.compile(r"[\0\t\r]|\s*[=+\-@＝＋－＠]")
_PLAIN_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def to_csv(table: pd.DataFrame) -> bytes:
    """UTF-8 with the byte order mark that Excel looks for. The index is left out.

    Text that a spreadsheet would run as a formula gets a leading apostrophe, as OWASP advises.
    """
    columns = {at: _guarded_column(values) for at, (_, values) in enumerate(table.items())}
    header = [_guarded(str(name)) for name in table.columns]
    text = pd.DataFrame(columns).to_csv(index=False, header=header, lineterminator="\r\n")
    return text.encode("utf-8-sig", errors="replace")


def _guarded_column(values: pd.Series) -> pd.Series:
    values = values.reset_index(drop=True)
    if values.dtype.kind in "biufMm":
        return values
    return values.astype(object).map(lambda value: _guarded(str(value)), na_action="ignore")


def _guarded(text: str) -> str:
    return f"'{text}" if _FORMULA_START.match(text) and not _PLAIN_NUMBER.fullmatch(text) else text
