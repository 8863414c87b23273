"""Check a generated sentence against the sentences that the model was given.

The check compares words, not meanings: it flags a fair paraphrase, and passes a sentence that
keeps its source's words but swaps who did what.
"""

import re
from collections.abc import Sequence

from aspectlens.summaries.stems import NEGATION, content_stems

_LEAST_SHARE = 0.75
_NEGATED_WORDS = 3
_CLAUSE_END = re.compile(r"[,;:.!?]|\bbut\b")
_MOST_NAMED = 5


def closest_source(sentence: str, sources: Sequence[str]) -> tuple[int, str]:
    """The source with the most of the sentence's words, and what is amiss: "" if nothing is."""
    words = content_stems(sentence)
    offered = [content_stems(source).keys() for source in sources]
    best = max(range(len(sources)), key=lambda at: (len(words & offered[at]), -len(offered[at])))
    missing = [key for key in words if key not in offered[best]]
    if invented := [key for key in missing if not any(key in own for own in offered)]:
        return best, f"In no source sentence: {_named(invented, words)}"
    has_number = any(character.isdigit() for key in missing for character in key)
    if has_number or len(missing) > (1 - _LEAST_SHARE) * len(words):
        return best, f"Not in the closest sentence: {_named(missing, words)}"
    if not words and sentence.casefold() not in sources[best].casefold():
        return best, "No source sentence has these words"
    shared = words & offered[best]
    if _negates(sentence, shared) != _negates(sources[best], shared):
        return best, "One of the two has a negation that the other lacks"
    return best, ""


def _named(keys: list[str], words: dict[str, str]) -> str:
    return ", ".join(words[key] for key in keys[:_MOST_NAMED]) + "…" * (len(keys) > _MOST_NAMED)


def _negates(sentence: str, words: set[str]) -> bool:
    """Whether one of the words comes soon after a negation."""
    scopes = (_CLAUSE_END.split(sentence[no.end() :])[0] for no in NEGATION.finditer(sentence))
    return any(words.intersection(list(content_stems(own))[:_NEGATED_WORDS]) for own in scopes)
