"""Place labels near their points without letting them overlap, on screen and in print."""

from unicodedata import east_asian_width

import numpy as np
import scipy
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# A label would rather move this many times its type size than hide all of its region's points.
_HIDING_COST = 10.0


def place_labels(
    anchors: Floats,
    widths: Floats,
    frame: Floats,
    size: float,
    *,
    radii: Floats | None = None,
    reach: Floats | float = np.inf,
    scatter: Floats | None = None,
    worth: Floats | None = None,
) -> Floats:
    """The centre of each label, shape (labels, 2), or NaN if no spot within `reach` is free.

    In turn, each label takes the free spot in the `frame` (width, height) nearest to its anchor.
    With `radii`, the anchors are markers, and labels go beside them. Without, a label is centred
    on its anchor if it can be. Labels also avoid hiding many of the points in `scatter`.
    `worth` is how many times its type size a label would move to spare each of those.
    All lengths share one unit, that of the type `size`.
    """
    step = size / 4
    xs, ys = (np.arange(0, side, step) for side in frame)
    boxes = [] if radii is None else list(np.column_stack([anchors, radii, radii]))
    sideways_cost = 0.3 if radii is None else 0.02
    if scatter is not None:
        if worth is None:
            worth = np.full(
                len(scatter), _HIDING_COST / max(len(scatter) / max(len(anchors), 1), 1)
            )
        edges = [np.append(xs, np.inf), np.append(ys, np.inf)]
        shares = np.histogramdd(scatter, edges, weights=worth)[0]
    centers = np.full(anchors.shape, np.nan)
    limits = np.broadcast_to(reach, len(anchors))
    for index, (x, y) in enumerate(anchors):
        half_width, half_height = half = label_extent(widths[index], size)
        across, down = np.abs(xs - x)[:, None], np.abs(ys - y)
        gaps = np.hypot(np.maximum(across - half_width, 0), np.maximum(down - half_height, 0))
        cost = gaps + 0.3 * down + sideways_cost * across
        if scatter is not None:
            window = (2 * half / step).astype(int) + 3
            hidden = scipy.ndimage.uniform_filter(shares, window, mode="constant") * window.prod()
            cost += size * hidden
        cost[(xs < half_width) | (xs > frame[0] - half_width)] = np.inf
        cost[:, (ys < half_height) | (ys > frame[1] - half_height)] = np.inf
        for other_x, other_y, wide, high in boxes:
            left, right = np.searchsorted(xs, other_x + np.array([-1, 1]) * (wide + half_width))
            top, bottom = np.searchsorted(ys, other_y + np.array([-1, 1]) * (high + half_height))
            cost[left:right, top:bottom] = np.inf
        column, row = np.unravel_index(cost.argmin(), cost.shape)
        if cost[column, row] < limits[index]:
            centers[index] = xs[column], ys[row]
            boxes.append(np.append(centers[index], half))
    return centers


def label_extent(width: float, size: float) -> Floats:
    """Half the width and half the height that a label takes, with its padding."""
    return np.array([width / 2 + size / 5, size * 0.58])


def screen_width(text: str, size: float, bold: bool) -> float:
    """Estimate a text's width in a browser. Its font is unknown, so this errs on the wide side."""
    ems = sum(1 if east_asian_width(letter) in "WF" else 0.5 for letter in text)
    return ems * size * (1.06 if bold else 1)
