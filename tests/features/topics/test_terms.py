"""Phrases among the terms, and the merging of clusters."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from aspectlens._util.vectors import unit_rows
from aspectlens.features.topics import as_artifact, from_artifact, overview
from aspectlens.features.topics.clusters import merge_alike, soft_clusters
from aspectlens.features.topics.model import TermUsage, Topics, as_terms
from aspectlens.features.topics.network import learn_vocabulary
from aspectlens.features.topics.phrases import find_phrases
from aspectlens.features.topics.ranking import term_scores, without_headings
from aspectlens.models.pretrained import MINILM
from pages.shared.markup.topics import sentence_topics


def phrase_of(word, texts, segmented=False):
    vocabulary = learn_vocabulary(as_terms(texts, segmented)).terms
    found = find_phrases(
        texts, np.zeros(len(texts), int), [[word]], vocabulary, segmented=segmented
    )
    return "".join(found["phrase"])


@pytest.mark.parametrize(
    ("word", "text", "phrase"),
    [
        ("pressure", "The Blood Pressure was low.", "blood pressure"),
        ("life", "In their quality of life.", "quality of life"),
        ("diabetes", "With type 2 diabetes.", "type 2 diabetes"),
        ("lung", "In non-small cell lung cancer.", "non-small cell lung cancer"),
        ("follow", "At follow-up.", "follow-up"),
        ("disease", "In Crohn's disease.", "crohn's disease"),
        ("vitamin", "Of vitamin D.", "vitamin d"),
        ("soup", "It was cold. Soup, bread and salad", ""),
        ("soup", "Soup\nBread", ""),
    ],
)
def test_a_phrase_is_whole_and_crosses_no_punctuation(word, text, phrase):
    assert phrase_of(word, [text] * 3) == phrase


def test_a_phrase_needs_three_texts_and_much_of_the_words_use():
    assert phrase_of("list", ["wine list"] * 3 + ["a list"] * 4) == "wine list"
    assert phrase_of("list", ["wine list"] * 3 + ["a list"] * 5) == ""
    assert phrase_of("list", ["wine list, wine list"] * 2) == ""


def test_a_japanese_phrase_has_no_space():
    assert phrase_of("朝食", ["この朝食ビュッフェは最高です。"] * 3, True) == "朝食ビュッフェ"


def test_a_word_scores_by_its_texts_and_by_the_leading_words_that_it_meets():
    bags = csr_array([[9, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])

    scores = term_scores(bags, np.array([[1, 0], [1, 0], [0, 1]]))

    assert scores[0, :3] == pytest.approx(np.log(4 / 3) / 3 * np.array([2, 2, 1]) / 3)


def test_an_abstracts_headings_are_no_terms():
    text = "OBJECTIVE: An objective test. RESULTS: It works."

    assert without_headings(text).split() == ["An", "objective", "test.", "It", "works."]


@pytest.fixture
def topics():
    words = ["pressure", "blood", "pill", "pills", "diastolic", "dose", "knee"]
    scores = np.array([[6, 5, 4, 3, 2, 1, -1], [-1, 1, -1, -1, -1, -1, 2]], dtype=np.float32)
    phrases = pd.DataFrame(
        [
            (0, "pressure", "blood pressure"),
            (0, "diastolic", "diastolic blood pressure"),
            (1, "blood", "blood pressure"),
        ],
        columns=["topic", "word", "phrase"],
    )
    found = Topics(
        *(np.eye(2, dtype=np.float32), 0, 2, None, MINILM),
        *(pd.DataFrame({"term": words, "count": 1}), np.zeros(1), {}),
        _usage=TermUsage(scores, phrases),
    )
    return from_artifact(as_artifact(found))


def test_a_topic_lists_each_word_once_and_only_its_own(topics):
    assert topics.terms(3)["term"].tolist()[:3] == ["blood pressure", "pill", "dose"]
    assert overview(topics, np.ones(2, bool))["terms"].tolist() == [
        "blood pressure, pill, dose",
        "knee, blood pressure",
    ]


def test_a_phrase_is_the_keyword_of_one_topic_only(topics):
    assert list(topics.keywords([0, 1]).values()) == [["blood pressure", "pill", "dose"], ["knee"]]


def test_key_terms_are_as_the_text_has_them(topics):
    assert topics._key_terms("Pills for Blood pressure", 0) == ["blood pressure", "pills"]
    assert topics._key_terms("Lifeblood pressure", 0) == ["pressure"]


def test_a_sentence_has_its_phrases_in_bold():
    row = {"field": "text", "start": 0, "name": "", "weight": 1, "terms": "pill, blood pressure"}
    html = sentence_topics(pd.DataFrame([row | {"text": "Blood pressure <spills> a pill"}]))

    assert "<b>Blood pressure</b> &lt;spills&gt; a <b>pill</b>" in html


def test_alike_clusters_merge_however_large_but_a_tiny_one_is_no_topic():
    directions = np.array([[1, 0, 0], [1, 0.2, 0], [0, 1, 0], [0, 0.1, 1]])
    clusters = np.repeat(np.arange(4), [50, 40, 9, 1])

    merged = merge_alike(unit_rows(directions[clusters]), clusters, 2)

    assert len(set(merged[:90])) == len(set(merged[90:])) == 1
    assert merged[0] != merged[-1]


def test_equal_vectors_still_fill_every_cluster():
    vectors = np.repeat(np.eye(2, dtype=np.float32), 10, axis=0)

    assert soft_clusters(vectors, vectors, 4).sum(axis=0).min() > 0
