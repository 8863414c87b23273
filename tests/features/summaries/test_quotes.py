import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aspectlens as al

PIECES = ["Great", "pizza", "not", "But", "Dr.", "3.5", "é\u0301", "好", "😀", "_", "<b>", "the"]
MARKS = [" ", " ", ". ", "!", "?! ", ".", "\n\n", "\r\n- ", "。", '." ', "...", "\x00", "\xa0"]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES + MARKS), max_size=25).map("".join), max_size=5)


def counts(summary):
    return dict(summary.sentences[["text", "support"]].to_numpy())


@settings(max_examples=40)
@given(TEXTS, st.integers(1, 30))
def test_quotes_are_verbatim_and_within_the_length(texts, words):
    summary = al.summarize(texts, words)

    for table in (summary.sentences, summary.agreement):
        for id, start, end, text in table[["id", "start", "end", "text"]].to_numpy():
            assert text == texts[int(id)][start:end] == text.strip() != ""
    assert len(summary.text.split()) <= words
    assert summary.sentences["support"].between(1, summary.texts).all()
    assert bool(summary.text) == any(c.isalnum() or c == "_" for c in "".join(texts))


@pytest.mark.parametrize("texts", [[], ["", None], ["..."], pd.DataFrame({"text": []})])
def test_nothing_to_read_gives_an_empty_summary(texts):
    summary = al.summarize(texts, keywords="pizza")

    assert (summary.text, summary.texts) == ("", 0)
    assert {"id", "start", "end", "support"} <= set(summary.sentences)


def test_one_short_text_is_quoted_in_its_own_order():
    text = (
        "Parking costs extra. The rooms are clean and the beds are soft. Breakfast is served late."
    )

    assert al.summarize([text]).text == text


def test_identical_texts_are_quoted_once_and_all_counted():
    assert counts(al.summarize(["The soup is far too salty."] * 40)) == {
        "The soup is far too salty.": 40
    }


def test_a_sentence_longer_than_the_summary_gives_its_first_words():
    assert al.summarize(["one two  three four five"], words=3).text == "one two  three"


def test_a_record_without_text_is_quoted_by_its_title():
    summary = al.summarize(pd.DataFrame({"title": ["Lovely quiet hotel"], "text": [""]}))

    assert summary.sentences[["field", "text"]].to_numpy().tolist() == [
        ["title", "Lovely quiet hotel"]
    ]


def test_opposites_and_other_subjects_do_not_count_as_the_same():
    said = {
        "The pizza was great.": 9,
        "The pizza was awful.": 5,
        "The pizza was not great.": 3,
        "The parking was great.": 2,
    }

    assert counts(al.summarize([text for text in said for _ in range(said[text])])) == said


@pytest.mark.parametrize(
    "texts",
    [
        ["Exercise increased resting heart rate.", "Exercise decreased resting heart rate."],
        ["Mean adherence was 71% with reminders.", "Mean adherence was 40% with reminders."],
        ["Еда отличная.", "Обслуживание плохое."],
    ],
)
def test_other_directions_figures_and_foreign_words_are_not_the_same(texts):
    assert counts(al.summarize(texts)) == dict.fromkeys(texts, 1)


def test_other_words_for_the_same_thing_count_once_per_text():
    texts = [
        "The staff are friendly and helpful. The staff are friendly and helpful.",
        "Really helpful, friendly staff.",
        "The employees were friendly and helpful.",
        "The lift is broken.",
    ]

    summary = al.summarize(texts, words=7)

    assert summary.sentences["support"].tolist() == [3]
    assert sorted(summary.agreement["id"]) == ["0", "1", "2"]


def test_what_many_say_beats_what_one_repeats():
    texts = ["Buy cheap watches from my shop. " * 50, *["The beds are very soft here."] * 4]

    assert al.summarize(texts, words=6).text == "The beds are very soft here."


def test_no_quote_opens_with_a_dangling_connective():
    texts = ["However, the rooms are small."] * 5 + ["Sadly small rooms on every floor."]

    assert al.summarize(texts).text == "Sadly small rooms on every floor."


def test_keywords_steer_by_meaning_and_phrases_need_all_their_words():
    texts = ["The rooms are clean."] * 9 + ["The wine list is long.", "The list of rules is odd."]

    assert al.summarize(texts, keywords=["wine list"]).text == "The wine list is long."
    assert al.summarize(texts, keywords="wines, beer").text == "The wine list is long."
    assert al.summarize(texts, keywords=["cleanliness"]).text == "The rooms are clean."
    assert al.summarize(texts, keywords=["xylophone"]).text == ""


def test_a_background_hides_what_everyone_says():
    common = "The staff are friendly and the rooms are clean."
    own = [f"{common} The rooftop pool has a view."] * 6

    summary = al.summarize(own, background=[f"{common} Parking is free."] * 30)

    assert summary.text == "The rooftop pool has a view."
    assert summary.keywords == ["rooftop pool", "view"]


@pytest.mark.parametrize("size", [4, 200])
def test_two_groups_split_into_own_and_shared(size):
    a = ["The staff are friendly. The pool is great. The pizza is delicious."] * size
    b = ["The staff are friendly. The parking is great. The pizza is awful."] * size

    found = al.compare_groups(a, b)

    assert set(counts(found.only_a)) == {"The pool is great.", "The pizza is delicious."}
    assert set(counts(found.only_b)) == {"The parking is great.", "The pizza is awful."}
    assert counts(found.both) == {"The staff are friendly.": 2 * size}
    assert set(found.only_b.sentences[["group", "id"]].to_numpy().ravel()) == {"b", "0"}


def test_only_a_tested_difference_in_shares_is_one_groups_own():
    def group(leaving, parking):
        said = ["Will not go back."] * leaving + ["The parking is awful."] * parking
        return [f"{text} We came on day {day}." for day, text in enumerate(said + [""] * 60)][:60]

    found = al.compare_groups(group(4, 20), group(1, 2))

    assert (found.only_a.text, found.only_b.text) == ("The parking is awful.", "")
    assert "20 of 60 texts against 2 of 60" in found.only_a.sentences["difference"][0]
    assert found.is_tested
    assert not al.compare_groups(group(4, 20)[:10], group(1, 2)).is_tested


def test_a_group_compared_with_nothing_shares_nothing():
    found = al.compare_groups(["The pool is warm."], [])

    assert (found.only_a.text, found.only_b.text, found.both.text) == ("The pool is warm.", "", "")


def test_quotes_survive_abbreviations_and_a_missing_space():
    text = (
        "Dr. Lee gave 2.5 mg vs. placebo at 9 a.m. daily. It helped.Nobody left!\n\n- Cheap pills"
    )

    assert al.summarize([text]).sentences["text"].tolist() == [
        "Dr. Lee gave 2.5 mg vs. placebo at 9 a.m. daily.",
        "It helped.",
        "Nobody left!",
        "- Cheap pills",
    ]


@pytest.mark.parametrize(
    ("texts", "asked", "advice"),
    [
        (["Fine."], {"words": 0}, "whole number"),
        (["Fine."], {"words": "60"}, "whole number"),
        (["Fine."], {"keywords": [3]}, "Give words"),
        (["Fine."], {"keywords": " , "}, "Give words"),
        ("Fine.", {}, "Put a text in a list"),
    ],
)
def test_mistakes_name_the_next_step(texts, asked, advice):
    with pytest.raises(al.InputError, match=advice):
        al.summarize(texts, **asked)
