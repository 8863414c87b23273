"""The dependencies' telemetry is off. `.ci/check_install.py` traces the real libraries for it."""

import json
import os
import runpy
import shutil
import subprocess
import sys
import warnings

import huggingface_hub
import pytest
import transformers

import aspectlens as al
from aspectlens._util import telemetry
from aspectlens.features.abstractive.writer import Writer
from aspectlens.models.int8 import Graph
from aspectlens.models.pretrained import MINILM, Pretrained
from aspectlens.models.torch_encoder import TorchEncoder

VARIABLES = ["ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"]


def test_the_variables_are_set_before_onnx_runtime_loads(tmp_path):
    """The real library would start its uploader if this failed, so a stand-in takes its place."""
    stand_in = f"import os; print(*map(os.getenv, {VARIABLES})); raise SystemExit"
    (tmp_path / "onnxruntime.py").write_text(stand_in)
    command = [sys.executable, "-c", "import aspectlens.models.int8"]

    seen = subprocess.check_output(
        command, cwd=tmp_path, env=os.environ | dict.fromkeys(VARIABLES, "0"), text=True
    )

    assert seen.split() == ["1", "1"]


@pytest.mark.parametrize(("variable", "warned"), [("", 1), ("1", 0)])
def test_a_program_that_imported_onnx_runtime_first_is_told(monkeypatch, variable, warned):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", variable)
    monkeypatch.setattr(telemetry, "_too_late", runpy.run_path(telemetry.__file__)["_too_late"])
    graph = Graph()

    with warnings.catch_warnings(record=True, action="always") as caught:
        graph.start([graph.node("Relu", graph.input("x"))])

    assert ["Import aspectlens first" in str(one.message) for one in caught] == [True] * warned


def test_a_download_has_no_telemetry_even_if_the_hubs_client_was_imported_first(monkeypatch):
    def download(*arguments, **options):
        seen.append(huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY)
        raise OSError

    seen = []
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)

    with pytest.raises(al.InputError):
        Pretrained("nobody/nothing").folder()

    assert seen == [True]


@pytest.mark.parametrize("kind", ["bert", "bart"])
def test_transformers_may_fetch_no_code_from_the_hub(kind, tmp_path, monkeypatch):
    """It swaps in downloaded kernels by default, and also if a model's config names one."""
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=100, decoder_layers=1, decoder_ffn_dim=16, **sizes
    )
    auto = transformers.AutoModel if kind == "bert" else transformers.AutoModelForSeq2SeqLM
    auto.from_config(config).save_pretrained(tmp_path)
    shutil.copy(MINILM.folder() / "tokenizer.json", tmp_path)
    named = config.to_dict() | {"attn_implementation": "no such attention"}
    (tmp_path / "config.json").write_text(json.dumps(named))

    if kind == "bert":
        network = TorchEncoder(tmp_path, "cpu")._model
    else:
        network = Writer(Pretrained(str(tmp_path))).network

    assert not network.use_kernels
