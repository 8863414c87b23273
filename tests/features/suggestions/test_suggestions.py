"""Suggested aspects, on fictional and model-written reviews."""

import itertools
import random
import re

import pandas as pd
import pytest

import aspectlens as al
from aspectlens.corpus import as_corpus
from aspectlens.features import suggestions
from aspectlens.features.lens_preview import preview_lens, sample_of
from aspectlens.lenses.keywords.definition import JudgedAspects, parse_keywords

pytestmark = pytest.mark.filterwarnings("ignore:These texts bear out")

OPENINGS = [
    "I bought this kettle for my wife.",
    "This kettle is great.",
    "This thing is something else.",
    "My kettle is a great product.",
    "The Brewmax is good.",
    "I love the Brewmax.",
]
REMARKS = [
    "The lid is stiff.",
    "The lid is hard to open, and the hinge is loose.",
    "The spout is terrible and drips.",
    "The spout is good for pouring.",
    "It is too noisy.",
    "It is loud, and the noise wakes us.",
    "The price is fair.",
    "Expensive, but worth the money.",
]
REVIEWS = [" ".join(parts) for parts in itertools.product(OPENINGS, REMARKS)]


@pytest.fixture(scope="module")
def suggested():
    return al.suggest_aspects(REVIEWS)


def test_what_is_judged_is_suggested_and_not_the_purchase_its_brand_or_filler(suggested):
    keywords = list(itertools.chain(*suggested.values()))

    assert {"price", "noise", "lid", "spout"} <= set(suggested)
    assert set(suggested["price"]) == {"price", "expensive", "money", "worth"}
    assert {"kettle", "brewmax", "thing", "something", "wife", "great"}.isdisjoint(keywords)
    assert len(keywords) == len(set(keywords))
    assert all(re.search(rf"\b{word}\b", " ".join(REVIEWS).lower()) for word in keywords)


def test_the_most_judged_come_first():
    more = [f"The spout is bad, number {number}." for number in range(30)]

    assert list(al.suggest_aspects(REVIEWS + more, n=1)) == ["spout"]


def test_the_result_makes_a_lens_with_sentiments_unless_told_otherwise(suggested):
    assert al.Lens.from_keywords(suggested).info.sentiments == ["positive", "negative"]
    assert al.Lens.from_keywords(suggested, {"glad": ["glad"]}).info.sentiments == ["glad"]
    assert al.Lens.from_keywords(suggested, {}).info.sentiments == []
    assert al.Lens.from_keywords(dict(suggested)).info.sentiments == []


def test_the_order_of_rows_does_not_matter_even_to_the_sample(monkeypatch, suggested):
    monkeypatch.setattr(suggestions, "_SAMPLE_BYTES", 900)
    shuffled = pd.DataFrame({"review": random.Random(0).sample(REVIEWS, len(REVIEWS))})
    sampled = al.suggest_aspects(REVIEWS)

    assert sampled != suggested
    assert list(al.suggest_aspects(shuffled).items()) == list(sampled.items())


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (REVIEWS[:9] * 3, "at least 10 different texts, not 9"),
        (["", " "], "at least 10 different texts, not 0"),
        ([f"{number} {number * 7}" for number in range(30)], "Nothing is judged"),
    ],
)
def test_too_little_to_go_by_is_explained(texts, message):
    with pytest.raises(al.InputError, match=message):
        al.suggest_aspects(texts)


def test_a_count_below_one_is_refused():
    with pytest.raises(al.InputError, match="n must be"):
        al.suggest_aspects(REVIEWS, n=0)


def test_a_study_of_abstracts_is_sent_to_its_own_lenses(demo_study):
    with pytest.raises(al.InputError, match=r"research abstracts.*pico"):
        al.suggest_aspects(demo_study)


def test_texts_without_verdicts_get_a_warning():
    facts = [f"On day {day} the price and the fee were announced." for day in range(20)]

    with pytest.warns(UserWarning, match="little praise or blame"):
        al.suggest_aspects(facts, n=1)


def test_other_languages_get_their_own_words_and_a_warning():
    openings = ["Este hotel es bueno.", "Volveremos a este hotel.", "Pasamos una noche.", "Bien."]
    remarks = ["El desayuno es excelente.", "El precio es muy caro.", "El desayuno era malo."]

    with pytest.warns(UserWarning, match="not English"):
        found = al.suggest_aspects([" ".join(two) for two in itertools.product(openings, remarks)])

    assert set(found) == {"desayuno", "price"}
    assert "precio" in found["price"]


def test_only_what_a_draft_lacks_is_added_to_it():
    aspects = {"price": ["price", "money"], "noise": ["noise", "loud", "hum"], "lid": ["lid"]}
    found = suggestions.Suggestions(JudgedAspects(aspects), [])

    assert found.lacking("cost: prices\nLid: top, hum") == {"noise": ["noise", "loud"]}


def test_the_preview_offers_the_aspects_that_a_lens_lacks():
    lens = al.Lens.from_keywords({"cost": ["price"]})
    offered = preview_lens(sample_of(as_corpus(REVIEWS)), lens).aspects

    assert "noise" in offered
    assert {"price", "kettle"}.isdisjoint(offered)


def test_the_command_prints_them_and_saves_a_lens_but_over_no_file(run_here, tmp_path, suggested):
    file, out = tmp_path / "reviews.csv", tmp_path / "my.toml"
    pd.DataFrame({"text": REVIEWS}).to_csv(file, index=False)

    printed = run_here("suggest", file, "-n", 2, "--out", out).stdout.partition("Saved")[0]
    again = run_here("suggest", file, "--out", out)

    lens = al.Lens.load(out).info
    assert list(parse_keywords(printed)) == lens.aspects == list(suggested)[:2]
    assert lens.sentiments == ["positive", "negative"]
    assert (again.returncode, "exists" in again.stderr) == (2, True)
