import io
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace
from xml.etree import ElementTree

import matplotlib
import pandas as pd
import pytest
from PIL import Image

import aspectlens as al
from aspectlens.display import fonts
from aspectlens.display.canvas import Canvas
from aspectlens.features.lens_training.plots import losses_figure
from aspectlens.features.maps.plots import live_map
from aspectlens.features.reviewer_bias.leniency import HARSH, TYPICAL
from aspectlens.features.reviewer_bias.plots import leniency_figure
from aspectlens.features.topics.plots import topic_sizes_figure
from aspectlens.figures.map_data import map_data
from aspectlens.figures.printed import FORMATS, map_figure, render, text_figure, words_figure
from aspectlens.study import view_of
from tests.figures.legibility import faults

pytestmark = pytest.mark.filterwarnings("error:Glyph", "error:constrained_layout")

AWKWARD = ["_hidden", "$a_b_c$", "a<b", "odd \U000e0fff", "a very long name " * 20]


def lines(figure):
    svg = ElementTree.fromstring(render(figure, "svg"))
    return [node.text or "" for node in svg.iter("{http://www.w3.org/2000/svg}text")]


def wording(figure):
    return " ".join(lines(figure))


def assert_fit_for_print(figure, millimetres):
    points = float(ElementTree.fromstring(render(figure, "svg")).get("width")[:-2])
    assert points / 72 * 25.4 == pytest.approx(millimetres)
    assert figure.get_figheight() * 25.4 <= 230
    assert faults(figure) == []


def assert_shows_awkward_names(figure):
    shown = lines(figure)
    assert {*AWKWARD[:3], "odd □"} <= set(shown)
    assert any(line.startswith("a very long") and line.endswith("…") for line in shown)
    assert "(U+E0FFF)" in " ".join(shown)
    assert_fit_for_print(figure, 85)


@pytest.fixture(scope="module")
def outcomes(demo_study):
    return map_data(demo_study, "outcome", color_by="area")


@pytest.mark.parametrize(("width", "millimetres"), [("single", 85), ("double", 180)])
def test_figures_fit_a_journal_column(demo_study, reviews, outcomes, width, millimetres):
    for figure in (
        text_figure(demo_study, "demo-01", width=width),
        words_figure(demo_study, demo_study.top_words(8), width=width),
        map_figure(outcomes, width=width),
        reviews.matplotlib.matrix(width=width),
        reviews.matplotlib.trend("date", width=width),
        reviews.matplotlib.topic_plot(width=width),
    ):
        assert_fit_for_print(figure, millimetres)


def test_the_check_of_legibility_finds_each_fault():
    canvas = Canvas("single")
    canvas.text(10, 10, "one")
    canvas.text(12, 12, "other")
    canvas.text(canvas.right - 5, 10, "too far right")
    canvas.text(100, 10, "tiny", size=5)

    assert [fault[0] for fault in faults(canvas.finish(20))] == ["size", "cut off", "overlap"]


def test_png_is_300_dpi_and_pdf_text_is_editable(outcomes):
    figure = map_figure(outcomes)
    picture, pdf = Image.open(io.BytesIO(render(figure, "png"))), render(figure, "pdf")

    assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert picture.width == pytest.approx(85 / 25.4 * 300, abs=1)
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf


def test_threads_get_the_same_bytes_and_leave_the_users_settings(demo_study):
    by_year = map_data(demo_study, "outcome", color_by="year")  # Its colour bar is laid out.

    def files(_):
        return [render(map_figure(by_year), format) for format in FORMATS]

    expected = files(0)
    with matplotlib.rc_context({"savefig.bbox": "tight", "font.style": "italic"}):
        before = dict(matplotlib.rcParams.copy())
        with ThreadPoolExecutor(3) as pool:
            assert list(pool.map(files, range(3))) == [expected] * 3
        assert dict(matplotlib.rcParams.copy()) == before


def test_saving_a_chart_does_not_move_it(demo_study):
    figure = demo_study.matplotlib.trend("year")
    first = render(figure, "pdf")

    render(figure, "png")

    assert render(figure, "pdf") == first


def test_wrapping_loses_no_word(demo_study):
    record = demo_study.record("demo-02")

    shown = wording(text_figure(demo_study, "demo-02", width="single"))

    assert re.sub(r"\s", "", record["title"] + record["text"]) in re.sub(r"\s", "", shown)


def test_side_by_side_has_a_panel_per_aspect(demo_study):
    figure = text_figure(demo_study, "demo-01", side_by_side=True)

    assert wording(figure).count("CONCLUSIONS:") == 3
    assert faults(figure) == []


def test_awkward_texts_show_as_typed(awkward_study):
    for text_id, text in awkward_study.table[["id", "text"]].to_numpy():
        assert text.replace("\v", " ") in lines(text_figure(awkward_study, text_id))


def test_awkward_names_show_as_typed_in_a_legend(demo_study):
    records = pd.DataFrame({"text": demo_study.table["text"][:5], "group": AWKWARD})

    data = map_data(al.analyze(records), "population", color_by="group")

    assert_shows_awkward_names(map_figure(data))


def test_awkward_names_show_as_typed_beside_bars(demo_study):
    words = pd.DataFrame({"aspect": "outcome", "word": AWKWARD, "score": 0.5})
    topics = pd.DataFrame({"name": AWKWARD * 12, "terms": AWKWARD * 12, "texts": 9, "share": 0.1})
    reviewers = pd.DataFrame({"leniency": [-1.0, 0.0, 0.1], "group": [HARSH, TYPICAL, TYPICAL]})
    items = pd.DataFrame({"item": AWKWARD, "raw": 3.0, "corrected": 3.5})

    assert_shows_awkward_names(words_figure(demo_study, words, width="single"))
    assert_shows_awkward_names(topic_sizes_figure(topics, "Topics", width="single"))
    assert_shows_awkward_names(leniency_figure(reviewers, items))


def test_all_panels_of_top_words_have_one_scale(demo_study):
    words = pd.DataFrame({"aspect": ["population", "outcome"], "word": ["a", "a long word"]})

    figure = words_figure(demo_study, words.assign(score=[0.2, 0.8]))

    short, long = (axes.patches[0].get_window_extent().width for axes in figure.axes[::2])
    assert long == pytest.approx(4 * short)


def test_the_loss_curve_marks_the_epoch_kept():
    losses = pd.DataFrame({"epoch": [1, 2, 3], "training": [3, 2, 1], "held_out": [3, 2, 4]})

    figure = losses_figure(SimpleNamespace(losses=losses, kept_epoch=2))

    training, held_out, kept = figure.axes[0].lines
    assert (list(training.get_ydata()), training.get_linestyle()) == ([3, 2, 1], "--")
    assert (list(held_out.get_ydata()), held_out.get_linestyle()) == ([3, 2, 4], "-")
    assert list(kept.get_xdata()) == [2, 2]
    assert_fit_for_print(figure, 85)


def test_absent_aspects_are_marked():
    study = al.analyze(["..."])

    assert "population: not found" in lines(text_figure(study, "0"))
    assert lines(words_figure(study, study.top_words())).count("not found") == 3
    assert "not found in any text" in wording(map_figure(map_data(study, "outcome")))


def test_a_text_longer_than_a_page_is_cut_and_says_so():
    figure = text_figure(al.analyze(["W" * 30_000]), "0", width="single")

    shown = sum(len(line) for line in lines(figure) if set(line) == {"W"})
    assert f"cut to its first {shown:,} of 30,000 characters" in wording(figure)
    assert_fit_for_print(figure, 85)


def test_a_character_without_a_glyph_is_explained():
    figure = text_figure(al.analyze(["odd \U000e0fff sign"]), "0")

    assert "odd □ sign" in lines(figure)
    assert "no installed font has (U+E0FFF)" in wording(figure)


@pytest.mark.filterwarnings("ignore:.*do not look English")
def test_chinese_is_drawn_with_a_fallback_font(demo_study):
    text = "患有哮喘的成年患者，" * 8
    if fonts.missing_glyphs(text):
        pytest.skip("no Chinese font is installed")

    figure = text_figure(al.analyze([text]), "0", width="single")

    assert text in "".join(lines(figure))
    assert render(figure, "pdf").startswith(b"%PDF")
    # Matplotlib makes the tick labels itself, and would warn of a glyph that their font lacks.
    words = pd.DataFrame({"aspect": ["outcome"], "word": text[:2], "score": 0.5})
    assert text[:2] in lines(words_figure(demo_study, words))


def test_region_names_that_want_one_spot_do_not_collide(demo_study, outcomes):
    names = [f"region number {number}" for number in range(10)]
    regions = pd.DataFrame({"region": names, "texts": 1, **outcomes.points[["x", "y"]].median()})

    figure = map_figure(replace(outcomes, regions=regions))

    assert set(names) <= set(lines(figure))
    assert faults(figure) == []
    live = live_map(view_of(demo_study), replace(outcomes, regions=regions)).layout.annotations
    assert len({(name.ax, name.ay) for name in live}) == len(names)


def test_a_map_says_how_it_was_laid_out(demo_study, cited_study, outcomes):
    preview = map_data(demo_study, "outcome", preview=True, selected=outcomes.points["id"][:2])

    assert "UMAP of" in wording(map_figure(outcomes))
    assert re.search("PCA preview .* 2 selected", wording(map_figure(preview)))
    assert "PCA of" in wording(map_figure(map_data(cited_study, "population")))


def test_numbers_get_a_color_bar(demo_study):
    shown = lines(map_figure(map_data(demo_study, "outcome", color_by="year")))

    assert {"year", "2020"} <= set(shown)


def test_many_points_become_an_image_under_live_text(outcomes):
    many = replace(outcomes, points=outcomes.points.sample(20_000, replace=True, random_state=0))

    assert b"<image" not in render(map_figure(outcomes), "svg")
    assert b"<image" in render(map_figure(many), "svg")
    assert outcomes.regions["region"].iloc[0] in lines(map_figure(many))


def test_a_wrong_width_or_format_is_refused(outcomes):
    with pytest.raises(al.InputError, match="single"):
        map_figure(outcomes, width="triple")
    with pytest.raises(al.InputError, match="svg, pdf, png"):
        render(map_figure(outcomes), "eps")
