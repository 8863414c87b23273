"""Tell which language texts are in, with py3langid, whose model comes in its package."""

import heapq
import re
import threading
import zlib
from collections.abc import Container, Iterable, Sequence
from typing import Any

from cachetools import cached

NOTABLE_SHARE = 0.2  # of the texts, from which a corpus counts as not English

_SAMPLE = 300
_CHARACTERS = 300  # from the start of each text
# Terse English often passes for Nigerian Pidgin, and "zxx" is the code for no language at all.
_ENGLISH = frozenset({"en", "pcm", "zxx"})
_SURE = 0.6
# A word or two must be clearer still: "premium quality" is Latin with a probability of 0.68.
_SHORT_BYTES = 24
_SURE_IF_SHORT = 0.8
# A text with three of these is English without a doubt.
_COMMON_WORDS = (
    b"and are been but for from had has have it my not of our that the they this very were which "
    b"with would you"
)
_PLAINLY_ENGLISH = frozenset(_COMMON_WORDS.split())
_WORD = re.compile(rb"[a-z\x80-\xff]+")


def share_not_english(texts: Iterable[str]) -> float:
    """The share of distinct texts that are clearly in another language. Unclear ones are English.

    It is estimated on a sample that does not depend on the texts' order.
    """
    return _foreign_share(_sample(texts))


def notable_share_not_english(texts: Sequence[str]) -> float:
    """As `share_not_english`, or 0 if that is below `NOTABLE_SHARE`.

    Plainly English texts need no model, which takes half a second to load.
    """
    sample = _sample(texts)
    doubtful = sum(len(_PLAINLY_ENGLISH.intersection(_WORD.findall(text))) < 3 for text in sample)
    if doubtful < NOTABLE_SHARE * len(sample):
        return 0.0
    share = _foreign_share(sample)
    return share if share >= NOTABLE_SHARE else 0.0


def texts_or_titles(titles: Sequence[str], texts: Sequence[str]) -> list[str]:
    """What a record's language is judged by."""
    return [text or title for title, text in zip(titles, texts, strict=True)]


def likeliest_language(text: str, among: Container[str]) -> str:
    """The ISO 639-1 code, among those given, that fits the text best."""
    ranked = _identifier().rank(text[:_CHARACTERS].lower())
    return str(next(code for code, _ in ranked if code in among))


def _sample(texts: Iterable[str]) -> list[bytes]:
    openings = {text[:_CHARACTERS].strip() for text in texts if isinstance(text, str)} - {""}
    encoded = (opening.lower().encode(errors="replace") for opening in openings)
    return heapq.nsmallest(_SAMPLE, encoded, key=zlib.crc32)


def _foreign_share(sample: list[bytes]) -> float:
    return sum(map(_is_foreign, sample)) / len(sample) if sample else 0.0


def _is_foreign(text: bytes) -> bool:
    code, probability = _identifier().classify(text)
    sure = _SURE_IF_SHORT if len(text) < _SHORT_BYTES else _SURE
    return code not in _ENGLISH and bool(probability > sure)


@cached({}, lock=threading.Lock())
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
