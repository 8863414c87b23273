import copy
import re
from dataclasses import replace
from unittest import mock

import pandas as pd
import pytest
from matplotlib.text import Text

import aspectlens as al
from aspectlens.export.report import report_html
from aspectlens.export.scope import ExportScope
from aspectlens.features.overview import overview, results
from aspectlens.features.overview.brief import brief_figure
from aspectlens.features.overview.markup import overview_html
from aspectlens.features.overview.parts import Name, Number, Quote, Section, Subject, plainly
from aspectlens.store import StudyStore
from aspectlens.study import store_of
from tests.features.overview.diners import SLOW
from tests.figures.legibility import faults


def by_aspect(study, ids=None, selection=""):
    return overview(store_of(study), ids, selection, has_themes=False)


def numbers_in(sentence):
    return [piece for piece in sentence if isinstance(piece, Number)]


def test_it_leads_with_what_was_planted(planted):
    found = by_aspect(planted())

    assert [(one.label, one.name) for one in found.headlines] == [
        ("Most complained about", "price"),
        ("Costliest complaint", "service"),
        ("Most praised", "food"),
        ("Surging complaint", "service"),
    ]
    assert found.headlines[1].detail[0].value == pytest.approx(-2, abs=0.15)
    assert plainly(found.standouts.lines[0]).startswith("Quay: complaints about price in ")
    assert len(found.changes.lines) == 1


def test_each_number_keeps_the_texts_that_it_counts(planted):
    study = planted()
    found, table = by_aspect(study), study.table.set_index("id")
    dear, slow = (table["text"].str.contains(word) for word in ("Dear", "Slow"))
    quay, third = table["branch"] == "Quay", pd.Series(range(600), table.index) // 200
    price, (early, late) = found.aspects[0].points[0], numbers_in(found.changes.lines[0])
    own, size, rest = numbers_in(found.standouts.lines[0])

    for number, texts, out_of in [
        (price.texts, dear, 1),
        (price.share, dear, 600),
        (early, slow & (third == 0), 200),
        (late, slow & (third == 2), 200),
        (own, dear & quay, 200),
        (size, quay, 1),
        (rest, dear & ~quay, 400),
    ]:
        assert number in found.numbers
        assert number.ids == table.index[texts].tolist()
        assert number.value == pytest.approx(texts.sum() / out_of)
    places = re.findall(r'"number" data-value="(\d+)">([^<]+)<', overview_html(found, numbers=True))
    assert len(places) > 20
    assert all(found.numbers[int(place)].shown == shown for place, shown in places)


def test_a_filter_is_stated_and_counted(planted):
    study = planted()
    quay = study.filter(where={"branch": "Quay"})

    found = by_aspect(study, quay, "branch is Quay")

    assert re.fullmatch(r"200 of 600 texts, .* Filter: branch is Quay\.", plainly(found.scope))
    assert all(set(point.share.ids) <= set(quay) for point in found.listed)
    assert "nothing to compare" in found.standouts.note


@pytest.mark.parametrize(
    ("column", "line"), [("rating", "no ratings"), ("date", "no dates"), ("branch", "no branches")]
)
def test_a_missing_column_gets_one_line(planted, column, line):
    found = by_aspect(planted(without=[column]))

    assert str(found).count(line) == overview_html(found).count(line) == 1
    assert ("Stars" in str(found)) == (column != "rating")
    assert line not in str(by_aspect(planted()))


def test_a_tiny_study_says_so_and_quotes_its_aspects(reviews):
    found = by_aspect(reviews)

    assert "so few texts" in found.warnings[0]
    assert [point.quote.text for point in found.aspects[0].points] == ["Burnt toast", "rude man"]


def test_an_unfinished_analysis_gives_its_aspects_so_far_but_no_changes(planted):
    state = store_of(planted()).state
    first = replace(state, annotations=next(state.annotations.split(450)))

    found = by_aspect(al.Study(StudyStore(first)))

    assert "150 more records" in found.warnings[0]
    assert max(map(int, found.aspects[0].points[0].texts.ids)) < 450
    assert found.changes == Section("What changed", [], mock.ANY)


def test_an_audit_corrects_and_ranks_the_whole_studys_shares_only(planted):
    study = planted()
    assert plainly(by_aspect(study).audit).startswith("Not audited")
    sample = study.audit_sample(100)
    slow = [one for one in sample if "Slow" in study.record(one)["text"]]
    study.record_audit({one: {"service": "negative"} if one in slow else {} for one in sample})

    found, part = by_aspect(study), by_aspect(study, study.filter()[:300])

    first, estimates = (
        found.aspects[0].points[0],
        study.estimates().set_index(["aspect", "sentiment"]),
    )
    assert plainly(found.audit).startswith("Audited. A check of 100 texts")
    assert found.headlines[0].name == "service"  # The audit bore out no complaint about price.
    assert first.share.value == estimates.loc[("service", "negative"), "share"]
    assert set(first.share.ids) == set(slow)
    assert plainly(part.audit).startswith("Not corrected for this filter")
    assert not any(point.interval for point in part.listed)


def test_other_lenses_and_no_texts_are_refused(marked_study, reviews):
    with pytest.raises(al.InputError, match="finds no complaints and praise"):
        marked_study(["[food:Soup]"], ["food"], []).overview()
    with pytest.raises(al.InputError, match="no text"):
        by_aspect(reviews, [])


def test_a_theme_has_its_texts_and_a_real_quote(diners):
    point = diners.overview().themes[0].points[0]

    _, text_id, field, start, end = point.quote
    assert point.texts.ids == diners.filter("slow")
    assert diners.record(text_id)[field][start:end] == point.quote.text
    assert point.quote.text in SLOW


def test_a_large_study_stores_its_tests_until_an_edit_outdates_them(diners, tmp_path, monkeypatch):
    monkeypatch.setattr(results, "FEWEST_TO_KEEP", 11)
    copy.copy(diners).save(tmp_path)
    first = str(al.load(tmp_path).overview())

    with mock.patch.object(results, "drivers", wraps=results.drivers) as regressions:
        again = al.load(tmp_path)
        assert str(again.overview()) == first
        assert not regressions.called
        again.set_duplicate("1", "0")
        monkeypatch.setattr(results, "FEWEST_TO_KEEP", 10)
        again.overview()
        assert regressions.called


def test_the_fullest_brief_fits_one_a4_page(planted):
    usual, long = by_aspect(planted()), "Wide words $x_1$ \ue000 " * 25
    point = replace(usual.aspects[0].points[0], interval="(10–20)", quote=None)
    aspect = replace(point, subject=Subject(long, "negative"))
    quote = Quote(long, "0", "text", 0, 1)
    theme = replace(point, subject=Subject(long, "negative", long), quote=quote, tag="surging")
    section = Section("Items", [(Name(long), long)] * 3, long)
    fullest = replace(
        usual,
        name=long,
        scope=(long,),
        warnings=[long],
        audit=(long, long),
        headlines=[replace(one, name=long, detail=(long,)) for one in usual.headlines],
        themes=[replace(usual.aspects[0], points=[theme] * 5)] * 2,
        aspects=[replace(usual.aspects[0], points=[aspect] * 8, note="Not shown.")] * 2,
        changes=section,
        standouts=section,
    )

    for found in (usual, fullest):
        assert [fault for fault in faults(brief_figure(found)) if fault[0] != "size"] == []
    printed = " ".join(text.get_text() for text in brief_figure(usual).findobj(Text))
    assert all(number.shown in printed for number in usual.numbers)
    pdf = usual.to_pdf()
    assert re.findall(rb"/MediaBox \[ 0 0 (\d+)\S* (\d+)", pdf) == [(b"595", b"841")]


def test_the_command_prints_and_saves_it(diners, run_here, tmp_path):
    al.analyze(diners, al.Lens.load("restaurant")).save(folder := tmp_path / "cafe")
    study = al.load(folder)

    ran = run_here("overview", folder, "--where", "branch=Quay", "--out", tmp_path / "brief.pdf")

    found = study.overview(ids=study.filter(where={"branch": "Quay"}), selection="branch is Quay")
    assert ran.stdout.startswith(str(found))
    assert (tmp_path / "brief.pdf").read_bytes() == found.to_pdf()
    assert "No text passes" in run_here("overview", folder, "--where", "branch=Key").stderr
    assert "names no value" in run_here("overview", folder, "--where", "branch").stderr


def test_a_number_in_the_report_lists_its_texts(diners, browser):
    scope = ExportScope.of(diners, diners.filter()[1:], 5, selection="<i>all but one</i>")
    with browser.new_page() as page:
        problems = []
        page.on("console", lambda message: problems.append(message.text))
        page.set_content(report_html(scope, "Methods.", []).decode())

        page.locator("#brief table [data-action=number]").first.click()

        listed = [line.split(" · ")[0] for line in page.locator(".details").all_inner_texts()]
        assert listed == diners.filter("slow")[1:]
        assert "Filter: <i>all but one</i>." in page.inner_text("#brief")
        page.get_by_role("button", name="Show all texts").click()
        assert page.inner_text("#found") == "10 of 10 texts"
    assert problems == []
