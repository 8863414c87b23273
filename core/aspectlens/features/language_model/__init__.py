"""Train a topic-aware language model, keep it with a study, and score sentences with it."""

import dataclasses

import pandas as pd

from aspectlens._util.errors import InputError, check_seed, check_whole
from aspectlens._util.progress import Progress, no_progress
from aspectlens.corpus import as_corpus
from aspectlens.display.prose import counted
from aspectlens.features.language_model.model import LanguageModel, Texts
from aspectlens.features.language_model.settings import PLAIN, SIZES, Design
from aspectlens.features.language_model.text import Document, TokenStream, Vocabulary, read_document
from aspectlens.features.topics import current_topics, fit_for_study
from aspectlens.features.topics.fitting import FEWEST_TOPICS, fit_topics
from aspectlens.features.topics.model import Topics, copy_network, vocabulary_terms
from aspectlens.store import StudyStore
from aspectlens.store.records import Ids
from aspectlens.store.state import Artifact
from aspectlens.store.view import CorrectedView

_ARTIFACT = "language-model"
_FEWEST_TEXTS, _FEWEST_WORDS = 5, 200
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.05, 200
_TEXTS_PER_TOPIC = 10
_MOST_EPOCHS = 1000


def train_language_model(
    texts: Texts,
    topics: Topics | None = None,
    *,
    variant: str = "leta",
    sentence_topics: bool = False,
    size: str = "small",
    epochs: int | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> LanguageModel:
    """Train an LSTM together with a copy of `topics`, which are fitted first if not given.

    The small size reads about 1.5 million words, from a sample of a larger corpus. With `epochs`,
    every text is read.
    """
    if topics is not None and not isinstance(topics, Topics):
        raise InputError(f"topics must come from fit_topics, or be left out. It is {topics!r}.")
    corpus = as_corpus(texts)
    records = corpus.table[corpus.table["duplicate_of"] == ""]
    design = Design(variant, bool(sentence_topics), size)
    plan = TrainingPlan.of(records, design, epochs, seed, progress)
    if topics is None:
        topics = fit_topics(corpus, k=plan.topic_count, seed=seed, progress=progress)
    return plan.train(topics, progress)


def train_for_study(
    store: StudyStore, design: Design, epochs: int | None, seed: int, ids: Ids, progress: Progress
) -> LanguageModel:
    view = store.view
    plan = TrainingPlan.of(view.table[view.choose(ids)], design, epochs, seed, progress)
    topics = current_topics(view)
    if topics is None:
        topics = fit_for_study(store, plan.topic_count, None, seed, None, progress)
    model = plan.train(topics, progress)
    artifact = Artifact(model._tables, model._weights, model._settings)
    store.view.records.cache.get(_ARTIFACT, lambda: model, source=artifact)
    # Training takes too long for a failed save to go unreported.
    store.put_artifact(_ARTIFACT, artifact, must_save=True)
    return model


def stored_model(view: CorrectedView) -> LanguageModel | None:
    stored = view.state.artifacts.get(_ARTIFACT)
    if stored is None or (weights := stored.weights) is None:
        return None
    return view.records.cache.get(
        _ARTIFACT, lambda: LanguageModel(stored.tables, weights, stored.settings), source=stored
    )


def is_current(view: CorrectedView) -> bool:
    model, topics = stored_model(view), current_topics(view)
    if model is None or topics is None:
        return False
    return bool(model.settings["topics_fingerprint"] == topics.fingerprint)


def surprises(view: CorrectedView, ids: Ids, progress: Progress) -> pd.DataFrame:
    if (model := stored_model(view)) is None:
        raise InputError(
            "The study has no language model. Train one with study.train_language_model()."
        )
    return model._surprises(view.table[view.choose(ids)], progress)


@dataclasses.dataclass(frozen=True)
class TrainingPlan:
    """A validated request to train. It comes first, so that a bad request fits no topics."""

    design: Design
    documents: list[Document]
    held_out: list[Document]
    epochs: int
    seed: int

    @classmethod
    def of(
        cls, table: pd.DataFrame, design: Design, epochs: int | None, seed: int, progress: Progress
    ) -> "TrainingPlan":
        check_seed(seed)
        size = SIZES[design.size]
        if epochs is not None:
            check_whole("The number of epochs", epochs, 1, _MOST_EPOCHS, usual=3)
        documents, words = _sample(table, size.budget if epochs is None else None, seed, progress)
        if len(documents) < _FEWEST_TEXTS or words < _FEWEST_WORDS:
            raise InputError(
                f"A language model needs at least {_FEWEST_TEXTS} different texts and "
                f"{_FEWEST_WORDS} words, and writes well only from thousands of texts. "
                f"There is too little here: {counted(len(documents), 'different text')}, "
                f"{counted(words, 'word')}. Add more texts."
            )
        if epochs is None:
            epochs = size.max_epochs
            if size.budget is not None:
                epochs = min(max(round(size.budget / words), 1), epochs)
        held_out = min(max(round(_HELD_OUT_SHARE * len(documents)), 1), _MOST_HELD_OUT)
        return cls(design, documents[held_out:], documents[:held_out], int(epochs), int(seed))

    @property
    def topic_count(self) -> int:
        supported = max(len(self.documents) // _TEXTS_PER_TOPIC, FEWEST_TOPICS)
        return min(SIZES[self.design.size].topics, supported)

    def train(self, topics: Topics, progress: Progress) -> LanguageModel:
        from safetensors.torch import save

        from aspectlens.features.language_model.network import LanguageNetwork
        from aspectlens.features.language_model.training import train

        size = SIZES[self.design.size]
        vocabulary = Vocabulary.learn(self.documents, vocabulary_terms(topics), size.words)
        stream = TokenStream(self.documents, vocabulary)
        held_out = TokenStream(self.held_out, vocabulary)
        topic_model = copy_network(topics)
        topic_model.from_vectors = None  # a text's vector would leak the sentence to be predicted
        network = LanguageNetwork(self.design, size, vocabulary, topic_model, self.seed)
        history = train(network, stream, held_out, self.epochs, self.seed, progress)

        seen = {word for text in self.documents for sentence in text for word in sentence.words}
        settings = {
            **dataclasses.asdict(self.design),
            "seed": self.seed,
            "epochs": len(history),
            "texts": len(self.documents),
            "held_out_texts": len(self.held_out),
            "words": sum(map(_word_count, self.documents)),
            "vocabulary": len(vocabulary.words),
            "unknown_words": len(seen.difference(vocabulary.words)),
            "topics": len(topics),
            "topics_fingerprint": topics.fingerprint,
            "perplexity": float(history["perplexity"].min()),
        }
        tables = {
            "words": pd.DataFrame({"word": vocabulary.words, "term": vocabulary.terms}),
            "history": history,
        }
        weights = save({name: value.half() for name, value in network.state_dict().items()})
        model = LanguageModel(tables, weights, settings)
        tables["examples"] = self._examples(model, len(topics), progress)
        return model

    def _examples(self, model: LanguageModel, topics: int, progress: Progress) -> pd.DataFrame:
        rows = []
        for topic in range(0 if self.design.variant == PLAIN else topics):
            progress("Writing examples", topic, topics)
            rows += [(topic, sentence) for sentence in model.write(topic)]
        columns = {"topic": "int64", "generated": "str"}
        return pd.DataFrame(rows, columns=list(columns)).astype(columns)


def _sample(
    records: pd.DataFrame, budget: int | None, seed: int, progress: Progress
) -> tuple[list[Document], int]:
    """Draw distinct texts, whatever their order, until they have `budget` words. Count those."""
    distinct = records[["title", "text"]].drop_duplicates().sort_values(["title", "text"])
    fields = distinct.sample(frac=1, random_state=seed)
    documents: list[Document] = []
    words = 0
    for done, (title, text) in enumerate(fields.to_numpy()):
        progress("Finding sentences", done, len(fields))
        if document := read_document(title, text):
            documents.append(document)
            words += _word_count(document)
        if budget is not None and words >= budget and len(documents) >= _FEWEST_TEXTS:
            break
    return documents, words


def _word_count(document: Document) -> int:
    return sum(len(sentence.words) for sentence in document)
