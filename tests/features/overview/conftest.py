import numpy as np
import pytest

import aspectlens as al
from tests.features.matrix.conftest import marked_study as marked_study
from tests.features.matrix.conftest import reviews as reviews
from tests.features.overview.diners import DINERS, LENS


@pytest.fixture(scope="session")
def planted(marked_study):
    """Makes 600 reviews. Blame of the service rises and costs two stars, and Quay is too dear."""

    def make(without=()):
        random, rows = np.random.default_rng(0), np.arange(600)
        branches = np.array(["Quay", "Hill", "Park"])[rows % 3]
        slow = random.random(600) < np.linspace(0.02, 0.4, 600)
        dear = random.random(600) < np.where(branches == "Quay", 0.6, 0.1)
        tasty = random.random(600) < 0.5
        remarks = ["[service/negative:Slow]", "[price/negative:Dear]", "[food/positive:Tasty]"]
        texts = [
            ", ".join(remark if made else "So" for remark, made in zip(remarks, own, strict=True))
            for own in zip(slow, dear, tasty, strict=True)
        ]
        columns = {
            "rating": 5 - 2 * slow - dear - random.integers(2, size=600),
            "date": (np.datetime64("2024-01-01") + rows).astype(str),
            "branch": branches,
        }
        kept = {name: values for name, values in columns.items() if name not in without}
        return marked_study(texts, ["food", "service", "price"], ["positive", "negative"], **kept)

    return make


@pytest.fixture(scope="session")
def diners():
    """Read by the real lens, for themes. Tests share it, so none may change it."""
    return al.analyze(DINERS, LENS)
