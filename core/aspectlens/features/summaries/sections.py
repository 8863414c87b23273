"""Summaries under their titles, as the dashboard, the command and the export list them."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from aspectlens._util.progress import Progress, no_progress
from aspectlens.display.prose import counted
from aspectlens.features.filters import is_ordered, splits
from aspectlens.features.reviewer_bias.leniency import HARSH, LENIENT
from aspectlens.features.summaries import categories, summarize_study
from aspectlens.features.summaries.summary import Comparison, Summary, differences_of
from aspectlens.lenses.protocol import LensInfo
from aspectlens.store.view import CorrectedView

NOTHING_TO_QUOTE = "Nothing to quote."


class Section(NamedTuple):
    """A summary under its title."""

    title: str
    summary: Summary
    aspect: str | None = None


def per_aspect(
    view: CorrectedView,
    ids: Sequence[str] | None,
    words: int,
    keywords: str | None = None,
    progress: Progress = no_progress,
) -> list[Section]:
    """A summary of everything, and one of each aspect."""
    sections = []
    for done, aspect in enumerate([None, *view.lens.aspects]):
        progress("Choosing quotes", done, len(view.lens.aspects) + 1)
        summary = summarize_study(view, aspect, words, keywords, ids=ids)
        sections.append(Section(aspect or "Overall", summary, aspect))
    return sections


def per_leniency(
    view: CorrectedView,
    ids: Sequence[str] | None,
    words: int,
    aspect: str | None = None,
    keywords: str | None = None,
) -> list[Section]:
    return [
        Section(
            f"{group.capitalize()} reviewers",
            summarize_study(view, aspect, words, keywords, reviewers=group, ids=ids),
        )
        for group in (HARSH, LENIENT)
    ]


def per_side(comparison: Comparison, a: str, b: str) -> list[Section]:
    untested = "" if comparison.is_tested else " (too few texts to test)"
    return [
        Section(f"More in {a}{untested}", comparison.only_a),
        Section(f"More in {b}{untested}", comparison.only_b),
        Section("Both", comparison.both),
    ]


def grouping_columns(view: CorrectedView, ids: Sequence[str]) -> list[str]:
    """The columns that divide these texts into groups: imported ones first, coarsest first."""
    columns, imported = splits(view), view.table.columns
    chosen = columns.loc[list(ids)]
    ranks = {
        str(name): (name not in imported, is_ordered(values), count)
        for name, values in chosen.items()
        if 1 < (count := values.nunique()) < len(columns)
    }
    return sorted(ranks, key=ranks.__getitem__)


def groups_of(view: CorrectedView, column: str, ids: Sequence[str]) -> pd.Series:
    """By id, the group of each of these texts that has one. Dates count by month."""
    groups = categories(view, column).set_axis(view.table["id"])
    return groups.loc[list(ids)].dropna().astype("str")


def usual_length(lens: LensInfo) -> int:
    """The default length in words. Abstracts have longer sentences than reviews."""
    return 60 if lens.has_opinions else 100


def in_brief(summary: Summary) -> str:
    shares = ", ".join(f"{share:.0%} {name}" for name, share in summary.shares.items())
    return counted(summary.texts, "text") + (shares and f", of them {shares}")


def as_table(sections: Sequence[Section]) -> pd.DataFrame:
    """A row per quote, with its summary's title, size, keywords and sentiment's share."""
    parts = []
    for title, summary, _ in sections:
        quotes = summary.sentences
        share = quotes["sentiment"].map(summary.shares).astype(float)
        part = quotes.assign(texts=summary.texts, sentiment_share=share)
        part.insert(0, "summary", title)
        parts.append(
            part.assign(keywords="; ".join(summary.keywords)) if summary.keywords else part
        )
    return pd.concat(parts, ignore_index=True)


def as_text(sections: Sequence[Section]) -> str:
    lines = []
    for title, summary, _ in sections:
        lines += ["", f"{title} ({in_brief(summary)})"]
        if summary.keywords:
            lines.append(f"  Keywords: {', '.join(summary.keywords)}")
        quotes = summary.sentences[["id", "text", "support"]].to_numpy()
        for (id, text, support), why in zip(quotes, differences_of(summary), strict=True):
            lines += [f"  {why}"] * bool(why)
            lines.append(f'  "{" ".join(text.split())}" [{id}; said in {counted(support, "text")}]')
        lines += [f"  {NOTHING_TO_QUOTE}"] * summary.sentences.empty
    return "\n".join(lines[1:])
