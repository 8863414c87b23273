"""Texts in an order, such as that of their dates, and what is held fixed along it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from aspectlens._util.arrays import Mask
from aspectlens.features.adjustment import Covariates, Floats
from aspectlens.features.adjustment.controls import Controls, branch_terms, spline


@dataclass(frozen=True, eq=False)
class Timeline:
    """All that a test of trend needs and that does not depend on what the texts say."""

    values: pd.Series  # dates or numbers, none missing
    texts: Covariates

    @cached_property
    def order(self) -> Floats:
        """Ranks from 0 to 1, so that a few very early texts do not decide a trend."""
        _, places, counts = np.unique(self.values, return_inverse=True, return_counts=True)
        return np.asarray((counts.cumsum() - counts / 2)[places] / max(len(places), 1))

    @property
    def early_and_late(self) -> tuple[Mask, Mask]:
        """About the first third of the texts, and the last. Texts of one date stay together."""
        first, last = self.order.min(initial=1), self.order.max(initial=0)
        return self.order <= max(first, 1 / 3), self.order >= min(last, 2 / 3)

    @cached_property
    def by_item(self) -> Controls:
        return Controls(self.texts.strata, branch_terms(self.texts))

    @cached_property
    def by_both(self) -> Controls:
        """Item and length. Length may matter more for the items that come late than for others."""
        lengths = self.texts.log_lengths
        lateness = self.order - self.by_item.residuals(self.order) - 0.5
        curves = [*map(spline, lengths.T), lengths * lateness[:, None]]
        return Controls(self.texts.strata, branch_terms(self.texts), *curves)

    @cached_property
    def longer(self) -> Floats:
        """How much longer each text is than others of its item and its time, in logarithms."""
        by_time = Controls(self.texts.strata, branch_terms(self.texts), spline(self.order))
        return by_time.residuals(self.texts.log_lengths.mean(axis=1))


def written(value: pd.Timestamp | float) -> str:
    return f"{value:%Y-%m-%d}" if isinstance(value, pd.Timestamp) else f"{value:.12g}"
