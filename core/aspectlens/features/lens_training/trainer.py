"""Train a lens on ratings, triplets or spans, until its loss on held-out texts stops falling."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.optim.swa_utils import AveragedModel

from aspectlens._util.arrays import Floats, Rows
from aspectlens._util.progress import Progress
from aspectlens.features.lens_training.distillation import TEACHER, Output, Student
from aspectlens.features.lens_training.graded import GradedObjective
from aspectlens.features.lens_training.objective import Objective
from aspectlens.features.lens_training.training_set import TrainingSet, from_table
from aspectlens.features.lens_training.triplets import cross_auc
from aspectlens.lenses.trained import Card, TrainedLens
from aspectlens.models.device import device_guard
from aspectlens.models.features import Features
from aspectlens.models.gated_cnn import GatedCNN
from aspectlens.models.pieces import PieceTable, load_piece_table
from aspectlens.models.pretrained import MINILM
from aspectlens.models.training import train_step, word_f1
from aspectlens.text.stop_words import is_content_word

_PATIENCE = 2
# A held-out loss rises by this much when one or two texts change sides, so it is no reason to stop.
_NOISE = 0.025
_FEWEST_STEPS = 20  # of an epoch
_MOST_WORDS = 500_000  # of an epoch, so that a large table takes no longer than a medium one

_THRESHOLDS = np.arange(0.1, 0.8, 0.025)
_USUAL_THRESHOLD = 0.5
_MISSED_SHARE = 0.005  # of the held-out texts may be left without a span
_POOR_AUC = 0.6
_FEW_HELD_OUT = 30
_EXAMPLE_NAMES = {
    "ratings": "texts with ratings or groups",
    "groups": "texts in groups",
    "triplets": "triplets",
    "summaries": "triplets from summaries of grouped studies",
    "spans": "texts with spans",
}


def fit_lens(
    frame: pd.DataFrame,
    aspects: list[str],
    source: str,
    text: str | None,
    name: str,
    epochs: int,
    seed: int,
    progress: Progress,
) -> TrainedLens:
    """Train a lens on a checked table, and record its losses and scores in its card."""
    examples = from_table(frame, aspects, source, text, np.random.default_rng(seed), progress)
    pieces = load_piece_table(MINILM)
    with device_guard():
        result = _train(examples, pieces, epochs=epochs, seed=seed, progress=progress)
        gates = result.held_out.logits.sigmoid().cpu().numpy()
        if source == "spans" and examples.marks is not None:
            marks = examples.marks[result.held_out_words]
            thresholds, table = _best_thresholds(gates, marks), _word_auc(gates, marks)
        else:
            thresholds = _recall_thresholds(gates, examples, result)
            table = cross_auc(result.held_out.vectors, examples.held_out.triplets)

    training: dict[str, Any] = {
        "data": {f"{examples.sizes[0]:,} {_EXAMPLE_NAMES[source]}": examples.sizes[0]},
        "source": source,
        "held_out": examples.sizes[1],
        "seed": seed,
        "teacher": None if examples.soft_targets is None else TEACHER.name,
        "losses": [
            {"epoch": epoch, "training": round(loss, 4), "held_out": round(held_out, 4)}
            for epoch, (loss, held_out) in enumerate(result.losses, start=1)
        ],
        "kept_epoch": result.kept_epoch,
        "cross_auc": pd.DataFrame(table.round(3), aspects, aspects).to_dict("index"),
        "notes": _notes(aspects, table.diagonal(), examples.sizes[1]),
    }
    card = Card(name, aspects, thresholds, MINILM.name, MINILM.revision, training)
    return TrainedLens.from_network(result.network, card)


@dataclass(frozen=True)
class _Result:
    """The trained network, and what is needed to choose its thresholds and to score it."""

    network: GatedCNN
    losses: list[tuple[float, float]]  # per epoch: in training, and held out
    kept_epoch: int
    held_out: Output  # of the kept epoch
    held_out_words: Rows


def _train(
    examples: TrainingSet, table: PieceTable, *, epochs: int, seed: int, progress: Progress
) -> _Result:
    """Train with early stopping. The weights that are scored and kept are a running average."""
    kind = GradedObjective if examples.is_graded else Objective
    objective = kind(examples, Features(examples.words, table))
    student = objective.new_student(table.width, seed)
    averaged = AveragedModel(
        student, multi_avg_fn=partial(_update_average, objective.averaged_steps)
    )
    mean = cast(Student, averaged.module)
    layers = student.network, student.small_forms, student.soft_head
    groups: list[dict[str, Any]] = [
        {"params": [weights for layer in layers for weights in layer.parameters()]},
        {"params": student.embeddings.parameters(), "lr": objective.embedding_rate},
    ]
    optimizer = torch.optim.AdamW(groups, objective.rate, weight_decay=objective.decay, fused=True)

    losses: list[tuple[float, float]] = []
    steps_per_epoch = math.ceil(max(examples.sizes[0] / examples.batch_size, _FEWEST_STEPS))
    for epoch in range(1, epochs + 1):
        step_losses: list[float] = []
        words = 0
        while len(step_losses) < steps_per_epoch and words < _MOST_WORDS:
            texts = examples.draw()
            loss, auxiliary = objective.losses(student, texts)
            train_step(loss + auxiliary, optimizer, clip=student.parameters())
            averaged.update_parameters(student)
            step_losses.append(loss.item())
            words += objective.features.lengths[texts.rows].sum()
            share = min(max(len(step_losses) / steps_per_epoch, words / _MOST_WORDS), 1)
            progress(
                "Training, unless it stops early", int(100 * (epoch - 1 + share) / epochs), 100
            )
        output = objective.predict(mean, examples.held_out.rows)
        held_out_loss = objective.task_loss(output, examples.held_out).item()
        losses.append((float(np.mean(step_losses)), held_out_loss))
        if epoch == 1 or held_out_loss <= min(held_out for _, held_out in losses) + _NOISE:
            kept, kept_epoch = copy.deepcopy(mean), epoch
        elif epoch - kept_epoch >= _PATIENCE:
            break
    objective.arrange_vectors(kept)
    output = objective.predict(kept, examples.held_out.rows)
    held_out_words = objective.features.word_indices(examples.held_out.rows)
    return _Result(kept.cpu().to_network(), losses, kept_epoch, output, held_out_words)


def _update_average(
    steps: int, means: Sequence[Tensor], weights: Sequence[Tensor], count: Tensor | int
) -> None:
    """An exponential average that forgets faster at first, to lose the initial weights."""
    share = max(1 / steps, 4 / (int(count) + 4))
    for mean, weight in zip(means, weights, strict=True):
        mean.lerp_(weight, share)


def _best_thresholds(gates: Floats, marks: Floats) -> list[float]:
    """The threshold with the best word F1 for each aspect."""
    scores = word_f1((gates >= _THRESHOLDS[:, None, None]) & ~np.isnan(marks), marks == 1)
    return list(_THRESHOLDS[scores.argmax(axis=0)].round(3).tolist())


def _recall_thresholds(gates: Floats, examples: TrainingSet, result: _Result) -> list[float]:
    """Thresholds so low that nearly every text has a span, since one without gets no vector."""
    term_ids, terms = examples.words.terms
    content = np.array([is_content_word(term) for term in terms])[term_ids[result.held_out_words]]
    rows = examples.words.rows[result.held_out_words]
    peaks = pd.DataFrame(gates * content[:, None]).groupby(rows).max().to_numpy()
    aspect, text = examples.held_out.triplets[:, :2].T
    lowest = [
        np.quantile(peaks[text[aspect == n], n], _MISSED_SHARE) for n in range(gates.shape[1])
    ]
    return list(np.clip(0.7 * np.array(lowest, float), 0.1, _USUAL_THRESHOLD).round(3).tolist())


def _word_auc(gates: Floats, marks: Floats) -> NDArray[np.float64]:
    """[a, b] is how well aspect a's gates rank the words in aspect b's spans above the rest."""
    table = np.full((gates.shape[1],) * 2, 0.5)
    for (first, second), _ in np.ndenumerate(table):
        known = ~np.isnan(marks[:, second])
        if not marks[known, second].all():
            table[first, second] = roc_auc_score(marks[known, second], gates[known, first])
    return table


def _notes(aspects: list[str], own_auc: NDArray[np.float64], held_out: int) -> list[str]:
    notes = [
        f'The lens learnt little of "{aspect}": AUC {auc:.2f} on held-out examples, where 0.50 is '
        "chance. Do not rely on it; more examples may help."
        for aspect, auc in zip(aspects, own_auc, strict=True)
        if auc < _POOR_AUC
    ]
    if held_out < _FEW_HELD_OUT:
        notes.append(f"The lens was checked on only {held_out} examples, so its scores are rough.")
    return notes
