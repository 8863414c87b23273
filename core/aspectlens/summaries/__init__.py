"""Summaries that quote or that are written, and headlines."""

from aspectlens.summaries.summary import Comparison, Summary
from aspectlens.summaries.texts import compare_groups, summarize

__all__ = ["Comparison", "Summary", "compare_groups", "summarize"]
