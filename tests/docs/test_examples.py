"""Run the manual's examples as they are written, on the demos or a few of their texts.

Blocks marked `python` are run. Those marked `py` are not, because they train a model or need the
reader's own data. Shell blocks are run for the README and the guides.
"""

import math
import shlex
import shutil
from itertools import filterfalse
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import aspectlens as al
from aspectlens.cli import app
from aspectlens.features import maps
from benchmarks.serving import serve
from tests.docs.pages import BLOCK, ROOT, read

pytestmark = pytest.mark.filterwarnings("ignore:The keywords")  # so few reviews lack some


@pytest.fixture(autouse=True)
def users_folder(tmp_path, monkeypatch, only_the_maps):
    """The files that the examples name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(maps, "FEWEST_FOR_UMAP", math.inf)  # UMAP takes seconds to start.
    demos = shutil.copytree(ROOT / "assets" / "demo", Path("assets", "demo"))
    trials = pd.read_csv(demos / "fictional-trials.csv").itertuples()
    citations = [(90000001 + one.Index, one.title, one.abstract) for one in trials]
    for name, layout, records in (
        ("pubmed.nbib", "PMID- {}\nTI  - {}\nAB  - {}\n\n", citations[:5]),
        ("embase.ris", "TY  - JOUR\nAN  - {}\nTI  - {}\nAB  - {}\nER  - \n", citations[4:8]),
        ("update.ris", "TY  - JOUR\nAN  - {}\nTI  - {}\nAB  - {}\nER  - \n", citations[7:10]),
    ):
        Path(name).write_text("".join(layout.format(*one) for one in records), encoding="utf-8")
    pd.read_csv(demos / "fictional-reviews.csv").head(11).to_excel("reviews.xlsx", index=False)


def commands(page):
    """The arguments of each `aspectlens` line in the page's shell blocks."""
    blocks = (code for language, code in BLOCK.findall(read(page)) if language == "sh")
    lines = (shlex.split(line, comments=True) for code in blocks for line in code.splitlines())
    return [arguments for program, *arguments in lines if program == "aspectlens"]


def starts_dashboard(arguments):
    return arguments[0] in ("open", "--demo")


def run_command(arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, f"{arguments}\n{result.output}"


def run_python(page):
    """Returns the names that the page's blocks define."""
    names = {}
    for language, code in BLOCK.findall(read(page)):
        if language == "python":
            exec(compile(code, page, "exec"), names)
    return names


def write_lens_files(page):
    for language, code in BLOCK.findall(read(page)):
        if language == "toml":  # its first line is a comment that names the file
            Path(code.split()[1]).write_text(code, encoding="utf-8")


def missing_or_empty(names):
    return [name for name in names if not (Path(name).is_file() and Path(name).stat().st_size)]


@pytest.mark.parametrize(
    ("page", "results"),
    [
        ("README.md", ["bundle/report.html"]),
        ("docs/guides/reviewer.md", ["screened.ris", "paper/records.ris", "pico.csv", "gaps.png"]),
        ("docs/guides/analyst.md", ["report/tables/opinions.csv", "report/tables.xlsx"]),
    ],
)
def test_the_readme_and_the_guides_make_their_files(page, results):
    write_lens_files(page)
    for arguments in filterfalse(starts_dashboard, commands(page)):
        run_command(arguments)
    run_python(page)

    assert missing_or_empty(results) == []


def test_the_example_of_importing_finds_the_duplicate():
    assert run_python("docs/importing.md")["corpus"].report.duplicates == 1


def test_the_example_of_a_keyword_lens_finds_praise_and_blame():
    opinions = run_python("docs/lenses.md")["study"].opinions().query("id == '0'")

    assert opinions[["aspect", "sentiment"]].to_numpy().tolist() == [
        ["food", "positive"],
        ["service", "negative"],
    ]


def test_the_examples_of_exploring_name_texts_that_the_demos_have():
    names = run_python("docs/exploring.md")

    assert names["asthma"]
    assert names["matrix"].ids("food", "2025 Q2", "negative")


def test_the_example_of_a_summary_quotes_the_chosen_branch():
    names = run_python("docs/summaries-and-topics.md")
    quoted = set(names["summary"].sentences["id"])

    assert quoted
    assert quoted <= set(names["harbour"])


def test_the_examples_of_exporting_make_their_files():
    run_python("docs/exporting.md")

    assert missing_or_empty(["map.html", "gaps.png", "pipeline/aspectlens/lens.safetensors"]) == []


def test_the_example_of_a_lens_file_loads():
    write_lens_files("docs/formats.md")

    assert al.Lens.load("cafe.toml").aspects == ["food", "waiting time"]


@pytest.mark.browser
def test_the_readme_starts_the_dashboard_on_highlighted_texts(browser):
    by_first_word = {arguments[0]: arguments for arguments in commands("README.md")}

    with serve(*by_first_word["--demo"]) as address, browser.new_page() as page:
        page.set_default_timeout(120_000)
        page.goto(address)
        page.locator(".al-reader").get_by_text("asthma").first.wait_for()

        assert "60 texts" in page.get_by_test_id("stSidebar").inner_text()
