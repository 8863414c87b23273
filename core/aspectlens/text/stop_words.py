"""Reduce a text to its content: tell content words from function words, and stem them.

The stop lists of spaCy and scikit-learn are not used: they drop "back", "side", "system" and
"serious", which matter in trials, and take seconds to import. Trained lenses weigh words by
`is_content_word`, so changing it changes the predictions of stored lenses.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from aspectlens.text.words import find_words

_FUNCTION_WORDS = """
    about above after again against all also although among an and another any are as at
    be because been before being below between both but by can could did didn do does doesn don
    during each either for from had has have having he her here hers him his how however
    if in into is isn it its just ll me more most much my neither no nor not of off on once only
    onto or other our ours out over own per re same she should since so some such
    than that the their them then there these they this those though through thus to too
    under until up upon us ve versus very via vs was wasn we were what when where whereas whether
    which while who whom whose why will with within without would you your
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
_NUMBER_WORDS = """
    one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety
    hundred thousand
"""
_SPELT_NUMBERS = frozenset(_NUMBER_WORDS.split())
# These change what a phrase means: "no treatment", "follow-up", "too salty".
_MEANINGFUL_ENDS = frozenset(
    ("no", "not", "without", "off", "once", "out", "over", "own", "too", "under", "up", "very")
)

NEGATION = re.compile(r"\b(?:no|not|never|nor|neither|without|cannot|\w+n['’]t)\b", re.IGNORECASE)


def is_edge_stop_word(form: str) -> bool:
    """Whether a phrase should not start or end on this word. Capitals may be an acronym."""
    term = form.lower()
    return form == "a" or (
        term in FUNCTION_WORDS and term not in _MEANINGFUL_ENDS and not form.isupper()
    )


def is_content_word(term: str) -> bool:
    """Test a lower-case word. Numbers and single Latin letters are not content words."""
    if term in FUNCTION_WORDS or (len(term) == 1 and term.isascii()):
        return False
    return any(map(str.isalpha, term))


def is_worth_listing(term: str) -> bool:
    return is_content_word(term) and term not in _SPELT_NUMBERS


def content_words(phrases: Iterable[str]) -> set[str]:
    words = (word.lower() for phrase in phrases for word in find_words(phrase))
    return {word for word in words if is_content_word(word)}


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    import snowballstemmer  # It loads the stemmers of thirty languages.

    # A stemmer has state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word.lower()))


def stems(text: str) -> list[str]:
    return [stem(word) for word in find_words(text)]


def content_stems(text: str) -> dict[str, str]:
    """The stems of the numbers and content words, in order, each with one of its spellings."""
    return {stem(word): word for word in find_words(text) if is_content_or_number(word)}


def is_content_or_number(word: str) -> bool:
    return word.lower() not in FUNCTION_WORDS and (len(word) > 1 or word.isdigit())
