"""The rules on their own. All the texts are fictional and model-written."""

import re

import pytest

from aspectlens.features.characteristics.design import design_of
from aspectlens.features.characteristics.links import first_surname
from aspectlens.features.characteristics.participants import participants_of
from aspectlens.features.characteristics.phrases import clean_phrases
from aspectlens.features.characteristics.reading import read_record
from aspectlens.features.characteristics.report import Report

ASPECTS = {"P": "population", "I": "intervention", "O": "outcome"}
MARKED = re.compile(r"\[([PIO]) (.*?)\]")


def unmarked(marked):
    """The text and the highlights of a text with marks such as "[I aspirin]"."""
    places, text = [], marked
    while match := MARKED.search(text):
        places.append((ASPECTS[match[1]], match.start(), match.start() + len(match[2])))
        text = text[: match.start()] + match[2] + text[match.end() :]
    return text, places


def read(title, text):
    (title, in_title), (text, in_text) = unmarked(title), unmarked(text)
    highlights = [(aspect, "title", start, end) for aspect, start, end in in_title]
    highlights += [(aspect, "text", start, end) for aspect, start, end in in_text]
    reading = read_record(Report(title, text), highlights)
    return {name: [one.text for one in cell] for name, cell in reading._asdict().items()}


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Two hundred and fifty-one women were enrolled.", "251"),
        ("We screened 1,332 women and randomly assigned 1,093 women to two diets.", "1093"),
        ("Of 500 patients screened, 240 were randomized and 231 completed the trial.", "240"),
        ("Adults were randomized to yoga (n = 52) or rest (n\u2009=\u200949).", "101"),
        ("Rowers were randomly divided into three groups (n = 12 each).", "36"),
        ("Patients (n = 90) were randomized to tea (n = 60) or water (n = 30).", "90"),
        ("Between 1999 and 2003 patients aged 65 years took 20 mg for 12 weeks.", None),
        ("Gout affects 9 million people and 300 patients in every town.", None),
    ],
)
def test_participants_are_those_randomized(text, count):
    found = participants_of(Report("A title", text))

    assert (found and found.text) == count


@pytest.mark.parametrize(
    ("title", "text", "design"),
    [
        ("Tea for gout", "Patients were randomly assigned to tea or water.", "randomized trial"),
        (
            "Tea for gout",
            "Randomized trials are few. We did a case-control study.",
            "case-control study",
        ),
        ("Tea for gout", "We surveyed 90 randomly selected adults.", "cross-sectional study"),
        ("Tea for gout: a non-randomized trial", "", "non-randomized trial"),
        ("Tea for gout: a meta-analysis of randomized trials", "", "meta-analysis"),
        ("Tea for gout", "Ninety adults will be randomized to tea or water.", "protocol"),
        ("Tea for gout in rats", "They were randomized to tea or water.", "animal study"),
        ("Tea for gout: the CATS randomized trial", "", "randomized trial"),
        ("Tea for gout", "Tea is pleasant.", None),
    ],
)
def test_the_design_is_the_reports_own(title, text, design):
    found = design_of(Report(title, text))

    assert (found and found.text) == design


@pytest.mark.parametrize(
    ("types", "headings", "design"),
    [
        ("Journal Article; Randomized Controlled Trial", "", "randomized trial"),
        ("Review", "Randomized Controlled Trials as Topic", "review"),
        ("Journal Article", "Humans; *Case-Control Studies", "case-control study"),
        ("Journal Article", "Animals; Gout/therapy", "animal study"),
        ("Journal Article", "Animals; Humans", "cohort study"),
    ],
)
def test_a_records_indexing_outranks_its_words(types, headings, design):
    assert design_of(Report("Tea in a cohort", ""), types, headings).text == design


@pytest.mark.parametrize(
    ("marked", "phrases"),
    [
        (
            "The [O incidence of dry cough, and quality of life] rose.",
            ["dry cough", "quality of life"],
        ),
        (
            "We measured left ventricular [O ejection] fraction.",
            ["left ventricular ejection fraction"],
        ),
        (
            "[O Systolic and diastolic blood pressure] fell.",
            ["systolic and diastolic blood pressure"],
        ),
        ("The [O rates] were alike.", []),
        (
            "They took [I 10 mg quinapril once daily or captopril (n] = 9).",
            ["quinapril", "captopril"],
        ),
        ("We gave the [I converting enzyme (ACE) inhibitor trandolapril].", ["trandolapril"]),
        ("We gave [I enalapril therapy or music therapy].", ["enalapril", "music therapy"]),
    ],
)
def test_a_highlight_becomes_whole_noun_phrases(marked, phrases):
    text, [(aspect, start, end)] = unmarked(marked)
    found = clean_phrases(text, start, end, aspect)

    assert [one.text for one in found] == phrases
    assert [text[one.start : one.end].lower() for one in found] == phrases


def test_arms_and_outcomes_leave_out_the_background_and_the_run_in():
    cells = read(
        "[I Losartan] versus [I captopril] in [P heart failure]",
        "[I Digoxin] prevents [O stroke]. After a [I placebo] run-in, [P 80 elderly patients with "
        "chronic heart failure (CHF) (mean age 71)] were randomized to [I captopril] or "
        "[I losartan], in addition to [I diuretics]. The primary outcome was [O peak oxygen "
        "uptake (POU)]. [O POU] rose more with [I losartan] (p = 0.01), and [O cough] was rarer.",
    )

    assert cells == {
        "design": ["randomized trial"],
        "participants": ["80"],
        "population": ["elderly patients with chronic heart failure"],
        "intervention": ["losartan"],
        "comparator": ["captopril"],
        "outcomes": ["peak oxygen uptake", "cough"],
    }


def test_with_a_placebo_every_drug_is_an_intervention():
    cells = read(
        "A title",
        "Adults were randomized to [I zinc], [I honey] or placebo. [I Zinc] "
        "and [I honey] shortened colds (p = 0.01).",
    )

    assert (cells["intervention"], cells["comparator"]) == (["zinc", "honey"], ["placebo"])


@pytest.mark.parametrize(
    ("authors", "surname"),
    [
        ("Van Berg, W H; Example, K", "Van Berg"),
        ("Example K, Other HH", "Example"),
        ("C G Sample; K Example", "Sample"),
        ("J.-P. O'Neill", "O'Neill"),
        ("Kim Example; Pat Other", "Example"),
        ("Wim H van Berg", "van Berg"),
        ("The DEMO Study Group", "The DEMO Study Group"),
        ("", ""),
    ],
)
def test_a_study_goes_by_its_first_authors_surname(authors, surname):
    assert first_surname(authors) == surname
