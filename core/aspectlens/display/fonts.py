"""Find a font for every character of a user's text, and measure and wrap the result."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.textpath import text_to_path

from aspectlens.display.prose import cut_at_word

# Journals ask for Arial. Liberation Sans has its widths, and DejaVu Sans comes with Matplotlib.
TEXT_FAMILIES = ("Arial", "Liberation Sans", "Helvetica", "DejaVu Sans")
NO_GLYPH = "□"

_FIRST_FALLBACKS = (
    "DejaVu Sans",
    "Noto Sans CJK JP",
    "Arial Unicode MS",
    "Microsoft YaHei",
    "Yu Gothic",
    "Malgun Gothic",
    "Hiragino Sans",
)
# These draw placeholders or bitmaps, or put other shapes at a character's code.
_NO_FALLBACK = re.compile(r"last ?resort|color emoji|^cm|^STIX(Size|NonUni)|dings|^Symbol$", re.I)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")

_PARAGRAPH = re.compile(r"\S[^\r\n\u2028\u2029]*")
# A line may end after a space, a hyphen within a word, or a Chinese or Japanese character.
_UP_TO_LAST_BREAK = re.compile(
    r".*(?:[^\S\xa0](?=.)|(?<=\w\w)[-–/](?=\w)|[\u3001-\u9fff](?=\w))", re.DOTALL
)
_SPACE = re.compile(r"\s*")


def one_line(text: str) -> str:
    """The text with control characters as spaces, and without marks that have no shape."""
    return _INVISIBLE.sub("", _CONTROL.sub(" ", text))


def missing_glyphs(text: str) -> set[str]:
    """The characters that no installed font has."""
    return {character for character in one_line(text) if _family_of(character) is None}


def drawable(text: str) -> str:
    """The text on one line, with `NO_GLYPH` for each character that no installed font has."""
    return "".join(c if _family_of(c) else NO_GLYPH for c in one_line(text))


def font_for(text: str, size: float, *, bold: bool = False) -> FontProperties:
    """The text's font, with the fallbacks that it needs. `text` must be `drawable`."""
    main, *others = _installed()
    needed = set(map(_family_of, text))
    # In SVG, "sans-serif" becomes all of TEXT_FAMILIES, for readers who lack the main one.
    families = [main, "sans-serif", *(family for family in others if family in needed)]
    return FontProperties(family=families, size=size, weight="bold" if bold else "normal")


@lru_cache(maxsize=20_000)
def width_of(text: str, size: float, bold: bool = False) -> float:
    """The text's advance width in points."""
    # Matplotlib measures only the ink. Set between two bars, spaces and side bearings count too.
    return _ink_width(f"|{drawable(text)}|", size, bold) - _ink_width("||", size, bold)


def shortened(text: str, room: float, size: float, *, bold: bool = False) -> str:
    """The text, or as many of its words as fit with an ellipsis."""
    if fitting(text, room, size, bold=bold) == len(text):
        return text
    return cut_at_word(text, fitting(text, room - width_of("…", size, bold), size, bold=bold))


def fitting(text: str, room: float, size: float, *, bold: bool = False) -> int:
    """How many of the first characters fit into `room` points."""
    low, high = 0, min(len(text), int(max(room, 0) / size * 6))  # No letter is under 1/6 em.
    if width_of(text[:high], size, bold) <= room:
        return high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if width_of(text[:middle], size, bold) <= room else (low, middle)
    return low


def wrap(text: str, room: float, size: float, *, bold: bool = False) -> Iterator[tuple[int, int]]:
    """The start and end of each line. A word wider than `room` points is broken."""
    window = int(room)  # more characters than any line holds
    for paragraph in _PARAGRAPH.finditer(text):
        start, stop = paragraph.span()
        while start < stop:
            ahead = text[start : min(stop, start + window)]
            length = _line_length(ahead, max(fitting(ahead, room, size, bold=bold), 1))
            yield start, start + len(ahead[:length].rstrip())
            space = _SPACE.match(text, start + length, stop)
            start = space.end() if space else stop


def is_right_to_left(character: str) -> bool:
    return unicodedata.bidirectional(character) in ("R", "AL")


@cache
def is_truetype(family: str) -> bool:
    """False for a font with PostScript outlines, such as Noto Sans CJK."""
    profile = get_font(findfont(FontProperties(family=[family]))).get_sfnt_table("maxp")
    return profile is not None and profile["version"] == (1, 0)


@lru_cache(maxsize=64)
def _ink_width(text: str, size: float, bold: bool) -> float:
    font = font_for(text, size, bold=bold)
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])


@cache
def _installed() -> list[str]:
    """The main family, then the others in the order in which they are tried."""
    upright = [font for font in fontManager.ttflist if font.style == "normal"]
    regular = {font.name for font in upright if font.weight in (400, "normal")}
    names = {name for name in regular if not _NO_FALLBACK.search(name)}
    main = next(family for family in TEXT_FAMILIES if family in names)
    preferred = [family for family in _FIRST_FALLBACKS if family in names]
    return list(dict.fromkeys([main, *preferred, *sorted(names)]))


@cache
def _family_of(character: str) -> str | None:
    """The first family that has the character. Surrogates and private-use codes have none."""
    if unicodedata.category(character) in ("Cs", "Co") or character in "\ufffe\uffff":
        return None
    return next((name for name in _installed() if ord(character) in _code_points(name)), None)


@cache
def _code_points(family: str) -> frozenset[int]:
    try:
        path = findfont(FontProperties(family=[family]), fallback_to_default=False)
        return frozenset(get_font(path).get_charmap())
    except (OSError, RuntimeError, ValueError):  # A damaged font must not stop a figure.
        return frozenset()


def _line_length(ahead: str, fits: int) -> int:
    """Where to break a text whose first `fits` characters fit on the line."""
    if fits == len(ahead) or ahead[fits].isspace():
        return fits
    if line := _UP_TO_LAST_BREAK.match(ahead, 0, fits + 1):
        return line.end()
    while fits > 1 and unicodedata.combining(ahead[fits]):
        fits -= 1
    return fits
