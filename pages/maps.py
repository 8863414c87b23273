"""What groups do the texts form, aspect by aspect?"""

from pathlib import Path

import streamlit as st

from aspectlens import Study
from aspectlens.display.html import as_html, button
from aspectlens.features.filters import splits
from aspectlens.features.maps import MapData
from aspectlens.features.maps.plots import live_map
from aspectlens.figures import printed
from aspectlens.figures.map_data import map_data
from aspectlens.lenses.protocol import SENTIMENT_SPACE
from aspectlens.study import view_of
from pages.shared import state, work
from pages.shared.downloads import download
from pages.shared.filters import filtered_ids, select_on_map, selectable_on
from pages.shared.frame import frame, require_study
from pages.shared.headlines import show_region_headlines
from pages.shared.lasso import lassoed
from pages.shared.markup.maps import companion_map
from pages.shared.widgets import clickable, kept, notice, optional_choice, small

_TOOLS = {
    "displaylogo": False,
    "displayModeBar": True,
    "modeBarButtonsToRemove": ["toImage", "autoScale2d", "zoomIn2d", "zoomOut2d"],
}


def show_drawing(folder: Path, study: Study) -> None:
    job = work.MAPS.get(folder)
    work.follow(job, "maps")
    if not study.has_maps:
        notice(
            "This is a quick PCA preview, which works like the finished maps. They replace it when "
            "they are drawn: the very first time on a computer, in about half a minute."
        )
    stopped = job is not None and not job.running and not study.has_maps
    if (stopped or study.new_ids) and not work.MAPS.is_running(folder):
        st.button("Draw the maps afresh", on_click=work.start_maps, args=(folder, study))


def show_live_map(study: Study, data: MapData) -> None:
    # A new key after each lasso clears the chart's own selection; the ids are kept instead.
    key = f"map {state.recall('lassos', 0)}"
    figure = live_map(view_of(study), data)

    def keep_selection() -> None:
        event = st.session_state[key]["selection"]
        if not (event["points"] or event["lasso"] or event["box"]):
            return
        state.keep("lassos", state.recall("lassos", 0) + 1)
        drawn = [text_id for trace in figure.data for text_id in trace.customdata]
        if ids := selectable_on(study, data.aspect).intersection(lassoed(data, drawn, event)):
            select_on_map(data.aspect, ids, f"{len(ids):,} on the {data.aspect} map")
        else:
            st.toast("No text that passes the filters lies there, so nothing has changed.")

    st.plotly_chart(figure, key=key, on_select=keep_selection, config=_TOOLS)
    hint = "Drag around points to select them. Near points are alike; long distances mean little."
    if left_out := len(study.filter()) - len(data.points):
        hint += f" Not on this map: {left_out:,} in which {data.aspect} was not found."
    small(hint)


def show_companions(study: Study, data: MapData, selected: set[str] | None) -> None:
    others = [aspect for aspect in study.lens.spaces if aspect != data.aspect]
    html = "".join(
        button(
            f"<b>{as_html(other)}</b>{companion_map(study, other, selected, preview=data.preview)}",
            "enlarge",
            other,
            "al-link al-companion",
        )
        for other in others
    )
    html = f'<div class="al-companions{" crowded" * (len(others) > 2)}">{html}</div>'
    clickable(html, key="companions", on_click=lambda _, aspect: state.keep("map", aspect))


def ask_for_region(study: Study, data: MapData) -> None:
    points = data.points[data.points["id"].isin(selectable_on(study, data.aspect))]

    def select_region() -> None:
        region, st.session_state["region"] = st.session_state["region"], None
        if region is not None:
            ids = points.loc[points["region"] == region, "id"]
            select_on_map(data.aspect, ids, f"“{region}” on the {data.aspect} map")

    st.selectbox(
        "Select a region",
        data.regions.loc[data.regions["region"].isin(points["region"]), "region"],
        index=None,
        placeholder="Or use the lasso",
        key="region",
        on_change=select_region,
    )


with frame("Maps", "What groups do the texts form, aspect by aspect?"):
    study = require_study()
    ids = filtered_ids(study, allow_none=True)
    with st.container():
        show_drawing(state.study_folder(), study)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        aspect = st.selectbox("Map of", study.lens.spaces, **kept("map"))
        color_by = optional_choice("Colour by", splits(view_of(study)).columns, "Nothing", "color")
        if color_by is None and aspect == SENTIMENT_SPACE and study.lens.sentiments:
            color_by = SENTIMENT_SPACE
        selected = set(ids) if len(ids) < len(study.filter()) else None
        data = map_data(
            study, aspect, color_by=color_by, selected=selected, preview=not study.has_maps
        )
        ask_for_region(study, data)
        if st.button(f"Read {len(ids):,}", icon=":material/ink_highlighter:", disabled=not ids):
            state.go_to("read")
        about = aspect, color_by and f"by {color_by}"
        download("map", *about, figure=lambda: printed.map_figure(data), table=lambda: data.points)
    main, side = st.columns([3, 1], gap="medium")
    with main:
        show_live_map(study, data)
    with side:
        show_companions(study, data, selected)
    show_region_headlines(study, data)
