"""The user's screening marks, as a study keeps them: [id, mark] pairs, earliest first."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

MARKS = "marks"
KEEP, DROP, UNREAD = "keep", "drop", "unread"


def mark_column(edits: Mapping[str, Any], table: pd.DataFrame) -> pd.Series | None:
    """Each record's mark, or None if nothing is marked. A duplicate has its original's."""
    if not (marks := dict(edits.get(MARKS, []))):
        return None
    originals = table["duplicate_of"].where(table["duplicate_of"] != "", table["id"])
    return originals.map(marks).fillna(UNREAD).astype("str")
