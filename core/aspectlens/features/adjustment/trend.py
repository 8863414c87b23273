"""Does a share rise or fall, among texts of the same item and the same length?

The test is a score test. The texts' order is regressed on what is held fixed, and what is left of
it is correlated with what is left of the share. It holds if either regression is right (Shah and
Peters' generalised covariance measure). Its variance is clustered by reviewer.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import scipy

from aspectlens._util.arrays import Mask
from aspectlens.corpus.columns import NO_VALUE
from aspectlens.features.adjustment import Covariates, Floats
from aspectlens.features.adjustment.controls import (
    ELASTICITIES,
    LEVEL,
    Controls,
    Sparse,
    branch_terms,
    holm,
    membership,
    reliability,
    spline,
    two_sided,
)

RISES, FALLS, UNCLEAR, TOO_FEW = "rises", "falls", "no clear trend", "too few texts"
LENGTH, MIX, REVIEWERS, TESTS = "length", "mix", "reviewers", "number of tests"
NEW, SURGING = "new", "surging"
HOLDS = "It holds after allowing for length"

_FEWEST_TEXTS, _FEWEST_OF_A_KIND = 20, 5
_LONGEST_SCALE, _MARK = 15, r"-?(0|[1-9]\d{0,3})(\.\d+)?"
_LATEST = (1 / 12, 1 / 4)  # of the texts, in which a surge is looked for
_SURGE, _NEW = 2, 10  # times the earlier share
_TYPES = {
    **{"verdict": "str", "explanation": "str", "early": float, "late": float, "p": float},
    **{"z": float, "raw_z": float, "cause": "str", "flag": "str"},
}


@dataclass(frozen=True)
class Series:
    """Texts in an order, such as that of their dates, and what each of them counts under."""

    values: pd.Series  # dates or numbers, none missing
    found: Sparse  # (texts, shares), of 0 and 1
    texts: Covariates

    @cached_property
    def order(self) -> Floats:
        """Ranks from 0 to 1, so that a few very early texts do not decide a trend."""
        return ranks(self.values)

    @cached_property
    def hits(self) -> Floats:
        return np.asarray(self.found.sum(axis=0), dtype=float)

    def shares(self, chosen: Mask) -> Floats:
        return np.asarray(chosen @ self.found / (chosen.sum() or np.nan))

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """By share: verdict, explanation, early, late, p, z, raw_z, cause, flag."""
        size = len(self.values)
        tested = np.minimum(self.hits, size - self.hits) >= _FEWEST_OF_A_KIND
        tested &= size >= _FEWEST_TEXTS and self.values.nunique() > 1
        early, late = map(self.shares, early_and_late(self.order))
        table = pd.DataFrame({"verdict": TOO_FEW, "early": early, "late": late})
        table = table.reindex(columns=list(_TYPES)).astype(_TYPES)
        if tested.any():
            own = Series(self.values, self.found[:, np.flatnonzero(tested)], self.texts)
            for name, column in _Tests(own).columns().items():
                table.loc[tested, name] = column
        return table.fillna(dict.fromkeys(["explanation", "cause", "flag"], ""))


def as_ordered(values: pd.Series) -> pd.Series | None:
    """A facet as dates or numbers, or None if it has no order.

    Text has one if it holds a few numbers, such as marks from 1 to 5.
    """
    if values.dtype.kind in "fM":
        return values
    present = values.mask(values == NO_VALUE)
    distinct = pd.Series(present.dropna().unique(), dtype="str")
    is_scale = len(distinct) <= _LONGEST_SCALE and distinct.str.fullmatch(_MARK).all()
    return present.astype(float) if is_scale else None


def written(value: pd.Timestamp | float) -> str:
    return f"{value:%Y-%m-%d}" if isinstance(value, pd.Timestamp) else f"{value:.12g}"


def ranks(values: pd.Series) -> Floats:
    return np.asarray((values.rank().to_numpy(dtype=float) - 0.5) / max(len(values), 1))


def early_and_late(order: Floats) -> tuple[Mask, Mask]:
    """About the first third of the texts, and the last. Texts of one date stay together."""
    first, last = order.min(initial=1), order.max(initial=0)
    return order <= max(first, 1 / 3), order >= min(last, 2 / 3)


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
        self._series, texts = series, series.texts
        self._clusters, self._lengths = texts.clusters, texts.log_lengths
        strata, branches = texts.strata, branch_terms(texts)
        self._by_item = Controls(strata, branches)
        # Length may matter more for the items that come late than for those that come early.
        lateness = series.order - self._by_item.residuals(series.order) - 0.5
        curves = [*map(spline, self._lengths.T), self._lengths * lateness[:, None]]
        self._by_both = Controls(strata, branches, *curves)
        self._share, self._is_clustered = series.hits / len(texts), texts.is_clustered
        # How much longer each text is than others of its item and its time.
        by_time = Controls(strata, branches, spline(series.order))
        self._longer = by_time.residuals(self._lengths.mean(axis=1))

    def columns(self) -> dict[str, object]:
        series = self._series
        offsets = series.order - 0.5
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
        found, left = self._series.found, controls.residuals(self._series.order)
        if (spread := left @ left) < 1e-9:  # What is held fixed tells the order exactly.
            return _Slopes(np.zeros(found.shape[1]), np.ones(found.shape[1]))
        weights = left / np.sqrt(1 - controls.leverage)
        variance = np.diag(controls.clustered(found, weights, np.arange(len(left))))
        if self._is_clustered:
            # The trend is taken out first, or it would count as something that reviewers share.
            shared = controls.extended(left).clustered(found, weights, self._clusters)
            variance = np.maximum(variance, np.diag(shared))
        # The floor keeps rounding noise from passing as a change where the fit is exact.
        return _Slopes(left @ found / spread, np.sqrt(np.maximum(variance / spread, 1e-6) / spread))

    def _surviving(self, by_item: _Slopes, by_both: _Slopes) -> Floats:
        """The weaker z of the tests with and without length, or 0 if they point different ways."""
        sign = np.sign(by_item.change)
        most = self._most_by_length(self._series.order, sign)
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
        changes = np.outer(left @ self._lengths / max(left @ left, 1e-9), signs)
        # Few remarks are commoner in short texts, so that is believed only where the texts show it.
        chance = np.sqrt(self._share * (1 - self._share) * (self._longer @ self._longer))
        least = ELASTICITIES[0] * (self._longer @ self._series.found < -2 * chance)
        return np.asarray(np.maximum(least * changes, ELASTICITIES[1] * changes).max(axis=0))

    def _causes(self, raw: _Slopes, by_item: _Slopes, by_both: _Slopes) -> list[str]:
        """What accounts for each change that the plain test finds."""
        sign, size = np.sign(raw.change), np.maximum(np.abs(raw.change), 1e-12)
        mix = 1 - sign * by_item.change / size
        length = sign * (by_item.change - by_both.change) / size
        plain = self._slopes(Controls(np.zeros_like(self._clusters)))
        stands = [holm(two_sided(one.z)) < LEVEL for one in (raw, plain, by_item)]
        texts = self._series.texts
        rules = [
            (two_sided(raw.z) >= LEVEL, ""),
            (~stands[0] & (np.maximum(mix, length) < 0.5), TESTS),
            ((mix >= 0.5) & (mix > length), MIX),
            ((length >= 0.5) | stands[2], LENGTH),
            (stands[1] & texts.has_groups, MIX),
            (self._is_clustered & (plain.error > 1.2 * raw.error), REVIEWERS),
        ]
        return list(np.select(*map(list, zip(*rules, strict=True)), TESTS))

    def _explained(self, verdict: str, cause: str, raw_z: float, hidden_z: float) -> str:
        texts = self._series.texts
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
            REVIEWERS: f"{change} rests on reviewers who wrote several texts each.",
            TESTS: f"{change} could be chance, with {len(self._share):,} shares tested.",
        }.get(cause, "")

    @cached_property
    def _length_change(self) -> str:
        parts = early_and_late(self._series.order)
        early, late = (self._series.texts.words[part].mean() for part in parts)
        return f"Texts went from {early:,.0f} words to {late:,.0f}."

    def _surges(self, rises: Mask) -> tuple[list[str], list[str]]:
        """Each share's flag, and a sentence with the counts behind it."""
        series, count = self._series, len(rises)
        flags, sentences = [""] * count, [""] * count
        windows = [series.order >= min(1 - part, series.order.max()) for part in _LATEST]
        p = holm(np.concatenate([self._surge_p(latest) for latest in windows])).reshape(-1, count)
        p[[series.shares(one) < _SURGE * series.shares(~one) for one in windows]] = 1
        early, late = early_and_late(series.order)
        unheard = rises & (_NEW * series.shares(early) <= series.shares(late))
        for at in np.flatnonzero((p.min(axis=0) < LEVEL) | unheard):
            latest = windows[p[:, at].argmin()] if p[:, at].min() < LEVEL else ~early
            now, before = (series.shares(part)[at] for part in (latest, ~latest))
            flags[at] = NEW if unheard[at] or _NEW * before <= now else SURGING
            start = written(series.values[latest].min())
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
        found, hits, late = self._series.found, self._series.hits, latest.astype(float)
        by_item, by_both = (
            np.clip(late - controls.residuals(late), 0, 1) @ found / hits
            for controls in (self._by_item, self._by_both)
        )
        most = by_item * np.exp(self._most_by_length(late, np.ones(1)))
        chance = np.clip(np.clip(by_both, by_item, most), 1e-9, 1)
        own = membership(self._clusters) @ found
        in_latest = (membership(self._clusters, late) @ found).multiply(_inverses(own)).sum(axis=0)
        seen, people = np.floor(in_latest + 1e-9).astype(int), own.sign().sum(axis=0).astype(int)
        return np.where(seen > 0, scipy.special.bdtrc(np.maximum(seen - 1, 0), people, chance), 1)


def _inverses(counts: Sparse) -> Sparse:
    return scipy.sparse.csr_array((1 / counts.data, counts.indices, counts.indptr), counts.shape)
