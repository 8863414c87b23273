import sys

import pytest
from typer.testing import CliRunner

import aspectlens as al
from aspectlens.cli import app
from aspectlens.models import device

TEXT = "Aspirin for adults with migraine reduced pain."


@pytest.fixture
def seems_to_have_cuda(monkeypatch):
    monkeypatch.delenv(device.DEVICE_VARIABLE, raising=False)
    monkeypatch.setattr(device, "_has_gpu_driver", lambda: True)
    monkeypatch.setattr(device, "_present", lambda: ["cuda", "cpu"])
    monkeypatch.setattr(device, "_cuda_failure", lambda: "")


def test_the_argument_chooses_for_one_analysis(seems_to_have_cuda):
    assert al.analyze([TEXT], device="CPU").settings["device"] == "cpu"
    assert device.best_device() == "cuda"


def test_the_option_overrides_the_variable(seems_to_have_cuda, monkeypatch, tmp_path):
    monkeypatch.setenv(device.DEVICE_VARIABLE, "cuda")
    (tmp_path / "trials.csv").write_text(f"text\n{TEXT}\n")
    arguments = ["analyze", f"{tmp_path}/trials.csv", "--out", f"{tmp_path}/study", "--maps"]

    CliRunner().invoke(app, [*arguments, "--device", "cpu"], catch_exceptions=False)

    assert al.load(tmp_path / "study").settings["device"] == "cpu"
    assert al.load(tmp_path / "study").has_maps
    assert device.best_device() == "cuda"


def test_the_variable_chooses(seems_to_have_cuda, monkeypatch):
    monkeypatch.setenv(device.DEVICE_VARIABLE, "cpu")

    assert al.analyze([TEXT]).settings["device"] == "cpu"


@pytest.mark.parametrize("wanted", ["mps", "gpu", ""])
def test_a_device_that_is_not_here_is_refused(seems_to_have_cuda, wanted):
    with pytest.raises(al.InputError, match=f"{wanted!r}.*choose cuda or cpu"):
        al.analyze([TEXT], device=wanted)


@pytest.mark.parametrize(("setting", "threads"), [("3", 3), ("0", 7), ("many", 7), ("", 7)])
def test_threads_are_counted_without_pytorch(monkeypatch, setting, threads):
    monkeypatch.delitem(sys.modules, "torch", raising=False)
    monkeypatch.setattr(device, "_physical_cores", lambda: 7)
    monkeypatch.setenv("OMP_NUM_THREADS", setting)

    assert device.cpu_threads() == threads


@pytest.mark.parametrize(("has_driver", "best"), [(True, "cuda"), (False, "cpu")])
def test_pytorch_is_loaded_to_look_for_a_card_only_if_there_is_a_driver(
    seems_to_have_cuda, monkeypatch, has_driver, best
):
    monkeypatch.delitem(sys.modules, "torch", raising=False)
    monkeypatch.setattr(device, "_has_gpu_driver", lambda: has_driver)

    assert device.best_device() == best
