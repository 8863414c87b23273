"""A map of texts, drawn with Plotly for the screen and with Matplotlib for print."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from aspectlens.corpus.describe import headline
from aspectlens.display import palette
from aspectlens.display.canvas import INK, MARGIN, SMALL, Canvas, print_settings
from aspectlens.display.fonts import width_of
from aspectlens.display.html import plotly_text
from aspectlens.display.labels import Floats, label_extent, place_labels, screen_width
from aspectlens.display.prose import counted
from aspectlens.features.maps import MapData
from aspectlens.store.view import CorrectedView

# More than this slows the lasso, and a selection of them all can close the connection.
_MOST_LIVE_POINTS = 20_000
_FEWEST_FOR_WEBGL = 1_000
_FAINT_OPACITY = 0.12
# Names are placed for a narrow window, in pixels, so that they do not collide in a wider one.
_LIVE_FRAME, _LIVE_TYPE = np.array([600.0, 500.0]), 16

# A name would move so many times its type size to spare a selected point, and a faint one.
_WORTH, _FAINT_WORTH, _FEW_POINTS = 40.0, 1.0, 100

_TALLEST, _INSET = 380.0, np.array([12.0, 22.0])  # Names find room above and below the points.
_MOST_VECTOR_POINTS = 3_000
_FAINT = "#D5D9DE"
_LONGEST_NAME, _SHORTEST_LEADER = 120.0, 2.0
_COLOR_BAR_WIDTH, _COLOR_BAR_HEIGHT = 150.0, 17.0


def live_map(view: CorrectedView, data: MapData, *, dark: bool = False) -> go.Figure:
    """A map whose points carry their id as `customdata`."""
    points = thinned(data.points, _MOST_LIVE_POINTS)
    table = view.table.set_index("id").loc[points["id"], ["title", "text"]]
    points = points.assign(
        hover=[plotly_text(headline(row, 90)) for row in table.to_dict("records")]
    )
    scatter = go.Scattergl if len(points) >= _FEWEST_FOR_WEBGL else go.Scatter
    size = float(np.clip(45 / max(len(points), 1) ** 0.28, 3, 12))

    figure = go.Figure()
    for name, members, marker in _point_groups(data, points):
        opacity = np.where(members["selected"], 0.85, _FAINT_OPACITY)
        figure.add_trace(
            scatter(
                x=members["x"],
                y=members["y"],
                customdata=members["id"].tolist(),
                text=members["hover"].tolist(),
                hovertemplate="%{text}<extra></extra>",
                mode="markers",
                name=plotly_text(name[:40]),
                marker={"size": size, "opacity": opacity, **marker},
            )
        )
    backdrop = "rgba(17,21,28,0.72)" if dark else "rgba(255,255,255,0.78)"
    for label in _live_names(data):
        figure.add_annotation(bgcolor=backdrop, arrowcolor=palette.MUTED, arrowwidth=1, **label)
    figure.update_layout(
        height=560,
        margin={"l": 0, "r": 0, "t": 24, "b": 0},
        dragmode="lasso",
        showlegend=bool(data.categories),
        legend={"orientation": "h", "y": 0, "yanchor": "top", "itemsizing": "constant"},
        xaxis={"visible": False},
        yaxis={"visible": False},
    )
    return figure


def _live_names(data: MapData) -> Iterator[dict[str, Any]]:
    """Each name as an annotation, beside the points and with a line to its region."""
    points, anchors = (one[["x", "y"]].to_numpy(float) for one in (data.points, data.regions))
    if not len(anchors):
        return
    low, band = points.min(axis=0), np.array([0, 2 * _LIVE_TYPE])
    scale = (_LIVE_FRAME - 2 * band) / np.maximum(np.ptp(points, axis=0), 1e-3)
    names = data.regions["region"].tolist()
    widths = np.array([screen_width(name, _LIVE_TYPE, True) for name in names])
    spots, places = ((one - low) * scale + band for one in (anchors, points))
    centers = place_labels(
        spots, widths, _LIVE_FRAME, _LIVE_TYPE, scatter=places, worth=_worth(data)
    )
    for name, (x, y), (across, up) in zip(
        names, anchors, (centers - band) / scale + low, strict=True
    ):
        if not np.isnan(across):
            label = {"ax": across, "ay": up, "axref": "x", "ayref": "y"}
            yield {"text": f"<b>{plotly_text(name)}</b>", "x": x, "y": y, **label}


def _worth(data: MapData) -> Floats:
    """How far a name moves to spare each point. Among many, a stray one is worth less."""
    selected = data.points["selected"].to_numpy(bool)
    own = _WORTH * min(_FEW_POINTS / max(selected.sum(), 1), 1)
    return np.where(selected, own, _FAINT_WORTH * min(_FEW_POINTS / len(selected), 1))


def _point_groups(
    data: MapData, points: pd.DataFrame
) -> list[tuple[str, pd.DataFrame, dict[str, Any]]]:
    """The name, points and marker of each Plotly trace."""
    if data.color_by is None:
        return [(data.aspect, points, {"color": data.color})]
    if data.categories:
        return [
            (
                category,
                points[points["value"] == category],
                {"color": data.colors[category], "symbol": palette.marker(index)[0]},
            )
            for index, category in enumerate(data.categories)
        ]
    known = points["value"].notna()
    # A large map draws a sample, whose colours are those that its points have in print.
    shades = pd.Series(_normalized(data.points["value"]), data.points.index)
    ticks = _color_bar_ticks(data.points["value"]) if known.any() else {}
    bar = {"tickvals": list(ticks), "ticktext": list(ticks.values()), "thickness": 10, "len": 0.6}
    scale = {
        "color": shades[points.index[known]],
        "cmin": 0,
        "cmax": 1,
        "colorscale": palette.SEQUENTIAL_SCALE,
        "colorbar": {"title": plotly_text(data.color_by[:20]), **bar},
    }
    return [("", points[~known], {"color": palette.MUTED}), ("", points[known], scale)]


def thinned(points: pd.DataFrame, most: int) -> pd.DataFrame:
    """At most so many of the points, always the same ones."""
    return points if len(points) <= most else points.sample(most, random_state=0)


@print_settings()
def map_figure(data: MapData, *, width: str = "single") -> Figure:
    """A map with its regions named. Many points become one image; all text stays text."""
    canvas = Canvas(width)
    top = canvas.heading(MARGIN, data.aspect)
    if data.points.empty:
        return canvas.finish(top, "This aspect was not found in any text, so its map is empty.")

    frame = np.array([canvas.room, min(canvas.room * 0.95, _TALLEST)])
    points = data.points[["x", "y"]].to_numpy(float)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    zoom = ((frame - 2 * _INSET) / np.maximum(np.ptp(points, axis=0), 1e-3)).min()
    scale = np.array([zoom, -zoom])  # Both axes have one scale, and the page's y runs downwards.
    places = frame / 2 + (points - middle) * scale
    anchors = frame / 2 + (data.regions[["x", "y"]].to_numpy(float) - middle) * scale
    axes = canvas.framed_axes(top, frame[1])
    _draw_points(axes, data, places, frame)

    names = [canvas.label(name, _LONGEST_NAME) for name in data.regions["region"]]
    widths = np.array([width_of(name, SMALL) + 2 for name in names])
    centers = place_labels(anchors, widths, frame, SMALL + 1, scatter=places, worth=_worth(data))
    corner, placed = np.array([canvas.left, top]), ~np.isnan(centers[:, 0])
    for index in np.flatnonzero(placed):
        _draw_name(canvas, names[index], corner + anchors[index], corner + centers[index])
    bottom = _draw_key(canvas, data, top + frame[1] + 4)
    return canvas.finish(bottom, _caption(data, int((~placed).sum())))


def _draw_points(axes: Axes, data: MapData, places: Floats, frame: Floats) -> None:
    count, selected = len(places), data.points["selected"].to_numpy(bool)
    area = float(np.clip(frame.prod() * 0.16 / count, 0.8, 15))
    style: dict[str, Any] = {"linewidths": 0, "rasterized": count > _MOST_VECTOR_POINTS}
    xs, ys = places.T
    axes.scatter(xs[~selected], ys[~selected], s=area * 0.6, color=_FAINT, **style)

    colors, kinds = _colors_and_markers(data)
    # The commonest go underneath, so that they do not bury the rare.
    for kind in np.argsort(-np.bincount(kinds), kind="stable"):
        chosen = selected & (kinds == kind)
        marker = palette.marker(kind)[1]
        size = area * (0.8 if marker in "sD" else 1)
        axes.scatter(
            xs[chosen], ys[chosen], s=size, c=colors[chosen], marker=marker, alpha=0.85, **style
        )


def _colors_and_markers(data: MapData) -> tuple[Floats, NDArray[np.intp]]:
    """Each point's colour, and the number of its marker."""
    kinds = np.zeros(len(data.points), dtype=np.intp)
    if data.color_by is None:
        return to_rgba_array(data.color)[kinds], kinds
    if data.categories:
        kinds = pd.Index(data.categories).get_indexer(pd.Index(data.points["value"]))
        return to_rgba_array(list(map(data.category_color, data.categories)))[kinds], kinds
    scale = colormaps[palette.SEQUENTIAL_SCALE].with_extremes(bad=palette.MUTED)
    return np.asarray(scale(_normalized(data.points["value"]))), kinds


def _normalized(values: pd.Series) -> Floats:
    """Numbers or dates scaled to [0, 1], with NaN where there is no value."""
    if values.nunique() < 2:
        return np.where(values.isna(), np.nan, 0.5)
    return np.asarray((values - values.min()) / (values.max() - values.min()), dtype=float)


def _draw_name(canvas: Canvas, name: str, anchor: Floats, center: Floats) -> None:
    """Write a region's name with a line to the region, unless it stands right beside it."""
    half = label_extent(width_of(name, SMALL), SMALL) + 0.5
    edge = np.clip(anchor, center - half, center + half)
    if np.hypot(*(edge - anchor)) > _SHORTEST_LEADER:
        canvas.line([anchor[0], edge[0]], [anchor[1], edge[1]], color=INK, linewidth=0.35)
    canvas.text(center[0], center[1] + SMALL * 0.32, name, ha="center")


def _draw_key(canvas: Canvas, data: MapData, top: float) -> float:
    """Add a legend for categories, or a colour bar for numbers and dates. Returns where it ends."""
    if data.color_by is None:
        return top
    canvas.text(canvas.left, top + SMALL, data.color_by, bold=True, room=canvas.room)
    top += SMALL + 4
    if data.categories:
        handles = [
            Line2D([], [], ls="", marker=palette.marker(index)[1], markersize=4.2, color=color)
            for index, color in enumerate(data.colors.values())
        ]
        return canvas.legend(top, handles, data.categories)
    if data.points["value"].isna().all():
        return top
    ticks = _color_bar_ticks(data.points["value"])
    across = canvas.panels_across(_COLOR_BAR_WIDTH)
    with canvas.panels(top, _COLOR_BAR_HEIGHT, across=across) as (axes,):
        scale = ScalarMappable(Normalize(0, 1), palette.SEQUENTIAL_SCALE)
        bar = canvas.figure.colorbar(scale, cax=axes, orientation="horizontal")
        bar.set_ticks(list(ticks), labels=list(ticks.values()), color=INK)
        axes.spines[:].set_visible(False)
    return top + _COLOR_BAR_HEIGHT + 3


def _color_bar_ticks(values: pd.Series) -> dict[float, str]:
    """Labels by their place on the bar, from 0 to 1."""
    low, high = values.min(), values.max()
    if values.dtype.kind == "M":
        return {0: str(low.date()), 1: str(high.date())} if high > low else {0.5: str(low.date())}
    if high == low:
        return {0.5: f"{low:.10g}"}
    whole = bool((values.dropna() % 1 == 0).all())
    ticks = MaxNLocator(4, integer=whole, steps=[1, 2, 5, 10]).tick_values(low, high)
    return {(at - low) / (high - low): f"{at:.7g}" for at in ticks if low <= at <= high}


def _caption(data: MapData, unnamed: int) -> str:
    points = data.points
    texts, selected = counted(len(points), "text"), int(points["selected"].sum())
    if data.preview:
        sentences = [f"PCA preview of {texts}."]
    elif not data.by_umap:
        sentences = [f"PCA of {texts}: too few differed for UMAP."]
    else:
        sentences = [f"UMAP of {texts}."]
    if len(data.regions):
        sentences.append("Regions are named by their most distinctive phrases.")
    if selected < len(points):
        sentences.append(f"{selected:,} selected; the others are faint.")
    if data.color_by is not None and points["value"].isna().any():
        sentences.append("Dark grey: no value.")
    if unnamed:
        sentences.append(f"No room for {counted(unnamed, 'name')}.")
    return " ".join(sentences)
