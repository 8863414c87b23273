"""Make the overview's numbers, each from the very texts that it keeps."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from aspectlens._util.arrays import Mask
from aspectlens.features.audit.wording import percent
from aspectlens.features.overview.parts import Number, Quote, Subject
from aspectlens.features.reviewer_bias import ratings_of
from aspectlens.features.shares import categories, findings
from aspectlens.features.themes import theme_clauses, theme_counts, theme_rows
from aspectlens.lenses.protocol import LensInfo
from aspectlens.store.view import CorrectedView

Row = Mapping[Any, Any]

_QUOTE_CHARACTERS = 25, 70


def sides_of(lens: LensInfo) -> list[str]:
    """The lens's own spelling of "negative" and "positive", where it has them."""
    named = {name.lower(): name for name in lens.sentiments}
    return [named[side] for side in ("negative", "positive") if side in named]


def subject_of(row: Row) -> Subject:
    return Subject(row["aspect"], row["sentiment"], row.get("theme", ""))


def quote_of(row: Row, words: str) -> Quote:
    place = row["id"], row["field"], int(row["start"]), int(row["end"])
    return Quote(" ".join(words.split()), *place)


def about(subject: Subject) -> str:
    """What a subject's texts hold, as in "complaints about price"."""
    if subject.theme:
        return f"the {'complaint' if subject.is_complaint else 'praise'} “{subject.theme}”"
    return f"{'complaints about' if subject.is_complaint else 'praise for'} {subject.aspect}"


def clauses_of(view: CorrectedView, subject: Subject, ids: Sequence[str]) -> dict[str, list[str]]:
    """By id, the clauses for which a text counts under a subject."""
    if subject.theme:
        found = theme_clauses(view, subject.theme, ids)
    else:
        found = view.passages("opinions", ids)
        found = found[
            (found["aspect"] == subject.aspect) & (found["sentiment"] == subject.sentiment)
        ]
    return {str(text_id): own.tolist() for text_id, own in found.groupby("id")["text"]}


class Tally:
    """The texts that an overview covers, and which of them count under what."""

    def __init__(self, view: CorrectedView, chosen: Mask, has_themes: bool) -> None:
        self.view, self.chosen, self.has_themes = view, chosen, has_themes
        self.total = int(chosen.sum())
        self.is_whole = self.total == view.shown.sum()
        self.ids = None if self.is_whole else view.ids[chosen].tolist()
        self.sides = sides_of(view.lens)
        self.rated = chosen & ~np.isnan(ratings_of(view))

    @property
    def levels(self) -> list[bool]:
        """The values of `by_theme` that can be asked for without waiting."""
        return [False, True] if self.has_themes and len(self.themes) else [False]

    @cached_property
    def themes(self) -> pd.DataFrame:
        return theme_counts(self.view, self.ids)

    @cached_property
    def general_themes(self) -> set[str]:
        """Those that only give a verdict, which tells a reader nothing to act on."""
        return set(self.themes["theme"][self.themes["general"]]) if self.has_themes else set()

    @cached_property
    def theme_rows(self) -> pd.DataFrame:
        return theme_rows(self.view, self.ids)

    @cached_property
    def _places(self) -> Mapping[Any, Any]:
        """By theme, its places in `theme_rows`."""
        return self.theme_rows.groupby("theme").indices

    @cached_property
    def _opinions(self) -> pd.DataFrame:
        return self.view.corrected.table("opinions", self.chosen)

    def is_worth_telling(self, subject: Subject) -> bool:
        return subject.sentiment in self.sides and subject.theme not in self.general_themes

    def members(self, subject: Subject) -> Mask:
        view = self.view
        if subject.theme:
            found = np.zeros_like(self.chosen)
            found[self.theme_rows["row"].to_numpy()[self._places.get(subject.theme, [])]] = True
            return found
        category = categories(view.lens).index(subject.sentiment)
        return np.asarray(
            findings(view)[:, view.aspect_index(subject.aspect), category] & self.chosen
        )

    def quote(self, subject: Subject) -> Quote | None:
        """Of an aspect's clauses, the one that the lens is surest of and that fills a line."""
        view, found = self.view, self._opinions
        is_own = found["aspect"] == view.aspect_index(subject.aspect)
        own = found[is_own & (found["sentiment"] == view.lens.sentiments.index(subject.sentiment))]
        fitting = own[(own["end"] - own["start"]).between(*_QUOTE_CHARACTERS)]
        best = (fitting if len(fitting) else own).nlargest(1, "score", keep="all").sort_index()
        rows = view.records.located(best.reset_index(drop=True)).sort_values(["text", "id"])[:1]
        return next((quote_of(row, row["text"]) for row in rows.to_dict("records")), None)

    def number(
        self, shown: str, value: float, counts: str, texts: Mask, subject: Subject | None = None
    ) -> Number:
        counts = counts[:1].upper() + counts[1:]
        return Number(shown, float(value), counts, self.view.ids[texts].tolist(), subject)

    def share(self, subject: Subject, among: Mask, where: str = "") -> Number:
        texts = self.members(subject) & among
        value = texts.sum() / max(among.sum(), 1)
        return self.number(percent(value), value, about(subject) + where, texts, subject)
