"""Keyword lenses on texts that are not in English. The texts are fictional and model-written."""

import warnings

import numpy as np
import pytest

import aspectlens as al
from aspectlens._util.progress import no_progress
from aspectlens.corpus import as_corpus
from aspectlens.export.methods import describe_methods
from aspectlens.export.scope import ExportScope
from aspectlens.features.lens_preview import for_corpus
from aspectlens.lenses import model_of
from aspectlens.lenses.keywords import KeywordLens
from aspectlens.lenses.keywords.contextual_encoder import ContextualEncoder
from aspectlens.lenses.keywords.editions import parts_of
from aspectlens.models.pretrained import MINILM, MULTILINGUAL

pytestmark = pytest.mark.filterwarnings(
    "ignore:The keyword", "ignore:About", "error::RuntimeWarning"
)

GERMAN = [
    "Das Zimmer war sauber und gemütlich, aber das Personal war sehr unfreundlich.",
    "Das Frühstück war wirklich ausgezeichnet.",
    "Leider war das Zimmer schmutzig.",
    "Das Personal ist freundlich und hilfsbereit.",
    "Das Frühstück hat überhaupt nicht geschmeckt.",
    "Wir sind am Montag mit dem Zug angereist.",
]
ENGLISH = ["The room was dirty.", "Lovely staff", "The breakfast was cold and very expensive."]
LENS = al.Lens.from_keywords(
    {"rooms": ["room", "bed"], "service": ["staff", "service"], "food": ["breakfast", "food"]},
    {"positive": ["good", "great"], "negative": ["bad", "terrible"]},
)
GERMAN_LENS = al.Lens.from_keywords(
    {"rooms": ["Zimmer", "Bett"], "service": ["Personal"], "food": ["Frühstück", "Essen"]},
    {"positive": ["gut", "toll"], "negative": ["schlecht", "schrecklich"]},
)


@pytest.fixture(scope="module")
def study():
    return al.analyze(GERMAN, LENS)


def opinions(study):
    return study.opinions()[["id", "aspect", "sentiment"]].to_numpy().tolist()


@pytest.mark.parametrize("lens", [LENS, GERMAN_LENS])
def test_keywords_in_either_language_read_german(lens):
    assert opinions(al.analyze(GERMAN, lens)) == [
        ["0", "rooms", "positive"],
        ["0", "service", "negative"],
        ["1", "food", "positive"],
        ["2", "rooms", "negative"],
        ["3", "service", "positive"],
        ["4", "food", "negative"],
    ]


def test_chinese_and_japanese_are_highlighted_by_word():
    texts = [
        "我们上周住的房间很干净，但是早餐非常难吃。",
        "先週泊まった部屋は快適でしたが、朝食は最悪でした。",
    ]

    study = al.analyze(texts, LENS)

    assert opinions(study) == [
        [id, *opinion] for id in "01" for opinion in (["rooms", "positive"], ["food", "negative"])
    ]
    assert {"房间", "干净", "早餐"} <= set(study.gates("0")["word"])
    assert {"部屋", "快適", "朝食"} <= set(study.gates("1")["word"])
    marked = "".join(study.spans()["text"])
    assert all(word in marked for word in ("房间", "早餐", "部屋", "朝食"))
    assert not any(word in marked for word in ("我们", "但是", "でした"))


def test_the_study_and_its_methods_name_the_model(study):
    assert (study.lens.model, study.lens.revision) == (MULTILINGUAL.name, MULTILINGUAL.revision)
    assert study.lens.fingerprint == LENS.info.fingerprint
    methods = describe_methods(ExportScope(study, study.filter(), len(GERMAN), 5, no_progress))
    assert f"{MULTILINGUAL.name} (revision {MULTILINGUAL.revision})" in methods
    assert not any("do not look English" in note for note in study.notes)


def test_a_stored_study_reads_added_records_by_the_same_model(study, tmp_path):
    study.save(tmp_path / "study")
    loaded = al.load(tmp_path / "study")

    grown = loaded.add(ENGLISH)

    assert grown.lens == study.lens
    assert [opinion[1:] for opinion in opinions(grown)[6:]] == [
        ["rooms", "negative"],
        ["service", "positive"],
        ["food", "negative"],
    ]


def test_a_record_reads_the_same_alone_as_among_others():
    fitted = model_of(LENS).fit([""] * 6, GERMAN, seed=0, progress=no_progress)
    restored = KeywordLens.from_bytes(fitted.to_bytes())
    texts = ["房间很干净", "", "!!", GERMAN[0], "ห้องสะอาด \ud83d", "x" * 3000]

    together, alone = fitted.predict([""] * 6, texts), restored.predict([""], texts[3:4])

    np.testing.assert_allclose(together.gates[together.words_of(3)], alone.gates, atol=2e-3)


def test_the_notice_comes_before_the_download_and_the_error_names_the_ways_out(
    monkeypatch, tmp_path
):
    def offline(*_, **__):
        assert "downloads 480 MB" in str(caught[0].message)
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)

    with (
        warnings.catch_warnings(record=True, action="always") as caught,
        pytest.raises(al.InputError, match=r"ConnectionError.*ASPECTLENS_MODELS.*“english”"),
    ):
        al.analyze(GERMAN, "hotel")


@pytest.mark.parametrize(
    ("texts", "model", "chosen"),
    [
        ([*ENGLISH, *GERMAN[:2]], None, MULTILINGUAL.name),
        ([*ENGLISH, "gr8 fone", "luv it", "Two Stars", "perfecto"], None, MINILM.name),
        (GERMAN, "english", MINILM.name),
        (GERMAN, "some/model", "some/model"),
    ],
)
def test_the_model_follows_the_language_unless_one_is_named(texts, model, chosen):
    lens = al.Lens.from_keywords({"rooms": ["room"]}, model=model)

    assert for_corpus(lens, as_corpus(texts)).info.model == chosen


def test_a_lens_that_was_fitted_to_english_keeps_its_model():
    fitted = model_of(LENS).fit([""] * 3, ENGLISH, seed=0, progress=no_progress)
    restored = KeywordLens.from_bytes(fitted.to_bytes())

    assert restored.for_language_of([""] * 6, GERMAN).info.model == MINILM.name


def test_earlier_editions_that_name_the_model_read_as_they_did():
    assert type(parts_of(3, MULTILINGUAL.name)[0]) is ContextualEncoder


def test_a_sentiment_keyword_that_passes_for_english_does_not_move_its_pole():
    lens = al.Lens.from_keywords({"rooms": ["Zimmer"]}, {"+": ["gut", "toll"], "-": ["schlecht"]})

    fitted = model_of(lens).fit([""] * 6, GERMAN, seed=0, progress=no_progress)

    assert fitted._fitted.model.sentiments.polarities == pytest.approx([1, -1], abs=0.15)


def test_chinese_is_searched_across_its_words_and_corrected_by_word():
    study = al.analyze(
        ["我们上周住的房间很干净，但是早餐非常难吃。", "房间很小，早餐很干净。"], LENS
    )

    study.correct("0", 2, 3, "service")

    assert study.filter("房间很干净") == ["0"]
    assert study.spans(ids=["0"]).query("aspect == 'service'")["text"].tolist() == ["上周"]
