import pytest

from tests.corpus.eutils_mock import mock_eutils
from tests.dashboard.driver import Dashboard, serve


@pytest.fixture(scope="package")
def address(browser):
    """The real command's server, with a loopback stand-in for PubMed."""
    with mock_eutils(records=30), serve() as running_at:
        yield running_at


@pytest.fixture(scope="package")
def window(browser):
    """Shared, so that Streamlit's scripts are fetched and compiled once. Sessions are per tab."""
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        yield context


@pytest.fixture
def open_tab(window, address):
    """Opens tabs, at home or on a `route`. They must raise no error and ask no other address."""
    problems = []
    own = (f"{address}/", "blob:", "data:")
    listeners = {
        "weberror": lambda error: problems.append(error.error),
        "request": lambda request: request.url.startswith(own) or problems.append(request.url),
    }
    for event, listener in listeners.items():
        window.on(event, listener)
    yield lambda start="": Dashboard(window.new_page(), address, start)
    for event, listener in listeners.items():
        window.remove_listener(event, listener)
    for page in window.pages:
        page.close()
    assert problems == []


@pytest.fixture
def dashboard(open_tab):
    return open_tab()


@pytest.fixture
def own_trials(dashboard, demo_file):
    """The demo's texts as a study of their own, for a test that changes it."""
    dashboard.upload(demo_file)
    dashboard.start("Analyse")
