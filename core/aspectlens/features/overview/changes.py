"""What has changed over time, and which branches or items stand out, in sentences."""

from functools import cached_property

import numpy as np
import pandas as pd

from aspectlens._util.arrays import Mask
from aspectlens.corpus.columns import NO_VALUE
from aspectlens.corpus.values import as_text
from aspectlens.display.prose import listed
from aspectlens.features.adjustment.trend import FALLS, LENGTH, MIX, NEW, RISES, SURGING, TOO_FEW
from aspectlens.features.filters import facet
from aspectlens.features.overview.counts import Row, Tally, about, subject_of
from aspectlens.features.overview.parts import Headline, Name, Section, Sentence, Subject
from aspectlens.features.overview.results import Results
from aspectlens.features.trends import time_column

_MOST_LINES = 3  # So many fit on one page.
_MOST_NAMED = 2
_FEW_IN_A_GROUP = 20
_DAYS_WITHOUT_MONTHS = 300
_TAGS = {RISES: "rising", FALLS: "falling"}
_VERBS = {"rising": "rose", "falling": "fell", NEW: "appeared, going", SURGING: "surged"}
_CHANGES = "What changed"


class Changes:
    def __init__(self, tally: Tally, results: Results) -> None:
        self._tally, self._results, self._column = tally, results, time_column(tally.view)
        self._tested = [
            row
            for row in results.rows("trends")
            if row["verdict"] != TOO_FEW and tally.is_worth_telling(subject_of(row))
        ]
        real = [row for row in self._tested if _tag(row)]
        self._real = sorted(
            real, key=lambda row: (_is_good_news(row), not row["flag"], -abs(row["z"]))
        )
        self.tags = {subject_of(row): _tag(row) for row in real if row["theme"]}

    def section(self) -> Section:
        if self._column is None:
            return Section(_CHANGES, [], "These texts have no dates, so no change can be given.")
        if self._tally.view.state.pending:
            return Section(_CHANGES, [], "Changes are tested once the analysis has finished.")
        if not self._tested:
            return Section(_CHANGES, [], "Too few of these texts have different dates to tell.")
        if not self._real:
            return Section(
                _CHANGES, [("No complaint or praise clearly rose or fell.",)], self._seeming()
            )
        lines = [
            (*_named(subject_of(row)), f" {_VERBS[_tag(row)]} ", *self._from_and_to(row), ".")
            for row in self._real[:_MOST_LINES]
        ]
        early, late = self._spans
        more = " The clearest are listed." * (len(self._real) > _MOST_LINES)
        return Section(
            _CHANGES, lines, f"That compares {early} with {late}.{more} {self._seeming()}".strip()
        )

    def headlines(self) -> list[Headline]:
        return [
            Headline(
                f"{_tag(row).capitalize()} {'complaint' if subject.is_complaint else 'praise'}",
                subject.name,
                self._from_and_to(row),
                "",
            )
            for row in self._real[:1]
            for subject in [subject_of(row)]
        ]

    @cached_property
    def _spans(self) -> list[str]:
        """Of the early texts and the late ones."""
        values = facet(self._tally.view, self._column or "")
        within = values[self._tally.chosen]
        return [span_of(values[part], within) for part in self._results.early_and_late]

    def _from_and_to(self, row: Row) -> Sentence:
        early, late = (
            self._tally.share(subject_of(row), part, f", {span}")
            for part, span in zip(self._results.early_and_late, self._spans, strict=True)
        )
        if (late.value < early.value) == (_tag(row) == _TAGS[FALLS]) and late.shown != early.shown:
            return "from ", early, " to ", late, " of texts"
        return "like for like, though its plain share went from ", early, " to ", late

    def _seeming(self) -> str:
        """The changes that plain counts would show, and that length or the mix explains."""
        rows = [row for row in self._tested if row["cause"] in (LENGTH, MIX) and not _tag(row)]
        if not rows:
            return ""
        rows.sort(key=lambda row: (not subject_of(row).is_complaint, -abs(row["raw_z"])))
        names = [about(subject_of(row)) for row in rows[:_MOST_NAMED]]
        causes = {LENGTH: "length", MIX: f"the mix of {self._results.groups}"}
        held = listed(causes[cause] for cause in causes if any(r["cause"] == cause for r in rows))
        others = ["others"] * (len(rows) > _MOST_NAMED)
        return f"Seeming changes that fade after allowing for {held}: {listed([*names, *others])}."


def standing_out(tally: Tally, results: Results) -> Section:
    if not results.groups:
        note = "These texts name no branches or items to compare."
        return Section("Branches and items", [], note)
    title = f"{results.groups.capitalize()} that stand out"
    if not results.group_sizes:
        return Section(title, [], "The filter leaves only one, so there is nothing to compare.")
    rows = [row for row in results.rows("standouts") if tally.is_worth_telling(subject_of(row))]
    if not rows:
        note = "Most have too few texts to tell." * (max(results.group_sizes) < _FEW_IN_A_GROUP)
        return Section(title, [("None clearly differs from the rest.",)], note)
    # Each is named once, for its clearest excess of complaints if it has one.
    rows.sort(key=lambda row: (not _is_blamed(row), row["share"] < row["rest"], row["p"]))
    firsts: dict[tuple[str, str], Row] = {}
    for row in rows:
        firsts.setdefault((row["column"], row["value"]), row)
    lines = [_against_the_rest(tally, row) for row in list(firsts.values())[:_MOST_LINES]]
    return Section(title, lines, "The clearest are listed." * (len(firsts) > _MOST_LINES))


def span_of(values: pd.Series, within: pd.Series) -> str:
    """From the first date or year to the last. Days are named if `within` spans few months."""
    if (values := values.dropna()).empty:
        return ""
    ends = values.min(), values.max()
    if values.dtype.kind != "M":
        return " to ".join(dict.fromkeys(map(as_text, ends)))
    exact = (within.max() - within.min()).days < _DAYS_WITHOUT_MONTHS
    return " to ".join(dict.fromkeys(f"{f'{end.day} ' * exact}{end:%b %Y}" for end in ends))


def _against_the_rest(tally: Tally, row: Row) -> Sentence:
    values, subject, name = facet(tally.view, row["column"]), subject_of(row), row["value"]
    known = tally.chosen & (values.notna() & (values != NO_VALUE)).to_numpy()
    own = known & _has_value(values, name)
    share = tally.share(subject, own, f", for {name}")
    rest = tally.share(subject, known & ~own, f", for all but {name}")
    size = tally.number(f"{own.sum():,}", own.sum(), f"texts for {name}", own)
    return (
        Name(name),
        f": {about(subject)} in ",
        share,
        " of its ",
        size,
        " texts, against ",
        rest,
        " elsewhere.",
    )


def _has_value(values: pd.Series, name: str) -> Mask:
    if values.dtype.kind != "f":
        return np.asarray(values == name)
    return np.asarray(values.isin([one for one in values.unique() if as_text(one) == name]))


def _named(subject: Subject) -> Sentence:
    if subject.theme:
        return "The complaint " if subject.is_complaint else "The praise ", Name(
            f"“{subject.theme}”"
        )
    return "Complaints about " if subject.is_complaint else "Praise for ", Name(subject.aspect)


def _tag(row: Row) -> str:
    return str(row["flag"] or _TAGS.get(row["verdict"], ""))


def _is_good_news(row: Row) -> bool:
    return subject_of(row).is_complaint == (_tag(row) == _TAGS[FALLS])


def _is_blamed(row: Row) -> bool:
    return bool(subject_of(row).is_complaint and row["share"] > row["rest"])
