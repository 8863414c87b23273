"""Does a share rise or fall, among texts of the same item and the same length?

The test is a score test. The texts' order is regressed on what is held fixed, and what is left of
it is correlated with what is left of the share. It holds if either regression is right (Shah and
Peters' generalised covariance measure). Its variance is clustered by reviewer.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy

from aspectlens._util.arrays import Mask
from aspectlens.features.adjustment import Floats
from aspectlens.features.adjustment.controls import (
    ELASTICITIES,
    LEVEL,
    Controls,
    Sparse,
    holm,
    membership,
    reliability,
    two_sided,
)
from aspectlens.features.adjustment.timeline import Timeline, written

RISES, FALLS, UNCLEAR, TOO_FEW = "rises", "falls", "no clear trend", "too few texts"
LENGTH, MIX, REVIEWERS, TESTS = "length", "mix", "reviewers", "number of tests"
NEW, SURGING = "new", "surging"
HOLDS = "It holds after allowing for length"

_FEWEST_TEXTS, _FEWEST_OF_A_KIND = 20, 5
_LATEST = (1 / 12, 1 / 4)  # of the texts, in which a surge is looked for
_SURGE, _NEW = 2, 10  # times the earlier share
_TYPES: dict[str, Any] = {
    **{"verdict": "str", "explanation": "str", "early": float, "late": float, "p": float},
    **{"z": float, "raw_z": float, "cause": "str", "flag": "str"},
}


@dataclass(frozen=True)
class Series:
    """Texts in an order, and what each of them counts under."""

    timeline: Timeline
    found: Sparse  # (texts, shares), of 0 and 1

    @cached_property
    def hits(self) -> Floats:
        return np.asarray(self.found.sum(axis=0), dtype=float)

    def shares(self, chosen: Mask) -> Floats:
        return np.asarray(chosen @ self.found / (chosen.sum() or np.nan))

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """By share: verdict, explanation, early, late, p, z, raw_z, cause, flag."""
        size = len(self.timeline.values)
        tested = np.minimum(self.hits, size - self.hits) >= _FEWEST_OF_A_KIND
        tested &= size >= _FEWEST_TEXTS and self.timeline.values.nunique() > 1
        early, late = map(self.shares, self.timeline.early_and_late)
        columns = {}
        if tested.any():
            own = Series(self.timeline, self.found[:, np.flatnonzero(tested)])
            columns = _Tests(own).columns()
        table = pd.DataFrame(columns, np.flatnonzero(tested), list(_TYPES))
        table = table.reindex(range(len(tested))).assign(early=early, late=late).astype(_TYPES)
        return table.fillna({"verdict": TOO_FEW, "explanation": "", "cause": "", "flag": ""})


@dataclass(frozen=True)
class _Slopes:
    """Each share's change from the first text to the last, with its standard error."""

    change: Floats
    error: Floats

    @property
    def z(self) -> Floats:
        return self.change / self.error


class _Tests:
    """The tests of a series whose shares all have enough texts."""

    def __init__(self, series: Series) -> None:
        self._series, self._timeline, self._texts = series, series.timeline, series.timeline.texts
        self._order, self._longer = self._timeline.order, self._timeline.longer
        self._by_item, self._by_both = self._timeline.by_item, self._timeline.by_both
        self._reviewers = membership(self._texts.clusters)
        self._share = series.hits / len(self._texts)

    def columns(self) -> dict[str, object]:
        series = self._series
        offsets = self._order - 0.5
        spread = offsets @ offsets
        error = np.sqrt(self._share * (1 - self._share) / spread)
        raw = _Slopes(offsets @ series.found / spread, error)  # Cochran and Armitage's test
        by_item, by_both = self._slopes(self._by_item), self._slopes(self._by_both)
        z = self._surviving(by_item, by_both)
        p = holm(two_sided(z))
        verdicts = np.select([p >= LEVEL, z > 0], [UNCLEAR, RISES], FALLS)
        causes = np.where(p < LEVEL, "", self._causes(raw, by_item, by_both))
        flags, surges = self._surges(verdicts == RISES)
        hidden = np.where(p < LEVEL, raw.z * np.sign(z) < 1, holm(two_sided(by_both.z)) < LEVEL)
        explanations = [
            surge if surge and verdict != RISES else f"{self._explained(verdict, *rest)} {surge}"
            for surge, verdict, *rest in zip(
                surges, verdicts, causes, raw.z, np.where(hidden, by_both.z, 0), strict=True
            )
        ]
        return {
            **{"verdict": verdicts, "explanation": [text.strip() for text in explanations]},
            **{"p": p, "z": z, "raw_z": raw.z, "cause": causes, "flag": flags},
        }

    def _slopes(self, controls: Controls) -> _Slopes:
        found, left = self._series.found, controls.residuals(self._order)
        if (spread := left @ left) < 1e-9:  # What is held fixed tells the order exactly.
            return _Slopes(np.zeros(found.shape[1]), np.ones(found.shape[1]))
        variance = controls.squares(found, left**2 / (1 - controls.leverage))
        variance *= self._design_effect
        # The floor keeps rounding noise from passing as a change where the fit is exact.
        return _Slopes(left @ found / spread, np.sqrt(np.maximum(variance / spread, 1e-6) / spread))

    @cached_property
    def _design_effect(self) -> Floats:
        """How many times larger each slope's variance is for reviewers who wrote several texts.

        The slope itself is taken out first, or it would count as something that reviewers share.
        """
        found, share = self._series.found, self._share
        offsets = self._by_item.residuals(self._order)
        if not self._texts.is_clustered or offsets @ offsets < 1e-9:
            return np.ones(len(share))
        fit = np.array([share, offsets @ found / (offsets @ offsets)])
        terms = np.column_stack([offsets, offsets**2])

        def squares(own: Sparse, terms: Floats) -> Floats:
            cross = terms.T @ terms @ fit - 2 * (own.T @ terms).T
            return np.asarray(
                np.bincount(own.indices, own.data**2, len(share)) + (fit * cross).sum(axis=0)
            )

        alone = found.multiply(offsets[:, None]).tocsr()
        together = squares(self._reviewers @ alone, self._reviewers @ terms)
        return np.asarray(np.maximum(together / np.maximum(squares(alone, terms), 1e-12), 1))

    def _surviving(self, by_item: _Slopes, by_both: _Slopes) -> Floats:
        """The weaker z of the tests with and without length, or 0 if they point different ways."""
        sign = np.sign(by_item.change)
        most = self._most_by_length(self._order, sign)
        beyond = (np.abs(by_item.change) - self._share * most) / by_item.error
        # Length measures only roughly how much a text says, so it does more than it seems to.
        by_length, sure = sign * (by_item.change - by_both.change), reliability(self._longer)
        left = np.abs(by_item.change) - np.maximum(by_length, by_length / sure)
        doubt = np.maximum(by_both.error**2 - by_item.error**2, 0) * (1 / sure**2 - 1)
        held = left / np.sqrt(by_both.error**2 + doubt)
        weaker = np.minimum(np.maximum(held, beyond), sign * by_item.z)
        return np.where(weaker > 0, sign * weaker, 0)

    def _most_by_length(self, along: Floats, signs: Floats) -> Floats:
        """The largest relative change in each direction that the change in length could bring."""
        left = self._by_item.residuals(along)
        changes = np.outer(left @ self._texts.log_lengths / max(float(left @ left), 1e-9), signs)
        # Few remarks are commoner in short texts, so that is believed only where the texts show it.
        chance = np.sqrt(self._share * (1 - self._share) * (self._longer @ self._longer))
        least = ELASTICITIES[0] * (self._longer @ self._series.found < -2 * chance)
        return np.asarray(np.maximum(least * changes, ELASTICITIES[1] * changes).max(axis=0))

    def _causes(self, raw: _Slopes, by_item: _Slopes, by_both: _Slopes) -> list[str]:
        """What accounts for each change that the plain test finds."""
        sign, size = np.sign(raw.change), np.maximum(np.abs(raw.change), 1e-12)
        mix = 1 - sign * by_item.change / size
        length = sign * (by_item.change - by_both.change) / size
        repeated = np.sqrt(self._design_effect)
        plain = _Slopes(raw.change, raw.error * repeated)
        stands = [holm(two_sided(one.z)) < LEVEL for one in (raw, plain, by_item)]
        texts = self._texts
        rules = [
            (two_sided(raw.z) >= LEVEL, ""),
            (~stands[0] & (np.maximum(mix, length) < 0.5), TESTS),
            ((mix >= 0.5) & (mix > length), MIX),
            ((length >= 0.5) | stands[2], LENGTH),
            (stands[1] & texts.has_groups, MIX),
            (repeated > 1.2, REVIEWERS),
        ]
        return list(np.select([rule for rule, _ in rules], [cause for _, cause in rules], TESTS))

    def _explained(self, verdict: str, cause: str, raw_z: float, hidden_z: float) -> str:
        texts = self._texts
        mix = f"the mix of {texts.groups}"
        if verdict != UNCLEAR:
            if hidden_z and texts.has_groups:
                return f"It {verdict} within {texts.groups}, which {mix} hides in the whole."
            return f"{HOLDS}{f' and {mix}' * texts.has_groups}."
        if hidden_z * raw_z < 0 or (hidden_z and not cause):
            moves = RISES if hidden_z > 0 else FALLS
            return f"It {moves} only among texts of the same length. {self._length_change}"
        change = f"The raw {'rise' if raw_z > 0 else 'fall'}"
        return {
            LENGTH: f"{change} is not clear after allowing for length. {self._length_change}",
            MIX: f"{change} is not clear after allowing for {mix}.",
            REVIEWERS: f"{change} is not clear after allowing for reviewers with several texts.",
            TESTS: f"{change} could be chance, with {len(self._share):,} shares tested.",
        }.get(cause, "")

    @cached_property
    def _length_change(self) -> str:
        parts = self._timeline.early_and_late
        early, late = (self._texts.words[part].mean() for part in parts)
        return f"Texts went from {early:,.0f} words to {late:,.0f}."

    def _surges(self, rises: Mask) -> tuple[list[str], list[str]]:
        """Each share's flag, and a sentence with the counts behind it."""
        series, count = self._series, len(rises)
        flags, sentences = [""] * count, [""] * count
        windows = [self._order >= min(1 - part, self._order.max()) for part in _LATEST]
        p = holm(np.concatenate([self._surge_p(latest) for latest in windows])).reshape(-1, count)
        early, late = self._timeline.early_and_late
        unheard = rises & (_NEW * series.shares(early) <= series.shares(late))
        for at in np.flatnonzero((p.min(axis=0) < LEVEL) | unheard):
            latest = windows[p[:, at].argmin()] if p[:, at].min() < LEVEL else ~early
            now, before = (series.shares(part)[at] for part in (latest, ~latest))
            flags[at] = NEW if unheard[at] or _NEW * before <= now else SURGING
            start = written(self._timeline.values[latest].min())
            sentences[at] = (
                f"{flags[at].capitalize()}: {now * latest.sum():,.0f} of {latest.sum():,} texts "
                f"from {start} on, against {before * (~latest).sum():,.0f} of "
                f"{(~latest).sum():,} before."
            )
        return flags, sentences

    def _surge_p(self, latest: Mask) -> Floats:
        """A binomial test, which holds for rare themes: do too many of a share's texts come late?

        A text's chance of being late follows from its item and length. A reviewer counts once.
        """
        series, late = self._series, latest.astype(float)
        p = np.ones(len(self._share))
        doubled = np.flatnonzero(series.shares(latest) >= _SURGE * series.shares(~latest))
        if not len(doubled):
            return p
        found = series.found[:, doubled]
        by_item, by_both = (
            np.clip(late - controls.residuals(late), 0, 1) @ found / series.hits[doubled]
            for controls in (self._by_item, self._by_both)
        )
        most = by_item * np.exp(self._most_by_length(late, p)[doubled])
        chance = np.clip(np.clip(by_both, by_item, most), 1e-9, 1)
        own = self._reviewers @ found
        own.data = 1 / own.data
        seen = (membership(self._texts.clusters, late) @ found).multiply(own).sum(axis=0) + 1e-9
        people = own.sign().sum(axis=0).astype(int)
        p[doubled] = scipy.special.bdtrc(seen.astype(int) - 1, people, chance)
        return p
