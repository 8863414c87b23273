"""What the pages do around an analysis that the Lens page or Home has started. No browser."""

import pytest

import aspectlens as al
from aspectlens.corpus import as_corpus
from pages.shared import suggestions, work
from tests.dashboard.test_controls import labelled, open_page, shown

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(autouse=True)
def no_maps(monkeypatch):
    monkeypatch.setattr(work, "ensure_maps", lambda folder, study: None)


def test_one_click_on_texts_without_verdicts_warns_until_that_is_dismissed():
    facts = [f"On day {day} the price and the fee were announced." for day in range(20)]
    folder = suggestions.start_suggested_study("Facts", as_corpus(facts))
    work.ANALYSES.get(folder).wait()

    app = open_page("words", folder)

    assert "little praise or blame" in shown(app)
    assert "little praise or blame" not in shown(labelled(app.button, "Dismiss").click().run())


def test_a_failed_version_leaves_the_study_and_the_draft(tmp_path, monkeypatch):
    def fail(*arguments):
        raise al.InputError("The disk is full.")

    al.analyze(["Zinc for 60 students with colds."]).save(tmp_path)
    monkeypatch.setattr("aspectlens.pipeline.jobs.predict_shards", fail)
    app = open_page("lens", tmp_path)
    app.text_area[0].set_value("illness: colds")

    labelled(app.button, "Apply to all 1 texts").click().run()
    work.ANALYSES.get(tmp_path).wait()
    app.run()

    assert "The disk is full" in shown(app)
    assert "the study keeps its lens, pico" in shown(app)
    assert app.text_area[0].value == "illness: colds"
    assert al.load(tmp_path).lens.name == "pico"
