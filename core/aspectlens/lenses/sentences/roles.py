"""Find the sentences of an abstract, and the roles that its section headings give them."""

import re
from typing import NamedTuple

from aspectlens.text.sentences import split_sentences

ASPECTS = ["background", "method", "result"]
UNKNOWN = -1  # no heading gives the sentence's aspect
NONE = -2  # a heading such as FUNDING says that it has no aspect

# Stored lenses read by these headings, so they must not follow changes to `text.headings`.
_HEADING_WORDS = {
    0: "background introduction context importance rationale motivation objectives? aims? "
    "purposes? goals? hypothes[ie]s",
    1: "methods? methodology design approach settings? participants patients subjects animals "
    "materials? interventions? measures? measurements? procedures? analys[ie]s sources selection "
    "extraction criteria eligibility population",
    2: "results? findings conclusions? interpretation discussion implications significance "
    "limitations? originality",
    NONE: "funding registration supplementary keywords copyright availability",
}
_NAMES = {
    aspect: re.compile(rf"\b({'|'.join(words.split())})\b", re.IGNORECASE)
    for aspect, words in _HEADING_WORDS.items()
}
_LINKS = "and of the study main key data primary secondary outcomes? research trial clinical "
_LINKS += "principal statistical experimental relevance value practical search electronic"
_KNOWN_WORD = f"(?i:{'|'.join(' '.join([*_HEADING_WORDS.values(), _LINKS]).split())})"
# "Main results: ..." has a colon. "RESULTS Of 40 ..." and "Results. Of 40 ..." have none.
_HEADING = re.compile(
    r"(?:^|(?<=[\n.!?)\]]))[^\S\n]{0,3}(?=[A-Z])(?:"
    rf"{_KNOWN_WORD}(?:[ ,/&]{{1,3}}{_KNOWN_WORD}){{0,6}}(?: ?[:.—]|(?=\n))"
    r"|[A-Z][A-Z ,/&]{1,60}[A-Z](?::|(?= [A-Z][a-z ]| \d))"
    r")"
)


class Sentence(NamedTuple):
    """A sentence's offsets in its text, and the aspect that its section's heading gives it."""

    start: int
    end: int
    aspect: int  # a position in ASPECTS, UNKNOWN or NONE


def find_sentences(text: str) -> list[Sentence]:
    """The sentences in order. The headings themselves are in none of them."""
    headings = [(0, 0, UNKNOWN)]
    for match in _HEADING.finditer(text):
        named = [aspect for aspect, name in _NAMES.items() if name.search(match[0])]
        if named:
            aspect = NONE if NONE in named else named[0] if len(named) == 1 else UNKNOWN
            headings.append((*match.span(), aspect))
    # One heading alone, such as an opening "Purpose:", does not tell where its section ends.
    is_structured = sum(aspect != NONE for *_, aspect in headings[1:]) > 1
    ends = [*(start for start, *_ in headings[1:]), len(text)]
    return [
        Sentence(first + start, first + end, aspect if is_structured or aspect == NONE else UNKNOWN)
        for (_, first, aspect), last in zip(headings, ends, strict=True)
        for start, end in split_sentences(text[first:last])
    ]
