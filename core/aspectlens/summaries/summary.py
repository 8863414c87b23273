"""What an extractive summary hands back."""

from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """Verbatim quotes from a set of texts.

    `sentences` has a row per quote: id, field, start, end, text, sentiment, and support, the
    number of texts that say much the same, its own included. `agreement` lists those texts, each
    with its closest sentence: quote (a row of `sentences`), id, field, start, end, text.
    """

    sentences: pd.DataFrame
    agreement: pd.DataFrame
    texts: int  # how many had something to say on the subject
    shares: dict[str, float] = field(default_factory=dict)  # of each sentiment, where balanced
    keywords: list[str] = field(default_factory=list)  # what sets the texts apart, where asked

    @property
    def text(self) -> str:
        return " ".join(self.sentences["text"])

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Summary({self.text!r})"

    def _repr_html_(self) -> str:
        from aspectlens.figures.notebook import summary_html

        return summary_html(self)


@dataclass(frozen=True, eq=False)
class Comparison:
    """What only one of two groups of texts says, and what both do."""

    only_a: Summary
    only_b: Summary
    both: Summary
