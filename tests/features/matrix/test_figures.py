from html.parser import HTMLParser
from itertools import combinations

import pandas as pd
import pytest
from matplotlib.text import Text

import aspectlens as al
from aspectlens.features.joint_topics.plots import lay_out, topic_plot
from aspectlens.features.matrix.cells import cell_of
from aspectlens.figures import printed
from pages.shared.markup.matrix import cell_texts, matrix_html
from pages.shared.markup.trends import trend_panels
from pages.shared.markup.words import joint_term_table
from tests.figures.legibility import faults

AWKWARD = '<i x="1">$a_b_c$ & *b*'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def having(self, name, value):
        return [attributes for _, attributes in self.tags if attributes.get(name) == value]


def written(figure):
    return [text.get_text() for text in figure.findobj(Text)]


def test_filled_cells_are_buttons_and_empty_ones_are_gaps(trials):
    page = Page(matrix_html(trials, trials.gap_map()))

    cells = page.having("data-action", "cell")
    assert [cell["data-value"] for cell in cells] == ["0 0", "0 2", "1 1", "2 0"]
    assert cells[0]["aria-label"] == "aspirin · pain: 2 texts"
    assert len(page.having("class", "gap")) == 5


def test_a_cell_shows_its_share_interval_and_count(reviews):
    assert cell_of(reviews.matrix(), 0, 0).lines == ["50%", "(15–85)", "2 of 4"]


@pytest.mark.parametrize(
    ("column", "shown", "left_out"), [(0, "Good soup", "cold"), (1, "cold bread", "soup")]
)
def test_a_cell_quotes_only_its_own_clauses(reviews, column, shown, left_out):
    text = Page(cell_texts(reviews, reviews.matrix(), 0, column, ["1"])).text

    assert shown in text
    assert left_out not in text


def test_names_and_values_stay_text_everywhere(marked_study):
    name = AWKWARD
    study = marked_study(
        [f"[{name}/{name}:{name}]"] * 2, [name], [name], **{name: [name, "b"]}, n=[1, 2]
    )
    matrix, by_number = study.matrix(name), study.matrix("n")

    for html in (
        matrix_html(study, matrix),
        cell_texts(study, matrix, 0, 0, ["0"]),
        joint_term_table(study, study.joint_terms()),
    ):
        assert name in Page(html).text
        assert "i" not in dict(Page(html).tags)
    assert "<i" not in str(topic_plot(study.topic_plot()).to_dict())
    charts = Page(trend_panels(by_number, {name: ""}))
    assert name in charts.text
    assert "i" not in dict(charts.tags)
    for figure in (
        printed.matrix_figure(matrix),
        printed.trend_figure(by_number),
        printed.topics_figure(study.topic_plot()),
    ):
        assert name in written(figure)
        assert printed.render(figure, "svg")


def test_a_wide_matrix_prints_every_column_inside_the_page(marked_study):
    towns = [f"Town {letter}" for letter in "ABCDEFGHIJKL"]
    study = marked_study(["[food:soup]"] * 12, ["food"], [], town=towns)

    figure = printed.matrix_figure(study.matrix("town"), width="single")

    assert set(towns) <= set(written(figure))
    assert faults(figure) == []


def test_an_empty_matrix_is_not_printed(trials):
    with pytest.raises(al.InputError, match="no cells"):
        printed.matrix_figure(trials.gap_map(ids=[]))


def test_crowded_labels_never_overlap_and_topics_keep_theirs():
    kinds = ["term"] * 40 + ["joint"] * 3
    points = pd.DataFrame({"kind": kinds, "label": "same place", "x": 0.0, "y": 0.0})

    laid = lay_out(points, 300, 200, 10, lambda text, size, bold: 50).dropna()

    assert laid["kind"].value_counts()["joint"] == 3
    assert 3 < len(laid) < 43
    for first, second in combinations(laid.itertuples(), 2):
        assert abs(first.text_x - second.text_x) >= 50 or abs(first.text_y - second.text_y) >= 10


def test_each_kind_of_topic_has_its_own_symbol(reviews):
    traces = topic_plot(reviews.topic_plot()).data

    found = {trace.name: (trace.marker.symbol, len(trace.x)) for trace in traces}
    assert found == {
        "Joint topic": ("star", 4),
        "Aspect": ("x", 2),
        "Sentiment": ("circle", 2),
        "Term": ("circle", 4),
    }


def test_a_trained_lens_has_no_topic_plot(trials):
    with pytest.raises(al.InputError, match="keyword lens"):
        trials.topic_plot()


def test_a_trend_chart_puts_each_share_at_its_place_and_leaves_out_thin_columns(marked_study):
    texts = ["[food:soup]"] * 6 + ["rain"] * 9 + ["[food:soup]"]
    study = marked_study(texts, ["food"], [], visit=[1] * 5 + [2] * 5 + [4] * 5 + [5])

    chart = Page(trend_panels(study.matrix("visit"), {"food": ""}))

    dots = [(float(at["cx"][:-1]), float(at["cy"][:-1])) for at in chart.having("r", "3.5")]
    assert dots == [(0, 0), (25, 80), (75, 100)]
    assert "mentions, 2: 20%" in chart.text


def test_no_trend_line_is_drawn_across_an_empty_month(marked_study):
    dates = [f"2025-0{month}-01" for month in (1, 2, 4, 5) for _ in range(5)]
    study = marked_study(["[food:soup]", "rain"] * 10, ["food"], [], date=dates)
    matrix = study.matrix("date", period="month")

    chart, figure = Page(trend_panels(matrix, {"food": ""})), printed.trend_figure(matrix)

    bands = [at["points"].split() for tag, at in chart.tags if tag == "polygon"]
    assert [{float(p.split(",")[0]) for p in band} for band in bands] == [{0, 25}, {75, 100}]
    drawn = figure.axes[0].lines[0].get_ydata()
    assert list(drawn) == pytest.approx([0.6, 0.4, float("nan"), 0.6, 0.4], nan_ok=True)
