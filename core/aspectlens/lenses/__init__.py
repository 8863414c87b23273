"""Lenses: named aspects, and the models that find them in a text."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from aspectlens._util.errors import InputError
from aspectlens.lenses.catalog import load_model
from aspectlens.lenses.keywords import KeywordLens
from aspectlens.lenses.keywords.definition import USUAL_SENTIMENTS, Definition, JudgedAspects
from aspectlens.lenses.protocol import LensInfo, LensModel


class Lens:
    """Named aspects, and the model that finds them in a text.

    Get one from `Lens.load`, `Lens.from_keywords` or `train_lens`, and pass it to `analyze`.
    """

    def __init__(self, model: LensModel) -> None:
        self._model = model

    def __repr__(self) -> str:
        return f"<Lens {self.info.name}: {', '.join(self.aspects)}>"

    @staticmethod
    def load(name_or_path: "str | Path | Lens") -> "Lens":
        """A preset by its name, such as "pico" or "restaurant", or the lens in a file."""
        return name_or_path if isinstance(name_or_path, Lens) else Lens(load_model(name_or_path))

    @staticmethod
    def from_keywords(
        aspects: Mapping[str, Sequence[str]],
        sentiments: Mapping[str, Sequence[str]] | None = None,
        *,
        name: str = "keywords",
        model: str | Path | None = None,
    ) -> "Lens":
        """A lens that learns each aspect from a few keywords and from the texts that it analyses.

        `model` chooses another encoder, by its name on the hub or by its folder. Without it, texts
        that are not English get a multilingual one; "english" keeps the default for any texts.
        The result of `suggest_aspects` gets positive and negative, unless `sentiments` is given.
        """
        if sentiments is None and isinstance(aspects, JudgedAspects):
            sentiments = USUAL_SENTIMENTS
        return Lens(KeywordLens(Definition.checked(aspects, sentiments, name=name, model=model)))

    @property
    def info(self) -> LensInfo:
        """The lens's name, kind, sentiments, pretrained model and settings."""
        return self._model.info

    @property
    def aspects(self) -> list[str]:
        """The names of the aspects, in order."""
        return self._model.aspects

    def save(self, path: str | Path) -> None:
        """Write the lens as one file to share: TOML for keywords, and otherwise safetensors."""
        self._model.save(path)

    def to_toml(self) -> str:
        """The text of the file that `save` writes for a keyword lens."""
        if not isinstance(self._model, KeywordLens):
            raise InputError(f"The {self.info.name} lens is not just keywords. Write it with save.")
        return self._model.to_toml()


def model_of(lens: str | Path | Lens) -> LensModel:
    """The model behind a lens, a preset's name or a lens file."""
    return Lens.load(lens)._model
