"""Which texts a lasso or a box on the large map has taken."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from aspectlens.features.maps import MapData, inside_outline


def lassoed(data: MapData, drawn: Collection[str], event: Mapping[str, Any]) -> list[str]:
    """The points that the chart reports, and those in the outline that a large map did not draw.

    The chart reports no point of a category that its legend hides, and none of those is taken.
    """
    points = data.points
    outlines = [np.column_stack([lasso["x"], lasso["y"]]) for lasso in event["lasso"]]
    for box in event["box"]:
        (left, right), (bottom, top) = box["x"], box["y"]
        outlines.append(np.array([[left, bottom], [right, bottom], [right, top], [left, top]]))
    inside = np.zeros(len(points), dtype=bool)
    for outline in outlines:
        inside |= inside_outline(points[["x", "y"]].to_numpy(), outline)
    reported = points["id"].isin([point["customdata"] for point in event["points"]])
    is_drawn = points["id"].isin(drawn)
    undrawn = inside & ~is_drawn
    if data.categories:
        values = points["value"]
        hidden = set(values[inside & is_drawn]) - set(values[reported])
        undrawn &= ~values.isin(hidden)
    return points.loc[reported | undrawn, "id"].tolist()
