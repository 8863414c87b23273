"""Find the texts of a figure that overlap, leave the page or have the wrong size."""

from unittest.mock import patch

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.text import Text

from aspectlens.display.canvas import print_settings


def written(figure):
    """The figure's texts, in the order in which they were added."""
    return [text.get_text() for text in figure.findobj(Text) if text.get_text()]


def assert_fits_a_page(figure):
    width, height = figure.get_size_inches() * 25.4
    assert width <= 180.01
    assert height <= 230
    assert faults(figure) == []


@print_settings()
def faults(figure):
    """Only texts that are really drawn count, since axes also keep ticks that they do not show."""
    figure.set_dpi(300)
    renderer = RendererAgg(1, 1, figure.dpi)
    with patch.object(renderer, "draw_text") as draw_text:
        figure.draw(renderer)
    texts = [call.kwargs["mtext"] for call in draw_text.call_args_list]
    # A text's box has some air in it, so boxes may touch by a fifth of a point.
    boxes = {text: text.get_window_extent(renderer).padded(-0.4) for text in texts}
    page = figure.bbox
    found = [("size", text) for text in texts if not 7 <= text.get_fontsize() <= 9]
    found += [
        ("cut off", text)
        for text, box in boxes.items()
        if not (page.contains(*box.min) and page.contains(*box.max))
    ]
    low, high = np.array([(boxes[text].min, boxes[text].max) for text in texts]).swapaxes(0, 1)
    reaches = (low[:, None] <= high).all(axis=2)
    pairs = np.argwhere(np.triu(reaches & reaches.T, 1))
    return found + [("overlap", texts[one], texts[other]) for one, other in pairs]
