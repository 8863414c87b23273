import shutil

import numpy as np
import safetensors.torch
import torch

from aspectlens.models.pieces import load_piece_table
from aspectlens.models.pretrained import MINILM, Pretrained


def test_each_word_gets_its_own_pieces_even_beside_a_word_that_has_none():
    table, forms = load_piece_table(MINILM), ["\u0301", "Enalapril", "", "", "服务", "\u200b"]

    means, last = table.embed(forms)

    for form, mean, end in zip(forms, means, last, strict=True):
        rows = table.rows[table.tokenizer.encode(form, add_special_tokens=False).ids or [0]]
        assert np.allclose(mean, rows.mean(axis=0), atol=1e-5)
        assert np.array_equal(end, rows[-1])
    assert table.embed([])[0].shape == (0, table.width)


def test_a_table_in_bfloat16_is_normalised_as_pytorch_would(tmp_path):
    for name in ("config.json", "tokenizer.json"):
        shutil.copy(MINILM.folder() / name, tmp_path)
    rows = torch.randn(9, 16, generator=torch.Generator().manual_seed(0)).bfloat16() / 20
    safetensors.torch.save_file({"word_embeddings.weight": rows}, tmp_path / "model.safetensors")

    table = load_piece_table(Pretrained(str(tmp_path)))

    assert np.allclose(table.rows, torch.layer_norm(rows.float(), [16]), atol=1e-5)
