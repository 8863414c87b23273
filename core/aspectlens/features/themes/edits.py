"""The user's names for themes, as steps in the log.

A step keeps some clauses of each theme that it changes. A study that is analysed afresh finds the
theme again from these, even among other texts.
"""

from collections.abc import Iterable
from typing import NamedTuple

from aspectlens.store.decisions import reading_step
from aspectlens.store.log import Entry, Log
from aspectlens.store.view import CorrectedView

THEME_EDITS = "themes"


class Pin(NamedTuple):
    """A theme as it was when the user changed it."""

    key: str
    name: str
    sentiment: str
    examples: list[str]


class Edit(NamedTuple):
    """One step. It gives themes a name, or else hides or shows them."""

    pins: list[Pin]
    name: str | None
    hidden: bool
    summary: str

    def as_content(self) -> dict[str, object]:
        themes = [pin._asdict() for pin in self.pins]
        return {"themes": themes, "name": self.name, "hidden": self.hidden, "summary": self.summary}


def as_edit(step: Entry) -> Edit:
    with reading_step(step):
        pins = [Pin(*(theme[name] for name in Pin._fields)) for theme in step["themes"]]
        return Edit(pins, step["name"], bool(step["hidden"]), step["summary"])


def every_edit(log: Log) -> list[Edit]:
    """Also those that are undone, since they may be redone."""
    return [as_edit(entry) for entry in log if entry["kind"] == THEME_EDITS and "themes" in entry]


def waiting_theme_edits(view: CorrectedView) -> list[Entry]:
    """The steps on themes of a sentiment that this lens lacks."""
    sentiments = set(view.lens.sentiments) if view.lens.has_opinions else set()
    steps = view.state.log.steps(THEME_EDITS)
    return [step for step in steps if not {p.sentiment for p in as_edit(step).pins} & sentiments]


def outcome(steps: Iterable[Entry]) -> tuple[dict[str, str], set[str]]:
    """The user's name for each key that has one, and the hidden keys."""
    names: dict[str, str] = {}
    hidden: set[str] = set()
    for edit in map(as_edit, steps):
        keys = {pin.key for pin in edit.pins}
        hidden = hidden | keys if edit.hidden else hidden - keys
        if edit.name is not None:
            names |= dict.fromkeys(keys, edit.name)
    return names, hidden
