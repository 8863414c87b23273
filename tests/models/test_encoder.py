import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers

from aspectlens import InputError, Lens
from aspectlens._util.progress import no_progress
from aspectlens._util.vectors import unit_rows
from aspectlens.lenses import model_of
from aspectlens.models.device import best_device
from aspectlens.models.encoder import Encoder, load_encoder
from aspectlens.models.pieces import load_tokenizer
from aspectlens.models.pretrained import MINILM, Pretrained
from aspectlens.models.torch_encoder import TorchEncoder

PASSAGES = ["The soup was cold.", "Lovely staff, though the room is rather noisy at night"]


def tiny_model(kind, folder, dtype=torch.float32):
    """Random weights in a real architecture, with MiniLM's tokenizer."""
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    sizes["hidden_dim" if kind == "distilbert" else "intermediate_size"] = 64
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=30522, initializer_range=0.2, **sizes
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).to(dtype).save_pretrained(folder)
    shutil.copy(MINILM.folder() / "tokenizer.json", folder)
    return Pretrained(str(folder))


def cosines_to_transformers(model, depth=None):
    windows = [load_tokenizer(model).encode(passage).ids for passage in PASSAGES]
    reference = TorchEncoder(model.folder(), "cpu", depth)
    expected = np.concatenate([reference.run([window]) for window in windows])
    (pieces,) = load_encoder(model, depth).encode([PASSAGES])
    return (unit_rows(pieces.states.astype("f4")) * unit_rows(expected.astype("f4"))).sum(axis=1)


def test_int8_states_match_the_full_precision_model():
    assert cosines_to_transformers(MINILM, depth=4).min() > 0.97


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_checkpoint_in_half_precision_matches_transformers(dtype, tmp_path):
    assert cosines_to_transformers(tiny_model("bert", tmp_path, dtype)).min() > 0.98


@pytest.mark.parametrize("kind", ["bert", "distilbert", "xlm-roberta", "mpnet", "albert"])
def test_other_architectures_match_transformers_and_serve_a_lens(kind, tmp_path):
    assert cosines_to_transformers(tiny_model(kind, tmp_path)).min() > 0.98

    lens = Lens.from_keywords({"food": ["soup"]}, {"a": ["lovely"], "b": ["cold"]}, model=tmp_path)
    annotations = (
        model_of(lens)
        .fit(["", ""], PASSAGES, seed=0, progress=no_progress)
        .predict([""], PASSAGES[:1])
    )
    assert annotations.gates[1, 0] >= 0.5  # the keyword itself


def test_a_long_passage_is_read_to_its_end():
    passage = "word " * 700 + "end"

    (pieces,) = load_encoder(MINILM, 4).encode([[passage]])

    assert (pieces.ends > 0).sum() == 701
    assert pieces.ends.max() == len(passage)
    assert len(pieces.states) == len(pieces.ends)


def test_a_document_gets_the_same_states_in_any_batch_and_thread():
    encoder = load_encoder(MINILM, 4)
    (alone,) = encoder.encode([PASSAGES])

    with ThreadPoolExecutor(3) as pool:
        runs = pool.map(lambda n: list(encoder.encode([["Other text!"]] * n + [PASSAGES])), [1, 70])

    assert all(np.array_equal(run[-1].states, alone.states) for run in runs)
    assert load_encoder(MINILM, 4) is encoder


def test_a_damaged_model_gets_a_clear_message(tmp_path):
    model = tiny_model("bert", tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"not weights")

    with pytest.raises(InputError, match="could not be loaded"):
        load_encoder(model)


def test_a_model_that_lacks_a_layer_gets_a_clear_message(tmp_path):
    model, config = tiny_model("bert", tmp_path), tmp_path / "config.json"
    config.write_text(json.dumps({**json.loads(config.read_text()), "num_hidden_layers": 3}))

    with pytest.raises(InputError, match="could not be loaded"):
        load_encoder(model).encode([PASSAGES])


def test_passages_encoded_apart_are_the_same_in_any_batch_and_near_the_full_model():
    encoder = load_encoder(MINILM)
    alone = encoder.encode_apart(PASSAGES[:1])
    crowd = encoder.encode_apart([*["The bill was huge!"] * 70, *PASSAGES[::-1]])
    exact = TorchEncoder(MINILM.folder(), "cpu").run([alone.ids.tolist()])

    assert np.array_equal(crowd.states[crowd.passages == 71], alone.states)
    assert np.vecdot(*(unit_rows(one.astype("f4")) for one in (alone.states, exact))).min() > 0.97


@pytest.mark.skipif(best_device() == "cpu", reason="needs a GPU")
def test_a_gpu_gives_nearly_the_states_of_the_cpu():
    on_gpu, on_cpu = (
        unit_rows(Encoder(MINILM, None, device).encode_apart(PASSAGES).states.astype("f4"))
        for device in (best_device(), "cpu")
    )

    assert np.vecdot(on_gpu, on_cpu).min() > 0.97
