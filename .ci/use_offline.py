"""A new user's first run, in a network namespace that `check_install.py` has made.

    python use_offline.py ENVIRONMENT MODELS_AS_JSON

The models come from a stand-in for the hub, so no connection at all may leave loopback.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from watching import NewUser, check_the_watch, model_hub

ROOT = Path(__file__).resolve().parents[1]
EXPORTS = [ROOT / "tests/corpus/awkward" / name for name in ("continuation.nbib", "numbered.ris")]
PATIENCE_MS = 120_000
WRITER = "google-t5/t5-small"
IN_SPACY = """import spacy
nlp = spacy.blank("en")
nlp.add_pipe("aspectlens")
assert all(doc.spans["sc"] for doc in nlp.pipe(["Zinc for colds in adults"] * 2, n_process=2))"""


def main(environment: Path, models: dict[str, Path]) -> None:
    python, aspectlens = environment / "bin/python", environment / "bin/aspectlens"
    (package,) = environment.glob("lib/*/site-packages/aspectlens")
    demos = package / "_dashboard/assets/demo"
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    check_the_watch()

    with model_hub(models) as (hub, other_requests), ThreadPoolExecutor() as pool:
        # This user has turned Streamlit's statistics on for other programs.
        user = NewUser(Path("user"), HF_ENDPOINT=hub, STREAMLIT_BROWSER_GATHER_USAGE_STATS="true")
        first_job = pool.submit(main_job, user, aspectlens, demos / "fictional-trials.csv")
        reviews = demos / "fictional-reviews.csv"
        user.run(aspectlens, "analyze", reviews, "--lens", "restaurant", "--out", "reviews")
        user.run(aspectlens, "summarize", reviews, "--written", "--model", WRITER, "--words", "10")
        user.run(python, "-c", IN_SPACY)
        first_job.result()
        visit_every_page(user, aspectlens, sorted(package.glob("_dashboard/pages/*.py")))
    leaks = [*user.leaks(), *other_requests]
    assert not leaks, "\n".join(["Something could leave the machine:", *leaks])


def main_job(user: NewUser, aspectlens: Path, trials: Path) -> None:
    user.run(aspectlens, "analyze", *EXPORTS, trials, "--lens", "pico", "--out", "study")
    user.run(aspectlens, "export", "study", "--out", "bundle")
    assert json.loads(Path("study/manifest.json").read_bytes())["report"]["analyzable"] == 64
    assert "older adults" in Path("bundle/tables/spans.csv").read_text(encoding="utf-8")
    methods = Path("bundle/methods.txt").read_text(encoding="utf-8")
    assert "laid out with UMAP" in methods, methods
    for name in ("report.html", "tables.xlsx", "records.ris", "figures/map-1-population.pdf"):
        assert Path("bundle", name).stat().st_size, name


def visit_every_page(user: NewUser, aspectlens: Path, pages: list[Path]) -> None:
    """The browser has connections of its own, so its tab's requests are checked instead."""
    assert [page.name for page in pages] == sorted(page.name for page in ROOT.glob("pages/*.py"))
    requests: list[str] = []
    with (
        user.start(aspectlens, "--demo", "--port", "0", "--no-browser") as server,
        sync_playwright() as playwright,
    ):
        try:
            announced = (re.search(r"running at (\S+\d)", line) for line in server.stdout or ())
            address = next(filter(None, announced))[1]
            knock_from_another_site(address)
            tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            tab.on("request", lambda request: requests.append(request.url))
            tab.set_default_timeout(PATIENCE_MS)
            tab.goto(address)
            tab.wait_for_selector(".al-text span")
            study = tab.url.partition("?")[2]
            for page in pages:
                tab.goto(f"{address}/{page.stem}?{study}")
                tab.wait_for_selector("[data-test-script-state=notRunning] h1")
                errors = tab.locator("[data-testid=stException], .al-notice.error")
                expect(errors, f"{page.name} shows an error").to_have_count(0)
            tab.goto(report := Path("bundle/report.html").absolute().as_uri())
        finally:
            os.killpg(server.pid, signal.SIGTERM)
            server.communicate()
    own = (f"{address}/", report, "blob:", "data:")
    assert not (foreign := [url for url in requests if not url.startswith(own)]), foreign


def knock_from_another_site(address: str) -> None:
    """Left to itself, Streamlit looks up the machine's public address before it refuses."""
    headers = {
        "Origin": "http://another-site.invalid",
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "A" * 22 + "==",
    }
    with closing(HTTPConnection(address.removeprefix("http://"), timeout=60)) as connection:
        connection.request("GET", "/_stcore/stream", headers=headers)
        assert connection.getresponse().status == 403


if __name__ == "__main__":
    main(Path(sys.argv[1]), {name: Path(path) for name, path in json.loads(sys.argv[2]).items()})
