"""Split a chunk of text between spaces into tokens, exactly as spaCy's English tokenizer does.

Importing spaCy takes seconds, because it loads PyTorch. So the installed spaCy is asked for its
rules only once, and they are kept in the user's cache folder.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

from platformdirs import user_cache_path

from aspectlens._util.errors import InputError
from aspectlens._util.files import write_atomically


@dataclass(frozen=True)
class Tokenizer:
    prefix: re.Pattern[str]
    suffix: re.Pattern[str]
    infix: re.Pattern[str]
    url: re.Pattern[str]
    exceptions: dict[str, list[str]]  # such as "e.g." and "don't", each with its tokens
    stops: frozenset[str]  # the tokens that end a sentence

    def __call__(self, chunk: str) -> list[str]:
        """The tokens, which add up to the chunk."""
        tokens = self._split(chunk, self.exceptions)
        for start, end in sorted(self._parted_exceptions(tokens), reverse=True):
            tokens[start:end] = self.exceptions["".join(tokens[start:end])]
        return tokens

    def _split(self, rest: str, exceptions: dict[str, list[str]]) -> list[str]:
        """Take marks off both ends until an exception or a plain word is left."""
        before: list[str] = []
        after: list[str] = []
        while rest and rest not in exceptions:
            prefix = _found(self.prefix, rest)
            suffix = _found(self.suffix, rest[len(prefix) :])
            if not prefix and not suffix:
                break
            if prefix and rest.removeprefix(prefix) in exceptions:
                suffix = ""
            elif suffix and rest.removesuffix(suffix) in exceptions:
                prefix = ""
            before, after = [*before, prefix], [suffix, *after]
            rest = rest[len(prefix) : len(rest) - len(suffix)]
        middle = exceptions.get(rest) or self._split_inside(rest)
        return list(filter(None, [*before, *middle, *after]))

    def _split_inside(self, word: str) -> list[str]:
        if self.url.match(word):
            return [word]
        parts, start = [], 0
        for infix in self.infix.finditer(word):
            if infix.start():
                parts += [word[start : infix.start()], infix[0]]
                start = infix.end()
        return [*parts, word[start:]]

    def _parted_exceptions(self, tokens: list[str]) -> list[tuple[int, int]]:
        """The runs of tokens that spell an exception, such as the ":)" of "good:)!"."""
        runs = [
            (start, start + length)
            for length in range(len(tokens), 0, -1)
            for start in range(len(tokens) - length + 1)
            if self._spells_exception(tokens[start : start + length])
        ]
        kept, seen = [], set[int]()
        for start, end in runs:
            if seen.isdisjoint((start, end - 1)):
                kept.append((start, end))
            seen.update(range(start, end))
        return kept

    def _spells_exception(self, run: list[str]) -> bool:
        text = "".join(run)
        return (
            text in self.exceptions
            and any(rule.search(text) for rule in (self.prefix, self.suffix, self.infix))
            and self._split(text, {}) == run
        )


@cache
def load_tokenizer() -> Tokenizer:
    file = user_cache_path("aspectlens") / f"spacy-{version('spacy')}-tokens.json"
    with suppress(OSError, ValueError, KeyError, TypeError):  # It is missing or damaged.
        return _tokenizer_of(json.loads(file.read_bytes()))
    rules = _spacy_rules()
    with suppress(InputError):  # Without a cache, the next process is only slower.
        write_atomically(file, json.dumps(rules).encode())
    return _tokenizer_of(rules)


def _spacy_rules() -> dict[str, Any]:
    import spacy
    from spacy.pipeline import Sentencizer

    tokenizer: Any = spacy.blank("en").tokenizer
    orth = tokenizer.vocab.strings["ORTH"]  # the key of a token's text
    methods = {
        "prefix": tokenizer.prefix_search,
        "suffix": tokenizer.suffix_search,
        "infix": tokenizer.infix_finditer,
        "url": tokenizer.url_match,
    }
    return {
        "patterns": {name: method.__self__.pattern for name, method in methods.items()},
        "stops": list(Sentencizer.default_punct_chars),
        "exceptions": {
            text: [token[orth] for token in tokens]
            for text, tokens in tokenizer.rules.items()
            if text.split() == [text]
        },
    }


def _tokenizer_of(rules: dict[str, Any]) -> Tokenizer:
    return Tokenizer(
        **{name: re.compile(pattern) for name, pattern in rules["patterns"].items()},
        exceptions=rules["exceptions"],
        stops=frozenset(rules["stops"]),
    )


def _found(rule: re.Pattern[str], text: str) -> str:
    match = rule.search(text)
    return match[0] if match else ""
