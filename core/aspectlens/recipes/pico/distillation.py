"""The second stage of the `pico` lens's recipe: the CNN goes on learning from a teacher."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from aspectlens._util.progress import Progress
from aspectlens.lenses.trained import TrainedLens
from aspectlens.models.device import best_device, device_guard
from aspectlens.models.features import Features
from aspectlens.models.gated_cnn import GatedCNN, pool
from aspectlens.models.inference import gate_words, predict_records
from aspectlens.models.pieces import load_piece_table
from aspectlens.models.pretrained import MINILM
from aspectlens.recipes import data_set_file, pico
from aspectlens.recipes.pico import Example
from aspectlens.recipes.pico.teacher import train_teacher

_UNLABELLED = "findings/train"
_EPOCHS, _RATE, _DROPOUT = 6, 2e-3, 0.15
# The teacher's share of a target. The rest is the crowd's label, or else the CNN's own gate.
_TEACHER_SHARE = 0.7
_RECORDS_FOR_VECTORS = 2_000
_RIDGE = 0.01


@device_guard()
def distil(
    lens: TrainedLens, data: Path, *, seed: int, limit: int | None, progress: Progress
) -> TrainedLens:
    """Improve the gates of a lens from `train_pico`. Its vectors stay nearly as they are."""
    torch.manual_seed(seed)
    teacher = train_teacher(pico.load_examples(data, "ebm-nlp/train", limit), progress)
    return learn_from(lambda own: teacher.label(own, progress), lens, data, seed, limit, progress)


def learn_from(
    teacher: Callable[[Sequence[Example]], list[Tensor]],
    lens: TrainedLens,
    data: Path,
    seed: int,
    limit: int | None,
    progress: Progress,
) -> TrainedLens:
    torch.manual_seed(seed)
    table, (network, card) = load_piece_table(MINILM), lens.for_training(_DROPOUT)
    network.to(best_device())
    train, dev, unlabelled = (
        pico.load_examples(data, name, limit)
        for name in ("ebm-nlp/train", "ebm-nlp/dev", _UNLABELLED)
    )
    unrelated = [
        example
        for name, most in pico.UNRELATED.items()
        if data_set_file(data, name).is_file()
        for example in pico.load_examples(data, name, limit)[:most]
    ]
    features, _ = pico.inputs_of(unlabelled, table)
    gates = predict_records(network, features)[0].split(features.lengths.tolist())
    trials = [*train, *(replace(a, labels=b) for a, b in zip(unlabelled, gates, strict=True))]
    taught = [
        replace(trial, labels=trial.labels.lerp(chances, _TEACHER_SHARE))
        for trial, chances in zip(trials, teacher(trials), strict=True)
    ]

    sample, _ = pico.inputs_of(train[:_RECORDS_FOR_VECTORS], table)
    vectors = predict_records(network, sample)[1]
    examples = [*pico.vary_layout(taught, random.Random(seed)), *unrelated]
    inputs = pico.inputs_of(examples, table)
    pico.train_gates(network, *inputs, epochs=_EPOCHS, progress=progress, rate=_RATE)
    _restore_vectors(network, sample, vectors)

    thresholds, dev_f1 = pico.choose_thresholds(network, *pico.inputs_of(dev, table))
    sizes = {**card.training["data"], _UNLABELLED: len(unlabelled)}
    training = {**card.training, "data": sizes, "dev_f1": dev_f1, "distillation_epochs": _EPOCHS}
    return TrainedLens.from_network(
        network, replace(card, thresholds=thresholds, training=training)
    )


@torch.no_grad()
def _restore_vectors(network: GatedCNN, features: Features, wanted: Tensor) -> None:
    """The vectors read the gate network's states, which have moved. A ridge regression follows."""
    head = network.vectors
    states = torch.cat(
        [pool(one.states, one.weights, one.lengths) for one in gate_words(network, features)]
    ).cpu()
    errors = wanted - predict_records(network, features)[1]
    inputs, targets = ((one - one.mean(dim=0)).flatten(end_dim=1) for one in (states, errors))
    covariance = inputs.T @ inputs
    ridge = _RIDGE * covariance.diagonal().mean() * torch.eye(len(covariance))
    change = torch.linalg.solve(covariance + ridge, inputs.T @ targets)
    head.from_state.weight += change.T.to(network.device)
    head.offsets.add_((errors - states @ change).mean(dim=0).to(network.device))
