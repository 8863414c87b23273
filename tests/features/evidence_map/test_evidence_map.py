import pandas as pd
import pytest
from matplotlib.text import Text

import aspectlens as al
from aspectlens.display.canvas import print_settings
from aspectlens.export import report
from aspectlens.export.scope import ExportScope
from aspectlens.features.evidence_map import families
from aspectlens.features.evidence_map.counts import Concept
from aspectlens.features.evidence_map.plots import evidence_pages
from aspectlens.features.evidence_map.wording import coverage
from aspectlens.figures.bundle import methods_paragraph
from tests.features.evidence_map.trials import TRIALS

ACE = "ACE inhibitors"


def directions(evidence, row, column):
    return dict(evidence.members(row, column)[["id", "direction"]].to_numpy())


def test_a_cell_counts_the_studies_that_tested_it(study):
    evidence = study.evidence_map()
    cell = evidence.table().set_index(["row", "row_member", "column"]).loc[ACE, "", "mortality"]

    assert sorted(evidence.ids(ACE, "mortality")) == ["later", "main", "survival"]
    assert cell[["studies", "randomized trial", "participants"]].tolist() == [2, 2, 1200 + 250]
    # Aspirin is an aside, amlodipine is only planned, and metoprolol is reviewed.
    assert [row.name for row in evidence.rows] == [
        *(ACE, "captopril", "enalapril", "ramipril"),
        "angiotensin receptor blockers",
    ]
    assert dict(evidence.left_out().to_numpy()) == {
        "review": "reviews, guidelines and commentaries",
        "planned": "protocols",
    }


def test_every_member_quotes_its_own_record(study):
    members = study.evidence_map(opened=True).members()

    assert len(members) > 8
    for one in members.itertuples():
        assert one.sentence == study.record(one.id)[one.field][one.start : one.end] != ""


def test_survival_counts_under_mortality_turned_round(study):
    evidence = study.evidence_map(opened=["Mortality"])

    assert directions(evidence, ACE, "mortality")["survival"] == "decreased"
    assert directions(evidence, ACE, ("mortality", "survival")) == {"survival": "increased"}


def test_an_active_comparator_was_tested_too_with_the_opposite_result(study):
    evidence = study.evidence_map()

    assert directions(evidence, "angiotensin receptor blockers", "cough") == {"rivals": "decreased"}
    assert directions(evidence, ACE, "cough") == {"rivals": "increased"}


def test_two_drugs_of_one_class_give_the_class_no_direction(study):
    study.edit_characteristic("rivals", "intervention", "lisinopril")
    evidence = study.evidence_map()

    assert "angiotensin receptor blockers" not in evidence.counts().index
    assert directions(evidence, ACE, "cough") == {"rivals": "mixed or not found"}
    assert directions(evidence, "lisinopril", "cough") == {"rivals": "decreased"}


def test_edited_cells_links_and_findings_count(study):
    study.evidence_map()
    study.edit_characteristic("survival", "outcomes", "zest")
    study.edit_characteristic("planned", "design", "cohort study")
    study.link_reports("later", None)
    study.correct_finding("later", 0, effect="no difference")
    evidence = study.evidence_map()

    assert directions(evidence, ACE, "mortality") == {"main": "decreased", "later": "no difference"}
    assert evidence.members(ACE, "zest")[["id", "field"]].to_numpy().tolist() == [
        ["survival", "typed"]
    ]
    assert evidence.table()["other or unstated design"].sum() == 1
    study.link_reports("later", "main")
    assert set(directions(study.evidence_map(), ACE, "mortality").values()) == {
        "mixed or not found"
    }


def test_meta_analyses_count_only_when_asked_for(study):
    study.edit_characteristic("survival", "design", "meta-analysis")

    assert "survival" not in study.evidence_map().ids()
    assert study.evidence_map(reviews=True).table()["meta-analysis"].max() == 1


def test_the_kept_records_are_the_default(study):
    study.mark({"main": "drop"})
    assert "main" not in study.evidence_map().ids()
    study.mark({"rivals": "keep"})
    assert study.evidence_map().ids() == ["rivals"]
    assert study.evidence_map(ids=["main"]).ids() == ["main"]
    assert "a selection of 1 of 6 records" in coverage(study.evidence_map(ids=["main"]))


def test_a_protocol_fixes_the_order_and_keeps_its_gaps(study, tmp_path):
    rows = ["Statins", "Blockade: ACE inhibitors; losartan", "ramipril"]
    study.set_evidence_protocol(rows, {"Survival": [], "quality of life": []})
    study.save(tmp_path)
    reopened = al.load(tmp_path)
    evidence = reopened.evidence_map(opened=False)

    assert evidence.counts().to_dict("split") == {
        "index": ["Statins", "Blockade", "ramipril"],
        "columns": ["Survival", "quality of life"],
        "data": [[0, 0], [2, 0], [1, 0]],
    }
    assert set(directions(evidence, "Blockade", "Survival").values()) == {"increased"}
    assert "cough" in [column.name for column in evidence.not_shown[1]]
    assert "We set its rows and columns ourselves" in methods_paragraph(reopened)
    reopened.undo_evidence_protocol()
    assert reopened.evidence_protocol == ({}, {})
    reopened.redo_evidence_protocol()
    assert reopened.evidence_protocol.rows["Blockade"] == [ACE, "losartan"]


def test_a_name_joins_a_shorter_one_that_ends_it():
    names = ["ulcers", "upper gut ulceration", "ulcer healing", "ulcer response", "ulcer size"]
    found = families.families({Concept(name, name): {name} for name in names})

    assert {name: {one.group: s for one, s in own.items()} for name, own in found.items()} == {
        "ulcers": {
            "ulcers": 1,
            "upper gut ulceration": 1,
            "ulcer healing": -1,
            "ulcer response": 0,
        },
        "ulcer size": {"ulcer size": 1},
    }


def test_a_rare_short_name_stands_for_the_usual_long_one():
    studies = {"visual acuity": {"a", "b", "c"}, "acuity": {"d"}, "hearing acuity": {"e"}}
    found = families.families({Concept(name, name): own for name, own in studies.items()})

    assert {name: {one.group for one in own} for name, own in found.items()} == {
        "visual acuity": {"visual acuity", "acuity"},
        "hearing acuity": {"hearing acuity"},
    }


@pytest.mark.parametrize(
    "names",
    [
        ("flow rate", "renal flow", "urinary flow"),
        ("functional profile", "sexual function", "endothelial function"),
        ("depression", "respiratory depression"),
    ],
)
def test_unrelated_outcomes_that_end_alike_stay_apart(names):
    assert set(families.families({Concept(name, name): {name} for name in names})) == set(names)


@pytest.mark.parametrize(
    ("outcome", "column"),
    [
        ("bone mineral density of the lumbar spine", "bone density"),
        ("health-related quality of life", "quality of life"),
        ("C-peptide", "insulin levels"),
        ("maximum ST-segment depression", "myocardial ischemia"),
    ],
)
def test_a_long_name_counts_under_one_column(study, outcome, column):
    study.edit_characteristic("rivals", "outcomes", outcome)

    assert [one.name for one in study.evidence_map(ids=["rivals"]).columns] == [column]


def test_fragments_and_methods_come_after_the_outcomes():
    spine = Concept("density of the lumbar spine", "lumbar spine", alone=False)
    culture, cough = Concept("culture", "culture"), Concept("cough", "cough")
    studies = {spine: set("abcde"), culture: set("abcd"), cough: set("abc")}
    reported = {**studies, culture: set()}

    assert families.as_columns(families.families(studies), studies, reported)[0] == "cough"


def test_among_drugs_a_name_that_only_one_study_has_makes_no_row():
    drug, odd = Concept("ramipril", "ramipril", ACE), Concept("channelling", "channelling")
    drugs, others = {drug: set("abcd"), odd: {"e"}}, {drug: {"a"}, odd: {"e"}}

    assert families.as_rows(families.families(drugs), drugs) == [ACE]
    assert families.as_rows(families.families(others), others) == [ACE, "channelling"]


def test_a_misspelt_drug_joins_its_family():
    studies = {Concept("a", "enalapril", ACE): {"a"}, Concept("b", "enalaprel"): {"b"}}

    assert list(families.families(studies)) == [ACE]


def test_among_many_studies_one_studys_own_wording_makes_no_column():
    studies = {Concept("cough", "cough"): set("abcdefghij"), Concept("cards", "cards"): {"a"}}

    assert families.as_columns(families.families(studies), studies, studies) == ["cough"]


def test_the_order_of_the_records_makes_no_difference(study):
    backwards = al.analyze(TRIALS[::-1]).evidence_map(opened=True)

    assert backwards.members().equals(study.evidence_map(opened=True).members())


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda study: study.evidence_map(0), "n must be"),
        (lambda study: study.evidence_map().ids("statins"), "no row 'statins'"),
        (lambda study: study.set_evidence_protocol("statins"), "a list of names"),
        (lambda study: study.set_evidence_protocol([": walking"]), "needs a name"),
        (lambda study: study.set_evidence_protocol(None, map(str, range(61))), "room for 60"),
        (lambda study: study.matplotlib.evidence_map(view="better"), "no view 'better'"),
        (lambda study: study.matplotlib.evidence_map(study.evidence_map(ids=[])), "No study"),
    ],
)
def test_bad_input_is_explained(study, ask, message):
    with pytest.raises(al.InputError, match=message):
        ask(study)


def test_an_empty_map_has_empty_tables(study):
    empty, full = study.evidence_map(ids=["review"]), study.evidence_map()

    assert empty.table().empty
    assert empty.members().dtypes.equals(full.members().dtypes)


def test_the_figure_says_what_was_reversed_and_stays_on_its_page(study):
    figure = study.matplotlib.evidence_map(view="direction", width="single")
    texts = [text for text in figure.findobj(Text) if text.get_text()]

    assert "reversed for survival under mortality" in " ".join(text.get_text() for text in texts)
    with print_settings():
        assert all(figure.bbox.contains(*text.get_window_extent().max) for text in texts)


def test_a_large_map_is_cut_into_pages(study):
    study.set_evidence_protocol([f"drug number {n}" for n in range(40)])
    first, _ = evidence_pages(study.evidence_map(), "design")

    assert first().get_figheight() * 25.4 <= 230


def test_a_map_too_large_for_the_report_is_left_out_with_a_note(study, monkeypatch):
    monkeypatch.setattr(report, "_MOST_FOR_EVIDENCE", 100)
    html = report.report_html(ExportScope.of(study, None, 5), "", []).decode()

    assert "evidence map only as a picture" in html
    assert '<section id="evidence"' not in html


def test_the_command_prints_and_saves_the_map(study, run_here, tmp_path):
    study.save(folder := tmp_path / "study")
    files = ["--members", tmp_path / "members.csv", "--figure", tmp_path / "map.svg"]
    done = run_here("evidence", folder, "--row", ACE, "--row", "statins", *files)

    assert [line.split() for line in done.stdout.splitlines() if "(0)" in line or ACE in line] == [
        ["ACE", "inhibitors", "(3)", "2", "1"],
        ["statins", "(0)", "·", "·"],
    ]
    assert pd.read_csv(tmp_path / "members.csv")["study"].nunique() == 3
    assert "statins (0)" in (tmp_path / "map.svg").read_text(encoding="utf-8")
    assert "evidence protocol" in run_here("history", folder).stdout
    assert "exists" in run_here("evidence", folder, *files).stderr
