"""Articles grouped into stories, each with a headline."""

from aspectlens.summaries.stories.grouping import LIKENESS, find_stories, has_dates, headline

__all__ = ["LIKENESS", "find_stories", "has_dates", "headline"]
