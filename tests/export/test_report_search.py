"""The report searches in JavaScript, and must find the very texts that the dashboard does."""

import random

import pytest

import aspectlens as al
from aspectlens.text.segmentation import segment_words
from tests.export.test_report import page as page
from tests.export.test_report import report_of
from tests.features.matrix import conftest as marked
from tests.features.matrix.conftest import marked_study as marked_study

FIND = """queries => queries.map(([query, aspect]) => {
  Object.assign(document.getElementById("aspect"), { value: aspect });
  Object.assign(document.getElementById("query"), { value: query }).dispatchEvent(new Event("input"));
  return [document.getElementById("found").textContent, matches.map((record) => record.id)];
})"""  # noqa: E501
AWKWARD = [
    "[intervention:Café au lait] and [outcome:CRÈME brûlée], or cafe\u0301 and plain cafe",
    "[intervention:ACE-inhibitor] (5.5 mg/day) in [outcome:snake_case] don't İstanbul ΟΔΟΣ Straße",
    "😀 [intervention:ace] inhibitor, [outcome:x² m³] 1,200 patients' “blood-pressure”",
    "[intervention:患有哮喘的]成年患者，[outcome:部屋はとてもきれいでした] กาแฟอร่อยมาก किताब अच्छी",
]


def seeded_queries(study, count):
    """Runs of words as a person might type them: cut short, quoted, in capitals or scattered."""
    choose = random.Random(0)
    records = [study.record(id) for id in study.filter()]
    aspects = [None, *study.aspects]
    for aspect in aspects:
        yield from ((query, aspect) for query in ("", " ", '""', "-", "([*\\", "2020", '"the'))
    for _ in range(count):
        record = choose.choice(records)
        words = f"{record['title']} {record['text']}".split()
        first = choose.randrange(len(words))
        run = " ".join(words[first : first + choose.randint(1, 3)])
        start = choose.randrange(len(run))
        query = choose.choice(
            [
                *(run, f'"{run}"', f"“{run}” {choose.choice(words)}", f'"{run[:-1]}"'),
                *(run[: start + 1], run[start : start + 4], run.replace(" ", "-"), f'"{run}'),
                *(record["id"], record["id"][:-1], f" {record['id']} "),
            ]
        )
        yield choose.choice([str, str.upper, str.lower])(query), choose.choice(aspects)


def assert_same_texts(page, study, count):
    queries = list(seeded_queries(study, count))
    page.set_content(report_of(study).decode())
    page.evaluate("showMore = () => {}")  # Laying out the texts would take most of the time.

    places = {None: "", **{aspect: str(at) for at, aspect in enumerate(study.aspects)}}
    found = page.evaluate(FIND, [(query, places[aspect]) for query, aspect in queries])

    expected = [study.filter(query, aspect=aspect) for query, aspect in queries]
    for asked, (line, ids), own in zip(queries, found, expected, strict=True):
        assert (line, ids) == (f"{len(own):,} of {len(study.filter()):,} texts", own), asked
    assert count / 4 < sum(map(bool, expected)) < len(expected)


def test_abstracts_with_a_correction(page, demo_study):
    study = al.analyze(demo_study.table[["id", "title", "text", "year"]].head(15))
    study.correct("demo-01", 0, 120, "outcome")

    assert_same_texts(page, study, 300)


@pytest.mark.parametrize("segmented", [False, True])
def test_accents_signs_and_other_scripts(page, marked_study, monkeypatch, segmented):
    if segmented:  # as a multilingual lens divides words
        monkeypatch.setattr(marked, "split_words", segment_words)

    assert_same_texts(page, marked_study(AWKWARD), 300)
