import pytest

import aspectlens as al
from aspectlens._util import processes
from aspectlens.features import findings
from aspectlens.features.findings.tokens import tokenize
from tests.features.findings.trials import DEATHS, TABLE, TRIALS

COLUMNS = ["id", "intervention", "comparator", "outcome", "effect", "start", "end", "score"]


def effects(study, id):
    return study.findings(ids=[id])[["outcome", "effect"]].to_numpy().tolist()


def test_each_outcome_of_a_result_sentence_is_one_finding(study):
    found = study.findings(ids=["plain"])

    assert list(found) == COLUMNS
    assert effects(study, "plain") == [
        ["mortality", "decreased"],
        ["cough", "increased"],
        ["dizziness", "no difference"],
    ]
    assert {*found["intervention"], *found["comparator"]} == {"ramipril", "placebo"}
    assert TRIALS["plain"][found["start"][0] : found["end"][0]] == DEATHS
    assert found["score"].between(1 / 3, 0.99).all()


def test_the_effect_is_the_interventions_whichever_arm_comes_first(study):
    assert effects(study, "comparator first") == [["systolic blood pressure (SBP)", "decreased"]]
    assert effects(study, "labels") == [["heart rate", "decreased"], ["nausea", "no difference"]]


@pytest.mark.parametrize("id", ["baseline", "protocol", "title only"])
def test_baselines_and_plans_are_no_findings(study, id):
    found = study.findings(ids=[id])

    assert found.empty
    assert found.dtypes.equals(study.findings().dtypes)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("P=.03, p > 0.05", "<significant> , <not significant>"),
        ("p = 0·06", "<not significant>"),
        ("P < or = 0.05", "<significant>"),
        ("HR 0.8; 95% CI 0.6-1.1", "<ratio below> ; <interval round null>"),
        ("RR, 0.38 [0.21 to 0.67]", "<ratio below> <interval below>"),
        ("95% CI 0.6 to 1.1", "<interval above>"),
        ("95% CI -3 to -1", "<interval below>"),
        ("5 ± 9 vs 7 ± 1 at 6 weeks", "<smaller> vs <number> <time>"),
        ("9/10 vs 20/40", "<larger> vs <number>"),
    ],
)
def test_statistics_are_read(text, words):
    assert " ".join(token.word for token in tokenize(text, 0, len(text))) == words


def test_row_order_changes_nothing(study):
    backwards = al.analyze(TABLE[::-1]).findings()

    assert backwards.sort_values("id", kind="stable", ignore_index=True).equals(
        study.findings().sort_values("id", kind="stable", ignore_index=True)
    )


def test_several_processes_read_what_one_does(study, monkeypatch):
    alone = study.findings(), study.characteristics()
    monkeypatch.setattr(processes, "FEWEST_SHARED", 2)
    monkeypatch.setattr(processes, "_BATCH", 2)

    shared = al.analyze(TABLE)

    assert shared.findings().equals(alone[0])
    assert shared.characteristics().equals(alone[1])


def test_a_correction_rereads_only_its_own_record(study, monkeypatch):
    study.findings()
    read, real = [], findings.records_of
    monkeypatch.setattr(findings, "records_of", lambda *a: read.extend(a[1]) or real(*a))

    start = TRIALS["plain"].index("cough")
    study.correct("plain", start, start + len("cough"), None)
    study.remove_finding("labels", 0)

    assert "cough" not in study.findings()["outcome"].tolist()
    assert read == [0]


def test_findings_follow_the_arms_in_the_table_of_studies(study):
    study.edit_characteristic("plain", "intervention", "ramipril 5 mg")

    assert set(study.findings(ids=["plain"])["intervention"]) == {"ramipril 5 mg"}


def test_awkward_texts_give_a_table(awkward_study):
    assert list(awkward_study.findings()) == COLUMNS


def test_the_command_saves_each_finding_with_its_sentence(study, run_here, tmp_path):
    study.save(folder := tmp_path / "study")
    assert "marked keep" in run_here("findings", folder, "--kept").stderr
    study.mark({"plain": "keep"})

    done = run_here("findings", folder, "--kept", "--out", tmp_path / "found.csv")

    assert "Saved 3 findings from 1 of 1 text" in done.stdout
    assert DEATHS in (tmp_path / "found.csv").read_text(encoding="utf-8")
