"""Counts and lists as they are written in a sentence."""

from collections.abc import Iterable

_LONGEST_WORD = 24


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    *first, last = list(items) or [""]
    # An item such as "food and drink" needs the serial comma to stay apart from the last one.
    comma = "," if any(f" {conjunction} " in item for item in (*first, last)) else ""
    return f"{', '.join(first)}{comma} {conjunction} {last}" if first else last


def room_for_only(*sides: tuple[str, int, int, str]) -> str:
    """A caption's sentence on what a page leaves out. A side is as in ("first", 5, 8, "rows")."""
    parts = [f"the {which} {n:,} of {of:,} {noun}" for which, n, of, noun in sides if n < of]
    return f" There is room for only {listed(parts)}; the table has them all." * bool(parts)


def sentence_case(name: str) -> str:
    """A name as a title starts with it. One with capitals of its own, such as pH, is left alone."""
    return name.capitalize() if name.islower() else name


def abridged(text: str, longest: int) -> str:
    """The text, or as many of its words as have room before an ellipsis."""
    return text if len(text) <= longest else cut_at_word(text, longest - 1)


def cut_at_word(text: str, length: int) -> str:
    """The whole words within `length` characters, and an ellipsis. Only a very long word is cut."""
    last_space = text.rfind(" ", 0, length + 1)
    end = last_space if last_space > 0 and length - last_space < _LONGEST_WORD else length
    return text[:end].rstrip(" ,;:") + "…"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
