import copy

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import aspectlens as al
from aspectlens.integrations.sklearn import LensVectorizer


def test_the_features_are_a_studys_vectors_side_by_side(trials):
    table = trials[["title", "text"]].iloc[[*range(12), 0]]
    study = al.analyze(table)

    features = LensVectorizer().fit_transform(table)

    assert features.dtype == np.float32
    assert features == pytest.approx(np.hstack([study.vectors(a) for a in study.aspects]), abs=0.01)


def test_a_texts_features_do_not_depend_on_the_texts_beside_it(trials):
    texts = trials["text"].tolist()
    vectorizer = LensVectorizer().fit(texts[:8])

    together = vectorizer.transform([*texts[8:], ""])

    assert vectorizer.transform(texts[8:9])[0] == pytest.approx(together[0], abs=0.01)
    assert copy.deepcopy(vectorizer).transform([*texts[8:], ""]) == pytest.approx(together)
    assert together[0].any()
    assert not together[-1].any()


def test_columns_are_named_by_aspect_and_rows_keep_their_index(trials):
    table = trials.set_index("id")
    columns = make_column_transformer((LensVectorizer(aspects=["outcome"]), ["text"]))

    features = columns.set_output(transform="pandas").fit_transform(table)

    assert list(features.columns) == [f"lensvectorizer__outcome_{at}" for at in range(128)]
    assert features.index.equals(table.index)


def test_cross_validation_tells_populations_apart():
    texts = [
        f"We randomised {count} {patients} to {drug} or placebo and measured pain."
        for patients in ("children with asthma", "older women with hip fractures")
        for count, drug in enumerate(["zinc", "aspirin", "yoga", "honey", "insulin", "iron"], 40)
    ]
    vectorizer = LensVectorizer(al.Lens.load("pico"), aspects=["population"])

    scores = cross_val_score(
        make_pipeline(vectorizer, LogisticRegression()), texts, [0] * 6 + [1] * 6, cv=2
    )

    assert scores.tolist() == [1, 1]


def test_a_keyword_lens_learns_in_fit_and_a_clone_has_not(review_texts, restaurant_study):
    vectorizer = LensVectorizer("restaurant", aspects=["sentiment"]).fit(review_texts)

    features = vectorizer.transform(review_texts)

    assert features == pytest.approx(restaurant_study.vectors("sentiment"), abs=0.01)
    assert clone(vectorizer).get_params() == vectorizer.get_params()
    with pytest.raises(NotFittedError):
        clone(vectorizer).transform(review_texts)


def test_mistakes_are_explained(trials):
    with pytest.raises(al.InputError, match="population"):
        LensVectorizer(aspects=["price"]).fit(trials)
    with pytest.raises(al.InputError, match='named "text"'):
        LensVectorizer().fit(trials.rename(columns={"text": "abstract"}))
    with pytest.raises(al.InputError, match="in a list"):
        LensVectorizer().fit("Zinc for colds")
