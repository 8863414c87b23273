import gc
import os
import shutil
import subprocess
import sys
import warnings

import numpy as np
import pytest
from hypothesis import settings

import aspectlens as al
from aspectlens.cli import main
from aspectlens.export import figures
from tests.paths import ROOT

if "PYTEST_XDIST_WORKER" in os.environ:
    # Each worker has a core. PyTorch, here and in the commands, would spin on the others' too.
    os.environ["OMP_NUM_THREADS"] = "1"

SHARED = ROOT.parent / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker("browser")


def pytest_collection_finish():
    """The garbage collector would otherwise walk through all of PyTorch's objects many times."""
    gc.freeze()


@pytest.fixture
def only_the_maps(monkeypatch):
    """Bundles draw no other figure, since drawing takes most of a small export's time."""
    monkeypatch.setattr("aspectlens.export.bundle.FIGURES", [figures.maps])


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which is not part of the repository."""
    folder = SHARED / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Keep the tests' studies out of the user's own list."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASPECTLENS_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session", autouse=True)
def no_waiting_for_the_disk():
    """Only a power cut would show the difference, and the tests save thousands of files."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", os.fstat)  # This still fails on a file that is closed.
        yield


@pytest.fixture(scope="session")
def demo_file():
    return ROOT / "assets" / "demo" / "fictional-trials.csv"


@pytest.fixture(scope="session")
def demo_study(demo_file):
    """The fictional trials with their maps drawn. Tests share it, so none may change it."""
    study = al.analyze(al.read(demo_file))
    study.draw_maps()
    return study


@pytest.fixture(scope="session")
def awkward_study():
    """Texts that HTML, Markdown, TeX or a spreadsheet would take for something else."""
    return al.analyze(al.read(ROOT / "tests" / "corpus" / "awkward" / "stays_text.jsonl"))


@pytest.fixture(scope="session")
def run_command():
    def run(*arguments):
        command = [sys.executable, "-m", "aspectlens.cli", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600)

    return run


@pytest.fixture
def run_here(monkeypatch, capsys):
    """As `run_command`, without the seconds that a new process spends on imports."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["aspectlens", *map(str, arguments)])
        monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)  # main changes it
        with pytest.raises(SystemExit) as ended:
            main()
        return subprocess.CompletedProcess(arguments, ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        names = (
            "chromium",
            "chromium-browser",
            "google-chrome",
            playwright.chromium.executable_path,
        )
        executable = next(filter(None, map(shutil.which, names)), None)
        if executable is None:
            pytest.skip("no Chromium: install it, or run `playwright install chromium`")
        chromium = playwright.chromium.launch(executable_path=executable)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def assert_same_study():
    def check(first, second):
        assert first.table.equals(second.table)
        assert first.report == second.report
        assert first.lens == second.lens
        assert first.spans().equals(second.spans())
        assert first.top_words().equals(second.top_words())
        for text_id in first.table["id"].iloc[[0, -1]]:
            assert first.gates(text_id).equals(second.gates(text_id))
        for aspect in first.aspects:
            assert np.array_equal(first.vectors(aspect), second.vectors(aspect))

    return check
