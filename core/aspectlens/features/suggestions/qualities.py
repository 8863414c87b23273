"""The general qualities and the filler words of `qualities.toml`."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Quality:
    """Something that people judge in any field. `qualities.toml` explains the two lists."""

    name: str
    sure: list[str]
    also: list[str]


@cache
def qualities() -> list[Quality]:
    return [
        Quality(name, _entries(lists["sure"]), _entries(lists["also"]))
        for name, lists in _listed()["qualities"].items()
    ]


def cues() -> list[str]:
    """The words and phrases of all the qualities."""
    return [cue for quality in qualities() for cue in quality.sure + quality.also]


@cache
def filler() -> dict[str, list[str]]:
    """The words that name no aspect, by their kind."""
    return {kind: _entries(words) for kind, words in _listed()["filler"].items()}


def _listed() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("qualities.toml").read_text(encoding="utf-8"))


def _entries(words: str) -> list[str]:
    return [word.replace("_", " ") for word in words.split()]
