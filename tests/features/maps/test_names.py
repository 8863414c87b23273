from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from aspectlens.features.maps.names import name_by_phrases
from aspectlens.features.maps.plots import live_map, map_figure
from aspectlens.figures.map_data import map_data
from aspectlens.study import view_of


def names(*regions):
    return name_by_phrases([[[one] for one in own] for own in regions], list(map(len, regions)))


@pytest.mark.parametrize(
    ("highlights", "name"),
    [
        (["adults with heart failure", "Heart Failure, adults", "heart failure"], "heart failure"),
        (["hypertensive patients", "120 hypertensive patients"], "hypertensive patients"),
        (["quality of life", "their quality of life"], "quality of life"),
        (["ACE inhibitors", "an ACE inhibitor", "ACE inhibitors"], "ACE inhibitors"),
        (["beta-blockers 5 mg", "beta-blockers 10 mg"], "beta-blockers"),
        (["not very tasty", "never tasty", "wasn't tasty; soup"], "soup"),
        (["of the", "12"], ""),
    ],
)
def test_a_region_is_named_by_a_whole_phrase_that_the_others_lack(highlights, name):
    assert names(highlights, ["gout in adults", "gout"]) == [name, "gout"]


def test_two_regions_never_share_a_name():
    found = names(["asthma", "asthma", "children"], ["asthma"] * 2, ["gout"] * 9)

    assert found == ["children", "asthma", "gout"]


def test_printed_names_hide_no_selected_point(demo_study):
    data = map_data(demo_study, "population")
    # The selection is the points that the names would most like to stand on.
    middles = data.points.merge(data.regions[["x", "y"]])["id"]
    figure = map_figure(map_data(demo_study, "population", selected=set(middles)))

    (axes,) = figure.axes
    points = axes.transData.transform(axes.collections[1].get_offsets())
    written = [one for one in figure.findobj(Text) if one.get_text() in set(data.regions["region"])]
    assert len(points) >= len(written) == len(data.regions) > 1
    assert not any(one.get_window_extent().count_contains(points) for one in written)


def test_a_name_on_screen_points_at_its_region(demo_study):
    data = map_data(demo_study, "population")

    shown = live_map(view_of(demo_study), data).layout.annotations

    tips = np.array([[one.x, one.y] for one in shown])
    assert tips == pytest.approx(data.regions[["x", "y"]].to_numpy())
    assert all(one.showarrow is not False and one.axref == "x" for one in shown)


def test_a_scale_of_dates_reads_the_same_on_screen_and_in_print(demo_study):
    data = map_data(demo_study, "population", color_by="year")
    dates = pd.date_range("2024-03-01", "2024-09-30", len(data.points))
    data = replace(data, points=data.points.assign(value=dates))

    ticks = live_map(view_of(demo_study), data).data[-1].marker.colorbar.ticktext

    assert ticks == ("2024-03-01", "2024-09-30")
    assert set(ticks) <= {one.get_text() for one in map_figure(data).findobj(Text)}
