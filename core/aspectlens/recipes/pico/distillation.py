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
from aspectlens.models.inference import predict_records
from aspectlens.models.pieces import load_piece_table
from aspectlens.models.pretrained import MINILM
from aspectlens.recipes import data_set_file, pico
from aspectlens.recipes.pico import Example
from aspectlens.recipes.pico.teacher import train_teacher

_UNLABELLED = "findings/train"
_EPOCHS, _RATE, _DROPOUT = 6, 2e-3, 0.15
_VECTOR_EPOCHS = 16  # for a lens whose card does not say
# The teacher's share of a target. The rest is the crowd's label, or else the CNN's own gate.
_TEACHER_SHARE = 0.7


@device_guard()
def distil(
    lens: TrainedLens, data: Path, *, seed: int, limit: int | None, progress: Progress
) -> TrainedLens:
    """Improve the gates of a lens from `train_pico`. The vectors read them, and learn anew."""
    torch.manual_seed(seed)
    teacher = train_teacher(pico.load_examples(data, "ebm-nlp/train", limit), progress)
    lens = learn_from(lambda own: teacher.label(own, progress), lens, data, seed, limit, progress)
    epochs = lens.info.settings["training"].get("vector_epochs", _VECTOR_EPOCHS)
    return pico.with_new_vectors(
        lens, data, epochs=epochs, seed=seed, limit=limit, progress=progress
    )


def learn_from(
    teacher: Callable[[Sequence[Example]], list[Tensor]],
    lens: TrainedLens,
    data: Path,
    seed: int,
    limit: int | None,
    progress: Progress,
) -> TrainedLens:
    """Train the gates on. The lens's vectors then no longer fit them."""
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

    examples = [*pico.vary_layout(taught, random.Random(seed)), *unrelated]
    inputs = pico.inputs_of(examples, table)
    pico.train_gates(network, *inputs, epochs=_EPOCHS, progress=progress, rate=_RATE)

    thresholds, dev_f1 = pico.choose_thresholds(network, *pico.inputs_of(dev, table))
    sizes = {**card.training["data"], _UNLABELLED: len(unlabelled)}
    training = {**card.training, "data": sizes, "dev_f1": dev_f1, "distillation_epochs": _EPOCHS}
    return TrainedLens.from_network(
        network, replace(card, thresholds=thresholds, training=training)
    )
