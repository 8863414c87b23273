"""Compute, ahead of a first visit, what a saved study's pages would have to wait for."""

from pathlib import Path

import pyarrow as pa

from aspectlens._util.progress import Progress
from aspectlens.features import maps, overview, phrase_groups
from aspectlens.store import StudyStore

_FEWEST_FOR_THEMES = 1_000  # The themes of fewer records take only a few seconds.


def precompute(folder: Path, progress: Progress) -> None:
    """Draw a study's maps, unless it has them, and prepare a large study's gap map or themes."""
    store = StudyStore.open(folder)
    if not store.state.maps:
        pa.default_memory_pool().release_unused()  # UMAP's process is about to need the memory.
        maps.draw(store, progress, must_save=True)
    if len(store.view) >= _FEWEST_FOR_THEMES:
        overview.keep_themes_and_results(store, progress)
    lens = store.view.lens
    if len(store.view) >= phrase_groups.FEWEST_TO_KEEP and not lens.has_opinions:
        for done, aspect in enumerate(lens.aspects):
            progress("Grouping the phrases", done, len(lens.aspects))
            phrase_groups.groups_of(store.view, aspect)
            phrase_groups.keep_terms(store)
