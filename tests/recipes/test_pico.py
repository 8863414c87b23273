import gzip
import json
from dataclasses import replace
from itertools import product

import pytest
import torch

import aspectlens as al
from aspectlens._util.progress import no_progress
from aspectlens.lenses import model_of
from aspectlens.recipes.pico import load_examples
from aspectlens.recipes.pico.distillation import learn_from
from aspectlens.recipes.pico.teacher import train_teacher

PHRASES = {
    "population": ["adults with asthma", "obese children", "pregnant women", "older smokers"],
    "intervention": ["oral ramipril", "daily yoga", "zinc tablets"],
    "outcome": ["blood pressure", "sleep quality", "pain scores"],
}


def trial(*phrases):
    text = "A trial\nWe gave {} a course of {}, and then we measured {}.".format(*phrases)
    spans = [
        {"start": text.index(phrase), "end": text.index(phrase) + len(phrase), "label": aspect}
        for aspect, phrase in zip(PHRASES, phrases, strict=True)
    ]
    return {"text": text, "spans": spans}


@pytest.fixture
def trials(tmp_path):
    """They are also saved in `tmp_path`, as data sets."""
    trials = [trial(*phrases) for phrases in product(*PHRASES.values())]
    data_sets = {
        "findings/train": [{"text": "We gave tired nurses a course of tea, and measured mood."}],
        "ebm-nlp/train": trials[1:],
        "ebm-nlp/dev": trials[:1],
        "evidence-inference/trials": [{"text": "Aspirin reduced headaches in students."}],
        "cebab/train": [{"text": f"The soup took {n} minutes to come."} for n in range(4)],
    }
    for name, rows in data_sets.items():
        path = tmp_path / f"{name}.jsonl.gz"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    return trials


@pytest.mark.training
def test_training_learns_the_spans_and_to_find_none_in_other_texts(run_here, tmp_path, trials):
    out = tmp_path / "small.safetensors"

    done = run_here("train", "--data", tmp_path, "--limit", 28, "--epochs", 8, "--out", out)

    assert done.returncode == 0, done.stderr
    training = al.Lens.load(out).info.settings["training"]
    assert training["data"] == {
        "ebm-nlp/train": 28,
        "evidence-inference/trials": 1,
        "cebab/train": 4,
    }
    assert training["dev_f1"] == [1, 1, 1]
    unseen = al.analyze([trials[-1]["text"], "The soup took 9 minutes to come."], out).spans()
    assert unseen[["id", "aspect", "text"]].to_numpy().tolist() == [
        ["0", aspect, phrases[-1]] for aspect, phrases in PHRASES.items()
    ]


@pytest.mark.training
def test_the_teacher_learns_the_spans_and_labels_every_word_of_a_long_text(tmp_path, trials):
    examples = load_examples(tmp_path, "ebm-nlp/train", None)
    long = replace(examples[0], text="word " * 600)

    labels = train_teacher(examples * 2, no_progress).label([examples[0], long], no_progress)

    assert (labels[0] > 0.5).equal(examples[0].labels > 0)
    assert labels[1].shape == (602, 3)


@pytest.mark.training
def test_the_lens_follows_its_teacher_and_keeps_its_vectors(tmp_path, trials):
    def without_outcomes(examples):
        return [example.labels * torch.tensor([1, 1, 0]) for example in examples]

    before, texts = model_of(al.Lens.load("pico")), [one["text"] for one in trials]

    after = learn_from(without_outcomes, before, tmp_path, 0, None, no_progress)

    old, new = (lens.predict([""] * len(texts), texts) for lens in (before, after))
    assert new.gates[:, 2].max() < 0.5 < old.gates[:, 2].max()
    kept = (torch.tensor(one.vectors[:, :2]).float() for one in (old, new))
    assert torch.cosine_similarity(*kept, dim=-1).mean() > 0.95


def test_training_without_the_data_is_explained(run_here, tmp_path):
    done = run_here("train", "--data", tmp_path, "--out", tmp_path / "lens.safetensors")

    assert done.returncode == 2
    assert "--data" in done.stderr
