"""Learn several ratings with more than two steps, by regression and not by triplets.

A triplet keeps only the order of two differences, and with noisy ratings it is often wrong. So only
each vector's first number is trained, to predict the rating. The rest is arranged afterwards.
A lone rating, such as a review's stars, is learnt better from triplets.
"""

import numpy as np
import torch
from torch import Tensor

from aspectlens.features.lens_training.distillation import Output, Student
from aspectlens.features.lens_training.objective import Objective, mean_where, squared_errors
from aspectlens.features.lens_training.triplets import TripletBatch

_VECTOR_WIDTH = 64
_CONTRASTS, _SPREADS = 3.0, 0.2  # the weights of these terms, where the squared error has 1

# The lengths of a finished vector's other parts, in standard deviations of the rating.
_CONSTANT, _WORDS = 2.0, 0.25
_TEXTS_FOR_WHITENING = 1_000
_SHRINKAGE = 0.1  # of the mean variance, so that whitening does not magnify axes that no text uses


class GradedObjective(Objective):
    """The squared error of the ratings. Triplets only score the result."""

    rate, embedding_rate, decay = 6e-3, 4e-4, 0.3
    averaged_steps = 250
    presence = 0.08

    @torch.no_grad()
    def new_student(self, table_width: int, seed: int) -> Student:
        student = super().new_student(table_width, seed)
        for weights in student.embeddings.parameters():
            weights[0] = 0  # It starts by predicting the mean rating.
        return student

    def arrange_vectors(self, student: Student) -> None:
        texts = len(self.features.lengths)
        sample = self.predict(student, np.arange(0, texts, texts // _TEXTS_FOR_WHITENING + 1))
        matrix, shifts = arrangement(sample.vectors.cpu())
        student.transform_vectors(matrix.to(self.device), shifts.to(self.device))

    def task_loss(self, output: Output, texts: TripletBatch) -> Tensor:
        scores = self._scores(texts)
        return mean_where(squared_errors(output.vectors, scores)[0], ~scores.isnan())

    def _student(self, table_width: int, generator: torch.Generator) -> Student:
        shape = self._local_shape(table_width, _VECTOR_WIDTH)
        return Student(shape, generator, uses_record=False, is_small=True)

    def _rating_terms(self, output: Output, scores: Tensor) -> Tensor:
        """The pooled words should agree, which closes the gates on remarks about other aspects."""
        return _CONTRASTS * squared_errors(output.vectors, scores)[1] + _SPREADS * output.spreads

    def _has_aspect(self, texts: TripletBatch, aspects: int) -> Tensor:
        return ~self._scores(texts).isnan()


def arrangement(vectors: Tensor) -> tuple[Tensor, Tensor]:
    """A matrix (d, d) and shifts (aspects, d) for vectors like these (texts, aspects, d).

    They make each the rating, a constant, and the whitened embedding of the pooled words. Without
    the constant, a mild and a strong opinion would point the same way. Two texts' words are nearly
    at right angles, so they break ties, and make a doubtful text rank below a sure one.
    """
    center = vectors.mean(dim=0)
    words = (vectors - center)[..., 2:].flatten(0, 1)
    variances, axes = torch.linalg.eigh(words.T @ words / len(words))
    floored = variances.clamp(min=0) + _SHRINKAGE * variances.mean() + 1e-6
    length = (variances / floored).sum().clamp(min=1).sqrt()
    whitening = axes * _WORDS / (length * floored.sqrt())
    matrix = torch.block_diag(torch.ones(1, 1), torch.zeros(1, 1), whitening)
    shifts = -center @ matrix
    shifts[:, 1] = _CONSTANT
    return matrix, shifts
