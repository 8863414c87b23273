"""Run the README's and the guides' blocks as they are written, on a few of the demos' texts."""

import shlex
import shutil
from pathlib import Path
from urllib.request import urlopen

import pandas as pd
import pytest
from typer.testing import CliRunner

from aspectlens.cli import app
from tests.dashboard.driver import serve
from tests.docs.pages import BLOCK, ROOT, read

SETTING_UP = {"make", "python", "source", "pip"}  # .ci/run does that part


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    """The files that the examples name."""
    monkeypatch.chdir(tmp_path)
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
    return tmp_path


def run_line(line):
    program, *arguments = shlex.split(line, comments=True)
    if program in SETTING_UP:
        return
    assert program == "aspectlens", line
    if arguments[0] in ("open", "--demo"):
        with serve(*arguments) as address, urlopen(address) as reply:
            assert reply.status == 200
    else:
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, f"{line}\n{result.output}"


@pytest.mark.filterwarnings("ignore:The keywords")  # so few reviews lack some
@pytest.mark.parametrize(
    ("page", "results"),
    [
        ("README.md", ["bundle/report.html"]),
        ("docs/guides/reviewer.md", ["screened.ris", "paper/records.ris", "pico.csv", "gaps.png"]),
        ("docs/guides/analyst.md", ["report/tables/opinions.csv", "report/tables.xlsx"]),
        ("docs/notebooks.md", ["map.html", "gaps.png", "pipeline/aspectlens/lens.safetensors"]),
    ],
)
def test_the_examples_run(users_folder, page, results):
    names = {}
    for language, code in BLOCK.findall(read(page)):
        if language == "python":
            exec(compile(code, page, "exec"), names)
        elif language == "toml":  # its first line is a comment that names the file
            Path(code.split()[1]).write_text(code, encoding="utf-8")
        else:
            assert language == "sh"
            for line in code.splitlines():
                run_line(line)

    assert [name for name in results if not (users_folder / name).stat().st_size] == []
