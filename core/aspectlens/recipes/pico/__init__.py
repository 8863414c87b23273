"""The first stage of the `pico` lens's recipe. Its model card is lenses/presets/pico.md."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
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
from aspectlens.models.gated_cnn import GatedCNN, Shape, pool
from aspectlens.models.inference import gate_words
from aspectlens.models.pieces import PieceTable, load_piece_table
from aspectlens.models.pretrained import MINILM
from aspectlens.models.training import train_loop, word_f1
from aspectlens.recipes import data_set_file, read_data_set
from aspectlens.text.words import find_words, split_words

ASPECTS = ["population", "intervention", "outcome"]
_MORE_TRIALS = "evidence-inference/trials"
# Without texts that have no aspect, the lens would find a trial in anything.
UNRELATED = {"cebab/train": 500, "amazon-instruments/reviews": 150}
_HEADING = re.compile(r"\n([A-Z][A-Z ,]+[A-Z]) (?=[A-Z][a-z ]|\d)")
DROPOUT = 0.2

_GATE_BATCH = 16
_VECTOR_BATCH = 32
_THRESHOLDS = np.arange(0.2, 0.8, 0.025)
# Words with less than this share of every vector are skipped while the vectors learn.
_LEAST_SHARE = 0.002

_RATE = 3e-3
_train_loop = partial(train_loop, rate=_RATE, fused=None)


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
        name: load_examples(data, name, limit)[: UNRELATED.get(name)]
        for name in (_MORE_TRIALS, *UNRELATED)
        if data_set_file(data, name).is_file()
    }
    unrelated = [example for name in UNRELATED for example in extra.get(name, [])]
    trials = [*train, *extra.get(_MORE_TRIALS, [])]

    torch.manual_seed(seed)
    table = load_piece_table(MINILM)
    network = GatedCNN(Shape(len(ASPECTS), table.width), DROPOUT).to(best_device())
    examples = [*vary_layout(train, random.Random(seed)), *unrelated]
    train_gates(network, *inputs_of(examples, table), epochs=epochs, progress=progress)
    thresholds, dev_f1 = choose_thresholds(network, *inputs_of(dev, table))

    features, _ = inputs_of(trials, table)
    titles, texts = [trial.title for trial in trials], [trial.text for trial in trials]
    teacher = teacher_states(MINILM, titles, texts, features.words)
    _train_vectors(network, features, teacher, epochs=epochs, progress=progress)

    sizes = {"ebm-nlp/train": len(train), **{name: len(rows) for name, rows in extra.items()}}
    training = {"data": sizes, "epochs": epochs, "seed": seed, "dev_f1": dev_f1}
    card = Card("pico", ASPECTS, thresholds, MINILM.name, MINILM.revision, training)
    return TrainedLens.from_network(network, card)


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
    _train_loop(
        [gates], loss, batches, rate=rate, decay=0.2, stage="Training the gates", progress=progress
    )


def choose_thresholds(
    network: GatedCNN, features: Features, labels: Tensor
) -> tuple[list[float], list[float]]:
    """Per aspect, the threshold with the best word F1 on these records, and that F1."""
    gates = torch.cat([words.gates.cpu() for words in gate_words(network, features)]).numpy()
    scores = word_f1(gates >= _THRESHOLDS[:, None, None], labels.numpy() > 0)
    best = _THRESHOLDS[scores.argmax(axis=0)]
    return best.round(3).tolist(), scores.max(axis=0).round(3).tolist()


def _train_vectors(
    network: GatedCNN,
    features: Features,
    teacher: Iterator[Tensor],
    *,
    epochs: int,
    progress: Progress,
) -> None:
    """Train the vectors to point where the teacher's states do, pooled by the same gates.

    Every record must have words, and the teacher gives a tensor (words, any width) for each.
    """
    head, device = network.vectors, network.device
    forms = features.forms.to(device)
    bags, pooled_states, pooled_targets = [], [], []
    for words in gate_words(network, features):
        progress("Asking the teacher", int(words.rows[0]), len(features.lengths))
        states = torch.cat([next(teacher) for _ in words.rows]).to(device)
        pooled_targets.append(pool(states, words.weights, words.lengths))
        pooled_states.append(pool(words.states, words.weights, words.lengths))
        for ids, weights in zip(
            words.form_ids.split(words.lengths), words.weights.split(words.lengths), strict=True
        ):
            counted = weights.amax(dim=1) >= _LEAST_SHARE
            bags.append((ids[counted], weights[counted]))
    context = torch.cat(pooled_states)
    targets = _principal_components(torch.cat(pooled_targets), network.shape.vector_width)

    def loss(rows: Rows) -> Tensor:
        ids, weights = zip(*(bags[row] for row in rows), strict=True)
        embeddings = head.forms.of_words(forms, torch.cat(ids))
        vectors = head(pool(embeddings, torch.cat(weights), list(map(len, ids))), context[rows])
        return 1 - functional.cosine_similarity(vectors, targets[rows], dim=-1).mean()

    batches = shuffled_batches(np.arange(len(bags)), _VECTOR_BATCH, epochs)
    _train_loop([head], loss, batches, decay=0.05, stage="Training the vectors", progress=progress)


def _principal_components(vectors: Tensor, width: int) -> Tensor:
    """Vectors (records, aspects, d), centred per aspect, on their first principal axes."""
    deviations = (vectors - vectors.mean(dim=0)).cpu()
    flat = deviations.flatten(end_dim=1)
    axes: Tensor = torch.linalg.eigh(flat.T @ flat).eigenvectors[:, -width:]
    return (deviations @ axes).to(vectors.device)


def shuffled_batches(rows: Rows, size: int, epochs: int) -> list[Rows]:
    orders = (rows[torch.randperm(len(rows)).numpy()] for _ in range(epochs))
    return [batch for order in orders for batch in np.array_split(order, -(-len(rows) // size))]
