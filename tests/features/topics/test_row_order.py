from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import aspectlens as al
from aspectlens.corpus import as_corpus
from aspectlens.features.topics import as_artifact, fitting, training

ROWS = pd.read_csv(Path(__file__).with_name("row_order.csv"))
LONG = "The garden room was quiet, and the chef brought us a plate of smoked trout with rye bread."


@pytest.fixture(autouse=True)
def few_steps(monkeypatch):
    monkeypatch.setattr(training, "_STEPS", 20)


def assert_same_but_reversed(forward, backward):
    assert forward.names == backward.names
    assert forward.fingerprint == backward.fingerprint
    assert np.array_equal(forward.weights, backward.weights[::-1])
    for name, table in as_artifact(forward).tables.items():
        pd.testing.assert_frame_equal(table, as_artifact(backward).tables[name])


def test_reversed_rows_give_each_id_the_same_weights():
    forward, backward = (al.fit_topics(rows, k=5, seed=0) for rows in (ROWS, ROWS[::-1]))

    assert_same_but_reversed(forward, backward)


def test_neither_the_sample_nor_the_copy_that_is_read_follows_the_order(monkeypatch):
    monkeypatch.setattr(fitting, "_SAMPLE_SIZE", 25)
    texts = [LONG, *ROWS["review"], "", *ROWS["review"][:5], f"{LONG} Copyright the publisher."]
    dois = ["10.1000/1", *[""] * (len(texts) - 2), "10.1000/1"]
    rows = pd.DataFrame({"text": texts, "doi": dois, "title": [LONG * bool(doi) for doi in dois]})
    forward, backward = as_corpus(rows), as_corpus(rows[::-1].reset_index(drop=True))
    assert forward.table["duplicate_of"].iloc[-1] == backward.table["duplicate_of"].iloc[-1] == "0"

    assert_same_but_reversed(al.fit_topics(forward, k=3), al.fit_topics(backward, k=3))


def test_the_longest_copy_stands_for_a_chosen_record():
    table = pd.DataFrame({"id": list("abcde"), "duplicate_of": ["", "a", "", "", "d"]})
    texts = ["short", "the longer copy", "alone", "not chosen", "nor is its copy"]

    assert fitting.fullest_copies(table, texts, np.array([1, 0, 1, 0, 0], bool)) == [1, 2]
