import io

import pandas as pd
import pytest

import aspectlens as al
from aspectlens.features.neighbors.terms import terms_in
from aspectlens.study import view_of


def trial(drug, patients, outcome="mortality"):
    return (
        f"{drug.capitalize()} in patients with {patients}: a randomized trial",
        f"We randomly assigned 200 patients with {patients} to {drug} or placebo. "
        f"The primary outcome was {outcome}. It was lower with {drug} (p = 0.01).",
    )


RECORDS = {
    "query": trial("enalapril", "heart failure"),
    "salt": trial("enalapril maleate", "chronic heart failure", "exercise tolerance"),
    "class": trial("angiotensin-converting enzyme inhibition", "heart failure", "quality of life"),
    "sibling": trial("ramipril", "diabetic nephropathy", "proteinuria"),
    "other": trial("carvedilol", "cardiac failure"),
    "review": (
        "Diuretics in patients with heart failure: a review",
        "We review the use of furosemide in patients with heart failure, and its effect on oedema.",
    ),
    "essay": (
        "Digoxin for patients with heart failure",
        "Digoxin has a long history in patients with heart failure. It may ease their symptoms.",
    ),
    "rats": (
        "Losartan in rats with heart failure",
        "We gave losartan to 40 rats with heart failure, and measured cardiac output.",
    ),
}


def analyzed():
    table = pd.DataFrame(list(RECORDS.values()), columns=["title", "text"])
    return al.analyze(table.assign(id=list(RECORDS)))


@pytest.fixture(scope="module")
def study():
    return analyzed()


def test_only_studies_of_another_treatment_are_different(study):
    alike = study.neighbors("query", "population")["id"]
    different = study.neighbors("query", "population", "intervention")["id"]

    assert set(alike) == set(RECORDS) - {"query"}
    assert different.tolist() == ["other", "sibling"]


def test_a_review_is_an_answer_to_a_review(study):
    second = (
        "Exercise in heart failure: a review",
        "We review exercise training in heart failure.",
    )
    query = "\n".join(second)

    found = study.neighbors_of_text(query, "population", "intervention")["id"].tolist()

    assert "review" in found
    assert not {"essay", "rats"} & set(found)


def test_the_users_edits_to_the_table_of_studies_count():
    study = analyzed()
    study.edit_characteristic("other", "design", "review")
    study.edit_characteristic("salt", "intervention", "spironolactone")

    found = study.neighbors("query", "population", "intervention")["id"]

    assert set(found) == {"salt", "sibling"}


def test_the_reasons_quote_both_texts(study):
    plain = study.neighbors("query", "population", "intervention")
    found = study.neighbors("query", "population", "intervention", explain=True)

    assert found[["id", "score"]].equals(plain)
    best = found.iloc[0]
    assert "cardiac failure" in best["matched"]
    assert best["matched"].split(" | ")[0] in " ".join(RECORDS["other"])
    assert best["matched_in_query"].split(" | ")[0] in " ".join(RECORDS["query"])
    assert best["reason"] == "same term: cardiac failure"
    assert (best["different"], best["different_in_query"]) == ("carvedilol", "enalapril")
    assert best["design"] == "randomized trial"


def test_a_class_is_a_reason_and_a_placebo_is_none(study):
    found = study.neighbors("query", "intervention", explain=True).set_index("id")

    assert found.loc["sibling", "reason"] == "same family: ACE inhibitors"
    assert found.loc["other", ["matched_in_query", "reason"]].tolist() == ["", ""]
    assert "carvedilol" in found.loc["other", "matched"].lower()


def test_no_answers_have_the_columns_too(study):
    found = study.neighbors("query", "population", "intervention", ids=["review"], explain=True)

    assert found.empty
    assert {"matched", "different", "design"} < set(found)


def test_only_the_best_candidates_are_read(demo_file):
    study = al.analyze(al.read(demo_file))

    study.neighbors("demo-01", "population", "intervention", k=1)

    assert len(view_of(study).records.cache.peek("readings")) < len(study) / 2


@pytest.mark.parametrize(
    ("aspect", "first", "second", "overlaps"),
    [
        ("population", "myocardial infarction", "acute myocardial infarction", True),
        ("population", "Japanese hypertensives", "untreated essential hypertension", True),
        ("population", "hypertensive men", "essential hypertension", True),
        ("population", "metastatic breast cancer", "lung cancer", False),
        ("intervention", "angiotensin-converting enzyme inhibition", "captopril", True),
        ("intervention", "enalapril", "captopril", False),
    ],
)
def test_a_narrower_term_is_not_a_different_one(study, aspect, first, second, overlaps):
    [[first], [second]] = terms_in(view_of(study), {0: [first], 1: [second]}, aspect).values()

    assert first.overlaps(second) == second.overlaps(first) == overlaps


def test_the_command_prints_what_the_api_gives(run_here, tmp_path):
    study = analyzed()
    study.save(tmp_path / "study")
    asked = "neighbors", tmp_path / "study", "--alike", "population", "--unlike", "intervention"

    done, unasked = run_here(*asked, "--id", "query"), run_here(*asked)

    printed = pd.read_csv(io.StringIO(done.stdout))
    assert printed[["id", "different"]].to_numpy().tolist() == [
        ["other", "carvedilol"],
        ["sibling", "ramipril"],
    ]
    assert unasked.returncode == 2
    assert "--id or --text" in unasked.stderr


def test_other_lenses_are_explained_by_their_words():
    texts = [
        "The waiter was rude. The pizza was cold.",
        "Our waiters were rude. The soup was salty.",
        "The waiter was rude.",
    ]

    found = al.analyze(texts, "restaurant").neighbors("0", "service", "food", explain=True)

    assert found["id"].tolist() == ["1"]
    assert found["reason"][0] == "same words: rude, waiters"
    assert "soup" in found["different"][0]
