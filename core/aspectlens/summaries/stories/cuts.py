"""Shorter forms of a title that are still English.

There is no parser to ask, so the rules drop only what punctuation or a function word marks as
optional. They keep negations, conditions and the source of a claim, and never add a word.
"""

import re
from collections.abc import Iterator

from aspectlens.summaries.stems import NEGATION, carries_content


def _one_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(words.split())})\b", re.IGNORECASE)


_FEWEST_WORDS = 4
_BREAK = re.compile(r"(?<=[:;?!])\s+|\s+(?:[-–—|]|--)\s+|(?<=[a-z]{4}\.)\s+(?=[A-Z])")
_DATELINE = re.compile(r"^(?:[A-Z][A-Z. ,]+)?\(\w+\)\s*[-–—]*\s*|^[A-Z][A-Z. ,]{4,} [-–—]+ ")
_CONJUNCTION = _one_of("after although amid because before despite following when which while")
_PHRASE_OPENER = _one_of(
    "across ahead among and as at by during for from in on over since with within"
)
_QUALIFIER = _one_of(
    "if unless until except only false(ly)? fake untrue says? said claims? alleges? according"
)
_VERB = _one_of(r"[a-z]{2,}(?:[^\Wsu]s|ed) is are was were has have had will would can could to")
# A word with such an ending usually needs what follows: "contending with", "sweeping, new".
_UNFINISHED = re.compile(r"(?:ing|ed|ly|ive|ous|ful|ble|est|['’]s)$", re.IGNORECASE)
_NEEDS_PHRASE = _one_of(
    "patients subjects participants people adults children women men depends? rel(y|ies) focus(es)?"
)
_NEEDS_CLAUSE = _one_of("years? months? weeks? days? hours? minutes?")  # "20 years after ..."
_SUBORDINATOR = _one_of("if unless when while after although as because before despite")
# These promise a second half: "between A and B", "a comparison of A with B".
_PAIRED = _one_of(r"between both either more less fewer as so from than compar\w+ combin\w+")
_DAY = r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
_ASIDES = re.compile(
    rf" on {_DAY}(?: (?:morning|afternoon|evening|night))?(?!['’\w])"
    rf"|(?<=ed) {_DAY}(?: (?:morning|afternoon|evening|night))?(?= [a-z])"
    r"| \([^()]*\)"
)
_QUOTED = re.compile(r"""“[^”]*”|"[^"]*"|(?<!\w)[‘'].*?[’'](?!\w)|\([^()]*\)|\[[^][]*\]""")


def shorter_forms(title: str) -> list[str]:
    """The title itself comes first."""
    whole = " ".join((_DATELINE.sub("", title) or title).split())
    forms = [form for part in _parts(whole) for form in (part, *_beginnings(part))]
    forms += [_without_asides(form) for form in forms]
    kept = [whole, *(form for form in forms if len(form.split()) >= _FEWEST_WORDS)]
    return list(dict.fromkeys(map(_tidied, kept)))


def _hiding_quotes(text: str) -> str:
    """The same length, with nothing to cut at inside quotes or brackets."""
    return _QUOTED.sub(lambda quote: "q" * len(quote[0]), text)


def _may_go(text: str) -> bool:
    return not (_QUALIFIER.search(text) or NEGATION.search(text))


def _parts(title: str) -> Iterator[str]:
    yield title
    for edge in _BREAK.finditer(_hiding_quotes(title)):
        head, tail = title[: edge.start()], title[edge.end() :]
        if _may_go(tail):
            yield head
        # What opens a title may be its speaker, as in "Lanny Davis: ...", but a quote is not.
        if _QUOTED.fullmatch(head.rstrip(":")):
            yield tail


def _beginnings(part: str) -> Iterator[str]:
    if _SUBORDINATOR.match(part):  # the main clause is still to come
        return
    hidden = _hiding_quotes(part)
    words = list(re.finditer(r"\S+", hidden))
    verbs = (at for at, word in enumerate(words) if at and _VERB.fullmatch(word[0].strip(",:")))
    verb = next(verbs, len(words))
    for at in range(verb + 2, len(words)):
        last, following = words[at - 1][0].rstrip(","), words[at][0]
        head, tail = part[: words[at - 1].end()], part[words[at].start() :]
        if not carries_content(last) or not _may_go(tail) or NEGATION.search(head):
            continue
        if words[at - 2][0].endswith(",") and _VERB.fullmatch(last):  # "halts ban, rules on ..."
            continue
        opens_clause = _CONJUNCTION.fullmatch(following) and not _NEEDS_CLAUSE.fullmatch(last)
        opens_phrase = head.endswith(",") or _PHRASE_OPENER.fullmatch(following)
        complete = not (
            _UNFINISHED.search(last) or _NEEDS_PHRASE.fullmatch(last) or _PAIRED.search(head)
        )
        if opens_clause or (opens_phrase and complete):
            yield head


def _without_asides(form: str) -> str:
    return _ASIDES.sub(lambda aside: "" if _may_go(aside[0]) else aside[0], form)


def _tidied(form: str) -> str:
    if not re.search(r"\.[A-Za-z]\.$", form):  # "U.S." keeps its stop
        form = form.rstrip(" ,;:.-–—|") or form
    first = form.partition(" ")[0]
    return form[0].upper() + form[1:] if first.islower() else form  # but not "iPhone"
