import numpy as np
import pytest

from aspectlens.features.filters.search import search
from aspectlens.features.highlights import distinct_phrases
from aspectlens.features.words import rank_words
from aspectlens.lenses.annotations import Annotations
from aspectlens.text.words import find_words, split_words


def annotations_of(texts, gate_of):
    words = split_words([""] * len(texts), texts)
    gates = [[gate_of.get(word, 0)] for text in texts for word in find_words(text)]
    vectors = np.ones((len(texts), 1, 2), dtype=np.float32)
    return Annotations.from_gates(words, np.array(gates, dtype=np.float32), vectors, [0.5])


def test_a_word_seen_once_cannot_lead():
    annotations = annotations_of(
        ["aspirin of 10"] * 5 + ["rare"], {"aspirin": 0.75, "of": 1, "10": 1, "rare": 1}
    )

    top = rank_words(annotations, ["drug"], np.ones(6, dtype=bool))

    assert top["word"].tolist() == ["aspirin", "rare"]
    assert top["score"].tolist() == pytest.approx([5 * 0.75 / 10, 1 / 6])
    assert top["texts"].tolist() == [5, 1]


def test_top_words_count_only_the_chosen_texts():
    annotations = annotations_of(["aspirin", "statin"], {"aspirin": 1, "statin": 1})

    assert rank_words(annotations, ["drug"], np.array([False, True]))["word"].tolist() == ["statin"]


def test_phrases_are_listed_once_with_the_likest_first():
    phrases = ["Usual care", "usual-care", "daily aspirin"]

    assert distinct_phrases(phrases, like={"aspirin"}) == ["daily aspirin", "Usual care"]


@pytest.mark.parametrize(
    ("query", "aspect", "rows"),
    [
        ("ASTHMA", None, [0, 1, 2]),
        ('"asthma"', None, [0, 1]),
        ("asthma", 0, [0]),
        ("asthma severe", None, [0]),
        ('"severe asthma"', None, [0]),
        ('"asthma severe"', None, []),
        ('"asthma no"', None, []),
        ("服务", None, [3]),
        ("(.*", None, []),
    ],
)
def test_search(query, aspect, rows):
    texts = ["Severe Asthma", "no asthma", "asthmatic", "这里服务很好"]

    assert (
        np.flatnonzero(search(annotations_of(texts, {"Asthma": 1}), query, aspect)).tolist() == rows
    )


def test_the_size_of_a_block_changes_no_answer(monkeypatch):
    texts = ["adults, heart failure", "", "heart failure in adults", "gout of adults", "gout"] * 3
    annotations = annotations_of(texts, dict.fromkeys(["heart", "failure", "gout"], 0.75))

    def answers():
        words = rank_words(annotations, ["drug"], np.arange(15) != 8).to_dict()
        return (
            words,
            search(annotations, '"heart failure"', 0).tolist(),
        )

    whole = answers()
    monkeypatch.setattr("aspectlens.lenses.blocks._RECORDS_AT_ONCE", 2)
    monkeypatch.setattr("aspectlens.lenses.blocks._WORDS_AT_ONCE", 3)

    assert answers() == whole
    assert sum(whole[1]) == 6
