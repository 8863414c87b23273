"""Name the aspects you care about once, and see them in every text."""

from aspectlens._util import telemetry  # noqa: F401 (It must act before any dependency loads.)
from aspectlens._util.errors import InputError
from aspectlens.corpus import Corpus, read
from aspectlens.features.abstractive import write_summary
from aspectlens.features.connectives import connectives
from aspectlens.features.highlights import highlight
from aspectlens.features.language_model import train_language_model
from aspectlens.features.language_model.model import LanguageModel
from aspectlens.features.lens_training import train_lens
from aspectlens.features.stories.grouping import find_stories, headline
from aspectlens.features.summaries import compare_groups, summarize
from aspectlens.features.summaries.summary import Summary
from aspectlens.features.topics.fitting import fit_topics
from aspectlens.features.topics.model import Topics
from aspectlens.lenses import Lens
from aspectlens.study import Study, analyze, load, suggest_aspects

__all__ = [
    "Corpus",
    "InputError",
    "LanguageModel",
    "Lens",
    "Study",
    "Summary",
    "Topics",
    "analyze",
    "compare_groups",
    "connectives",
    "find_stories",
    "fit_topics",
    "headline",
    "highlight",
    "load",
    "read",
    "suggest_aspects",
    "summarize",
    "train_language_model",
    "train_lens",
    "write_summary",
]
