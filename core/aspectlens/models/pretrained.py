"""Find the files of a pretrained model: in a folder, in the cache, or on the hub."""

import os
from dataclasses import dataclass
from pathlib import Path

from aspectlens._util.errors import InputError

MODELS_VARIABLE = "ASPECTLENS_MODELS"
_FILES = ("config.json", "tokenizer.json", "model.safetensors")


@dataclass(frozen=True)
class Pretrained:
    """A hub model's name or a folder. The revision pins a hub model to one commit."""

    name: str
    revision: str | None = None

    def folder(self) -> Path:
        """The folder that holds the model's files. The hub is asked only if no copy is here."""
        candidates = [Path(self.name).expanduser()]
        if root := os.environ.get(MODELS_VARIABLE):
            candidates.append(Path(root).expanduser() / Path(self.name).name)
        local = next((folder for folder in candidates if folder.is_dir()), None)
        if local is None:
            return self._snapshot() or self._download()
        if missing := [name for name in _FILES if not (local / name).is_file()]:
            raise InputError(
                f"The model folder {local} lacks {', '.join(missing)}. "
                f"It needs {', '.join(_FILES)}: copy them from the model's page."
            )
        return local

    def _snapshot(self) -> Path | None:
        """The pinned commit in the hub's cache, found without importing the hub's slow client."""
        from huggingface_hub.constants import HF_HUB_CACHE

        repository = Path(HF_HUB_CACHE, f"models--{self.name.replace('/', '--')}")
        folder = repository / "snapshots" / (self.revision or "")
        return folder if self.revision and all((folder / n).is_file() for n in _FILES) else None

    def _download(self) -> Path:
        from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

        # A program that imported the hub's client before this package has read the variable.
        constants.HF_HUB_DISABLE_TELEMETRY = True
        try:
            for name in _FILES:
                path = try_to_load_from_cache(self.name, name, revision=self.revision)
                if not isinstance(path, str):
                    path = hf_hub_download(self.name, name, revision=self.revision)
        except Exception as error:  # the hub client raises many kinds, by version and transport
            raise InputError(
                f"The model {self.name} could not be downloaded ({type(error).__name__}). "
                "Check its name and your connection, or use a local folder: save "
                f"{', '.join(_FILES)} from https://huggingface.co/{self.name} in a folder named "
                f"{Path(self.name).name}, and set {MODELS_VARIABLE} to the folder that holds it."
            ) from error
        return Path(str(path)).parent


MINILM = Pretrained(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)
MULTILINGUAL = Pretrained(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
)
