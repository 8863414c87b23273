import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from aspectlens import InputError
from aspectlens._util.progress import no_progress
from aspectlens.features.lens_training import tables
from aspectlens.features.lens_training.distillation import Student
from aspectlens.features.lens_training.training_set import from_table
from aspectlens.features.lens_training.triplets import (
    cross_auc,
    encode_labels,
    hold_out,
    triplet_loss,
)
from aspectlens.models.features import Features
from aspectlens.models.inference import predict_records
from aspectlens.models.pieces import load_piece_table
from aspectlens.models.pretrained import MINILM
from aspectlens.models.shape import Shape
from aspectlens.text.words import split_words


def test_the_loss_and_the_table_by_hand():
    east, north, west = [1.0, 0], [0, 1.0], [-1.0, 0]
    vectors = torch.tensor([[east, east], [east, west], [north, east]])
    triplets = np.array([[0, 0, 1, 2], [0, 0, 2, 1], [1, 0, 1, 2]])

    # The first aspect's losses are 0 and 2, and the second's is 3.
    assert triplet_loss(vectors, triplets).item() == pytest.approx((1 + 3) / 2)
    assert cross_auc(vectors, triplets).tolist() == [[0.5, 1], [0.5, 0]]


@pytest.mark.parametrize(
    ("cells", "is_scale"),
    [
        (["1", "4,5", "3/5", "N/A"], True),
        (["no", "yes"], True),
        (["Ward 1", "Ward 2", "Ward 3"], False),
    ],
)
def test_ratings_are_told_from_names(cells, is_scale):
    assert encode_labels(pd.DataFrame({"a": cells * 10}), groups=False).is_scale.tolist() == [
        is_scale
    ]


@given(st.lists(st.sampled_from(["", "a", "b", "c", "d"]), min_size=25, max_size=60))
def test_both_parts_have_true_triplets_and_share_no_text(groups):
    rng = np.random.default_rng(0)
    try:
        labels = encode_labels(pd.DataFrame({"a": groups}), groups=True)
        parts = hold_out(labels, ["a"], 6, rng)
    except InputError:
        return
    assert sorted(np.concatenate(parts)) == [row for row, group in enumerate(groups) if group]
    for part in parts:
        batch = labels.all_among(part)
        triplets = [*labels.draw(0, part, 5, rng)[:, 1:], *part[batch.triplets[:20, 1:]]]
        assert len(triplets) > 5
        for text, similar, different in triplets:
            assert text != similar
            assert groups[text] == groups[similar] != groups[different]


def test_a_different_text_has_the_groups_other_aspects():
    rows = [(f"Trial {n}", f"g{n % 6}", f"p{n % 6} n{n}", f"i{n % 6} n{n}") for n in range(36)]
    table = pd.DataFrame(rows, columns=["text", "group", "p", "i"])
    assert tables.guess_source(table, ["p", "i"]) == "summaries"

    rng = np.random.default_rng(0)
    examples = from_table(table, ["p", "i"], "summaries", None, rng, no_progress)

    words, batch = examples.words, examples.draw()
    spelt = np.array(words.forms)[words.form_ids]
    for aspect, *positions in batch.triplets:
        text, similar, different = (set(spelt[words.rows == batch.rows[at]]) for at in positions)
        group, own, other = int(min(text)) % 6, "pi"[aspect], "ip"[aspect]
        assert f"{own}{group}" in similar - different
        assert f"{other}{group}" in different - similar


def test_the_stored_network_predicts_as_the_student_did():
    table, generator = load_piece_table(MINILM), torch.Generator().manual_seed(0)
    features = Features(split_words([""], ["The soup was far too cold."]), table)
    student = Student(Shape(2, table.width), generator, uses_record=False).eval()

    expected = student(features.forms, features.batch(np.array([0])), [6], noisy=False).vectors

    assert torch.allclose(predict_records(student.to_network(), features)[1], expected, atol=1e-5)
