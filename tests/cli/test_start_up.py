"""What a new process imports. Each of the slow libraries would add up to two seconds."""

import json
import subprocess
import sys

import pytest

import aspectlens as al
from aspectlens.text.tokens import load_tokenizer
from tests.paths import ROOT

SLOW = {"matplotlib", "onnx", "py3langid", "sklearn", "spacy", "torch", "transformers"}
SCRIPT = """
import json, sys
from aspectlens.cli import app
for arguments in json.loads(sys.argv[1]):
    app(arguments, standalone_mode=False)
    print(json.dumps(list(sys.modules)), end="\\0")
"""


def modules_after_each(*commands):
    """The commands run in turn in one new process."""
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT, json.dumps(commands)])
    return [set(json.loads(part.splitlines()[-1])) for part in printed.split(b"\0")[:-1]]


def test_a_command_imports_only_what_it_needs(tmp_path):
    def analyze(kind, lens):
        file = ROOT / "assets" / "demo" / f"fictional-{kind}.csv"
        return ["--device=cpu", "analyze", str(file), f"--lens={lens}", f"--out={tmp_path / lens}"]

    load_tokenizer()  # Only the first run after installing asks spaCy for its rules.
    version, _, _, analyses, themes = modules_after_each(
        ["--version"],
        analyze("trials", "pico"),
        analyze("trials", "paper"),
        analyze("reviews", "restaurant"),
        ["--device=cpu", "themes", str(tmp_path / "restaurant")],
    )

    assert version & {"numpy", "pandas", "streamlit"} == set()
    assert analyses & {*SLOW, "aspectlens.study"} == set()
    assert themes & SLOW == set()
    assert "aspectlens.features.themes.quick_reader" in themes


def test_the_package_offers_its_names_and_its_parts_before_they_are_imported(monkeypatch):
    monkeypatch.delitem(vars(al), "Corpus", raising=False)
    monkeypatch.delitem(vars(al), "corpus", raising=False)

    assert set(al.__all__) <= set(dir(al))
    assert al.corpus.Corpus is al.Corpus
    assert [getattr(al, name).__name__ for name in al.__all__] == al.__all__
    with pytest.raises(AttributeError, match="'analyse'"):
        _ = al.analyse
