"""Baselines that a library provides."""

import numpy as np
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

from benchmarks import common
from benchmarks.baselines.task import Task, Vectors


def tfidf(task: Task) -> Vectors:
    weights = TfidfVectorizer(stop_words="english", min_df=2, dtype=np.float32).fit(task.train)
    return np.asarray(weights.transform(task.test).toarray())


def ridge(train: list[str], ratings: Vectors, test: list[str]) -> Vectors:
    """Ratings predicted from TF-IDF of words and word pairs, as vectors (texts, aspects, d).

    Each text also has an axis of its own, so cosines rank pairs by the product of predictions.
    """
    weights = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    predicted = Ridge().fit(weights.fit_transform(train), ratings).predict(weights.transform(test))
    predicted -= predicted.mean(axis=0)
    own = np.eye(len(test))
    return np.stack([np.column_stack([one, own]) for one in predicted.T], axis=1, dtype=np.float32)


def doc2vec(task: Task) -> Vectors:
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    train, test = task.tokens
    documents = [TaggedDocument(words, [row]) for row, words in enumerate(train)]
    window = task.settings.doc2vec_window
    model = Doc2Vec(documents, vector_size=800, window=window, workers=1, seed=0)
    return np.stack([model.infer_vector(words) for words in test])


def lda(task: Task) -> Vectors:
    train, test = task.counts
    model = LatentDirichletAllocation(task.settings.lda_topics, random_state=0).fit(train)
    return np.asarray(model.transform(test), dtype=np.float32)


def minilm(task: Task) -> Vectors:
    """The only baseline that is pretrained, and so does not learn from the training texts."""
    return common.peer_encode(task.test)
