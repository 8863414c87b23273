import pandas as pd
import pytest
from matplotlib.text import Text
from typer.testing import CliRunner

import aspectlens as al
from aspectlens.cli import app
from aspectlens.export import figures, tables
from aspectlens.export.scope import ExportScope
from aspectlens.features.summaries.sections import Section
from aspectlens.figures.printed import render
from pages.shared.markup.summaries import quote_in_context, summary_cards

DISHES = ["pizza", "soup", "steak", "salad", "curry", "burger", "cake", "fish"]
PRAISE = ["delicious", "wonderfully fresh", "perfectly cooked", "very tasty"]


def test_praise_and_blame_are_quoted_in_their_true_shares():
    texts = [f"The {dish} was {PRAISE[at % 4]}." for at, dish in enumerate(DISHES)] * 3
    texts += [f"The {dish} was disgusting." for dish in ("pasta", "chicken", "rice", "bread")] * 2
    lens = al.Lens.from_keywords(
        {"food": [*DISHES, "pasta", "chicken", "rice", "bread"], "service": ["waiter"]},
        {"positive": ["delicious"], "negative": ["disgusting"]},
    )
    study = al.analyze([*texts, *["The waiter was rude."] * 20], lens=lens)

    summary = study.summarize("food", words=22)

    assert summary.texts == 32
    assert summary.shares == pytest.approx({"positive": 0.75, "negative": 0.25})
    assert summary.sentences["sentiment"].tolist() == [*["positive"] * 3, "negative"]
    assert set(study.summarize("food", sentiment="negative").sentences["sentiment"]) == {"negative"}


def test_an_aspects_quotes_hold_its_highlights_with_a_trained_lens_too(demo_file):
    study = al.analyze(al.read(demo_file).table.head(12))
    spans = study.spans().query("aspect == 'population' and field == 'text'")

    summary = study.summarize("population", words=100)

    assert len(summary.sentences) > 1
    for id, start, end, text in summary.sentences[["id", "start", "end", "text"]].to_numpy():
        assert study.record(id)["text"][start:end] == text
        assert spans.loc[spans["id"] == id, "start"].between(start, end).any()


def test_groups_and_selections_quote_only_their_own_texts(reviews):
    by_branch = reviews.summarize_by("branch", "service")

    assert list(by_branch) == ["Harbour", "Old Town", "Station"]
    for branch, summary in by_branch.items():
        assert {reviews.record(id)["branch"] for id in summary.agreement["id"]} == {branch}
    assert list(reviews.summarize_by("date", n=2)) == ["2025-11", "2025-12"]
    assert reviews.summarize(ids=[]).text == ""


def test_twins_discount_what_the_whole_category_says():
    said = {("seaside", "a"): "oysters", ("seaside", "b"): "lobster", ("city", "c"): "burgers"}
    rows = [
        {"text": f"Fresh {dish} near the {'harbour' if area == 'seaside' else 'station'}."}
        | {"area": area, "place": place}
        for (area, place), dish in said.items()
    ]
    study = al.analyze(pd.DataFrame(rows * 8))

    apart = study.contrast(study.filter(where={"place": "a"}), category="area")

    assert "oysters" in apart.keywords[0]
    assert apart.keywords[1:] == ["harbour"]
    with pytest.raises(al.InputError, match="no background"):
        study.contrast(study.filter())


def test_quotes_and_titles_stay_text_in_html(awkward_study):
    summary = al.summarize(["Use <script>alert(1)</script> here."])

    html = summary_cards(awkward_study, [Section("<i>", summary)])

    assert "<script>" not in html and "<i>" not in html
    assert "&lt;script&gt;" in html
    assert "<b>" not in quote_in_context("<b> <b> <b>", 4, 7)


def test_the_bundle_holds_summaries_and_reviewers(reviews):
    scope = ExportScope.of(reviews, reviews.filter(where={"branch": "Harbour"}), 5)

    found = tables.TABLES["summaries"](scope)
    drawn = {one.name: render(one.draw(), "svg") for one in figures.summaries(scope)}

    assert {"Overall", "food", "Harsh reviewers", "Lenient reviewers"} <= set(found["summary"])
    assert set(found["id"]) <= set(scope.ids)
    assert tables.TABLES["item-ratings"](scope)["item"].tolist() == ["Harbour"]
    assert found["id"][0].encode() in drawn["summaries"]
    assert b"Harbour" in drawn["leniency"]


def test_summaries_that_fill_a_page_go_on_in_another_figure(reviews):
    scope = ExportScope.of(reviews, None, 5)
    first = scope.summaries[0]
    scope.summaries[:] = [first._replace(title=f"Part {n}.") for n in range(14)]

    pages = [one.draw() for one in figures.summaries(scope) if "summaries" in one.name]

    written = [text.get_text() for figure in pages for text in figure.findobj(Text)]
    assert [text for text in written if "Part" in text] == [one.title for one in scope.summaries]
    assert len(pages) > 1
    assert all(figure.get_figheight() * 25.4 <= 230 for figure in pages)


def test_the_command_prints_and_saves_what_the_study_gives(reviews, demo_file, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, ["summarize", *map(str, arguments)], catch_exceptions=False)

    folder, out = tmp_path / "study", tmp_path / "food.csv"
    reviews.save(folder)
    expected = reviews.summarize("food").sentences["text"].tolist()

    assert expected[0] in run(folder, "--aspect", "food", "--out", out).output
    assert pd.read_csv(out)["text"].tolist() == expected
    compared = run(folder, "--by", "branch", "--compare", "Harbour", "Station").output
    harbour = reviews.matrix("branch").ids("price", "Harbour", "negative")
    assert f"Price, negative: {len(harbour)} of 50 texts" in compared.split("More in Station")[0]
    assert "Keywords: " in run(folder, "--search", "pizza", "--contrast").output
    assert "Station: 3.16 raw" in run(folder, "--reviewers").output
    assert "asthma" in run(demo_file, "--keywords", "asthma").output
    for arguments, advice in [
        ((demo_file, "--aspect", "food"), "needs a study"),
        ((folder, "--out", out), "exists"),
        ((folder, "--by", "branch", "--compare", "Harbour", "Moon"), "'Moon'"),
        ((folder, "--by", "branch", "--reviewers"), "Choose one"),
    ]:
        with pytest.raises(al.InputError, match=advice):
            run(*arguments)
