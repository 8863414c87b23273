"""The recipe for the `pico` lens. Its data and scores are in presets/pico.md."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from aspectlens.corpus.text_files import data_set_file, read_data_set
from aspectlens.corpus.words import find_words, split_words
from aspectlens.errors import InputError
from aspectlens.lenses.trained import Card, TrainedLens
from aspectlens.models.device import best_device
from aspectlens.models.features import Features
from aspectlens.models.gated_cnn import GatedCNN, Shape
from aspectlens.models.pieces import PieceTable, load_piece_table
from aspectlens.models.pretrained import MINILM
from aspectlens.models.teacher import teacher_states
from aspectlens.models.training import choose_thresholds, train_gates, train_vectors
from aspectlens.progress import Progress

ASPECTS = ["population", "intervention", "outcome"]
_MORE_TRIALS = "evidence-inference/trials"
# Without texts that have no aspect, the lens would find a trial in anything.
_UNRELATED = {"cebab/train": 500, "amazon-instruments/reviews": 150}
_HEADING = re.compile(r"\n([A-Z][A-Z ,]+[A-Z]) (?=[A-Z][a-z ]|\d)")
_DROPOUT = 0.2


@dataclass(frozen=True)
class _Example:
    title: str
    text: str
    labels: torch.Tensor  # (words, aspects)


def train_pico(
    data: Path, *, epochs: int, seed: int, limit: int | None, progress: Progress
) -> TrainedLens:
    """`limit` takes only the first rows of each file, for a trial run."""
    train, dev = (_load(data, f"ebm-nlp/{split}", limit) for split in ("train", "dev"))
    extra = {
        name: _load(data, name, limit)[: _UNRELATED.get(name)]
        for name in (_MORE_TRIALS, *_UNRELATED)
        if data_set_file(data, name).is_file()
    }
    unrelated = [example for name in _UNRELATED for example in extra.get(name, [])]
    trials = [*train, *extra.get(_MORE_TRIALS, [])]

    torch.manual_seed(seed)
    table = load_piece_table(MINILM)
    network = GatedCNN(Shape(len(ASPECTS), table.width), _DROPOUT).to(best_device())
    examples = [*_as_users_have_them(train, random.Random(seed)), *unrelated]
    train_gates(network, *_inputs(examples, table), epochs=epochs, progress=progress)
    thresholds, dev_f1 = choose_thresholds(network, *_inputs(dev, table))

    features, _ = _inputs(trials, table)
    titles, texts = [trial.title for trial in trials], [trial.text for trial in trials]
    teacher = teacher_states(MINILM, titles, texts, features.words)
    train_vectors(network, features, teacher, epochs=epochs, progress=progress)

    sizes = {"ebm-nlp/train": len(train), **{name: len(rows) for name, rows in extra.items()}}
    training = {"data": sizes, "epochs": epochs, "seed": seed, "dev_f1": dev_f1}
    card = Card("pico", ASPECTS, thresholds, MINILM.name, MINILM.revision, training)
    return TrainedLens.from_network(network, card)


def _as_users_have_them(examples: Sequence[_Example], chance: random.Random) -> list[_Example]:
    """Vary the layout as exports do: "METHODS: " for a heading, no abstract, or no title."""
    varied = []
    for example in examples:
        title_words = len(find_words(example.title))
        if chance.random() < 0.6:
            example = replace(example, text=_HEADING.sub(r" \1: ", "\n" + example.text))
        if chance.random() < 0.2:
            varied.append(_Example(example.title, "", example.labels[:title_words]))
        if chance.random() < 0.1:
            example = _Example("", " ".join(example.text.split()), example.labels[title_words:])
        varied.append(example)
    return varied


def _inputs(examples: Sequence[_Example], table: PieceTable) -> tuple[Features, torch.Tensor]:
    words = split_words([each.title for each in examples], [each.text for each in examples])
    return Features(words, table), torch.cat([each.labels for each in examples])


def _load(data: Path, name: str, limit: int | None) -> list[_Example]:
    rows = read_data_set(data, name, lambda row: _example(row["text"], row.get("spans", [])), limit)
    if not (examples := [example for example in rows if len(example.labels)]):
        raise InputError(f"{data_set_file(data, name)} holds no texts. Get a fresh copy of it.")
    return examples


def _example(text: str, spans: Sequence[dict[str, int | str]]) -> _Example:
    """A text of several lines has its title on the first."""
    words = split_words([""], [text])
    labels = np.zeros((len(words), len(ASPECTS)), dtype=np.float32)
    for span in spans:
        inside = (words.starts < int(span["end"])) & (words.ends > int(span["start"]))
        labels[inside, ASPECTS.index(str(span["label"]))] = 1
    title, _, rest = text.partition("\n") if "\n" in text else ("", "", text)
    return _Example(title, rest.strip(), torch.from_numpy(labels))
