"""A record as the report of a study: its sentences, and the part that each plays.

Section headings decide the parts where an abstract has them. Otherwise everything before the first
statement of an aim or a method is background.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from aspectlens.text.headings import find_headings
from aspectlens.text.sentences import split_sentences

TITLE, CREDIT = "title", "credit"  # A credit follows a title, as in "The TRACE Study Group."
BACKGROUND, AIM, METHODS = "background", "aim", "methods"
RESULTS, CONCLUSION = "results", "conclusion"
OWN_WORK = frozenset({TITLE, AIM, METHODS, RESULTS})

_SECTIONS = {"background": BACKGROUND, "method": METHODS, "result": RESULTS}
_NAMES_THE_AIM = re.compile(r"objective|aim|purpose|goal|hypothes", re.IGNORECASE)
_OPENS_METHODS = re.compile(r"(?:\w+ and )?methods?:? \d")
_CREDIT = re.compile(
    r"\b(?:Group|Groups|[Ii]nvestigators|[Rr]esearchers|Committee|Collaborators|study group)\b"
)
_AIM = re.compile(
    r"^to [a-z]+ |\b(?:aims?|purposes?|objectives?|goals?)\b.{0,70}\b(?:was|were|is|are|:) ?to\b"
    r"|\b(?:aimed|sought|designed|undertaken|conducted|performed|undertook|set out) to\b"
    r"|\b(?:we|authors)(?: \w+ly| therefore| also| have)? (?:\w+ed|report|present|describe|compare"
    r"|examine|investigate|evaluate|assess|did|undertook|sought)\b"
    r"|\b(?:this|present|current|our)(?: [\w,-]+){0,6}? (?:study|trial|analysis|paper|report"
    r"|article|investigation|substudy|review)\b(?! (?:was|is) supported)"
    r"|\b(?:study|trial) was (?:performed|conducted|carried out|undertaken|done)\b"
    r"|\b(?:was|were) (?:\w+ly )?(?:compared|evaluated|investigated|studied|assessed|examined"
    r"|tested)\b"
)
_METHOD = re.compile(
    r"\brandomly\b|\b(?:were|was|we|been) (?:\w+ )?(?:randomi[sz]ed|enrolled|recruited|assigned"
    r"|allocated|included|treated|given|entered|divided|measured|followed|administered)\b"
    r"|\b(?:received|underwent|participated|completed|entered)\b|\bn ?= ?\d"
    r"|^(?:in )?(?:an? )?(?:[\w-]+,? ){0,4}(?:randomi[sz]ed|double[- ]blind|cross-?over)\b"
    r"(?!.*\b(?:trials|studies|shown|showed|demonstrated)\b)"
    r"|\b(?:primary|main|secondary) (?:\w+ )?(?:outcome|end[ -]?point)s? (?:\w+ )?(?:was|were)\b"
    r"|^(?:a total of )?\d[\d,]* (?:[\w-]+ ){0,3}(?:patients|women|men|children|subjects)\b"
    r"|\b(?:in|of) \d+ (?:[\w-]+ ){0,4}(?:patients|women|men|children|subjects|volunteers)\b"
)
_RESULT = re.compile(
    r"\bp ?(?:[<=>≤]|less)|\bsignificant|\b95 ?(?:%|percent)|\b(?:hazard|odds|risk) ratio"
    r"|\b(?:was|were) (?:\w+ )?(?:similar|higher|lower|greater|reduced|increased|observed|seen)\b"
    r"|\bno differences?\b|\bdid not\b|% (?:vs|versus|and|in|of|with)\b"
    r"|\b(?:decreased|increased|reduced|improved|fell|rose|occurred) (?:in|by|from|the)\b"
)
_ALLOCATED = re.compile(r"\brandomly\b|\b(?:were|we) (?:\w+ )?(?:randomi[sz]ed|enrolled|assigned)")
_CONCLUDING = re.compile(
    r"^(?:in conclusion|in summary|thus|we conclude|it is concluded)\b"
    r"|^(?:these|our|the|this) (?:\w+ )?(?:results?|data|findings?|study|observations) "
    r"(?:\w+ )?(?:suggest|indicate|show|support|demonstrate|confirm)"
)
_EARLIER_WORK = re.compile(
    r"\b(?:previous(?:ly)?|recent(?:ly)?|earlier|ha(?:s|ve) (?:been )?(?:shown|demonstrated))\b"
)
_PLAIN = str.maketrans("\xa0\u2005\u2009\u200a\u202f‐‑İ", "     --i")


class Phrase(NamedTuple):
    """A value as it is shown, and the words of the title or the text that it was read from."""

    text: str
    field: str
    start: int
    end: int


class Sentence(NamedTuple):
    field: str
    start: int
    end: int
    part: str
    lower: str  # its words in lower case, at the same offsets

    def phrase(self, text: str, start: int, end: int) -> Phrase:
        """A phrase at offsets that count from the start of this sentence."""
        return Phrase(text, self.field, self.start + start, self.start + end)


class Report:
    def __init__(self, title: str, text: str) -> None:
        self.fields = {"title": title, "text": text}
        self.sentences = [*_title_sentences(title), *_text_sentences(text, bool(title.strip()))]

    @cached_property
    def _starts(self) -> list[tuple[bool, int]]:
        return [(one.field == "text", one.start) for one in self.sentences]

    def sentence_at(self, field: str, offset: int) -> Sentence:
        return self.sentences[max(bisect_right(self._starts, (field == "text", offset)) - 1, 0)]

    def written(self, sentence: Sentence) -> str:
        return self.fields[sentence.field][sentence.start : sentence.end]

    def within(self, *parts: str) -> list[Sentence]:
        return [one for one in self.sentences if one.part in parts]


def lower_in_place(text: str) -> str:
    """Lower case with plain spaces and hyphens, and with every offset as it was."""
    return text.lower() if text.isascii() else text.translate(_PLAIN).lower()


def title_line(text: str) -> int:
    """The length of a first line that serves as the text's title, or else 0."""
    line, _, rest = text[:2_000].partition("\n")
    is_abstract = rest[:1].islower() or re.match(r"(?i)(?:background|objective|aim)s?\b ?:", line)
    return len(line) if len(line) < 400 and rest.strip() and not is_abstract else 0


def _title_sentences(title: str) -> Iterator[Sentence]:
    is_credit = False
    for index, (start, end) in enumerate(split_sentences(title)):
        is_credit = is_credit or bool(index and _CREDIT.search(title, start, end))
        part = CREDIT if is_credit else TITLE
        yield Sentence("title", start, end, part, lower_in_place(title[start:end]))


def _text_sentences(text: str, has_title: bool) -> Iterator[Sentence]:
    first = 0 if has_title else title_line(text)
    for sentence in _title_sentences(text[:first]):
        yield sentence._replace(field="text")
    sections = _sections(text, first)
    for section, opening, closing in sections:
        edges = split_sentences(text[opening:closing])
        part = BACKGROUND
        for index, (start, end) in enumerate(edges):
            start, end = opening + start, opening + end
            lower = lower_in_place(text[start:end])
            is_first = not (has_title or first or section or index)
            if is_first and len(edges) + len(sections) > 2 and _is_like_a_title(lower):
                yield Sentence("text", start, end, TITLE, lower)
                continue
            if section:
                part = _part_in(section, part, lower, is_last=index == len(edges) - 1)
            else:
                part = _next_part(part, lower, index, len(edges))
            yield Sentence("text", start, end, part, lower)


def _sections(text: str, first: int) -> list[tuple[str, int, int]]:
    """Part, start and end of each section. What stands before any heading has the part ""."""
    sections, part, start = [], "", first
    for heading in find_headings(text):
        if heading.start >= start:
            sections.append((part, start, heading.start))
            part, start = _SECTIONS.get(heading.section, CONCLUSION), heading.end
            if part == BACKGROUND and _NAMES_THE_AIM.search(text, heading.start, heading.end):
                part = AIM
            start += text.startswith(":", start)
    return [*sections, (part, start, len(text))]


def _part_in(section: str, last: str, lower: str, is_last: bool) -> str:
    if section in (BACKGROUND, AIM):
        # The next heading may be missing, or may not have been recognized.
        if last == METHODS or _ALLOCATED.search(lower) or _OPENS_METHODS.match(lower):
            return METHODS
        return AIM if _AIM.search(lower) or (section == AIM and is_last) else BACKGROUND
    # "Methods and results" begins with the methods.
    is_method = section == RESULTS and _METHOD.search(lower) and not _RESULT.search(lower)
    return METHODS if is_method else section


def _is_like_a_title(lower: str) -> bool:
    return not re.search(r"\b(?:is|are|was|were|has|have|may|can|we|remains?)\b|^to ", lower)


def _next_part(last: str, lower: str, index: int, count: int) -> str:
    if last == CONCLUSION or (index and _CONCLUDING.search(lower)):
        return CONCLUSION
    if last == BACKGROUND:
        if _EARLIER_WORK.search(lower) and not re.search(r"\b(?:this|present|we)\b", lower):
            return METHODS if _ALLOCATED.search(lower) else BACKGROUND
        if _METHOD.search(lower):
            return METHODS
        if _AIM.search(lower):
            return AIM
        return RESULTS if index > 1 and re.search(r"\bp ?[<=]|\b95 ?%", lower) else BACKGROUND
    if _ALLOCATED.search(lower):
        return METHODS
    if last == RESULTS and index == count - 1 and not re.search(r"\bp ?[<=>]|\d ?%", lower):
        return CONCLUSION
    if last == RESULTS or _RESULT.search(lower):
        return METHODS if last != RESULTS and _METHOD.search(lower) and index < 4 else RESULTS
    return AIM if last == AIM and _AIM.search(lower) and not _METHOD.search(lower) else METHODS
