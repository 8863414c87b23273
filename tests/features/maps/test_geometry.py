import os

import numpy as np
import pandas as pd
import pytest

from aspectlens._util.progress import no_progress
from aspectlens._util.vectors import center_in_place, center_of, centered, cosines, nearest_anchors
from aspectlens.features import filters, maps
from aspectlens.features.maps.umap_process import run_umap
from aspectlens.features.neighbors import nearest

EVERYONE = np.ones(4, dtype=bool)


def test_absent_is_not_different():
    alike = np.array([0.9, 0.9, 0.9, 0.2], dtype=np.float32)
    unlike = np.array([0.8, 0.1, np.nan, -0.9], dtype=np.float32)

    rows, scores = nearest(alike, unlike, EVERYONE, k=10)

    assert rows.tolist() == [1, 3, 0]
    assert scores == pytest.approx([0.8, 0.2, 0.1])


def test_a_right_angle_is_told_from_an_absent_aspect():
    vectors = np.array([[0, 1], [0, 0]], dtype=np.float32)

    scores = cosines(vectors, np.array([1, 0], dtype=np.float32))

    assert scores[0] == 0
    assert np.isnan(scores[1])


def test_new_points_join_their_nearest_and_old_ones_stay():
    vectors = np.array([[1, 0], [0, 1], [0.995, 0.0998], [0, 1]], dtype=np.float32)
    drawn = pd.DataFrame({"x": [10, -5], "y": [10, 3], "method": "umap"})

    points = maps.extend_map(vectors, drawn)

    assert points["x"].tolist() == pytest.approx([10, -5, 10, -5], abs=0.01)
    assert points["y"].tolist() == pytest.approx([10, 3, 10, 3], abs=0.01)
    assert maps.Layout.of(points) == maps.Layout(by_umap=True, distinct=2, placed=2)


def test_an_outline_selects_the_points_inside():
    triangle = np.array([[0, 0], [4, 0], [0, 4]])

    assert maps.inside_outline(np.array([[1, 1], [3, 3]]), triangle).tolist() == [True, False]


def test_a_date_range_includes_all_of_its_last_day():
    dates = pd.Series(pd.to_datetime(["2024-03-01 18:00", "2024-03-02 09:00", None]))

    assert filters.matches(dates, ("2024-02-01", "2024-03-01")).tolist() == [True, False, False]


@pytest.mark.parametrize(("anchors", "k"), [(3, 3), (40, 5), (700, 15)])
def test_searching_in_bundles_finds_exactly_the_nearest(anchors, k):
    rng = np.random.default_rng(0)
    vectors, among = (rng.standard_normal((n, 8), dtype=np.float32) for n in (300, anchors))

    found, closeness = nearest_anchors(vectors, among, k)

    assert np.array_equal(found, np.argsort(-(vectors @ among.T), axis=1)[:, :k])
    assert closeness == pytest.approx(np.einsum("rd,rkd->rk", vectors, among[found]), abs=1e-5)


def test_centring_in_place_leaves_out_the_uncounted_and_the_absent():
    vectors = np.random.default_rng(0).standard_normal((600, 4), dtype=np.float32) + 1
    vectors[5] = 0
    counted = np.arange(600) % 3 > 0
    center = center_of(vectors[counted])
    expected = centered(vectors, center)

    assert center_in_place(vectors, counted) == pytest.approx(center)
    assert vectors == pytest.approx(expected)


def test_a_large_map_is_fitted_on_a_sample_and_keeps_its_clusters(monkeypatch):
    monkeypatch.setattr(maps, "MOST_FOR_UMAP", 60)
    kinds = np.arange(300) % 3
    vectors = np.eye(8)[kinds] + np.random.default_rng(0).normal(0, 0.05, (300, 8))
    vectors = centered(vectors.astype(np.float32), np.zeros(8, dtype=np.float32))
    vectors[3] = vectors[0]

    drawn = maps.lay_out_maps({"few": vectors[:3], "many": vectors}, seed=0)

    points = drawn["many"][["x", "y"]].to_numpy()
    centers = np.array([points[kinds == kind].mean(axis=0) for kind in range(3)])
    assert np.array_equal(np.linalg.norm(points[:, None] - centers, axis=2).argmin(axis=1), kinds)
    assert np.array_equal(points[3], points[0])
    assert maps.Layout.of(drawn["many"]).distinct == 60
    assert not maps.Layout.of(drawn["few"]).by_umap


def test_umap_is_imported_in_the_plain_way_if_it_refuses_deferred_compiling(tmp_path, monkeypatch):
    (tmp_path / "umap").mkdir()
    (tmp_path / "umap" / "__init__.py").touch()
    (tmp_path / "umap" / "umap_.py").write_text(
        "import numba\n"
        "assert numba.njit.__module__.startswith('numba')\n"
        "class UMAP:\n"
        "    def __init__(self, **settings): pass\n"
        "    def fit_transform(self, vectors): return 2 * vectors[:, :2]\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    vectors = np.eye(12, dtype=np.float32)

    (points,) = run_umap([vectors], 0, no_progress)

    assert np.array_equal(points, 2 * vectors[:, :2])
