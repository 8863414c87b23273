"""What every kind of lens offers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import pandas as pd

from aspectlens.errors import InputError
from aspectlens.lenses.reading import Reading
from aspectlens.models.regate import Regate as Regate
from aspectlens.progress import Progress, no_progress

SENTIMENT_SPACE = "sentiment"
NEUTRAL = "neutral"
# These are columns beside the aspects' own in a study's tables.
_RESERVED_NAMES = frozenset({"id", "field", "start", "end", "word", "score"})


@dataclass(frozen=True)
class LensInfo:
    """What a study records of its lens: enough to show and report it without the model."""

    name: str
    kind: str  # "trained" or "keywords"
    aspects: list[str]
    model: str
    revision: str | None
    fingerprint: str  # equal for lenses that the user would call the same; fitting keeps it
    sentiments: list[str] = field(default_factory=list)
    english_only: bool = True
    settings: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # warnings for the user
    # One for each time that the lens has learnt from corrections: texts, before, after.
    lessons: list[dict[str, Any]] = field(default_factory=list)
    original: str | None = None  # the fingerprint from before the first of these

    @property
    def version(self) -> int:
        return len(self.lessons) + 1

    @property
    def spaces(self) -> list[str]:
        """The names of a record's vectors, in order."""
        return [*self.aspects, SENTIMENT_SPACE] if self.sentiments else list(self.aspects)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class Lens(ABC):
    """Named aspects plus what finds them.

    Get one from `Lens.load` or `Lens.from_keywords`, and pass it to `analyze`. The methods that
    start with an underscore are what `analyze` calls, and may change between releases.
    """

    @staticmethod
    def load(name_or_path: "str | Path | Lens") -> "Lens":
        """A preset by name, or a lens file."""
        from aspectlens.lenses.catalog import load_lens

        return load_lens(name_or_path)

    @staticmethod
    def from_keywords(
        aspects: Mapping[str, Sequence[str]],
        sentiments: Mapping[str, Sequence[str]] | None = None,
        *,
        name: str = "keywords",
        model: str | Path | None = None,
    ) -> "Lens":
        """A lens that learns each aspect from a few keywords, on the texts it is given.

        `model` names another encoder: a hub model or a folder.
        """
        from aspectlens.lenses.keywords import KeywordLens

        return KeywordLens.create(aspects, sentiments, name=name, model=model)

    @property
    @abstractmethod
    def info(self) -> LensInfo: ...

    @property
    def aspects(self) -> list[str]:
        return list(self.info.aspects)

    @abstractmethod
    def save(self, path: str | Path) -> None:
        """Write the lens as one file to share."""

    def __repr__(self) -> str:
        return f"<Lens {self.info.name}: {', '.join(self.info.aspects)}>"

    def _fit(
        self,
        titles: Sequence[str],
        texts: Sequence[str],
        *,
        seed: int,
        progress: Progress = no_progress,
    ) -> Self:
        """A lens that is ready to read, having learnt what it needs from these records."""
        return self

    @abstractmethod
    def _read(self, titles: Sequence[str], texts: Sequence[str]) -> Reading:
        """Read whole records, blank ones too, each independently of the others."""

    def _read_regated(self, titles: Sequence[str], texts: Sequence[str], regate: Regate) -> Reading:
        """As `_read`, with `regate`'s gates for the spans and vectors. Learning needs this."""
        raise InputError(
            f"The {self.info.name} lens cannot learn from corrections. They still count in every "
            "view; to make a lens from them, export them and pass the file to `aspectlens train`."
        )

    def _learned_tables(self) -> dict[str, pd.DataFrame]:
        """What fitting found out about the corpus, kept with the study for its views."""
        return {}

    @abstractmethod
    def _to_bytes(self) -> bytes:
        """The fitted lens in safetensors format, so that a study can go on reading later."""


def check_aspect_names(names: Sequence[str], *, trained: bool = False) -> None:
    """A trained lens has no space for sentiment, so one of its aspects may take that name."""
    if not names:
        raise InputError("The lens has no aspects. Name at least one.")
    seen: set[str] = set()
    for name in names:
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"An aspect is named {name!r}. Give each aspect a name in words.")
        folded = name.strip().casefold()
        if folded in _RESERVED_NAMES or (folded == SENTIMENT_SPACE and not trained):
            raise InputError(f"{name!r} is a column in the results. Give the aspect another name.")
        if folded in seen:
            raise InputError(f"Two aspects are named {name!r}. Rename or merge them.")
        seen.add(folded)
