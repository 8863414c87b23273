"""Counts and lists as they are written in a sentence."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    *first, last = list(items) or [""]
    # An item such as "food and drink" needs the serial comma to stay apart from the last one.
    comma = "," if any(f" {conjunction} " in item for item in (*first, last)) else ""
    return f"{', '.join(first)}{comma} {conjunction} {last}" if first else last


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
