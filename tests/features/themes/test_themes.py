import pandas as pd
import pytest

import aspectlens as al
from aspectlens.features.themes import finding, has_themes, theme_ids
from aspectlens.features.themes.naming import _phrases
from aspectlens.study import view_of
from tests.features.themes.reviews import REVIEWS, SAID, ids_of, members, name_of


def test_paraphrases_are_grouped_and_loose_clauses_are_not(study):
    expected = [ids_of(point) for point in SAID if point != "loose"]

    assert sorted(members(study).values(), key=min) == sorted(expected, key=min)


def test_a_complaint_with_no_aspect_has_a_theme_in_the_customers_words(study):
    counts = study.theme_counts().set_index("theme")
    smell, dear = (counts.loc[name_of(study, point)] for point in ("smell", "dear"))

    assert smell[["aspect", "sentiment", "texts"]].tolist() == ["", "negative", 4]
    assert dear["aspect"] == "price"
    assert smell.name.lower() in " ".join(SAID["smell"]).lower()
    assert study.record(smell["id"])["text"][smell["start"] : smell["end"]] == smell["quote"]


def test_a_filter_changes_the_counts_but_not_the_themes(study):
    name, ids = name_of(study, "dear"), ["dear1", "loose0"]

    counts = study.theme_counts(ids=ids)

    assert counts[["theme", "texts", "id"]].to_numpy().tolist() == [[name, 1, "dear1"]]
    assert theme_ids(view_of(study), name, "price", "negative", ids) == ["dear1"]
    assert study.themes(ids=[]).empty


def test_the_order_of_the_rows_does_not_matter(study):
    assert members(al.analyze(REVIEWS[::-1], "product")) == members(study)


def test_a_saved_study_does_not_find_its_themes_again(study, tmp_path, monkeypatch):
    study.save(tmp_path)
    monkeypatch.delattr(finding, "find_themes")

    opened = al.load(tmp_path)

    assert has_themes(view_of(opened))
    pd.testing.assert_frame_equal(opened.theme_counts(), study.theme_counts())


def test_new_reviews_join_the_themes_or_make_new_ones(study):
    before = members(study)
    late = ["Shipping took forever.", "It arrived three weeks late.", "Delivery was very slow."]
    added = pd.DataFrame({"id": list("abcd"), "text": ["It has a nasty stench.", *late]})

    after = members(study.add(added))

    before[name_of(study, "smell")].add("a")
    assert {name: after.pop(name) for name in before} == before
    assert list(after.values()) == [set("bcd")]


def test_a_corrected_clause_leaves_its_theme_and_may_come_back(study):
    name, end = name_of(study, "dear"), len(SAID["dear"][1])

    study.correct("dear1", 0, end, None)
    assert members(study)[name] == {"dear0", "dear2"}
    study.correct("dear1", 0, end, "design", sentiment="negative")
    assert members(study)[name] == {"dear0", "dear2"}
    study.correct("dear1", 0, end, "price", sentiment="negative")
    assert members(study)[name] == ids_of("dear")


def test_a_study_of_an_earlier_release_is_read_again_for_complaints_with_no_aspect(study):
    earlier = al.analyze(REVIEWS, "product")
    del view_of(earlier).state.annotations.tables["clauses"]

    assert members(earlier) == members(study)


def test_negative_quotes_come_from_the_largest_themes_and_carry_their_counts(study):
    summary = study.summarize(sentiment="negative", words=40)

    agreeing = summary.agreement.groupby("quote")["id"].agg(set).tolist()
    assert agreeing[:3] == [ids_of("dead"), ids_of("smell"), ids_of("dear")]
    assert summary.sentences["support"].tolist() == [len(ids) for ids in agreeing]


def test_a_name_cut_from_a_clause_keeps_its_negation():
    phrases = set(_phrases("This one is not worth the money at all"))

    assert "Not worth the money" in phrases
    assert "Worth the money" not in phrases


@pytest.mark.parametrize("texts", [["Tuesday"], ["Too expensive."], ["?!"]])
def test_too_few_texts_have_no_themes(texts):
    study = al.analyze(texts, "product")

    assert study.themes().empty
    assert study.theme_counts().empty


def test_a_lens_without_opinions_has_no_themes(demo_study):
    assert demo_study.theme_counts().empty
    assert list(demo_study.themes())[:6] == ["theme", "aspect", "sentiment", "id", "start", "end"]


def test_complaints_in_another_language_are_grouped_too():
    slow = [
        "Wir mussten viel zu lange auf das Essen warten.",
        "Der Service war leider extrem langsam.",
        "Die Bedienung war sehr langsam und wir haben ewig gewartet.",
    ]
    loud = [
        "Es war viel zu laut in dem Restaurant.",
        "Der Lärm in dem Saal war unerträglich.",
        "Die Musik ist schrecklich laut gewesen.",
    ]

    with pytest.warns(UserWarning, match="multilingual"):
        study = al.analyze([*slow, *loud], "restaurant")

    assert sorted(members(study).values(), key=min) == [set("012"), set("345")]
