import numpy as np
import pandas as pd
import pytest
import torch

import aspectlens as al
from aspectlens.features.lens_training import TrainingReport
from aspectlens.features.lens_training.distillation import Student
from aspectlens.features.lens_training.graded import arrangement
from aspectlens.features.lens_training.training_set import from_table
from aspectlens.features.lens_training.triplets import encode_labels
from aspectlens.models.features import Features
from aspectlens.models.inference import predict_records
from aspectlens.models.pieces import load_piece_table
from aspectlens.models.pretrained import MINILM
from aspectlens.models.shape import Shape
from aspectlens.text.words import split_words
from benchmarks.training import agreement_auc

SAYINGS = {
    "food": ["burnt fish", "plain rice", "tasty soup"],
    "service": ["rude waiter", "usual staff", "kind host"],
}


@pytest.fixture(scope="module")
def graded():
    rng, texts = np.random.default_rng(0), []
    stars = pd.DataFrame(rng.integers(3, size=(96, 2)), columns=list(SAYINGS))
    for row, (food, service) in enumerate(stars.to_numpy()):
        parts = [SAYINGS["food"][food], SAYINGS["service"][service], f"we sat at table {row}"]
        texts.append(", ".join(rng.permutation(parts)))
    return (2 * stars + 1).assign(text=texts)


@pytest.mark.training
def test_each_aspect_learns_its_own_steps(graded):
    lens = al.train_lens(graded[:72], list(SAYINGS), epochs=4)
    unseen = graded[72:]
    study = al.analyze(unseen["text"].tolist(), lens)

    for aspect, other in zip(SAYINGS, reversed(SAYINGS), strict=True):
        vectors, stars = study.vectors(aspect), unseen[aspect].to_numpy()
        to_best = vectors @ vectors[stars == 5].mean(axis=0)
        assert pd.Series(to_best).groupby(stars).mean().is_monotonic_increasing
        assert agreement_auc(vectors, unseen[aspect]) > 0.9
        assert agreement_auc(vectors, unseen[other]) < 0.7
        assert TrainingReport.of(lens.info).cross_auc.loc[aspect, aspect] > 0.9
    for aspect, word in study.top_words(1)[["aspect", "word"]].to_numpy():
        assert word in " ".join(SAYINGS[aspect])


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"food": "135", "service": "15"}, True),
        ({"food": "135"}, False),
        ({"food": "15", "service": "15"}, False),
        ({"food": "135", "branch": "abc"}, False),
    ],
)
def test_only_several_scales_with_steps_are_graded(columns, expected):
    table = pd.DataFrame({name: list(cells * 12)[:24] for name, cells in columns.items()})

    assert encode_labels(table, groups=False).is_graded == expected


def test_an_aspect_with_few_ratings_is_in_every_batch(graded):
    table = pd.concat([graded, graded.assign(text=graded["text"] + " Again.", food=None)])
    table.iloc[24:96, 0] = None
    rng = np.random.default_rng(0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("aspectlens.features.lens_training.distillation._FEWEST_TEACHER_TEXTS", 999)
        examples = from_table(table, list(SAYINGS), "ratings", None, rng, lambda *_: None)

    for _ in range(5):
        rated = ~np.isnan(examples.scores[examples.draw().rows, 0])
        assert rated.sum() >= 6


def test_words_break_ties_but_do_not_outweigh_the_rating():
    vectors = torch.randn(200, 1, 16, generator=torch.Generator().manual_seed(0))
    vectors[..., 2] *= 100

    matrix, shifts = arrangement(vectors)

    arranged = (vectors @ matrix + shifts)[:, 0]
    assert torch.allclose(arranged[:, 0], vectors[:, 0, 0] - vectors[:, 0, 0].mean(), atol=1e-5)
    assert arranged[:, 1].std() == 0
    assert arranged[:, 2:].square().sum(dim=1).mean().sqrt() == pytest.approx(0.25, rel=0.05)


@torch.no_grad()
def test_a_small_student_is_saved_as_it_was_trained():
    table, generator = load_piece_table(MINILM), torch.Generator().manual_seed(0)
    features = Features(split_words([""], ["Tasty soup, rude waiter."]), table)
    shape = Shape(2, table.width, 8, 4, (1,), ())
    student = Student(shape, generator, uses_record=False, is_small=True).eval()
    for layer in (student.network.gates.gate, student.network.vectors.from_state):
        layer.weight.normal_(generator=generator)
    matrix, shifts = torch.randn(6, 4, generator=generator).split([4, 2])
    before = student(features.forms, features.batch(np.arange(1)), [4], noisy=False)

    student.transform_vectors(matrix, shifts)
    gates, vectors = predict_records(student.to_network(), features)

    assert torch.allclose(gates, before.logits.sigmoid(), atol=1e-4)
    assert torch.allclose(vectors, before.vectors @ matrix + shifts, atol=1e-3)
