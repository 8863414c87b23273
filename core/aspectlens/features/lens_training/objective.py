"""The loss that a new lens is trained on, and the network and rates that suit it."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from aspectlens._util.arrays import Floats, Rows
from aspectlens.features.lens_training.distillation import Output, Student
from aspectlens.features.lens_training.training_set import TrainingSet
from aspectlens.features.lens_training.triplets import TripletBatch, triplet_loss
from aspectlens.models.device import best_device
from aspectlens.models.features import Batch, Features
from aspectlens.models.shape import Shape

_CHECKED_AT_ONCE = 64
_WORDS_FOR_AXES = 20_000
# The weights of the loss's terms, where the task's main term has 1.
_MARKS, _SOFT_TARGETS, _SCORES, _CONTRASTS = 3.0, 8.0, 0.3, 2.0
_L1, _JUMPS, _OVERLAP = 0.02, 0.1, 0.1


class Objective:
    """A training set's inputs on the device, and the terms of its loss on triplets and spans."""

    rate, embedding_rate, decay = 3e-3, 7.5e-4, 0.1
    averaged_steps = 120
    presence = 0.02  # the weight of the penalty on a text without a high gate

    def __init__(self, examples: TrainingSet, features: Features) -> None:
        self.examples, self.features = examples, features
        self.device = torch.device(best_device())
        self.forms = features.forms.to(self.device)

    def new_student(self, table_width: int, seed: int) -> Student:
        student = self._student(table_width, torch.Generator().manual_seed(seed))
        form_ids = self.examples.words.form_ids
        sample = np.unique(form_ids[:: len(form_ids) // _WORDS_FOR_AXES + 1])
        student.init_embeddings(self.features.forms.piece_means[sample])
        return student.to(self.device).eval()  # it applies its own dropout, not the layers'

    def arrange_vectors(self, student: Student) -> None:
        """Make any last change to a trained student."""

    def losses(self, student: Student, texts: TripletBatch) -> tuple[Tensor, Tensor]:
        """The task's loss on a batch, and the auxiliary terms that only guide the training."""
        output, batch = self._forward(student, texts.rows, noisy=True)
        gates = output.logits.sigmoid()
        auxiliary = _L1 * gates.mean()
        if self.examples.marks is None:
            auxiliary = auxiliary + self._gate_penalties(gates, batch, texts)
        if self.examples.scores is not None:
            scores = self._scores(texts)
            auxiliary = auxiliary + mean_where(self._rating_terms(output, scores), ~scores.isnan())
        if self.examples.soft_targets is not None:
            words = self.features.word_indices(texts.rows)
            soft_targets = self._tensor(self.examples.soft_targets[words])
            errors = (output.soft_predictions - soft_targets.nan_to_num()) ** 2
            auxiliary = auxiliary + _SOFT_TARGETS * mean_where(errors, ~soft_targets.isnan())
        return self.task_loss(output, texts), auxiliary

    def task_loss(self, output: Output, texts: TripletBatch) -> Tensor:
        loss = output.logits.new_zeros(())
        if len(texts.triplets):
            loss = loss + triplet_loss(output.vectors, texts.triplets)
        if self.examples.marks is not None:
            marks = self._tensor(self.examples.marks[self.features.word_indices(texts.rows)])
            errors = functional.binary_cross_entropy_with_logits(
                output.logits, marks.nan_to_num(), reduction="none"
            )
            loss = loss + _MARKS * mean_where(errors, ~marks.isnan())
        return loss

    @torch.no_grad()
    def predict(self, student: Student, rows: Rows) -> Output:
        runs = np.array_split(rows, math.ceil(len(rows) / _CHECKED_AT_ONCE))
        parts = [self._forward(student, run, noisy=False)[0] for run in runs]
        return Output(*map(torch.cat, zip(*parts, strict=True)))

    def _student(self, table_width: int, generator: torch.Generator) -> Student:
        marks, scores = self.examples.marks, self.examples.scores
        if marks is not None:
            shape = Shape(marks.shape[1], table_width, 64, 128, (1, 2, 4, 8), (1,))
        else:
            # Two groups need few dimensions, and spare ones only add noise to their cosines.
            narrow = scores is not None and not np.isnan(scores).all(axis=0).any()
            shape = self._local_shape(table_width, 32 if narrow else 128)
        return Student(shape, generator, uses_record=marks is not None)

    def _local_shape(self, table_width: int, vector_width: int) -> Shape:
        aspects = int(self.examples.held_out.triplets[:, 0].max()) + 1
        return Shape(aspects, table_width, 48, vector_width, (1, 2, 4), ())

    def _rating_terms(self, output: Output, scores: Tensor) -> Tensor:
        errors, contrasts = squared_errors(output.vectors, scores)
        return _SCORES * errors + _CONTRASTS * contrasts

    def _gate_penalties(self, gates: Tensor, batch: Batch, texts: TripletBatch) -> Tensor:
        """Keep gates readable: a high gate in each text, whole phrases, and distinct aspects.

        Pooling ignores the gates' scale, so under the L1 penalty alone they would all fade.
        """
        aspects = gates.shape[1]
        peaks = gates.new_zeros(len(texts.rows), aspects).scatter_reduce(
            0, batch.rows[:, None].expand_as(gates), gates * (batch.salience[:, None] >= 1), "amax"
        )
        absence = mean_where(-(peaks + 1e-4).log(), self._has_aspect(texts, aspects))
        units = functional.normalize(gates, dim=0)
        overlap = ((units.T @ units).sum() - aspects) / max(aspects * (aspects - 1), 1)
        return (
            self.presence * absence + _JUMPS * gates.diff(dim=0).abs().mean() + _OVERLAP * overlap
        )

    def _has_aspect(self, texts: TripletBatch, aspects: int) -> Tensor:
        compared = torch.zeros(len(texts.rows), aspects, dtype=torch.bool)
        compared[texts.triplets[:, 1:], texts.triplets[:, :1]] = True
        return compared.to(self.device)

    def _forward(self, student: Student, rows: Rows, *, noisy: bool) -> tuple[Output, Batch]:
        batch = self.features.batch(rows).to(self.device)
        return student(self.forms, batch, self.features.lengths[rows].tolist(), noisy=noisy), batch

    def _scores(self, texts: TripletBatch) -> Tensor:
        assert self.examples.scores is not None
        return self._tensor(self.examples.scores[texts.rows])

    def _tensor(self, array: Floats) -> Tensor:
        return torch.from_numpy(array).to(self.device)


def squared_errors(vectors: Tensor, scores: Tensor) -> tuple[Tensor, Tensor]:
    """Those of each vector's first number as the rating, and as its lead over the other ratings.

    A reviewer who likes one thing tends to like the rest, so without the lead every aspect's gates
    would find general praise. Both have shape (texts, aspects).
    """
    known = ~scores.isnan()
    errors = (vectors[..., 0] - scores.nan_to_num()) * known
    shared = errors.sum(dim=1, keepdim=True) / known.sum(dim=1, keepdim=True).clamp(min=1)
    return errors**2, (errors - shared) ** 2


def mean_where(values: Tensor, chosen: Tensor) -> Tensor:
    return (values * chosen).sum() / chosen.sum().clamp(min=1)
