"""Every figure has its page's data and settings, states its filter and fits a page.

A case names the functions that it covers: the one that offers the download, and the one that
draws. The last test reads the source for all such functions, so a new figure fails until it has
a case here.
"""

import ast
import io
import re
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image

import aspectlens as al
from aspectlens.display.canvas import render
from aspectlens.export import bundle
from aspectlens.export.scope import ExportScope
from aspectlens.features.overview.brief import brief_figure
from aspectlens.lenses.protocol import LensInfo
from pages.shared import lens_training
from tests.dashboard.studies import save_with_maps
from tests.figures.legibility import assert_fits_a_page, faults, written
from tests.figures.screens import Screen, drawn_by, name_of, texts_in
from tests.paths import ROOT

pytestmark = pytest.mark.filterwarnings("error:Glyph", "error:constrained_layout")

SEARCHES = {"trials": "randomi", "diners": "was"}
WHOLE = "This covers the whole study, whatever the filter."
CASES, COVERED = [], set()


@pytest.fixture(scope="module")
def trials(demo_file, tmp_path_factory):
    table = pd.read_csv(demo_file).assign(pmid=lambda rows: 10_000_000 + 7 * rows.index)
    study = al.analyze(table)
    study.fit_topics(4)
    study.mark({id: ("drop", "keep", "keep")[at % 3] for at, id in enumerate(study.filter()[:30])})
    return al.load(save_with_maps(study, tmp_path_factory.mktemp("studies") / "Trials 2025"))


@pytest.fixture(scope="module")
def diners(reviews, tmp_path_factory):
    study = al.load(save_with_maps(reviews, tmp_path_factory.mktemp("studies") / "diners"))
    study.record_audit({id: {"food": "positive"} for id in study.audit_sample(40)})
    study.theme_counts()
    return study


def case(study, page, *covered, stated="{}"):
    """The function sets the page up, compares its download with it, and returns the download."""

    def register(check):
        CASES.append(pytest.param(check, study, page, set(covered), stated, id=check.__name__))
        COVERED.update(covered)

    return register


def covers(*functions):
    COVERED.update(functions)
    return pytest.mark.parametrize("covered", [set(functions)], ids=[""])


def statement(study, query):
    counts = f"{len(study.filter(query))} of {len(study.filter())} texts"
    return f"{counts}. Filter: search for “{query}”."


def without_spaces(texts):
    return re.sub(r"\s", "", "".join(texts))


def cells(html):
    """The main number of each cell of a heat map, and its counts."""
    return texts_in(html, r"<b>([\d%,]+)</b>"), texts_in(html, r"<small>(\d+ of \d+)</small>")


def shares(download):
    return Counter(re.findall(r"^\d+%", "\n".join(download.lines), re.MULTILINE))


ONE_TEXT = "One text, chosen among {}"
HEAT_MAP = "shared/heat_maps.download_heat_map", "matrix/plots._draw"
TREND = "shared/heat_maps.show_trend_panels", "matrix/trend_plot._draw"


@case("trials", "read", "pages/read.show_text", "highlights/plots.text_figure", stated=ONE_TEXT)
def highlighted_text(screen, study):
    screen.set("Smoothing, in words", 7).set("Aspects", "Side by side")
    file, first = screen.download("highlighted-text"), study.filter(SEARCHES["trials"])[0]
    assert file.name == f"trials-2025-highlighted-text-{first}.svg"
    assert "averaged over 7 words" in file.wording
    assert without_spaces(file.lines).count(without_spaces(study.record(first)["title"])) == 3
    return file


@case("diners", "read", stated=ONE_TEXT)
def text_with_connectives(screen, study):
    screen.set("Connectives", True)
    file = screen.download("highlighted-text")
    assert "averaged over 3 words" in file.wording
    assert ">but<" in screen.html
    assert "Boxed, in order: but (contrast)" in file.wording
    return file


@case("trials", "read", "pages/neighbors.show_comparison", stated=ONE_TEXT)
def compared_text(screen, study):
    screen.set("Smoothing, in words", 9).open("neighbors").set("View", "Compare two")
    file = screen.download("compared-text-2")
    second = study.record(file.table["second"][0])
    assert "averaged over 9 words" in file.wording
    assert without_spaces(second["text"]) in without_spaces(texts_in(screen.html))
    assert without_spaces(second["text"]) in without_spaces(file.lines)
    return file


@case("trials", "words", "pages/words.show_top_words", "words/plots.words_figure")
def top_words(screen, study):
    file = screen.set("Words per aspect", 10).download("top-words")
    shown = texts_in(screen.parts["top words"], r">([^<]+)</button>")
    assert [t.get_text() for axes in file.figure.axes for t in axes.get_yticklabels()] == shown
    scores = [f"{bar.get_width():.2f}" for axes in file.figure.axes for bar in axes.patches]
    assert scores == texts_in(screen.parts["top words"], r">(\d\.\d\d)<")
    assert len(shown) == 30
    return file


@case(
    "diners",
    "words",
    "shared/joint_topics._show_plot",
    "joint_topics/plots.topics_figure",
    stated=WHOLE,
)
def topic_plot(screen, study):
    file = screen.set("View", "Praise and blame").download("topic-plot")
    marks = [line for line in file.figure.axes[0].lines if line.get_marker() != "None"]
    shown = [len(trace.x) for trace in screen.charts[0].data if trace.name]
    assert sorted(len(line.get_xdata()) for line in marks) == sorted(shown)
    return file


@case("trials", "maps", "pages/maps.<module>", "maps/plots.map_figure")
def outcome_map(screen, study):
    file = screen.set("Map of", "outcome").set("Colour by", "area").download("map")
    live = screen.charts[0]
    assert re.fullmatch(r"trials-2025-map-outcome-by-area-randomi-\d+-of-60\.svg", file.name)
    assert {trace.name for trace in live.data} | {"outcome", "area"} <= set(file.lines)
    points = sum(len(one.get_offsets()) for one in file.figure.axes[0].collections)
    assert points == sum(len(trace.x) for trace in live.data)
    bright = sum((np.array(trace.marker.opacity) > 0.5).sum() for trace in live.data)
    assert f"{bright} selected" in file.wording
    return file


@case("trials", "matrix", *HEAT_MAP)
def gap_map(screen, study):
    file = screen.set("Rows", "population").set("Largest groups", 10).download("gap-map")
    assert file.lines[0] == "Population by outcome"
    assert [line for line in file.lines if line.isdigit()] == cells(screen.parts["matrix"])[0]
    assert len(file.table) == 100
    return file


@case("diners", "matrix", *HEAT_MAP)
def matrix_with_counts(screen, study):
    file = screen.set("Split by", "branch").set("Counts and ranges", True).download("matrix")
    percents, counts = cells(screen.parts["matrix"])
    assert shares(file) == Counter(percents)
    assert [line for line in file.lines if re.fullmatch(r"\d+ of \d+", line)] == counts
    return file


@case("diners", "matrix", *TREND)
def trend(screen, study):
    screen.set("Split by", "date").set("Period", "quarter").set("Count", "Mentions")
    file = screen.download("trend")
    drawn = [share for axes in file.figure.axes for share in axes.lines[0].get_ydata()]
    shown = texts_in(screen.parts["trends"], r"mentions, \d+ Q\d: (\d+%)")
    assert [f"{share:.0%}" for share in drawn if not np.isnan(share)] == shown != []
    return file


@case("trials", "topics", "pages/topics.show_cards", "topics/plots.topic_sizes_figure")
def topics(screen, study):
    file, html = screen.download("topics"), screen.parts["topic cards"]
    axes = file.figure.axes[0]
    assert [t.get_text() for t in axes.get_yticklabels()] == texts_in(html, r"<h3[^>]*>(.*?)<")
    assert [str(bar.get_width()) for bar in axes.patches] == texts_in(html, r">(\d+) texts?,")
    terms = ", ".join(t.get_text() for t in axes.child_axes[0].get_yticklabels()).split(", ")
    assert set(terms) <= set(texts_in(html, r"<mark>(.*?)<"))
    return file


@case("trials", "topics", *HEAT_MAP)
def spread_without_counts(screen, study):
    file = screen.set("View", "Spread").download("spread")
    assert "al-plain" in screen.parts["topic spread"]
    assert shares(file) == Counter(cells(screen.parts["topic spread"])[0])
    assert not re.search(r"\d–\d|interval", file.wording)
    return file


@case("trials", "topics", *TREND)
def topic_trend(screen, study):
    chosen = [study.topics.names[3], study.topics.names[1]]
    file = screen.set("View", "Spread").set("Topics shown", chosen).download("topic-trend")
    assert texts_in(screen.parts["trends"], r"<figcaption><b>(.*?)<") == chosen
    assert [axes.texts[0].get_text() for axes in file.figure.axes] == chosen
    assert set(file.table["row"]) == set(chosen)
    assert "2 of the 4 topics" in file.wording
    return file


@case("trials", "evidence", "pages/evidence.<module>", "evidence_map/plots._draw")
def evidence(screen, study):
    screen.set("View", "Direction").set("Largest families", 8)
    file, html = screen.download("evidence-direction"), screen.parts["evidence"]
    assert "direction" in file.lines[0]
    counts = texts_in("".join(re.findall(r'data-action="cell".*?</button>', html)), r"(\d+)</")
    assert [line for line in file.lines if line.isdigit()] == counts != []
    return file


@case("diners", "summaries", "pages/summaries.show", "summaries/plots._draw")
def summaries(screen, study):
    screen.set("About", "food").set("Split by", "branch").set("Words", 30)
    file = screen.download("summaries")
    assert "Summaries on food in up to 30 words." in file.wording
    shown = without_spaces(texts_in(" ".join(map(str, screen.parts.values()))))
    assert len(file.table) > 3
    for quote in map(without_spaces, file.table["text"]):
        assert quote in shown
        assert quote in without_spaces(file.lines)
    return file


@case(
    "diners", "summaries", "pages/summaries.show_reviewers", "reviewer_bias/plots.leniency_figure"
)
def leniency(screen, study):
    file = screen.set("Kind of summary", "Reviewers").download("leniency")
    shown = [count for trace in screen.charts[0].data for count in trace.y]
    assert [bar.get_height() for bar in file.figure.axes[0].patches] == shown
    return file


@case(
    "diners",
    "matrix",
    "shared/corrected_shares.show_corrected_shares",
    "audit/plots._draw",
    stated=WHOLE,
)
def estimates(screen, study):
    file = screen.download("estimates")
    numbers = [line for line in file.lines if re.match(r"[\d.]+% \(", line)]
    assert (
        len(numbers) == 2 * 5 * 3
    )  # by the lens and corrected, for any mention and each sentiment
    assert set(numbers) <= set(texts_in(screen.html))
    return file


PROGRESS = "shared/screening_progress.show_progress"


@case("trials", "screen", PROGRESS, "screening/flow_plot._draw", stated=WHOLE)
def prisma(screen, study):
    file = screen.set("Task", "Progress").download("prisma")
    assert_starts_with_picture(file.figure, screen.charts[0])
    return file


@case("trials", "screen", PROGRESS, "screening/recall_curve.recall_figure", stated=WHOLE)
def recall_curve(screen, study):
    file = screen.set("Task", "Progress").download("recall-curve")
    assert list(file.figure.axes[0].lines[1].get_ydata()[1:]) == file.table["kept"].tolist()
    assert_starts_with_picture(file.figure, screen.charts[1])
    return file


def assert_starts_with_picture(figure, png):
    """The page shows the figure itself. A line more in the file may shift it by a pixel."""
    shown, saved = (
        Image.open(io.BytesIO(one)).convert("L") for one in (png, render(figure, "png"))
    )
    blurred = [np.array(one.crop((0, 0, *shown.size)).reduce(20), float) for one in (shown, saved)]
    assert np.abs(blurred[0] - blurred[1])[:-1].max() < 30


@pytest.mark.parametrize(("check", "name", "page", "covered", "stated"), CASES)
def test_a_pages_figure(request, monkeypatch, check, name, page, covered, stated):
    study, query = request.getfixturevalue(name), SEARCHES[name]
    screen = Screen(study, monkeypatch).open(page).set("Search", query)

    file = check(screen, study)

    said = stated.format(statement(study, query))
    assert said in file.wording
    assert set(file.table["filter"]) == {said}
    assert (query in file.name) == (stated == "{}")
    assert covered <= file.ran
    assert_fits_a_page(file.figure)


def test_without_a_filter_a_table_has_only_its_own_columns(trials, monkeypatch):
    file = Screen(trials, monkeypatch).open("words").download("top-words")

    assert list(file.table) == list(trials.top_words())
    assert file.name == "trials-2025-top-words.svg"
    assert "No filter: 60 texts." in file.lines


def test_a_page_without_filters_knows_of_the_one_in_its_address(diners, monkeypatch):
    address = Screen(diners, monkeypatch).open("words").set("Search", "was").app.query_params
    reloaded = Screen(diners, monkeypatch)
    reloaded.app.query_params.update(address)

    assert WHOLE in reloaded.open("check").download("estimates").wording


@covers("shared/lens_training.show_lens", "lens_training/plots.losses_figure")
def test_the_loss_curve_is_of_a_lens_and_has_no_filter(trials, monkeypatch, covered):
    losses = {"epoch": [1, 2, 3], "training": [3, 2, 1], "held_out": [3, 2, 4]}
    training = {"losses": losses, "cross_auc": {"a": {"a": 0.9}}, "kept_epoch": 2}
    training |= {"data": ["90 texts"], "held_out": 10, "source": "ratings"}
    info = replace(
        LensInfo("Beer", "trained", ["a"], "", None, "0"), settings={"training": training}
    )
    screen = Screen(trials, monkeypatch)
    screen.offers, screen.charts = {}, []

    with patch.object(lens_training, "_samples", return_value="<p></p>"):
        lens_training.show_lens(trials.corpus, SimpleNamespace(info=info))

    file = screen.download("loss")
    drawn = [list(line.get_ydata()) for line in file.figure.axes[0].lines[:2]]
    assert drawn == [list(trace.y) for trace in screen.charts[0].data]
    assert (file.name, list(file.table)) == ("loss-beer.svg", list(losses))
    assert "filter" not in file.wording
    assert covered <= file.ran
    assert_fits_a_page(file.figure)


@covers("overview/brief._draw")
def test_the_brief_is_the_overview_on_an_a4_page(diners, monkeypatch, covered):
    screen = Screen(diners, monkeypatch).open("overview").set("Search", "was")
    (offer,) = screen.offers["Download the brief"].values()

    figure, ran = drawn_by(lambda: brief_figure(offer.make.__self__))

    printed = without_spaces(written(figure))
    numbers = texts_in(screen.parts["overview"], r'data-action="number"[^>]*>([^<]+)<')
    assert len(numbers) > 10
    assert [number for number in numbers if without_spaces(number) not in printed] == []
    assert without_spaces(f"{len(diners.filter('was'))} of 150 texts") in printed
    assert without_spaces("Filter: search for “was”") in printed
    assert re.fullmatch(r"diners-brief-was-\d+-of-150\.pdf", offer.name)
    assert figure.get_size_inches() * 25.4 == pytest.approx([210, 297], abs=0.5)
    assert [fault for fault in faults(figure) if fault[0] != "size"] == []
    assert covered <= ran


@pytest.mark.parametrize("name", SEARCHES)
def test_every_file_of_a_bundle_states_the_filter(request, monkeypatch, name):
    study, query = request.getfixturevalue(name), SEARCHES[name]
    scope = ExportScope.of(study, study.filter(query), 3, selection=f"search for “{query}”")
    monkeypatch.setattr(bundle, "render", lambda figure, format: figure)
    report = bundle.report_html
    monkeypatch.setattr(bundle, "report_html", lambda scope, text, _: report(scope, text, []))

    files = {
        path: b"".join(content) if hasattr(content, "__next__") else content
        for path, content in bundle.bundle_files(scope)
    }

    said = statement(study, query)
    unfiltered = ("estimates", "topic-plot", "prisma", "recall-curve")
    for path, content in files.items():
        if path.endswith(".svg"):
            expected = WHOLE if path[8:-4] in unfiltered else said
            assert expected in " ".join(written(content)), path
            assert max(content.get_size_inches()) * 25.4 <= 230, path
            assert "pmid" not in path
        elif path.endswith(".csv"):
            assert set(pd.read_csv(io.BytesIO(content))["filter"]) <= {said, WHOLE}, path
    sheets = openpyxl.load_workbook(io.BytesIO(files["tables.xlsx"]), read_only=True)
    assert [sheets[one][2][-1].value for one in ("records", "import-counts")] == [said, WHOLE]
    for path in ("methods.txt", "report.html"):
        assert f"search for “{query}”" in files[path].decode()
    if "table-1.xlsx" in files:
        assert said in pd.read_excel(io.BytesIO(files["table-1.xlsx"]), "Notes")["Notes"][1]


def test_the_export_page_smooths_as_read_does_and_names_the_filter(diners, monkeypatch):
    screen = Screen(diners, monkeypatch).open("export").set("Search", "was")

    methods = screen.app.code[0].value
    assert "averaged over 3 words" in methods
    assert f"{len(diners.filter('was'))} of these 150 texts (filter: search for “was”)" in methods


@covers("drivers/plots.drivers_figure")
def test_the_printed_drivers_are_the_interactive_ones(diners, covered):
    ids = diners.filter("was")

    figure, ran = drawn_by(lambda: diners.matplotlib.drivers(ids=iter(ids)))

    live, said = diners.plotly.drivers(ids=iter(ids)).layout, f"{len(ids)} of 150 texts."
    assert Counter(one.text for one in live.annotations) == Counter(
        line for line in written(figure) if line in diners.aspects
    )
    assert said in live.title.text
    assert said in " ".join(written(figure))
    assert covered <= ran
    assert_fits_a_page(figure)


def calls_in(folder, name, keyword=None):
    """The functions that call `name`, with this keyword argument if one is named."""
    for path in (ROOT / folder).rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        for top in ast.parse(source).body if f"{name}(" in source else []:
            for scope in top.body if isinstance(top, ast.ClassDef) else [top]:
                for call in (node for node in ast.walk(scope) if isinstance(node, ast.Call)):
                    called = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
                    if called == name and keyword in (None, *(one.arg for one in call.keywords)):
                        yield name_of(path, getattr(scope, "name", "<module>"))


def test_no_figure_escapes_these_cases():
    assert {*calls_in("pages", "download", "figure"), *calls_in("core", "finish")} == COVERED
    # A file that bypasses the menu would have to state its filter by itself.
    assert set(calls_in("pages", "download_button")) == {
        "shared/downloads.download",
        "shared/widgets.save_button",
        "pages/export.offer_bundle",
        "pages/overview.<module>",
    }
    assert set(calls_in("core", "savefig")) == {
        "display/canvas.render",
        "display/canvas.render_pages",
    }
