"""Reword the clinical names that cutting a highlight into terms would break."""

import re

from aspectlens.text.stop_words import FUNCTION_WORDS

_SITE = rf"(?!(?:{'|'.join(sorted(FUNCTION_WORDS))})\b)[a-z]+"
_NUMBERED = "interleukin|omega|trisomy|peptide|cox|cyclooxygenase"
_LOCATED = "cancer|carcinoma|tumor|tumour|neoplasm|arthritis|fracture|cirrhosis"
_NO_UNIT = r"(?![.,]\d| ?(?:[mµμ]c?g\b|i?u\b|unit|ml\b))"
# Each rule is tried only on phrases that have its cue, which is much quicker to look for.
_RULES = (
    # A drug's code, such as MK-421 or LY 188011, is no dose.
    (r"-\d{3}", rf"\b((?-i:[A-Z])[a-z]{{0,4}})-(?!\d+00\b)(\d{{3,}}[a-z]?)\b{_NO_UNIT}", r"\1\2"),
    (r" \d{4}", rf"\b((?-i:[A-Z]{{1,4}})) (?!\d+0\b)(\d{{4,}}[a-z]?)\b{_NO_UNIT}", r"\1\2"),
    # Interferon beta-1a and beta-1b are compared with each other.
    (r"\d[ab]\b", r"\b(alfa|alpha|beta|gamma|[αβγ])[ -](\d[ab])\b", r"\1\2"),
    ("5fu", r"\b5FU\b", "5-FU"),
    ("vitamin", rf"\b(vitamin [bdk])[ -](\d\d?)\b{_NO_UNIT}", r"\1\2"),
    (_NUMBERED, rf"\b({_NUMBERED}) (\d\d?)\b", r"\1-\2"),
    ("diabet", r"\b(diabetes(?: mellitus)?),? \(?(type[ -](?:[12]|ii?))\b", r"\2 \1"),
    (
        "diabet",
        r"\b(type[ -][1i]) (and|or) (?:type[ -])?(2|ii) (diabet\w+)",
        r"\1 \4 \2 type \3 \4",
    ),
    (_LOCATED, rf"\b(\w*(?:{_LOCATED})s?) of (?:the )?({_SITE}(?: {_SITE})?)\b", r"\2 \1"),
    # A term cannot start with a letter, and "related" would cut the last name in two.
    ("peptide", r"\bC[ -]peptide\b", "connecting peptide"),
    ("natriuretic", r"\bB[ -]type (?=natriuretic)", "brain "),
    ("related", r"\bhealth[ -]related (?=quality)", ""),
    ("positive and", r"\bpositive and negative (?:syndrome|symptom) scale\b", "PANSS"),
    ("ontario", r"western ontario and mcmaster(?: universit\w+| \w*arthritis| index)*", "WOMAC"),
    ("hospital anx", r"\bhospital anxiety and depression scale\b", "HADS"),
    ("under the", r"\bareas? under the (?:[\w/-]+ ){0,4}?curves?\b", "AUC"),
    # "Fall" is a filler, since a fall in something is no outcome.
    ("falls", r"\bfalls\b(?! (?:in|of|from|by|to)\b)", "falling"),
    ("lower back", r"\blower back\b", "low back"),
    (" due to", " due to ", " from "),
)
_REWORDINGS = [(re.compile(cue), re.compile(old, re.IGNORECASE), new) for cue, old, new in _RULES]
# A systematic chemical name, such as N-(4-hydroxyphenyl)acetanilide, has locants or inner brackets.
_CHEMICAL = re.compile(r"\d'*,\d'*-|\w-\(\d|yl\)-?\w|[a-z]-\d'*-[a-z]+yl|\d'-")
_SHORTEST_CHEMICAL = 12  # letters
_NO_WORD = re.compile(r"\W+")
_ANY_CUE = re.compile("|".join(cue for cue, *_ in _RULES))


def tidy_names(phrase: str) -> str:
    if ("-" in phrase or ")" in phrase) and _CHEMICAL.search(phrase):
        phrase = " ".join(map(_as_one_word, phrase.split()))
    if _ANY_CUE.search(lowered := phrase.lower()):
        for cue, pattern, replacement in _REWORDINGS:
            if cue.search(lowered):
                phrase = pattern.sub(replacement, phrase)
    return phrase


def _as_one_word(chunk: str) -> str:
    if not _CHEMICAL.search(chunk) or sum(map(str.isalpha, chunk)) < _SHORTEST_CHEMICAL:
        return chunk
    return _NO_WORD.sub("_", chunk).strip("_") + ("," if chunk[-1] in ",;." else "")
