import gzip
import json
from dataclasses import replace
from itertools import product

import pytest
import torch

import aspectlens as al
from aspectlens._util.progress import no_progress
from aspectlens.lenses import model_of
from aspectlens.recipes.concepts.mesh import Descriptor
from aspectlens.recipes.pico import load_examples
from aspectlens.recipes.pico.distillation import learn_from
from aspectlens.recipes.pico.teacher import train_teacher
from aspectlens.recipes.pico.thesaurus import Thesaurus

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


def save(folder, name, rows):
    path = folder / f"{name}.jsonl.gz"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))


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
        save(tmp_path, name, rows)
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
def test_the_lens_follows_its_teacher(tmp_path, trials):
    def without_outcomes(examples):
        return [example.labels * torch.tensor([1, 1, 0]) for example in examples]

    before, texts = model_of(al.Lens.load("pico")), [one["text"] for one in trials]

    after = learn_from(without_outcomes, before, tmp_path, 0, None, no_progress)

    old, new = (lens.predict([""] * len(texts), texts) for lens in (before, after))
    assert new.gates[:, 2].max() < 0.5 < old.gates[:, 2].max()


@pytest.mark.training
def test_new_vectors_learn_synonyms_from_mesh_and_leave_the_gates(run_here, tmp_path, trials):
    # Two drugs that the trials give to the same patients would have nearly the same vector.
    drugs = {"Ramipril": "Zorvex", "Morphine": "Quillam", "Aspirin": "Bantor", "Insulin": "Medrick"}
    descriptors = [
        {"id": name, "name": name, "terms": [name, brand], "permuted": []}
        | {"trees": [f"D27.505.{number}"], "actions": []}
        for number, (name, brand) in enumerate(drugs.items())
    ]
    save(tmp_path, "mesh/descriptors", descriptors)
    out = tmp_path / "new.safetensors"

    done = run_here("train", "vectors", "--data", tmp_path, "--epochs", 80, "--out", out)

    assert done.returncode == 0, done.stderr
    names = [name.lower() for name in (*drugs, *drugs.values())]
    texts = [f"We randomly assigned adults to {name} or placebo." for name in names]
    old, new = al.analyze(texts, "pico"), al.analyze(texts, out)
    assert new.gates("0").equals(old.gates("0"))
    nearest = [new.neighbors(str(row), "intervention", k=1)["id"][0] for row in range(4)]
    assert nearest == ["4", "5", "6", "7"]


def test_the_thesaurus_finds_the_longest_name_and_capitals_only_as_capitals():
    entries = [("Pain",), ("Low Back Pain",), ("Nerve Stimulation", "TENS")]
    thesaurus = Thesaurus([Descriptor(own[0], own[0], own, ("C23",), ()) for own in entries])

    found = thesaurus.find(["Ten", "had", "TENS", "for", "low", "back", "pains"])

    assert list(found) == [(2, 3, 2), (4, 7, 1)]


def test_training_without_the_data_is_explained(run_here, tmp_path):
    done = run_here("train", "--data", tmp_path, "--out", tmp_path / "lens.safetensors")

    assert done.returncode == 2
    assert "--data" in done.stderr
