"""A pretrained model's word-piece table, read without loading the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from safetensors import SafetensorError
from scipy import sparse
from tokenizers import Tokenizer

from aspectlens._util.arrays import Floats
from aspectlens._util.errors import InputError
from aspectlens.models.checkpoint import Checkpoint
from aspectlens.models.pretrained import Pretrained
from aspectlens.models.shape import NORM_EPSILON


@dataclass(frozen=True)
class PieceTable:
    """A model's tokenizer and its normalised input embeddings."""

    tokenizer: Tokenizer
    rows: Floats  # (pieces, width), each with mean 0 and variance 1

    @property
    def width(self) -> int:
        return int(self.rows.shape[1])

    def embed(self, forms: Sequence[str]) -> tuple[Floats, Floats]:
        """Per word, the mean of its pieces and its last piece, each of shape (words, width).

        The last piece carries endings such as "-pril" that mark a drug never seen before.
        """
        # As one text, because an encoding for each word costs more than finding its pieces.
        (text,) = self.tokenizer.encode_batch(
            [list(forms)], is_pretokenized=True, add_special_tokens=False
        )
        counts = np.bincount(np.array(text.word_ids, dtype=np.intp), minlength=len(forms))
        # A word without pieces, such as a lone accent, gets piece 0.
        flat = np.insert(np.array(text.ids, dtype=np.intp), counts.cumsum()[counts == 0], 0)
        bounds = np.concatenate([[0], np.maximum(counts, 1).cumsum()])
        rows = self.rows
        bags = sparse.csr_array(
            (np.ones(len(flat), dtype=np.float32), flat, bounds), shape=(len(forms), len(rows))
        )
        means = bags @ rows / np.diff(bounds).astype(np.float32)[:, None]
        return means, rows[flat[bounds[1:] - 1]]


def load_tokenizer(model: Pretrained) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(model.folder() / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


@cache
def load_piece_table(model: Pretrained) -> PieceTable:
    path = model.folder() / "model.safetensors"
    try:
        weights = Checkpoint(path)
        stored = weights[next(name for name in weights if name.endswith("word_embeddings.weight"))]
    except (SafetensorError, StopIteration) as error:
        raise InputError(
            f"{path} is damaged or holds no word-piece table. "
            "Download it again, or name a BERT-like model."
        ) from error
    rows = stored - stored.mean(axis=1, keepdims=True)
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows) / rows.shape[1] + NORM_EPSILON)[:, None]
    return PieceTable(load_tokenizer(model), rows)


def load_table_for_lens(model: Pretrained, width: int, lens_name: str) -> PieceTable:
    """The model's table, which must have the width that the lens was trained with."""
    table = load_piece_table(model)
    if table.width != width:
        raise InputError(
            f"The model found for {model.name} is not the one that the lens "
            f"{lens_name} was trained on. Check the folder that holds it."
        )
    return table
