"""Summaries that a pretrained model writes, and adapting that model to a corpus."""

from aspectlens.summaries.written.summary import (
    DEFAULT_MODEL,
    FEWEST_WORDS,
    MOST_WORDS,
    WrittenSummary,
    write_summary,
)

__all__ = ["DEFAULT_MODEL", "FEWEST_WORDS", "MOST_WORDS", "WrittenSummary", "write_summary"]
