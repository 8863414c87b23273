"""Say which texts a filter keeps, for whatever is made under it."""

from collections.abc import Mapping
from typing import Any

from aspectlens.display.prose import listed


def filter_in_words(query: str, aspect: str | None, where: Mapping[str, Any], *more: str) -> str:
    """The arguments are those of `Study.filter`. With no filter, this is empty."""
    search = f"search for “{query.strip()}”{f' within {aspect}' if aspect else ''}"
    columns = (f"{name} {_wanted(values)}" for name, values in where.items())
    return "; ".join(filter(None, [search if query.strip() else "", *columns, *more]))


def _wanted(values: Any) -> str:
    if not isinstance(values, tuple):
        return f"is {listed(map(str, values), 'or')}"
    low, high = (f"{end:.12g}" if isinstance(end, float) else str(end) for end in values)
    return f"is {low}" if low == high else f"from {low} to {high}"
