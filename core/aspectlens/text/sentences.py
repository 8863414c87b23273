"""Split a text into sentences by the rules of spaCy's tokenizer and sentencizer.

The tokenizer is slow, but it treats each chunk between spaces on its own. So only the chunks
around a possible sentence end are tokenised, and their tokens are cached. Our own rules then
add the ends that it misses: in text typed without spaces or stops, and after a single letter.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise

from aspectlens.text.lines import statement_lines
from aspectlens.text.tokens import load_tokenizer

# A full stop after one of these ends no sentence.
_ABBREVIATIONS = frozenset(
    {"al", "approx", "ca", "cf", "dr", "e.g", "eq", "esp", "fig", "figs", "i.e", "incl", "mr"}
    | {"mrs", "mt", "prof", "ref", "refs", "resp", "st", "vol", "vs"}
)
_LAST_WORD = re.compile(r"(?<![\w.])([a-z.]*[a-z]) ?\.$", re.IGNORECASE)
# Ends that need no tokenizer: blank lines, list items, and the stops of scripts without spaces.
_SURE_END = re.compile(
    r"(?=[\n。！？!?])"  # This only speeds up the search.
    r"(?:\n[^\S\n]*(?=\n|[-*•] )|[。！？]+[」』”）]*|[!?]+(?=[^\W\d_]))"
)
_POSSIBLE_END = re.compile(r"[.!?…।؟۔]\W*\w")
# The tokenizer's time grows with the square of a chunk's length.
_LONG_CHUNK = re.compile(r"\S{100,}")
_CHUNK = re.compile(r"\S+")
# Any character beyond ASCII may be a stop, because other scripts have a hundred of their own.
_CHUNK_WITH_STOP = re.compile(r"(?<!\S)[^\s.!?\x80-\U0010ffff]*+\S+")
_WORD = re.compile(r"\w")
_OPENING = "([“‘¿¡$#"

# Words that often start a sentence, and are seldom part of a name.
_OPENERS = (
    "a|an|the|this|these|that|there|it|its|i|we|they|he|she|you|my|our|their|no|not|never|all|both"
    "|most|some|in|at|on|for|of|after|during|among|with|if|when|but|and|so|however|although|also"
    "|each|thus|overall|very|will|would|patients|results|conclusions?|methods?"
)
_OPENER = re.compile(rf"(?:{_OPENERS})(?:['’]\w+)?[,:]?\s", re.IGNORECASE)
# Either a stop with no space after it, or a stop after a single letter and before a capital.
_HIDDEN_END = re.compile(r"\.(?:(?=[^\W\d_])|(?<=\b[^\W\d_]\.)\s+(?=[A-Z]))")
_ADDRESS = re.compile(
    r"://|www\.|[@\\_=]|\.\w+/|\.(?:com?|org|net|gov|edu|info|biz|io|ac|uk|de|fr|eu|ca|au|nz|nl|ch"
    r"|html?|php|aspx?|pdf|docx?|xlsx?|pptx?|txt|csv|xml|json|jpe?g|png|gif|wav|midi?|flac|aiff?"
    r"|mov|avi|zip|rar|exe|dll|app|dmg|apk|bin|ini|cfg|log|sys|dat)\b",
    re.IGNORECASE,
)
_WORD_BEFORE = re.compile(r"(?:[^\W\d_]{2}|\w['’]\w|\w[)%\"”]|\S\d|\w )$")
_PLAIN_WORDS = re.compile(r"[^\W\d_]{2,}(?:['’]\w+)?,? \w")
_UNIT = re.compile(r"(?:\d\s?(?:[mghsdylL]|° ?[CF])|[^\W\d_]/[mghsdlL])$")
_IN_A_SENTENCE = re.compile(r"[\w)] \S+$")
_DOTTED = re.compile(r"\b[a-z]\.[a-z]\. $")
_NEARBY = 100  # characters


def split_sentences(text: str) -> list[tuple[int, int]]:
    """Each sentence's start and end, without the space around it. Each contains a word."""
    sentences = []
    for start, end in _rejoined(text, split_sentences_plainly(text)):
        cuts = [start, *_hidden_starts(text, start, end), end]
        if len(cuts) == 2 and text.find("\n", start, end) < 0:
            sentences.append((start, end))
            continue
        for first, last in _worded(text, cuts):
            lines = (first + offset for offset in statement_lines(text[first:last]))
            sentences += _worded(text, [first, *lines, last])
    return sentences


def split_sentences_plainly(text: str) -> list[tuple[int, int]]:
    """Only the ends that spaCy finds, and blank lines and list items. Stored lenses read by it."""
    blocks = [0, *(match.end() for match in _SURE_END.finditer(text)), len(text)]
    cuts = [0]
    for start, end in pairwise(blocks):
        cuts += [start + offset for offset in _later_starts(text[start:end])]
        cuts.append(end)
    return _worded(text, cuts)


def _worded(text: str, cuts: list[int]) -> list[tuple[int, int]]:
    return [_trimmed(text, *edges) for edges in pairwise(cuts) if _WORD.search(text, *edges)]


def _rejoined(text: str, sentences: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Undo the cuts in "i.v. in saline", where no capital follows an abbreviation."""
    joined = sentences[:1]
    for start, end in sentences[1:]:
        if not text[start].isupper() and _DOTTED.search(text, max(start - 5, 0), start):
            joined[-1] = joined[-1][0], end
        else:
            joined.append((start, end))
    return joined


def _hidden_starts(text: str, start: int, end: int) -> Iterator[int]:
    """Where sentences start after a stop that spaCy takes for part of a word."""
    for stop in _HIDDEN_END.finditer(text, start, end):
        before = text[max(stop.start() - _NEARBY, start) : stop.start()]
        after = text[stop.end() : min(stop.end() + _NEARBY, end)]
        is_end = _ends_after_letter if stop[0] != "." else _ends_without_space
        if is_end(before, after) and not _follows_abbreviation(text, stop.end()):
            yield stop.end()


def _ends_after_letter(before: str, after: str) -> bool:
    """As in "25 m. Then" and "vitamin D. The", but not "John F. Kennedy" or the item "B. The"."""
    opens = _OPENER.match(after) and _IN_A_SENTENCE.search(before[-12:])
    return bool(opens or _UNIT.search(before[-6:]))


def _ends_without_space(before: str, after: str) -> bool:
    """As in "good.the" and "GOOD.SERVICE WAS", but not "e.coli" or "amazon.com"."""
    if _ADDRESS.search(f"{before.rpartition(' ')[2]}.{after.partition(' ')[0]}"):
        return False
    if _OPENER.match(after) and _WORD_BEFORE.search(before[-3:]):
        return True
    is_word = len(before) > 1 and before[-2:].isalpha() and "." not in before[-4:]
    return is_word and bool(_PLAIN_WORDS.match(after))


def _later_starts(block: str) -> Iterator[int]:
    """Where the sentences after the first one start."""
    if not _POSSIBLE_END.search(block):
        return
    masked = _LONG_CHUNK.sub(lambda chunk: "x" * (len(chunk[0]) - 1) + chunk[0][-1], block)
    for offset in _tokens_after_stops(masked.encode(errors="replace").decode()):
        start = _with_opening_marks(block, offset)
        if not _follows_abbreviation(block, start):
            yield start


def _tokens_after_stops(block: str) -> Iterator[int]:
    """Where spaCy's sentencizer starts sentences, without tokenising the words in between."""
    position, stopped = 0, False
    while chunk := (_CHUNK if stopped else _CHUNK_WITH_STOP).search(block, position):
        if stopped and block[position : chunk.start()] != " ":  # Any other space is a token.
            yield position + (block[position] == " ")
            position, stopped = chunk.start(), False
        elif stopped and chunk[0][0].isalnum():
            yield chunk.start()
            position, stopped = chunk.start(), False
        else:
            for offset, is_stop, is_punctuation in _tokens(chunk[0]):
                if stopped and not is_punctuation and not is_stop:
                    yield chunk.start() + offset
                stopped = is_stop or (stopped and is_punctuation)
            position = chunk.end()


@lru_cache(maxsize=50_000)
def _tokens(chunk: str) -> tuple[tuple[int, bool, bool], ...]:
    """Each token's offset, whether it is a stop, and whether it is punctuation."""
    tokenizer = load_tokenizer()
    tokens = tokenizer(chunk)
    return tuple(
        (offset, token in tokenizer.stops, _is_punctuation(token))
        for offset, token in zip(accumulate(map(len, tokens), initial=0), tokens, strict=False)
    )


def _is_punctuation(token: str) -> bool:
    return all(unicodedata.category(character).startswith("P") for character in token)


def _with_opening_marks(block: str, start: int) -> int:
    """Take back an opening bracket or quote, which spaCy leaves with the sentence before."""
    while start > 1 and (block[start - 1] in _OPENING or block[start - 2 : start] in (' "', " '")):
        start -= 1
    return start


def _follows_abbreviation(block: str, start: int) -> bool:
    word = _LAST_WORD.search(block[max(start - 12, 0) : start].rstrip())
    if word is None:
        return False
    name = word[1].lower()
    return name in _ABBREVIATIONS or (name == "no" and block[start].isdigit())


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    part = text[start:end]
    return end - len(part.lstrip()), start + len(part.rstrip())
