"""Name the aspects you care about once, and see them in every text."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from aspectlens._util import telemetry  # noqa: F401 (It must act before any dependency loads.)
from aspectlens._util.errors import InputError

if TYPE_CHECKING:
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

# Each name is imported on first use, so that a command or a worker loads only what it needs.
_MODULES = {
    "Corpus": "corpus",
    "LanguageModel": "features.language_model.model",
    "Lens": "lenses",
    "Study": "study",
    "Summary": "features.summaries.summary",
    "Topics": "features.topics.model",
    "analyze": "study",
    "compare_groups": "features.summaries",
    "connectives": "features.connectives",
    "find_stories": "features.stories.grouping",
    "fit_topics": "features.topics.fitting",
    "headline": "features.stories.grouping",
    "highlight": "features.highlights",
    "load": "study",
    "read": "corpus",
    "suggest_aspects": "study",
    "summarize": "features.summaries",
    "train_language_model": "features.language_model",
    "train_lens": "features.lens_training",
    "write_summary": "features.abstractive",
}

if not TYPE_CHECKING:  # A type checker would accept any name of a module that has `__getattr__`.

    def __getattr__(name: str) -> object:
        if name in _MODULES:
            globals()[name] = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
            return globals()[name]
        if name.isidentifier() and find_spec(f"{__name__}.{name}"):
            return import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
