"""How many of a study's texts some ids are."""

from aspectlens._util.arrays import Mask
from aspectlens.display.coverage import Coverage
from aspectlens.store.records import Ids
from aspectlens.store.view import CorrectedView


def coverage_of(view: CorrectedView, ids: Ids, filter: str = "") -> Coverage:
    """`filter` says in words how the ids were chosen."""
    return coverage_of_rows(view, view.choose(ids), filter)


def coverage_of_rows(view: CorrectedView, chosen: Mask, filter: str = "") -> Coverage:
    return Coverage.of(int((chosen & view.shown).sum()), int(view.shown.sum()), filter)
