import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aspectlens as al
from aspectlens.features.language_model.network import LanguageNetwork
from aspectlens.features.language_model.settings import SIZES, Design
from aspectlens.features.language_model.text import as_sentence, read_document
from aspectlens.features.topics.model import copy_network
from aspectlens.text.words import find_words
from pages.shared.markup.language_model import generated_sentences, surprising_sentences

STORED = Path(__file__).parent / "stored"
MIXED = (
    "We had the soup with us all over. They had the bread with them all over. "
    "She had the violin with her all over. They had the cheese with them all over."
)


@pytest.mark.training
def test_topic_shares_lower_the_perplexity(texts, topics):
    plain, helped = (
        al.train_language_model(texts[::2], topics, variant=variant, epochs=12)
        for variant in ("plain", "lta")
    )

    assert helped.perplexity(texts[1::2]) < 0.99 * plain.perplexity(texts[1::2])
    assert plain.examples.empty
    with pytest.raises(al.InputError, match="knows no topics"):
        plain.write(0)


@pytest.mark.training
def test_it_writes_with_the_nouns_of_the_topic_that_the_user_knows(model, topics, themes):
    nouns = set(themes["kitchen"] + themes["music"])
    for topic, terms in topics.terms(3).groupby("topic")["term"]:
        theme = next(set(own) for own in themes.values() if set(terms) <= set(own))
        written = model.write(topic)

        assert len(set(written)) == 5
        assert set() < nouns.intersection(find_words(" ".join(written))) <= theme
        assert written == model.examples.query("topic == @topic")["generated"].tolist()


@pytest.mark.training
def test_the_order_of_the_texts_does_not_change_the_model(texts, topics):
    first, second = (
        al.train_language_model(ordered, topics, variant="plain", epochs=1)
        for ordered in (texts, texts[::-1])
    )

    assert first.perplexity([MIXED]) == second.perplexity([MIXED])


@pytest.mark.training
def test_the_sentence_on_another_topic_is_the_most_surprising(model):
    top = model.surprises([MIXED]).nlargest(1, "surprise").iloc[0]

    assert MIXED[top["start"] : top["end"]] == "She had the violin with her all over."
    assert top["hardest_word"] == "violin"


@pytest.mark.training
def test_an_unknown_word_costs_more_the_more_there_are_to_choose_from(model):
    few, many = (
        replace(model, _settings={**model.settings, "unknown_words": count})
        .surprises(["We had the zither. We had the soup."])["surprise"]
        .to_numpy()
        for count in (0, 62)
    )

    assert many - few == pytest.approx([5 / 6, 0])  # five bits, over four words, a stop and the end


@pytest.mark.training
def test_a_text_is_nearest_to_its_own_theme(model, texts):
    vectors = model.vectors([*texts, "", "?!"])
    cosines = vectors[:-2] @ vectors[:-2].T
    half = len(texts) // 2

    assert np.diag(cosines) == pytest.approx(1, abs=1e-5)
    assert cosines[:half, :half].min() > cosines[:half, half:].max()
    assert not vectors[-2:].any()
    assert model.vectors(texts[:1]) == pytest.approx(vectors[:1], abs=1e-5)


@pytest.mark.training
def test_a_seed_gives_one_model_and_leaves_the_topics_alone(texts, topics):
    before = topics.terms()
    first, again, other = (
        al.train_language_model(texts[::8], topics, variant="lta", epochs=1, seed=seed)
        for seed in (0, 0, 1)
    )

    assert first._weights == again._weights != other._weights
    assert topics.terms().equals(before)


@pytest.mark.training
def test_ten_texts_get_a_model_with_a_warning(texts):
    model = al.train_language_model(texts[::12], epochs=1)

    assert (model.settings["texts"], model.settings["topics"]) == (9, 2)
    assert "only 243 words" in model.notes[0]


@pytest.mark.training
def test_a_large_corpus_is_sampled_unless_epochs_are_given(texts, topics, monkeypatch):
    monkeypatch.setitem(SIZES, "small", replace(SIZES["small"], budget=20 * 27))

    def read(**options):
        settings = al.train_language_model(texts, topics, variant="plain", **options).settings
        return settings["texts"] + settings["held_out_texts"], settings["epochs"]

    assert (read(), read(epochs=1)) == ((20, 1), (len(texts), 1))


@pytest.mark.training
def test_the_large_size_of_the_paper_has_its_layers(model, topics):
    design = Design("leta", True, "paper-large")
    lstm = LanguageNetwork(design, SIZES[design.size], model._vocabulary, copy_network(topics)).lstm

    assert (lstm.num_layers, lstm.hidden_size) == (2, 900)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda texts: al.train_language_model(texts[:1] * 50), "1 different text, 27 words"),
        (lambda texts: al.train_language_model(list("abcdefghij")), "10 words. Add more"),
        (lambda texts: al.train_language_model(texts, 20), "must come from fit_topics"),
        (lambda texts: al.train_language_model(texts, variant="gpt"), "Choose from leta"),
        (lambda texts: al.train_language_model(texts, size="huge"), "Choose from small"),
        (lambda texts: al.train_language_model(texts, epochs=0), "number of epochs"),
        (lambda texts: al.train_language_model(texts, seed=-1), "seed"),
        (
            lambda texts: al.train_language_model(texts, variant="plain", sentence_topics=True),
            "none for sentences",
        ),
    ],
)
def test_what_cannot_be_trained_is_explained(texts, ask, message):
    with pytest.raises(al.InputError, match=message):
        ask(texts)


@pytest.mark.training
def test_what_cannot_be_answered_is_explained(model):
    with pytest.raises(al.InputError, match="from 0 to 1, not 2"):
        model.write(2)
    with pytest.raises(al.InputError, match="hold no words"):
        model.perplexity(["?!"])
    with pytest.raises(al.InputError, match="Train it again"):
        replace(model, _weights=b"cut").write(0)


@given(st.text(st.sampled_from([*"aİß1.,'’ \n?<😀。\u0301", "é"]), max_size=30))
@pytest.mark.training
def test_offsets_lead_to_the_sentence_in_any_text(model, text):
    whole = f"Soup. {text}"
    found = model.surprises([whole])

    assert [whole[a:b] for a, b in found[["start", "end"]].to_numpy()] == found["text"].tolist()
    assert np.isfinite(found["surprise"]).all()


def test_words_are_joined_as_they_were_written():
    text = "I don't mind a double-blind trial (12.5%), or $3."

    assert as_sentence(read_document("", text)[0].words) == text


@pytest.mark.training
def test_sentences_stay_text_in_html(model):
    html = surprising_sentences(model.surprises(["We had <i>the</i> soup & a<b."]))

    assert "<i>" not in html
    assert "&amp;" in html
    assert "a&lt;b" in generated_sentences(["a<b"])


def test_a_stored_model_reads_as_it_did():
    stored = json.loads((STORED / "model-1.json").read_text(encoding="utf-8"))
    tables = {name: pd.DataFrame(table) for name, table in stored["tables"].items()}
    weights = (STORED / "model-1.safetensors").read_bytes()
    model = al.LanguageModel(tables, weights, stored["settings"])

    assert model.surprises([MIXED])["surprise"].tolist() == pytest.approx(stored["bits"], rel=1e-4)
    assert model.vectors([MIXED])[0] == pytest.approx(stored["vector"], abs=1e-4)
