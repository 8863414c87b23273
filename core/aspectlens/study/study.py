"""The Study that users hold. Each of its capabilities is a class in a file of its own."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from aspectlens.study.arguing import Arguing
from aspectlens.study.language_modeling import LanguageModeling
from aspectlens.study.learning import Learning
from aspectlens.study.questions import Questions
from aspectlens.study.screening import Screening
from aspectlens.study.writing import Writing

if TYPE_CHECKING:
    from aspectlens.figures.notebook import HighlightedText
    from aspectlens.figures.study_figures import MatplotlibFigures, PlotlyFigures


class Study(Arguing, Screening, Writing, Learning, LanguageModeling, Questions):
    """A corpus seen through a lens. Get one from `analyze` or `load`.

    Duplicates and records with nothing to read stay in `table` and `vectors`, and are left out
    of every other view. Where a method takes `ids`, it looks at those texts only.
    """

    # These hooks for notebooks are the only place where a study reaches up to the figures.

    def show(
        self, id: str, *, aspects: Sequence[str] | None = None, window: int = 5
    ) -> "HighlightedText":
        """One text with its highlights, for a notebook. Its `html` can stand in any page."""
        from aspectlens.figures.notebook import highlighted_text

        return highlighted_text(self, id, aspects, window)

    @property
    def plotly(self) -> "PlotlyFigures":
        """Figures to hover and zoom: `map`, `words` and `topic_plot`."""
        from aspectlens.figures.study_figures import PlotlyFigures

        return PlotlyFigures(self)

    @property
    def matplotlib(self) -> "MatplotlibFigures":
        """Figures to print: `map`, `words`, `text`, `matrix`, `trend` and `topic_plot`."""
        from aspectlens.figures.study_figures import MatplotlibFigures

        return MatplotlibFigures(self)

    def _repr_html_(self) -> str:
        from aspectlens.figures.notebook import study_html

        return study_html(self)
