import pytest

import aspectlens as al
from tests.export.conftest import cited_study  # noqa: F401
from tests.features.matrix.conftest import marked_study  # noqa: F401


@pytest.fixture(scope="session")
def reviews(demo_file):
    return al.analyze(al.read(demo_file.with_name("fictional-reviews.csv")), "restaurant")
