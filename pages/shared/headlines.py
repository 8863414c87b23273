"""Stories with their headlines on the Summaries page, and regions with theirs on the Maps page."""

import pandas as pd
import streamlit as st

from aspectlens import Study
from aspectlens.display.prose import counted
from aspectlens.features.maps import MapData
from aspectlens.features.stories.grouping import LIKENESS, has_dates
from pages.shared import state
from pages.shared.downloads import download
from pages.shared.filters import select, select_on_map, selectable_on
from pages.shared.markup.stories import story_cards
from pages.shared.on_request import Request
from pages.shared.paging import page_of
from pages.shared.widgets import clickable, kept, notice, small

_GROUPINGS = {"Stories": LIKENESS, "Narrow stories": 0.7, "Broad themes": 0.4, "One story": 0}
_ON_A_PAGE = 20
_HOW = (
    "A headline is cut from the first title under it. The number is a text's weight in the vote; "
    "an outvoted text has no say."
)


def show_headlines(study: Study, ids: list[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        grouping = st.selectbox("Group into", list(_GROUPINGS), width=200, **kept("grouping"))
        days = None
        if has_dates(study.table):
            days = st.number_input(
                "Longest pause, in days",
                1,
                value=None,
                placeholder="Any",
                width=200,
                **kept("days"),
            )
        request = Request(
            "stories",
            None,  # The study keeps the answer, so it outlasts a change of selection.
            lambda progress: study.stories(
                likeness=_GROUPINGS[grouping], days=days, ids=ids, progress=progress
            ),
        )
        request.button("Find headlines")
    stories = request.answer()
    if request.running:
        return
    stories = study.latest_stories if stories is None else stories
    if stories is None:
        small(
            f"Groups the {counted(len(ids), 'text')} into stories by their titles and opening "
            "lines, and gives each story a short headline. It suits news best."
        )
    else:
        _show_stories(stories, ids)


def _show_stories(stories: pd.DataFrame, ids: list[str]) -> None:
    selected = stories["id"].isin(ids)
    shown = stories[stories["story"].isin(stories.loc[selected, "story"])]
    shared = shown[shown["story"].duplicated(keep=False) | (len(shown) == 1)]
    numbers = shared["story"].unique()
    if left_out := len(ids) - selected.sum():
        notice(f"Not part of this grouping: {counted(left_out, 'text')}. Find headlines again.")
    with st.container(horizontal=True, vertical_alignment="center"):
        small(
            f"Stories: {len(numbers):,}. In no story with another: "
            f"{counted(len(shown) - len(shared), 'text')}. "
            + (_HOW if len(numbers) else "Try a broader grouping.")
        )
        page = page_of("Stories shown", len(numbers), _ON_A_PAGE, "stories")
        download("stories", table=lambda: shown)
    cards = story_cards(shared[shared["story"].isin(numbers[page])])
    if (story := _chosen(cards, shared)) is not None:
        select(story["id"].tolist(), f"the story “{story['headline'].iloc[0]}”")
        st.rerun()


def show_region_headlines(study: Study, data: MapData) -> None:
    request = Request(
        "regions",
        (data.aspect, data.preview, data.points["x"].sum()),
        lambda progress: study.region_headlines(
            data.aspect, preview=data.preview, progress=progress
        ),
    )
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        request.button("Give each region a headline")
    if (regions := request.answer()) is None:
        return
    with bar:
        small(f"Each is a typical title or clause, not the verdict of the whole region. {_HOW}")
        download("region-headlines", data.aspect, table=lambda: regions, reach="whole study")
    points = data.points[data.points["id"].isin(selectable_on(study, data.aspect))]
    sizes = points["region"].value_counts().to_dict()
    shown = regions[regions["region"].isin(sizes)]
    if (voters := _chosen(story_cards(shown, sizes), shown)) is not None:
        name = voters["region"].iloc[0]
        ids = points.loc[points["region"] == name, "id"]
        select_on_map(data.aspect, ids, f"“{name}” on the {data.aspect} map")
        st.rerun()


def _chosen(cards: str, stories: pd.DataFrame) -> pd.DataFrame | None:
    """Show the cards. Returns the rows of a story whose Select button was just clicked."""
    action, value = clickable(cards, key="stories")
    if action == "read":
        state.read_text(value)
    return stories[stories["story"] == int(value)] if action == "select" else None
