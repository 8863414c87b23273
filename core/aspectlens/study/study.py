"""The Study that users hold. Each of its capabilities is a class in a file of its own."""

from aspectlens.study.arguing import Arguing
from aspectlens.study.language_modeling import LanguageModeling
from aspectlens.study.learning import Learning
from aspectlens.study.questions import Questions
from aspectlens.study.screening import Screening
from aspectlens.study.writing import Writing


class Study(Arguing, Screening, Writing, Learning, LanguageModeling, Questions):
    """A corpus seen through a lens. Get one from `analyze` or `load`.

    Duplicates and records with nothing to read stay in `table` and `vectors`, and are left out
    of every other view. Where a method takes `ids`, it looks at those texts only.
    """
