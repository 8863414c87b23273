import pandas as pd
import pytest

import aspectlens as al
from aspectlens.corpus import as_corpus
from aspectlens.features import history
from aspectlens.pipeline.jobs import analyze_into
from aspectlens.study import view_of
from tests.features.themes.reviews import REVIEWS, ids_of, members, name_of


def test_merging_and_hiding_are_undone_and_redone(study):
    before, dear = members(study), name_of(study, "dear")

    study.rename_themes(name_of(study, "dead"), " Faulty ")
    study.rename_themes(name_of(study, "smell"), "Faulty")
    study.hide_themes(dear)

    assert members(study)["Faulty"] == ids_of("dead", "smell")
    assert study.themes(ids=["dear0"]).empty
    assert study.hidden_themes == [dear]
    assert history.steps(view_of(study))["kind"].tolist() == ["theme edit"] * 3
    for _ in range(3):
        study.undo_theme_edit()
    assert members(study) == before
    study.redo_theme_edit()
    assert members(study)["Faulty"] == ids_of("dead")


def test_a_name_survives_an_analysis_of_other_texts_under_another_lens(study, tmp_path):
    study.save(tmp_path)
    study.rename_themes(name_of(study, "smell"), "Odour")
    study.hide_themes(name_of(study, "dear"))
    texts = ["It smells terrible.", "What a foul odor.", "Much too expensive.", "It is too heavy."]
    sentiments = {"positive": ["good"], "negative": ["bad"]}
    lens = al.Lens.from_keywords({"scent": ["smells", "odor"]}, sentiments)

    analyze_into(tmp_path, as_corpus(texts), lens, replace=True)

    found = al.load(tmp_path).themes()[["theme", "aspect", "id"]]
    assert found.to_numpy().tolist() == [["Odour", "scent", "0"], ["Odour", "scent", "1"]]


def test_edits_wait_while_the_lens_lacks_their_sentiment(study, tmp_path):
    study.save(tmp_path)
    study.rename_themes(name_of(study, "smell"), "Odour")

    lens = al.Lens.from_keywords({"price": ["price"]}, {"happy": ["good"]})
    analyze_into(tmp_path, as_corpus(REVIEWS), lens, replace=True)

    assert al.load(tmp_path).waiting_decisions()["kind"].tolist() == ["theme edit"]


def test_mistakes_are_explained(study):
    dear, bargain = name_of(study, "dear"), name_of(study, "bargain")

    with pytest.raises(al.InputError, match="Did you mean"):
        study.hide_themes(dear + "x")
    with pytest.raises(al.InputError, match="differ in sentiment"):
        study.rename_themes(dear, bargain)
    with pytest.raises(al.InputError, match="needs 1 to"):
        study.rename_themes(dear, " ")
    with pytest.raises(al.InputError, match="No theme is chosen"):
        study.rename_themes([], "Name")
    assert study.theme_edits == []


def test_the_command_lists_and_edits_themes(study, tmp_path, run_here):
    study.save(folder := tmp_path / "study")

    renamed = run_here("themes", folder, "--theme", name_of(study, "smell"), "--rename", "Odour")
    listed = run_here("themes", folder, "--aspect", "", "--out", tmp_path / "themes.csv")
    clauses = run_here("themes", folder, "--theme", "Odour")

    assert renamed.stdout.endswith("to “Odour”.\n")
    assert "4  Odour [no aspect]" in listed.stdout
    assert pd.read_csv(tmp_path / "themes.csv")["aspect"].isna().all()
    assert {line.split()[0] for line in clauses.stdout.splitlines()} == ids_of("smell")
    assert run_here("themes", folder, "--undo").stdout.startswith("Undone: Renamed")
    assert "--theme NAME" in run_here("themes", folder, "--hide").stderr
