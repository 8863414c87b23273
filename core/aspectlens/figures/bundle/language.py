"""The bundle's part on the language model. Only what is stored, since it would read slowly."""

from collections.abc import Iterator

import pandas as pd

from aspectlens.figures.bundle.scope import Scope
from aspectlens.figures.language import describe


def generated_sentences(scope: Scope) -> pd.DataFrame | None:
    model, topics = scope.study.language_model, scope.study.topics
    if model is None or topics is None or not scope.study.language_model_is_current:
        return None
    examples = model.examples
    examples.insert(1, "name", [topics.names[topic] for topic in examples["topic"]])
    return None if examples.empty else examples


def language_model_epochs(scope: Scope) -> pd.DataFrame | None:
    return None if (model := scope.study.language_model) is None else model.history


def about_language_model(scope: Scope) -> Iterator[str]:
    if (model := scope.study.language_model) is not None:
        yield describe(model)
