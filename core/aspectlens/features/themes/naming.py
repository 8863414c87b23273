"""Name a theme in its customers' words: by a short clause, or else by a phrase from a long one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count

import numpy as np

from aspectlens._util.arrays import Floats, Indices
from aspectlens.features.themes.wordings import Wordings
from aspectlens.text.stop_words import NEGATION, is_content_word, is_edge_stop_word

_CLAUSES_CONSULTED, _CLAUSES_CUT = 60, 5
_SHORT, _USUAL_LENGTH, _TOO_LONG, _LONGEST = 6, 20, 34, 42  # in characters
_LENGTH_COST = 0.005  # in cosine, for each character beyond the usual length
_USE_GAIN = 0.025  # for each doubling of the texts that use a wording
_OPENING_GAIN = 0.04  # A clause that opens its sentence is more often whole.
_CLARITY_GAIN = 0.15  # for each of the probabilities of its sentiment and of a known point
_ODD, _ODD_COST = re.compile(r"[\d?(\"&]|\b(?:bit|little|tad|seems?)\b"), 0.05
_PHRASE_WORDS = range(2, 7)
_WIDE = re.compile(
    r"[\u2e80-\ud7af]"
)  # A character of these scripts says as much as three letters.
_OPENING = re.compile(
    r"^(?:\W+|(?:but|and|also|however|unfortunately|sadly|just|so,|well,|plus|then|yes|overall|cons?"
    r"|pros?|update|the(?= \w+ (?:is|was|are|were)\b)|i (?:think|thought|found|felt)(?: that)?"
    r"|(?:it|this|they|these)(?:['’](?:s|re)| (?:is|was|are|were))(?= \w))\b[ ,:]*)+",
    re.IGNORECASE,
)
_CLOSING = re.compile(
    r"(?:,? (?:though|however|too|as well|and|also)|[\s,.:;!(-])+$", re.IGNORECASE
)
_SETS_THE_SENSE = re.compile(rf"{NEGATION.pattern}|\b(?:wish|could|should|hardly)\b", re.IGNORECASE)


def name_themes(
    wordings: Wordings, members: Sequence[Indices], centers: Floats, taken: set[str]
) -> list[str]:
    """A name for each theme, given its wordings. `taken` gains them, in lower case."""
    choices = [
        _whole_clauses(wordings, own, one) for own, one in zip(members, centers, strict=True)
    ]
    if not wordings.reader.is_multilingual:
        _add_phrases(wordings, choices, centers)
    names = []
    for own in choices:
        ranked = [_shortened(name) for name in sorted(own, key=lambda name: (-own[name], name))]
        numbered = (f"{ranked[0]} ({number})" for number in count(2))
        names.append(next(one for one in chain(ranked, numbered) if one.casefold() not in taken))
        taken.add(names[-1].casefold())
    return names


def _whole_clauses(wordings: Wordings, members: Indices, center: Floats) -> dict[str, float]:
    """The theme's most central clauses, each with its merit as a name."""
    clarity = wordings.scores[members] + wordings.known[members]
    opens = np.array([wordings.texts[at][:1].isupper() for at in members])
    fits = wordings.vectors[members] @ center + _CLARITY_GAIN * clarity + _OPENING_GAIN * opens
    best: dict[str, float] = {}
    uses: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for at in np.argsort(-fits, kind="stable")[:_CLAUSES_CONSULTED]:
        name = _tidied(wordings.texts[members[at]])
        name = spellings.setdefault(name.casefold(), name)
        best.setdefault(name, float(fits[at]))
        uses[name] += max(int(wordings.counts[members[at]]), 1)
    return {
        name: fit + _USE_GAIN * np.log2(uses[name]) - _excess(name) for name, fit in best.items()
    }


def _add_phrases(wordings: Wordings, choices: list[dict[str, float]], centers: Floats) -> None:
    """A phrase gets only half the gain for clarity, since cutting may turn the sense around."""
    pairs = [
        (theme, phrase)
        for theme, own in enumerate(choices)
        if _length(max(own, key=own.__getitem__)) > _TOO_LONG
        for clause in list(own)[:_CLAUSES_CUT]
        for phrase in _phrases(clause)
    ]
    reader = replace(wordings.reader, careful=0)
    vectors = reader.read([phrase for _, phrase in pairs]).vectors(reader.kind)
    for (theme, phrase), vector in zip(pairs, vectors, strict=True):
        merit = float(vector @ centers[theme]) + _CLARITY_GAIN - _excess(phrase)
        choices[theme].setdefault(phrase, merit)


def _phrases(clause: str) -> Iterator[str]:
    """Runs of words that start and end well, and that keep any negation before their end."""
    words = clause.split()
    for size in _PHRASE_WORDS:
        for first in range(len(words) - size + 1):
            run = words[first : first + size]
            phrase, last = " ".join(run), run[-1].strip(",.;:").lower()
            is_whole = not is_edge_stop_word(run[0]) and is_content_word(last)
            if (
                is_whole
                and not re.search(r"[,;:()\"]\s", phrase)
                and not _SETS_THE_SENSE.search(" ".join(words[:first]))
            ):
                yield _tidied(phrase)


def _tidied(text: str) -> str:
    name = _CLOSING.sub("", _OPENING.sub("", text)) or text
    if name.isupper() or name.istitle():
        name = re.sub(r"\bi\b", "I", name.lower())
    return name[:1].upper() + name[1:]


def _length(name: str) -> int:
    return len(name) + 2 * len(_WIDE.findall(name))


def _excess(name: str) -> float:
    length = _length(name)
    oddities = bool(_ODD.search(name)) + (length < _SHORT)
    return (
        _LENGTH_COST * max(length - _USUAL_LENGTH, 0) + _ODD_COST * oddities + (length > _LONGEST)
    )


def _shortened(name: str) -> str:
    if len(name) <= _LONGEST:
        return name
    return (name[:_LONGEST].rpartition(" ")[0] or name[: _LONGEST - 1]) + "…"
