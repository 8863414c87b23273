"""The aspects, sentiments and keywords that the user gives, as Python, TOML or typed text."""

import hashlib
import json
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Self

import tomlkit

from aspectlens._util.errors import InputError
from aspectlens.lenses.protocol import check_aspect_names
from aspectlens.text.words import find_words

FORMAT = 1
_FILE_KEYS = ("format", "name", "model", "aspects", "sentiments")

_QUOTED = r'"(?:[^"\\\n]|\\.)*"'
# Quotes count only around a whole name or keyword, so that 12" pizza needs none.
_QUOTED_PART = rf"(?<![^\n;；:：,，、]) *{_QUOTED}(?= *(?:[\n;；:：,，、]|$))"
_GROUP = re.compile(rf"(?:{_QUOTED_PART}|[^\n;；])+")
_KEYWORD = re.compile(rf"(?:{_QUOTED_PART}|[^,，、])+")
# In "price: value: cost, cheap" the name runs to the second colon, but not in "time: 10:30".
_NAMED = re.compile(rf'({_QUOTED} *|[^:：]*(?:: [^:：,，、"]+(?=: ))*)[:：](.*)')
_NAME_NEEDS_QUOTES = re.compile(r'[\n;；:："]')
_KEYWORD_NEEDS_QUOTES = re.compile(r'[\n;；:：",，、]')

USUAL_SENTIMENTS = {
    "positive": ["good", "great", "excellent"],
    "negative": ["bad", "terrible", "poor"],
}


class JudgedAspects(dict[str, list[str]]):
    """Aspects that people pass judgement on, so a lens of them has sentiments by default."""


@dataclass(frozen=True)
class Definition:
    """A keyword lens before it has seen any texts. Lens files store these fields by name."""

    name: str
    aspects: dict[str, list[str]]
    sentiments: dict[str, list[str]]
    model: str | None  # None stands for the default model

    @classmethod
    def checked(cls, aspects: object, sentiments: object, *, name: object, model: object) -> Self:
        """Check and tidy what the user gave."""
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"The lens is named {name!r}. Give it a name in words.")
        if model is not None and not (isinstance(model, str | Path) and str(model).strip()):
            raise InputError(f"The model is {model!r}. Name a hub model or a folder.")
        checked_aspects = _check_groups(aspects, "aspect")
        check_aspect_names(list(checked_aspects))
        checked_sentiments = {} if sentiments is None else _check_groups(sentiments, "sentiment")
        model_name = None if model is None else str(model).strip()
        return cls(name.strip(), checked_aspects, checked_sentiments, model_name)

    @classmethod
    def from_file(cls, path: Path) -> Self:
        content = _read_toml(path)
        if content.get("format", FORMAT) != FORMAT:
            raise InputError(
                f"{path} has format {content['format']!r}, and this AspectLens reads format "
                f"{FORMAT}. Upgrade AspectLens, or correct that line."
            )
        if unknown := [key for key in content if key not in _FILE_KEYS]:
            raise InputError(
                f"{path} has the unknown entry {unknown[0]!r}. A lens file holds "
                f"{', '.join(_FILE_KEYS)}; keywords go below a line that says [aspects]."
            )
        try:
            return cls.checked(
                content.get("aspects", {}),
                content.get("sentiments"),
                name=content.get("name", path.stem),
                model=content.get("model"),
            )
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    def to_toml(self) -> str:
        content = {"format": FORMAT, **asdict(self)}
        return tomlkit.dumps({key: content[key] for key in _FILE_KEYS if content[key]})

    @property
    def fingerprint(self) -> str:
        described = json.dumps([FORMAT, self.aspects, self.sentiments, self.model])
        return hashlib.sha256(described.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class FittingSteps:
    """What the benchmarks change, to measure what a step adds or how a scorer carries over."""

    joint_topics: bool = True
    self_training: bool = True
    mention_coefficients: Mapping[str, float] | None = None  # instead of the shipped ones


def keyword_terms(keyword: str) -> tuple[str, ...]:
    """The words of a keyword, in lower case."""
    return tuple(word.lower() for word in find_words(keyword))


def parse_keywords(text: str) -> dict[str, list[str]]:
    """Read groups typed as "food: pizza, taste", separated by new lines or semicolons.

    A name or a keyword in double quotes may hold any of these separators.
    """
    groups: dict[str, list[str]] = {}
    for line in filter(None, map(str.strip, _GROUP.findall(text))):
        if (parts := _NAMED.fullmatch(line)) is None:
            raise InputError(f"“{line}” has no colon. Write it like this: food: pizza, taste")
        if (name := _unquoted(parts[1])) in groups:
            raise InputError(f"“{name}” is named twice. Put its keywords on one line.")
        groups[name] = list(filter(None, map(_unquoted, _KEYWORD.findall(parts[2]))))
    return groups


def format_keywords(groups: Mapping[str, Sequence[str]]) -> str:
    """The inverse of `parse_keywords`."""
    return "\n".join(
        f"{_quoted(name, _NAME_NEEDS_QUOTES)}: "
        + ", ".join(_quoted(keyword, _KEYWORD_NEEDS_QUOTES) for keyword in keywords)
        for name, keywords in groups.items()
    )


def _quoted(part: str, needs_quotes: re.Pattern[str]) -> str:
    return json.dumps(part, ensure_ascii=False) if needs_quotes.search(part) else part


def _unquoted(part: str) -> str:
    if re.fullmatch(_QUOTED, part := part.strip()):
        with suppress(ValueError):
            return str(json.loads(part))
    return part


def absent_keywords(
    keywords: Iterable[str], titles: Sequence[str], texts: Sequence[str]
) -> list[str]:
    """The keywords that occur in no record, either as they are or with a plural's "s"."""
    return [
        keyword
        for keyword in dict.fromkeys(keywords)
        if not any(map(_keyword_pattern(keyword).search, chain(texts, titles)))
    ]


def _keyword_pattern(keyword: str) -> re.Pattern[str]:
    # \b would not do, because Chinese and Japanese put no space around a word.
    words = r"\W+".join(map(re.escape, keyword_terms(keyword)))
    before = "(?<![a-z])" if keyword[0].isascii() else ""
    after = "(?:e?s)?(?![a-z])" if keyword[-1].isascii() else ""
    return re.compile(before + words + after, re.IGNORECASE)


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Could not read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{path} is not valid TOML: {error}. Write each aspect as food = ["pizza", "taste"].'
        ) from error


def _check_groups(groups: object, kind: str) -> dict[str, list[str]]:
    if not isinstance(groups, Mapping):
        raise InputError(
            f"The {kind}s are given as {type(groups).__name__}. "
            f"Map each {kind}'s name to a list of its keywords."
        )
    checked: dict[str, list[str]] = {}
    group_of: dict[tuple[str, ...], str] = {}
    for given_name, keywords in groups.items():
        name = _check_name(given_name, kind, checked)
        checked[name] = []
        for keyword in _check_keywords(keywords, f"The {kind} {name!r}"):
            terms = keyword_terms(keyword)
            if terms not in group_of:
                group_of[terms] = name
                checked[name].append(keyword)
            elif group_of[terms] != name:
                raise InputError(
                    f"The keyword {keyword!r} is in two {kind}s, {group_of[terms]!r} and {name!r}. "
                    "Keep it in one of them."
                )
    return checked


def _check_name(name: object, kind: str, taken: Iterable[str]) -> str:
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"One {kind} is named {name!r}. Give each {kind} a name in words.")
    if name.strip().casefold() in map(str.casefold, taken):
        raise InputError(f"Two {kind}s are named {name!r}. Rename or merge them.")
    return name.strip()


def _check_keywords(keywords: object, subject: str) -> list[str]:
    if isinstance(keywords, str | bytes | Mapping) or not isinstance(keywords, Iterable):
        raise InputError(
            f'{subject} has {keywords!r} for keywords. Give a list, such as ["pizza", "taste"].'
        )
    checked = []
    # A set has no order of its own, and results must be reproducible.
    for keyword in sorted(keywords, key=str) if isinstance(keywords, set) else keywords:
        if not isinstance(keyword, str) or (keyword.strip() and not find_words(keyword)):
            raise InputError(
                f"{subject} has the keyword {keyword!r}. Use a word or a short phrase, in quotes."
            )
        if keyword.strip():
            checked.append(" ".join(keyword.split()))
    if not checked:
        raise InputError(f"{subject} has no keywords. Give it at least one, or remove it.")
    return checked
