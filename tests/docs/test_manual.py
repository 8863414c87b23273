import re
import shlex

import aspectlens as al
from tests.docs import command_reference
from tests.docs.pages import BLOCK, PAGES, ROOT, prose, read


def links(page):
    """Each link within the repository, as a file and an anchor."""
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = [
        f"{page.name}: {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]

    assert not broken, "\n".join(broken)


def test_every_page_is_in_the_index_or_among_the_benchmarks():
    indexes = [ROOT / name for name in ("README.md", "docs/README.md", "docs/benchmarks.md")]

    assert set(PAGES) - {file for page in indexes for file, _ in links(page)} == {indexes[0]}


def test_the_command_reference_is_current():
    remedy = "run: python -m tests.docs.command_reference"

    assert read(command_reference.PAGE) == command_reference.page(), remedy


def test_the_examples_name_only_commands_and_options_that_exist():
    known = {context.command_path: context.command for context in command_reference.commands()}
    code = "\n".join(code for page in PAGES for _, code in BLOCK.findall(read(page)))
    lines = re.findall(r"^aspectlens .*", code, re.MULTILINE)

    assert len(lines) > 30
    for line in lines:
        words = shlex.split(line, comments=True)
        path = max((path for path in known if f"{line} ".startswith(f"{path} ")), key=len)
        options = {name for one in known[path].params for name in (*one.opts, *one.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= {*options, "--help"}, line
        assert path != "aspectlens" or words[1].startswith("--"), line


def test_the_manual_names_everything_public():
    members = [name for name in dir(al.Study) if not name.startswith("_")]
    manual = "\n".join(map(read, PAGES))

    assert [name for name in al.__all__ if name not in read("docs/reference.md")] == []
    assert [name for name in members if not re.search(rf"[`.]{name}\b", manual)] == []


def test_the_readmes_figures_are_the_benchmarks():
    table = read("README.md").partition("## How well it works")[2].partition("\n## ")[0]
    figures, published = (
        set(re.findall(r"\d+(?:\.\d+)?", text)) for text in (table, read("docs/benchmarks.md"))
    )

    assert len(figures) > 5
    assert figures - published == set()
