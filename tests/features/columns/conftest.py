from tests.features.matrix.conftest import marked_study  # noqa: F401
