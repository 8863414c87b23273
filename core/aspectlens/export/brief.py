"""The overview at the top of the report, whose numbers list their texts."""

import base64
from typing import Any

import numpy as np
import pandas as pd

from aspectlens.export.report_evidence import Section
from aspectlens.export.scope import ExportScope
from aspectlens.features.overview.markup import overview_html

_MOST_TEXTS = 60_000  # A report has no room for more.


def brief_section(scope: ExportScope) -> Section | None:
    if (overview := scope.overview) is None:
        return None
    first = pd.Index(scope.ids[:_MOST_TEXTS], dtype=object)
    numbers: list[Any] = [
        [number.counts, len(number.ids), _bits(first.isin(number.ids))]
        for number in overview.numbers
    ]
    html = (
        '<section id="brief"><p class="hint">Click a number for its texts. '
        f"To print this on one page, open brief.pdf.</p>{overview_html(overview, numbers=True)}"
        "</section>"
    )
    return Section(html, numbers)


def _bits(is_counted: Any) -> str:
    """A bit for each of the report's texts, which report_brief.js unpacks."""
    return base64.b64encode(np.packbits(is_counted).tobytes()).decode()
