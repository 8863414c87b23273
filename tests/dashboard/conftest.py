import pytest

from tests.corpus.eutils_mock import mock_eutils
from tests.dashboard.driver import Dashboard, serve


@pytest.fixture(scope="package")
def address(browser):
    """The real command's server, with a loopback stand-in for PubMed."""
    with mock_eutils(records=30), serve() as running_at:
        yield running_at


@pytest.fixture
def dashboard(browser, address):
    """A new tab on the home page. It must raise no error and ask no other address."""
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        problems = []
        context.on("weberror", lambda error: problems.append(error.error))
        context.on(
            "request",
            lambda request: (
                request.url.startswith((address, "blob:", "data:")) or problems.append(request.url)
            ),
        )
        yield Dashboard(context.new_page(), address)
    assert problems == []


@pytest.fixture
def own_trials(dashboard, demo_file):
    """The demo's texts as a study of their own, for a test that changes it."""
    dashboard.upload(demo_file)
    dashboard.start("Analyse")
