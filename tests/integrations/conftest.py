import pytest

import aspectlens as al


@pytest.fixture(scope="session")
def trials(demo_file):
    return al.read(demo_file).table.head(12)


@pytest.fixture(scope="session")
def review_texts(demo_file):
    return al.read(demo_file.with_name("fictional-reviews.csv")).table["text"].head(20).tolist()


@pytest.fixture(scope="session")
def restaurant_study(review_texts):
    return al.analyze(review_texts, lens="restaurant")
