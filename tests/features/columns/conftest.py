from tests.features.matrix.conftest import marked_study  # noqa: F401
from tests.features.overview.conftest import planted  # noqa: F401
