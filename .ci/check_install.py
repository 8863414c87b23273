"""Use an installed AspectLens as a stranger would, away from the checkout.

    python check_install.py ENVIRONMENT GIT_URL

The environment holds the wheel and its declared dependencies, and nothing else. This script runs
in another one, which has Playwright.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
EXPORTS = [ROOT / "tests/corpus/awkward" / name for name in ("continuation.nbib", "numbered.ris")]
PATIENCE_MS = 120_000
IN_SPACY = "import spacy; spacy.blank('en').add_pipe('aspectlens')"

# Every Python process loads this as `sitecustomize`. It notes and refuses all but loopback.
OFFLINE = """
import pathlib, sys

def refuse(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in ("127.0.0.1", "::1", "localhost"):
        pathlib.Path(__file__).with_name("refused").write_text(f"{sys.argv}: {event} {host}")
        raise OSError("This computer is offline.")

sys.addaudithook(refuse)
"""


def main(environment: Path, git_url: str) -> None:
    python, aspectlens = environment / "bin/python", environment / "bin/aspectlens"
    (package,) = environment.glob("lib/*/site-packages/aspectlens")
    demos = package / "_dashboard/assets/demo"
    os.environ["ASPECTLENS_HOME"] = str(Path("home").absolute())

    # This downloads the model, and nothing after it may need the network.
    run(python, "-c", "from aspectlens.models.pretrained import MINILM; MINILM.folder()")
    with ThreadPoolExecutor() as pool:
        from_git = pool.submit(install_beside, python, git_url)
        offline, refused = cut_off(python)
        first_job = pool.submit(main_job, aspectlens, demos / "fictional-trials.csv", offline)
        reviews = demos / "fictional-reviews.csv"
        run(aspectlens, "analyze", reviews, "--lens", "restaurant", "--out", "reviews", env=offline)
        run(python, "-c", IN_SPACY, env=offline)
        first_job.result()
        visit_every_page(aspectlens, sorted(package.glob("_dashboard/pages/*.py")), offline)
        assert files_of(from_git.result()) == files_of(package), "git and the wheel differ"
    assert not refused.exists(), f"It asked for the network: {refused.read_text()}"
    print("The installed package works.")


def install_beside(python: Path, git_url: str) -> Path:
    """With the very files of the wheel, it needs no job of its own."""
    options = ["--quiet", "--no-deps", "--no-compile", "--target", "from-git"]
    run(python, "-m", "pip", "install", *options, git_url)
    assert Path("from-git/bin/aspectlens").is_file()
    return Path("from-git/aspectlens")


def cut_off(python: Path) -> tuple[dict[str, str], Path]:
    """The variables that take a process offline, and the file that tells if it minded."""
    folder = Path("offline").absolute()
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(OFFLINE)
    variables = {**os.environ, "PYTHONPATH": str(folder)}
    # The event alone, with no socket behind it, shows that the hook is in place.
    probe = [str(python), "-c", "import sys; sys.audit('socket.getaddrinfo', 'elsewhere')"]
    subprocess.run(probe, env=variables, capture_output=True)
    (folder / "refused").unlink()
    return variables, folder / "refused"


def main_job(aspectlens: Path, trials: Path, variables: dict[str, str]) -> None:
    run(aspectlens, "analyze", *EXPORTS, trials, "--lens", "pico", "--out", "study", env=variables)
    run(aspectlens, "export", "study", "--out", "bundle", env=variables)
    assert json.loads(Path("study/manifest.json").read_bytes())["report"]["analyzable"] == 64
    assert "older adults" in Path("bundle/tables/spans.csv").read_text(encoding="utf-8")
    methods = Path("bundle/methods.txt").read_text(encoding="utf-8")
    assert "laid out with UMAP" in methods, methods
    for name in ("report.html", "tables.xlsx", "records.ris", "figures/map-1-population.pdf"):
        assert Path("bundle", name).stat().st_size, name


def visit_every_page(aspectlens: Path, pages: list[Path], variables: dict[str, str]) -> None:
    assert [page.name for page in pages] == sorted(page.name for page in ROOT.glob("pages/*.py"))
    command = [str(aspectlens), "--demo", "--port", "0", "--no-browser"]
    with (
        subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            announced = (re.search(r"running at (\S+\d)", line) for line in server.stdout or ())
            address = next(filter(None, announced))[1]
            tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            tab.set_default_timeout(PATIENCE_MS)
            tab.goto(address)
            tab.wait_for_selector(".al-text span")
            study = tab.url.partition("?")[2]
            for page in pages:
                tab.goto(f"{address}/{page.stem}?{study}")
                tab.wait_for_selector("[data-test-script-state=notRunning] h1")
                expect(tab.locator("[data-testid=stException], .al-notice.error")).to_have_count(0)
        finally:
            server.terminate()


def run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    print("$", *command, flush=True)
    subprocess.run(command, env=env, check=True, timeout=600)


def files_of(package: Path) -> dict[Path, bytes]:
    paths = (path for path in package.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(package): path.read_bytes() for path in paths if path.is_file()}


if __name__ == "__main__":
    installed = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory(prefix="études et avis ") as elsewhere:
        os.chdir(elsewhere)
        main(installed, sys.argv[2])
