"""How many of a study's texts some ids are."""

from aspectlens.display.coverage import Coverage
from aspectlens.store.records import Ids
from aspectlens.store.view import CorrectedView


def coverage_of(view: CorrectedView, ids: Ids, filter: str = "") -> Coverage:
    """`filter` says in words how the ids were chosen."""
    return Coverage.of(int((view.choose(ids) & view.shown).sum()), int(view.shown.sum()), filter)
