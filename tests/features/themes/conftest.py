import copy

import pytest

import aspectlens as al
from tests.features.themes.reviews import REVIEWS


@pytest.fixture(scope="package")
def analyzed():
    study = al.analyze(REVIEWS, "product")
    study.themes()
    return study


@pytest.fixture
def study(analyzed):
    """A copy that a test may edit."""
    return copy.copy(analyzed)
