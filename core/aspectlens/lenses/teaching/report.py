"""How the training of a lens went, as its file records it."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from aspectlens.lenses.base import LensInfo


@dataclass(frozen=True, eq=False)
class TrainingReport:
    summary: str
    losses: pd.DataFrame  # epoch, training, held_out
    kept_epoch: int
    cross_auc: pd.DataFrame  # a row and a column for each aspect
    cross_auc_meaning: str
    notes: list[str]

    @classmethod
    def of(cls, lens: LensInfo) -> Self | None:
        """None for a lens that `train_lens` did not make."""
        training = lens.settings.get("training", {})
        try:
            losses = pd.DataFrame(training["losses"])[["epoch", "training", "held_out"]]
            table = pd.DataFrame(training["cross_auc"]).T.loc[lens.aspects, lens.aspects]
            kept = int(training["kept_epoch"])
            summary = (
                f"Trained on {', '.join(training['data'])}, with {training['held_out']:,} more "
                f"held out. Epoch {kept} of {len(losses)} was kept: the last to do well on those."
            )
            ranked = (
                "gates rank words by lying in a span of"
                if training["source"] == "spans"
                else "vectors rank texts by agreement on"
            )
            meaning = (
                f"Held-out AUC when the row's {ranked} the column. Chance is 0.50, and the "
                "diagonal should lead."
            )
            return cls(
                summary, losses.astype(float), kept, table.astype(float), meaning, lens.notes
            )
        except (KeyError, TypeError, ValueError):
            return None

    def __str__(self) -> str:
        losses = self.losses.astype({"epoch": int}).rename(columns={"held_out": "held out"})
        parts = [
            self.summary,
            f"Loss\n{losses.to_string(index=False, float_format='{:.3f}'.format)}",
            f"{self.cross_auc_meaning}\n{self.cross_auc.to_string(float_format='{:.3f}'.format)}",
            *(f"Note: {note}" for note in self.notes),
        ]
        return "\n\n".join(parts)
