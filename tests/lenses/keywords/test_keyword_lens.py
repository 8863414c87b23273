import csv

import numpy as np
import pandas as pd
import pytest

import aspectlens as al
from aspectlens._util.progress import no_progress
from aspectlens.lenses import model_of
from aspectlens.lenses.keywords import KeywordLens, draw_sample
from aspectlens.lenses.keywords.classifiers import ClauseRegressor
from aspectlens.lenses.keywords.embeddings import Records
from aspectlens.lenses.keywords.static_encoder import StaticEncoder
from aspectlens.models.encoder import Encoder
from aspectlens.models.pretrained import MINILM
from tests.paths import ROOT

pytestmark = pytest.mark.filterwarnings("ignore:The keyword", "error::RuntimeWarning")

ASPECTS = {
    "food": ["food", "pizza", "taste", "dessert"],
    "service": ["service", "waiter", "staff"],
    "price": ["price", "expensive", "bill"],
}
SENTIMENTS = {"positive": ["good", "great"], "negative": ["bad", "terrible"]}
LENS = al.Lens.from_keywords(ASPECTS, SENTIMENTS)


@pytest.fixture(scope="module")
def reviews():
    (path,) = (ROOT / "assets" / "demo").glob("*reviews.csv")
    with path.open(encoding="utf-8") as file:
        return [row["review"] for row in csv.DictReader(file)]


@pytest.fixture(scope="module")
def fitted(reviews):
    return fit(LENS, reviews)


def fit(lens, texts, seed=0):
    return model_of(lens).fit([""] * len(texts), texts, seed=seed, progress=no_progress)


def predict(lens, texts):
    return lens.predict([""] * len(texts), texts)


def opinions(lens, text):
    names = [*lens.info.sentiments, "neutral"]
    found = predict(lens, [text]).tables["opinions"]
    return [(lens.aspects[row.aspect], names[row.sentiment]) for row in found.itertuples()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("great food but rude staff", [("food", "positive"), ("service", "negative")]),
        ("The pizza was not bad.", [("food", "positive")]),
        ("The pizza was not good.", [("food", "negative")]),
        ("The risotto was delicious.", [("food", "positive")]),
        ("We ordered a pizza.", [("food", "neutral")]),
        ("Great food and service.", [("food", "positive"), ("service", "positive")]),
        ("The pizza looked great but it was cold.", [("food", "positive"), ("food", "negative")]),
        ("My sister lives in Leeds.", []),
    ],
)
def test_each_clause_gets_its_own_aspects_and_sentiment(fitted, text, expected):
    assert opinions(fitted, text) == expected


def test_a_highlight_is_a_phrase_and_not_the_sentence(fitted):
    text = "On the evening before we flew home to Canada we met a very rude waiter."

    (span,) = predict(fitted, [text]).tables["spans"].itertuples()

    assert "rude waiter" in text[span.start : span.end]
    assert "Canada" not in text[span.start : span.end]


def test_a_highlight_keeps_its_negation(fitted):
    (span,) = predict(fitted, ["Not good pizza"]).tables["spans"].itertuples()

    assert (span.start, span.end) == (0, 14)


def test_a_clause_is_judged_even_if_it_has_no_aspect(fitted):
    tables = predict(fitted, ["Wonderful pizza. Parking is a nightmare."]).tables

    assert tables["clauses"][["start", "sentiment"]].to_numpy().tolist() == [[0, 0], [17, 1]]


def test_opinions_and_highlights_go_together(fitted, reviews):
    texts = [*reviews, "great pizza, awful pizza", "The pizza was hot but it was so so"]
    tables = fitted.predict(texts[::-1], texts).tables
    pairs = pd.merge(
        tables["spans"].reset_index(),
        tables["opinions"].reset_index(),
        on=["row", "in_title", "aspect"],
    ).query("start_y <= start_x and end_x <= end_y")

    assert sorted(pairs["index_x"]) == list(tables["spans"].index)
    assert set(pairs["index_y"]) == set(tables["opinions"].index)
    assert set(tables["opinions"]["in_title"]) == {True, False}
    assert tables["opinions"]["score"].between(0, 1).all()
    assert [table["row"].dtype for table in tables.values()] == [np.int32] * 4


def test_sentiment_vectors_put_praise_with_praise(fitted):
    texts = ["The pizza was wonderful.", "Lovely staff.", "The pizza was awful."]
    praise, other_praise, blame = predict(fitted, texts).vectors[:, -1].astype(np.float32)

    assert praise @ other_praise > praise @ blame + 0.2


def test_a_restored_lens_reads_shards_as_the_original_reads_the_whole(fitted, reviews):
    restored = KeywordLens.from_bytes(fitted.to_bytes())
    whole, tail = predict(fitted, reviews), predict(restored, reviews[100:])

    assert np.array_equal(predict(restored, reviews).gates, whole.gates)
    np.testing.assert_allclose(tail.gates, whole.gates[whole.bounds[100] :], atol=1e-3)
    assert restored.info == fitted.info
    assert restored.to_bytes() == fitted.to_bytes()
    for name, table in fitted.learned_tables().items():
        pd.testing.assert_frame_equal(restored.learned_tables()[name], table)


def test_fitting_is_reproducible_and_leaves_the_lens_as_it_was(fitted, reviews):
    assert fit(LENS, reviews).to_bytes() == fitted.to_bytes()
    assert fitted.info.fingerprint == LENS.info.fingerprint
    assert model_of(LENS).learned_tables() == {}


def test_after_an_edit_only_the_new_aspect_is_encoded(reviews, monkeypatch):
    predict(fit(LENS, reviews), reviews)
    monkeypatch.setattr("aspectlens.text.clauses.split_clauses", None)
    encoded, encode = [], Encoder.encode_apart
    monkeypatch.setattr(
        Encoder, "encode_apart", lambda self, one: encoded.append(one) or encode(self, one)
    )

    edited = al.Lens.from_keywords({**ASPECTS, "perry": ["perry"]}, SENTIMENTS)
    predict(fit(edited, reviews), reviews)

    assert encoded == [["perry"], ["perry: perry"]]


def test_the_learned_tables_describe_the_corpus(fitted):
    tables = fitted.learned_tables()
    joint = tables["joint_terms"].groupby(["sentiment", "aspect"])["term"].agg(set)
    suggested = tables["suggested_keywords"].groupby("aspect")["term"].agg(set)
    kinds = tables["topic_plot"]["kind"].value_counts()

    assert "friendly" in joint["positive", "service"] - joint["negative", "service"]
    assert "overpriced" in joint["negative", "price"] - joint["positive", "price"]
    assert any(" " in term for term in joint["positive", "food"])
    assert "waitress" in suggested["service"]
    assert suggested["service"].isdisjoint({"waiter", "waiters", "staff"})
    assert (kinds["joint"], kinds["aspect"], kinds["sentiment"]) == (6, 3, 2)
    assert np.isfinite(tables["topic_plot"][["x", "y"]].to_numpy()).all()


def test_an_aspect_that_the_lens_lacks_is_suggested(fitted):
    groups = fitted.learned_tables()["suggested_aspects"].groupby("group")["term"].agg(set)

    assert any(len(group & {"noise", "noisy", "loud", "music", "hear"}) >= 2 for group in groups)


def test_a_lens_without_sentiments_has_none(reviews):
    lens = fit(al.Lens.from_keywords(ASPECTS), reviews[:20])
    annotations = predict(lens, ["Terrible pizza."])

    assert opinions(lens, "Terrible pizza.") == [("food", "neutral")]
    assert annotations.vectors.shape[1] == len(ASPECTS)
    assert annotations.tables["labels"]["sentiment"].tolist() == [-1]
    assert "joint_terms" not in lens.learned_tables()


def test_sentiments_may_have_any_names_and_number(reviews):
    moods = {"angry": ["angry", "furious"], "sad": ["sad", "unhappy"], "glad": ["glad", "happy"]}
    lens = fit(al.Lens.from_keywords(ASPECTS, moods), reviews[:20])

    assert opinions(lens, "The waiter left me enraged.") == [("service", "angry")]
    assert opinions(lens, "The pizza was sad and depressing.") == [("food", "sad")]
    assert opinions(lens, "The pizza was wonderful.") == [("food", "glad")]


def test_praise_is_neutral_to_a_lens_that_knows_only_complaints(reviews):
    lens = fit(al.Lens.from_keywords(ASPECTS, {"complaint": ["bad", "awful"]}), reviews[:20])

    assert opinions(lens, "great food but rude staff") == [
        ("food", "neutral"),
        ("service", "complaint"),
    ]


def test_a_single_aspect_in_five_texts_is_found_only_where_it_is():
    texts = ["Tasty pizza.", "The train was late.", "Lovely pasta.", "It rained.", "Nice hat."]

    study = al.analyze(texts, al.Lens.from_keywords({"food": ["pizza", "food"]}, SENTIMENTS))

    assert study.spans()["id"].unique().tolist() == ["0", "2"]


def test_a_keyword_in_no_text_warns_and_still_counts():
    lens = al.Lens.from_keywords({"food": ["pizza"], "service": ["waitress", "cashier"]})

    with pytest.warns(UserWarning, match="The keyword 'waitress' is in no text"):
        study = al.analyze(["Two pizzas.", "The waiter was slow.", "A cashier."], lens)

    assert study.labels()["aspect"].tolist() == ["food", "service", "service"]
    assert any("'waitress'" in note for note in study.notes)


@pytest.mark.parametrize(
    "texts",
    [
        ["Great pizza."],
        ["Great pizza."] * 30,
        ["", "   ", "Great pizza."],
        ["😀🍕", "这家店的披萨很好吃。服务很差！", "\ud83d \x00", "Great pizza 😀"],
    ],
)
def test_awkward_corpora_are_read(texts):
    annotations = predict(fit(LENS, texts), texts)

    assert annotations.tables["labels"]["row"].tolist() == list(range(len(texts)))
    assert annotations.tables["labels"].iloc[-1].tolist() == [len(texts) - 1, 0, 0]
    assert annotations.tables["opinions"].iloc[-1][["aspect", "sentiment"]].tolist() == [0, 0]
    assert np.isfinite(annotations.gates).all()
    assert np.isfinite(annotations.vectors).all()


def test_texts_without_words_have_no_opinions():
    annotations = predict(fit(LENS, ["", "😀"]), ["", "😀"])

    assert annotations.tables["opinions"].empty
    assert not annotations.vectors.any()
    assert annotations.tables["labels"]["aspect"].tolist() == [0, 0]


def test_a_very_long_text_is_read_to_its_end(fitted):
    text = "My sister lives in Leeds. " * 2000 + "The waiter was rude."

    assert opinions(fitted, text) == [("service", "negative")]


def test_the_sample_is_bounded_and_follows_the_seed():
    texts = [f"{number} " + "word " * 200 for number in range(5000)]
    first, again, other = (draw_sample([""] * 5000, texts, seed)[1] for seed in (0, 0, 1))

    assert sum(map(len, first)) < sum(map(len, texts)) / 5
    assert first == again != other


def test_a_connective_separates_two_opinions(fitted):
    text = "The staff were lovely while the pizza was awful."

    assert opinions(fitted, text) == [("service", "positive"), ("food", "negative")]


def test_a_lens_may_name_another_model(reviews):
    named = al.Lens.from_keywords(ASPECTS, SENTIMENTS, model=MINILM.folder())
    lens = KeywordLens.from_bytes(fit(named, reviews[:20]).to_bytes())

    assert opinions(lens, "The waiter was terrible.") == [("service", "negative")]


def test_the_regressor_learns_what_a_whole_clause_is_about():
    phrases = ["It dies after two hours unplugged", "Colours look washed out and dim"]
    sample, pooled = StaticEncoder().encode_phrases(phrases), np.eye(2, dtype=np.float32)

    regressor = ClauseRegressor.fit(
        Records.of_phrases(phrases), sample, pooled, [["battery"], ["screen"]]
    )

    assert regressor.margins(pooled).argmax(axis=1).tolist() == [0, 1]


def test_an_aspect_is_found_where_every_text_is_about_it():
    dishes = ["pizza", "soup", "pasta", "steak", "salad", "burger", "curry", "fish", "cake"]
    texts = [f"The {dish} was {how}." for dish in dishes for how in ("delicious", "cold", "great")]

    found = al.analyze(texts, "restaurant").opinions()

    assert found.loc[found["aspect"] == "food", "id"].nunique() >= 24
