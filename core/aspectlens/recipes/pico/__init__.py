"""The recipe of the `pico` lens's gates and vectors. Its model card is lenses/presets/pico.md."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from aspectlens._util.arrays import Rows
from aspectlens._util.errors import InputError
from aspectlens._util.progress import Progress
from aspectlens.lenses.trained import Card, TrainedLens
from aspectlens.models.device import best_device, device_guard
from aspectlens.models.encoder import teacher_states
from aspectlens.models.features import Features
from aspectlens.models.gated_cnn import GatedCNN
from aspectlens.models.inference import gate_words
from aspectlens.models.pieces import PieceTable, load_piece_table
from aspectlens.models.pretrained import MINILM
from aspectlens.models.shape import Shape
from aspectlens.models.training import train_loop, word_f1
from aspectlens.recipes import data_set_file, read_data_set
from aspectlens.recipes.pico.thesaurus import MESH, Thesaurus
from aspectlens.recipes.pico.vectors import train_vectors
from aspectlens.text.words import find_words, split_words

ASPECTS = ["population", "intervention", "outcome"]
_MORE_TRIALS = "evidence-inference/trials"
# Without texts that have no aspect, the lens would find a trial in anything.
UNRELATED = {"cebab/train": 500, "amazon-instruments/reviews": 150}
_HEADING = re.compile(r"\n([A-Z][A-Z ,]+[A-Z]) (?=[A-Z][a-z ]|\d)")
DROPOUT = 0.2

_GATE_BATCH = 16
_THRESHOLDS = np.arange(0.2, 0.8, 0.025)

_RATE = 3e-3


@dataclass(frozen=True)
class Example:
    """A record, with 1 in `labels` for each word inside a span."""

    title: str
    text: str
    labels: Tensor  # (words, aspects)


@device_guard()
def train_pico(
    data: Path, *, epochs: int, seed: int, limit: int | None, progress: Progress
) -> TrainedLens:
    """Train on the data sets in `data`. `limit` takes only their first rows, for a trial run."""
    train, dev = (load_examples(data, f"ebm-nlp/{split}", limit) for split in ("train", "dev"))
    extra = {
        name: load_examples(data, name, limit)[:most]
        for name, most in UNRELATED.items()
        if data_set_file(data, name).is_file()
    }
    unrelated = [example for rows in extra.values() for example in rows]

    torch.manual_seed(seed)
    table = load_piece_table(MINILM)
    network = GatedCNN(Shape(len(ASPECTS), table.width), DROPOUT).to(best_device())
    examples = [*vary_layout(train, random.Random(seed)), *unrelated]
    train_gates(network, *inputs_of(examples, table), epochs=epochs, progress=progress)
    thresholds, dev_f1 = choose_thresholds(network, *inputs_of(dev, table))

    sizes = {"ebm-nlp/train": len(train), **{name: len(rows) for name, rows in extra.items()}}
    training = {"data": sizes, "epochs": epochs, "seed": seed, "dev_f1": dev_f1}
    card = Card("pico", ASPECTS, thresholds, MINILM.name, MINILM.revision, training)
    lens = TrainedLens.from_network(network, card)
    return with_new_vectors(
        lens, data, epochs=2 * epochs, seed=seed, limit=limit, progress=progress
    )


@device_guard()
def with_new_vectors(
    lens: TrainedLens, data: Path, *, epochs: int, seed: int, limit: int | None, progress: Progress
) -> TrainedLens:
    """The lens with the same gates, and vectors trained from scratch. MeSH is used if present."""
    network, card = lens.for_training(dropout=0)
    if card.aspects != ASPECTS or card.model != MINILM.name:
        raise InputError(
            f"The lens {card.name} is not like pico. Name one from `aspectlens train`."
        )
    sets = {"ebm-nlp/train": load_examples(data, "ebm-nlp/train", limit)}
    if data_set_file(data, _MORE_TRIALS).is_file():
        sets[_MORE_TRIALS] = load_examples(data, _MORE_TRIALS, limit)
    sizes = {name: len(rows) for name, rows in sets.items()}
    thesaurus = Thesaurus.load(data, limit) if data_set_file(data, MESH).is_file() else None
    if thesaurus is not None:
        sizes[MESH] = len(thesaurus.descriptors)

    torch.manual_seed(seed)
    trials, table = [trial for rows in sets.values() for trial in rows], load_piece_table(MINILM)
    features, _ = inputs_of(trials, table)
    titles, texts = [trial.title for trial in trials], [trial.text for trial in trials]
    teacher = teacher_states(MINILM, titles, texts, features.words)
    network.to(best_device())
    train_vectors(network, features, table, teacher, thesaurus, epochs=epochs, progress=progress)

    sizes = {**card.training.get("data", {}), **sizes}
    training = {**card.training, "data": sizes, "vector_epochs": epochs}
    return TrainedLens.from_network(network, replace(card, training=training))


def vary_layout(examples: Sequence[Example], rng: random.Random) -> list[Example]:
    """Vary the layout as exports do: "METHODS: " for a heading, no abstract, or no title."""
    varied = []
    for example in examples:
        title_words = len(find_words(example.title))
        if rng.random() < 0.6:
            example = replace(example, text=_HEADING.sub(r" \1: ", "\n" + example.text))
        if rng.random() < 0.2:
            varied.append(Example(example.title, "", example.labels[:title_words]))
        if rng.random() < 0.1:
            example = Example("", " ".join(example.text.split()), example.labels[title_words:])
        varied.append(example)
    return varied


def inputs_of(examples: Sequence[Example], table: PieceTable) -> tuple[Features, Tensor]:
    words = split_words([each.title for each in examples], [each.text for each in examples])
    return Features(words, table), torch.cat([each.labels for each in examples])


def load_examples(data: Path, name: str, limit: int | None) -> list[Example]:
    rows = read_data_set(data, name, lambda row: _example(row["text"], row.get("spans", [])), limit)
    if not (examples := [example for example in rows if len(example.labels)]):
        raise InputError(f"{data_set_file(data, name)} holds no texts. Get a fresh copy of it.")
    return examples


def _example(text: str, spans: Sequence[dict[str, int | str]]) -> Example:
    """A text of several lines has its title on the first."""
    words = split_words([""], [text])
    labels = np.zeros((len(words), len(ASPECTS)), dtype=np.float32)
    for span in spans:
        inside = (words.starts < int(span["end"])) & (words.ends > int(span["start"]))
        labels[inside, ASPECTS.index(str(span["label"]))] = 1
    title, _, rest = text.partition("\n") if "\n" in text else ("", "", text)
    return Example(title, rest.strip(), torch.from_numpy(labels))


def train_gates(
    network: GatedCNN,
    features: Features,
    labels: Tensor,
    *,
    epochs: int,
    progress: Progress,
    rate: float = _RATE,
) -> None:
    """`labels` has shape (words, aspects), with each word's chance of being inside a span."""
    gates, device = network.gates, network.device
    forms = features.forms.to(device)

    def loss(rows: Rows) -> Tensor:
        batch = features.batch(rows).to(device)
        logits, _ = gates(gates.forms.of_words(forms, batch.form_ids), batch)
        targets = labels[features.word_indices(rows)].to(device)
        return functional.binary_cross_entropy_with_logits(logits, targets)

    batches = shuffled_batches(np.flatnonzero(features.lengths), _GATE_BATCH, epochs)
    stage = "Training the gates"
    train_loop(
        [gates], loss, batches, rate=rate, decay=0.2, stage=stage, progress=progress, fused=None
    )


def choose_thresholds(
    network: GatedCNN, features: Features, labels: Tensor
) -> tuple[list[float], list[float]]:
    """Per aspect, the threshold with the best word F1 on these records, and that F1."""
    gates = torch.cat([words.gates.cpu() for words in gate_words(network, features)]).numpy()
    scores = word_f1(gates >= _THRESHOLDS[:, None, None], labels.numpy() > 0)
    best = _THRESHOLDS[scores.argmax(axis=0)]
    return best.round(3).tolist(), scores.max(axis=0).round(3).tolist()


def shuffled_batches(rows: Rows, size: int, epochs: int) -> list[Rows]:
    orders = (rows[torch.randperm(len(rows)).numpy()] for _ in range(epochs))
    return [batch for order in orders for batch in np.array_split(order, -(-len(rows) // size))]
