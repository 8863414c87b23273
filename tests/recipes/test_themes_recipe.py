import numpy as np
import pytest
import torch

from aspectlens.features.themes.quick_reader import Spelled, TrainedReader
from aspectlens.recipes.themes.examples import written_points
from aspectlens.recipes.themes.network import QuickReader
from aspectlens.recipes.themes.training import fit_head, train_reader


def test_every_slot_of_the_written_points_is_filled():
    assert not written_points(2)["text"].str.contains("[{}%]").any()


@pytest.mark.parametrize("texts", [["it broke after a week", "!", "bad", "too bad, it is"], ["!"]])
def test_the_reader_in_numpy_agrees_with_the_one_that_is_trained(texts):
    torch.manual_seed(0)
    network, spelled, every = QuickReader(5).eval(), Spelled.of(texts), np.arange(len(texts))
    reader = TrainedReader({name: one.numpy() for name, one in network.state_dict().items()})

    found = reader.read(reader.embed(spelled).batch(every))

    for own, trained in zip(found, network(spelled.batch(every)), strict=True):
        np.testing.assert_allclose(own, trained.detach(), atol=1e-5)


@pytest.mark.training
def test_the_head_and_the_quick_reader_learn_their_points():
    texts, labels = (
        ["it broke", "it snapped", "too costly", "so pricey"] * 8,
        np.tile([0, 0, 1, 1], 8),
    )
    noise = np.random.default_rng(0).normal(0, 0.02, (len(texts), 384))
    vectors, weights = (np.eye(384)[labels] + noise).astype(np.float32), np.ones(32, np.float32)

    head = fit_head(vectors, labels, weights, labels)
    read = head.read(vectors)
    reader = train_reader(
        texts, read.meanings, np.eye(2, dtype=np.float32)[labels], weights, head, 12
    )

    assert read.logits.argmax(axis=1).tolist() == labels.tolist()
    assert reader(Spelled.of(texts).batch(np.arange(4)))[1].argmax(dim=1).tolist() == [0, 0, 1, 1]
