"""A study's themes as an artifact, which depends on the lens's own results and not on corrections.

Its tables are `themes` (key, name, aspect, sentiment, general) and `members` (a clause's `KEY`, its
theme's position, and how well it fits). Its weights are the themes' centres.
"""

from dataclasses import replace
from typing import Any

from aspectlens._util.progress import Progress, no_progress
from aspectlens.features.themes.edits import Edit, every_edit
from aspectlens.store import StudyStore
from aspectlens.store.state import Artifact
from aspectlens.store.view import CorrectedView

THEMES = "themes"  # the artifact's name
EDITION = 1  # Raise it with any change to the vectors, since stored centres then mean nothing.


def finds_themes(view: CorrectedView) -> bool:
    """Whether the lens has what themes need: clauses with sentiments."""
    return view.lens.has_opinions and bool(view.lens.sentiments)


def has_themes(view: CorrectedView) -> bool:
    """Whether the themes are known, so that asking for them takes no long work."""
    return not finds_themes(view) or _current(view) is not None


def keep_themes(store: StudyStore, progress: Progress = no_progress) -> None:
    """Find the themes unless they are known, and store them if the analysis has finished."""
    view = store.view
    if finds_themes(view):
        found = found_themes(view, progress)
        is_latest = view.state.annotations is store.state.annotations and not view.state.pending
        if is_latest and found is not store.state.artifacts.get(THEMES):
            store.put_artifact(THEMES, found)


def found_themes(view: CorrectedView, progress: Progress = no_progress) -> Artifact:
    if (found := _current(view)) is not None:
        return found
    edits = _edits(view)

    def find() -> Artifact:
        from aspectlens.features.themes.finding import find_themes  # This loads ONNX Runtime.

        earlier = next(iter(_known(view)), None)
        return replace(find_themes(view, earlier, edits, progress), settings=_made_from(view))

    return view.records.cache.get(THEMES, find, source=sorted(_keys(edits)))


def _current(view: CorrectedView) -> Artifact | None:
    keys, made_from = _keys(_edits(view)), _made_from(view)
    for found in _known(view):
        if found.settings == made_from and keys <= set(found.tables["themes"]["key"].tolist()):
            return found
    return None


def _known(view: CorrectedView) -> list[Artifact]:
    both = view.records.cache.peek(THEMES), view.state.artifacts.get(THEMES)
    return [one for one in both if one is not None and one.settings["edition"] == EDITION]


def _made_from(view: CorrectedView) -> dict[str, Any]:
    return {"edition": EDITION, "lens": view.lens.fingerprint, "records": len(view)}


def _edits(view: CorrectedView) -> list[Edit]:
    log, sentiments = view.state.log, view.lens.sentiments
    edits = view.records.cache.get("theme edits", lambda: every_edit(log), source=log)
    return [
        edit._replace(pins=[pin for pin in edit.pins if pin.sentiment in sentiments])
        for edit in edits
    ]


def _keys(edits: list[Edit]) -> set[str]:
    return {pin.key for edit in edits for pin in edit.pins}
