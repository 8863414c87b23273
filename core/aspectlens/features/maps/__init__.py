"""Lay the texts out in two dimensions by their aspect vectors, and name the regions."""

from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aspectlens._util.arrays import named_at
from aspectlens._util.progress import Progress, no_progress
from aspectlens._util.vectors import Vectors
from aspectlens.corpus.columns import NO_VALUE
from aspectlens.corpus.conversion import in_natural_order
from aspectlens.display import palette
from aspectlens.features.filters import MIXED, facet, is_ordered, topic_facet
from aspectlens.features.maps.names import region_names
from aspectlens.features.maps.umap_process import run_umap
from aspectlens.lenses.protocol import NEUTRAL
from aspectlens.store import StudyStore
from aspectlens.store.maps import (
    PLACED,
    UMAP,
    as_points,
    extend_map,
    map_points,
    mapped_rows,
    principal_components,
)
from aspectlens.store.view import CorrectedView

FEWEST_FOR_UMAP = 12
MOST_FOR_UMAP = 10_000
_MOST_REGIONS = 10

OTHER = "(other)"


@dataclass(frozen=True)
class Layout:
    """How a map came about, so that captions and methods can say so."""

    by_umap: bool  # or else by principal components
    distinct: int  # the points that were laid out together
    placed: int  # the texts that were put among those afterwards

    @classmethod
    def of(cls, points: pd.DataFrame) -> "Layout":
        drawn = points[points["method"] != PLACED]
        distinct = len(drawn[["x", "y"]].drop_duplicates())
        return cls(bool((drawn["method"] == UMAP).any()), distinct, len(points) - len(drawn))


def draw(store: StudyStore, progress: Progress = no_progress, *, must_save: bool = False) -> None:
    """Lay out every map afresh, and keep the result."""
    view = store.view
    rows = {space: mapped_rows(view, space) for space in view.lens.spaces}
    vectors = {space: view.vectors(space)[rows[space]] for space in rows}
    drawn = lay_out_maps(vectors, seed=view.seed, progress=progress)
    maps = {space: points.assign(row=rows[space]) for space, points in drawn.items()}
    store.put_maps(maps, view.state, must_save=must_save)


def with_maps(store: StudyStore, aspect: str, preview: bool = False) -> CorrectedView:
    """The store's view, after drawing the maps if this aspect's map needs them."""
    store.view.space_index(aspect)
    # A new lens discards the maps, even those that another thread is still drawing.
    view = store.view
    while not (preview or view.state.maps):
        draw(store)
        view = store.view
    return view


def points_of(view: CorrectedView, aspect: str, preview: bool) -> pd.DataFrame:
    points = map_points(view, aspect, preview)
    return points.assign(id=view.records.ids_at(points["row"]))[["id", "x", "y"]]


def regions(view: CorrectedView, aspect: str, preview: bool) -> pd.DataFrame:
    points, aspects = map_points(view, aspect, preview), view.lens.aspects

    def name_regions() -> pd.Series:
        found = find_regions(points[["x", "y"]].to_numpy(), seed=view.seed)
        index = aspects.index(aspect) if aspect in aspects else None
        return pd.Series(named_at(region_names(view, index, points, found), found))

    names = view.cache.get(("regions", aspect, preview), name_regions, source=points)
    return points_of(view, aspect, preview).assign(region=names)


def layout_of(view: CorrectedView, space: str) -> Layout:
    return Layout.of(map_points(view, space))


def lay_out_maps(
    spaces: Mapping[str, Vectors], *, seed: int, progress: Progress = no_progress
) -> dict[str, pd.DataFrame]:
    """A UMAP layout (x, y, method) for each set of unit vectors.

    Identical rows share one point, where UMAP alone would spread them into a false cluster.
    Too few rows get their principal components; of too many, a sample is laid out and the
    rest are placed among it.
    """
    rng = np.random.default_rng(seed)
    distinct = {name: _distinct_rows(vectors) for name, vectors in spaces.items()}
    samples = {
        name: np.sort(rng.permutation(len(firsts))[:MOST_FOR_UMAP])
        for name, (firsts, _) in distinct.items()
        if len(firsts) >= FEWEST_FOR_UMAP
    }
    fitted = [spaces[name][distinct[name][0][rows]] for name, rows in samples.items()]
    maps = {}
    with closing(run_umap(fitted, seed, progress)) as layouts:
        for name, (firsts, copies) in distinct.items():
            vectors = spaces[name][firsts]
            if name in samples:
                points = extend_map(vectors, as_points(next(layouts), UMAP).set_axis(samples[name]))
            else:
                points = principal_components(vectors)
            maps[name] = points.iloc[copies].reset_index(drop=True)
    return maps


def find_regions(points: Vectors, *, seed: int) -> NDArray[np.intp]:
    """Split a map into patches of nearby points, numbered from 0."""
    from sklearn.cluster import KMeans

    distinct = len(_distinct_rows(points)[0])
    count = min(round((distinct / 2.5) ** 0.5), _MOST_REGIONS)
    if count < 2:
        return np.zeros(len(points), dtype=np.intp)
    regions = KMeans(count, n_init=3, random_state=seed).fit_predict(points)
    return np.asarray(regions, dtype=np.intp)


def inside_outline(points: Vectors, outline: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which points a lasso's outline, shape (corners, 2), encloses."""
    from matplotlib.path import Path

    return np.asarray(Path(outline).contains_points(points))


def _distinct_rows(vectors: Vectors) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first of each distinct row, and each row's position among those. Bytes sort quickly."""
    rows = np.ascontiguousarray(vectors).view(f"V{vectors.itemsize * vectors.shape[1]}").ravel()
    return np.unique(rows, return_index=True, return_inverse=True)[1:]


@dataclass(frozen=True)
class MapData:
    """The points, region names and colours of one aspect's map.

    - `color` is the colour of every point, unless `color_by` names a column to colour them by.
    - `preview` is true for the PCA that is shown until UMAP is ready.
    - `by_umap` is false for a preview, and where too few texts differed for UMAP.
    - `points` has a row per text: id, x, y, region, selected, and with `color_by` its value.
    - `regions` has a row per named region, largest first: region, x, y, texts.
    - `colors` has each category's colour. It is empty when the values are numbers or dates.
    """

    aspect: str
    color: str
    preview: bool
    by_umap: bool
    points: pd.DataFrame
    regions: pd.DataFrame
    color_by: str | None
    colors: dict[str, str]

    @property
    def categories(self) -> list[str]:
        """The values of `color_by` in the legend's order. The rarest are merged into `OTHER`."""
        return list(self.colors)

    def category_color(self, category: str) -> str:
        """The hex colour of one of the `categories`."""
        return self.colors[category]


def map_data(
    view: CorrectedView,
    aspect: str,
    *,
    color_by: str | None = None,
    selected: Collection[str] | None = None,
    preview: bool = False,
) -> MapData:
    """An aspect's map. Every text stays on it, and those outside `selected` are drawn faint."""
    points = regions(view, aspect, preview)
    points["selected"] = True if selected is None else points["id"].isin(selected)
    categories: list[str] = []
    if color_by is not None:
        values = facet(view, color_by).set_axis(view.table["id"])
        if not is_ordered(values):
            by_topic = color_by == topic_facet(view)
            most = len(palette.MANY_COLORS if by_topic else palette.COLORS)
            values, categories = _commonest(values, most)
        points["value"] = values.loc[points["id"]].to_numpy()
    color = palette.color(view.lens.spaces.index(aspect))
    colors = _category_colors(categories, view.lens.sentiments)
    by_umap = not preview and layout_of(view, aspect).by_umap
    return MapData(
        aspect, color, preview, by_umap, points, _region_anchors(points), color_by, colors
    )


def _category_colors(categories: list[str], sentiments: list[str]) -> dict[str, str]:
    if set(categories) <= {*sentiments, NEUTRAL, MIXED, NO_VALUE}:
        return {
            name: palette.MIXED if name == MIXED else palette.sentiment_color(name, sentiments)
            for name in categories
        }
    return {
        name: palette.MUTED if name == OTHER else palette.MANY_COLORS[index]
        for index, name in enumerate(categories)
    }


def _region_anchors(points: pd.DataFrame) -> pd.DataFrame:
    """Put each name at the text nearest its region's median, which may itself lie in a gap."""
    named = points.loc[points["region"] != "", ["region", "x", "y"]].reset_index(drop=True)
    places = named.groupby("region")[["x", "y"]]
    distances = ((named[["x", "y"]] - places.transform("median")) ** 2).sum(axis=1)
    middles = named.loc[distances.groupby(named["region"]).idxmin()]
    middles["texts"] = places.size().to_numpy()
    return middles.sort_values("texts", ascending=False, kind="stable")


def _commonest(values: pd.Series, most: int) -> tuple[pd.Series, list[str]]:
    """Merge all but the commonest values of the whole study, so that every map keeps the same."""
    counts = values.value_counts()
    kept = in_natural_order(counts.index[:most])
    if len(kept) == len(counts):
        return values, kept
    return values.where(values.isin(kept), OTHER), [*kept, OTHER]
