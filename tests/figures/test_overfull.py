"""With more than a page can hold, and the longest filter, a figure fits and says what it lacks."""

import re
from dataclasses import replace

import pandas as pd
import pytest

from aspectlens.display.canvas import render_pages
from aspectlens.display.coverage import Coverage, stating
from aspectlens.display.fonts import shortened
from aspectlens.features.evidence_map.counts import Heading
from aspectlens.features.evidence_map.plots import evidence_figure, evidence_pages
from aspectlens.features.matrix.plots import matrix_figure, matrix_pages
from aspectlens.features.summaries.plots import summaries_figure, summary_pages
from aspectlens.features.summaries.sections import Section
from aspectlens.features.summaries.summary import Summary
from aspectlens.features.topics.plots import topic_sizes_figure
from aspectlens.figures import printed
from tests.figures.legibility import assert_fits_a_page, written

pytestmark = pytest.mark.filterwarnings("error:constrained_layout")

ASPECTS = [f"aspect {number}" for number in range(32)]
SENTIMENTS = ["positive", "negative"]
BRANCHES = [f"Branch {number}" for number in range(60)]


@pytest.fixture(autouse=True)
def long_filter():
    with stating(Coverage.of(5, 9, "branch is " + ", ".join(BRANCHES))):
        yield


@pytest.fixture(scope="module")
def crowded(marked_study):
    """The last aspect and the last branch are the largest."""
    texts = [f"[aspect {n % 32}/positive:fine] [aspect 31/negative:poor]" for n in range(80)]
    dates = pd.date_range("2020-01-01", periods=80, freq="20D").strftime("%Y-%m-%d")
    branches = BRANCHES + BRANCHES[-1:] * 20
    return marked_study(texts, ASPECTS, SENTIMENTS, branch=branches, date=dates)


def assert_says(figure, pattern):
    wording = " ".join(written(figure))
    assert re.search(pattern, wording), wording[-900:]
    assert "5 of 9 texts. Filter: branch is Branch 0," in wording
    assert_fits_a_page(figure)


@pytest.mark.parametrize(("exact", "width"), [(True, "double"), (False, "single")])
def test_a_matrix_keeps_its_largest_rows_and_columns(crowded, exact, width):
    figure = matrix_figure(crowded.matrix("branch"), exact=exact, width=width)

    assert {"aspect 31", "Branch 59" if exact else "Branch 59 (21)"} <= set(written(figure))
    assert_says(figure, r"only the largest \d+ of 32 aspects and the largest \d+ of 60 columns")


def test_a_matrix_of_dates_keeps_the_latest(crowded):
    figure = matrix_figure(crowded.matrix("date", period="month", sentiments=False))

    assert "2024-04" in written(figure)
    assert_says(figure, r"the last \d+ of 52 columns")


def test_the_pages_of_a_matrix_have_every_cell(crowded):
    matrix = crowded.matrix("branch", sentiments=False)

    pages = [draw() for draw in matrix_pages(matrix, exact=False)]

    assert sum(line.endswith("%") for page in pages for line in written(page)) == 32 * 60
    assert_says(pages[-1], "continued")
    assert "room for only" not in " ".join(written(pages[-1]))


def test_several_pages_make_one_pdf(crowded):
    figure = printed.text_figure(crowded, "0")

    assert len(re.findall(rb"/Type /Page\b", render_pages([figure] * 2))) == 2


def test_figures_with_a_panel_for_each_aspect(crowded):
    words = pd.DataFrame({"aspect": ASPECTS * 9, "word": "word", "score": 0.5})

    assert_says(
        printed.words_figure(crowded, words, width="single"),
        r"first \d+ of 32 aspects and the first 5 of 9 words",
    )
    assert_says(crowded.matplotlib.trend("date", width="single"), r"of 32 aspects that move most")
    assert_says(crowded.matplotlib.estimates(), r"first \d+ of 32 aspects")
    assert_says(printed.text_figure(crowded, "0", side_by_side=True), r"first \d+ of 32 aspects")


def test_topics_keep_their_terms_whole():
    terms = "hypertension, hydrochlorothiazide, heart failure, " * 5
    table = pd.DataFrame({"name": terms, "terms": terms, "texts": range(70), "share": 0.1})

    figure = topic_sizes_figure(table, "Topics")

    axes = figure.axes[0]
    name = axes.get_yticklabels()[0].get_text().removesuffix("…")
    assert terms.startswith((f"{name},", f"{name} "))
    shown = axes.child_axes[0].get_yticklabels()[0].get_text()
    assert terms.startswith(f"{shown}, ")
    assert_says(figure, r"largest \d+ of 70 topics")


def test_a_name_is_cut_between_words_unless_it_is_one_long_word():
    assert shortened("renal, nephropathy, proteinuria", 85, 7) == "renal, nephropathy…"
    assert re.fullmatch("W{5,}…", shortened("W" * 50, 85, 7))


def test_a_long_summary_is_dealt_out_with_both_sentiments():
    quotes = pd.DataFrame({"sentiment": ["positive"] * 50 + ["negative"] * 50, "support": 1})
    quotes = quotes.assign(id="7", text=[f"Quote {number}" for number in range(100)])
    sections = [Section("food", Summary(quotes, quotes[:0], 100))]

    figure = summaries_figure(sections, SENTIMENTS)

    assert {"+ “Quote 0”", "− “Quote 98”"} <= set(written(figure))
    assert_says(figure, "only 50 of the 100 quotes")
    pages = [written(draw()) for draw in summary_pages(sections, SENTIMENTS)]
    assert sum("“Quote" in line for page in pages for line in page) == 100


@pytest.mark.parametrize("width", ["single", "double"])
def test_an_evidence_map_gives_up_members_before_families(demo_study, width):
    found = demo_study.evidence_map(ids=demo_study.filter()[:6])
    members = [Heading(f"drug {number}", 50 - number, "class") for number in range(40)]
    found = replace(found, rows=[*found.rows, Heading("class", 60), *members, Heading("rare", 1)])

    figure = evidence_figure(found, width=width)

    assert {"rare (1)", "drug 0 (50)"} <= set(written(figure))
    assert_says(figure, rf"largest \d+ of {len(found.rows)} rows")
    assert "drug 39 (11)" in written(evidence_pages(found, "design")[-1]())
