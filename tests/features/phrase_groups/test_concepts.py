import pytest

import aspectlens as al
from aspectlens.features import concepts, phrase_groups
from aspectlens.pipeline.jobs import analyze_into
from aspectlens.store.log import GROUP_EDITS
from aspectlens.study import store_of


@pytest.fixture
def naming(marked_study):
    """A study in which each text highlights one of the phrases."""
    return lambda aspect, *phrases: marked_study([f"On [{aspect}:{one}]." for one in phrases])


def column(study, aspect, name):
    found = study.phrase_groups(aspect)
    return dict(zip(found["text"], found[name], strict=True))


@pytest.mark.parametrize(
    ("aspect", "phrases"),
    [
        ("intervention", ["paracetamol", "acetaminophen", "Tylenol", "oral Panadol 500 mg"]),
        ("intervention", ["enalapril", "MK-421", "enalapril maleate"]),
        ("intervention", ["candesartan", "candesartan cilexetil tablets"]),
        ("intervention", ["zofenopril", "zofenopril (Bifril)", "Bifril"]),
        ("outcome", ["heart attack", "myocardial infarction"]),
        ("outcome", ["kidney volume", "renal volumes"]),
        ("outcome", ["healing", "healing rates"]),
        ("outcome", ["hypertension", "high blood pressure"]),
        ("outcome", ["breast cancer", "cancer of the breast"]),
    ],
)
def test_synonyms_and_brands_join(naming, aspect, phrases):
    groups = column(naming(aspect, *phrases), aspect, "group")

    assert list(groups) == phrases
    assert len(set(groups.values())) == 1


def test_different_things_stay_apart(naming):
    drugs = ["enalapril", "ramipril", "zofenopril", "omeprazole", "esomeprazole", "vitamin B 6"]
    drugs += [
        "vitamin B 12",
        "insulin",
        "insulin glargine",
        "interferon beta-1a",
        "interferon beta-1b",
    ]
    outcomes = ["diabetes"] * 9 + ["type 1 diabetes", "diabetes mellitus type 2", "hypoglycemia"]
    outcomes += ["hyperglycemia", "hypertension", "hypotension", "pulmonary hypertension"]
    outcomes += ["symptoms"] * 9 + ["symptom relief", "bleeding", "bleeding time"]

    for aspect, phrases in (("intervention", drugs), ("outcome", outcomes)):
        assert naming(aspect, *phrases).phrase_groups(aspect)["group"].nunique() == len(
            set(phrases)
        )


def test_a_drug_and_its_class_share_a_family(naming):
    expected = {
        "Altace": "ACE inhibitors",
        "zofenopril": "ACE inhibitors",
        "angiotensin-converting enzyme inhibition": "ACE inhibitors",
        "verapamil": "calcium channel blockers",
        "diltiazem CD": "calcium channel blockers",
        "bexagliflozin": "SGLT2 inhibitors",
        "tai chi": "exercise",
        "placebo": "",
    }

    assert column(naming("intervention", *expected), "intervention", "family") == expected


def test_survival_is_the_opposite_of_mortality(naming):
    study = naming("outcome", "deaths", "overall survival", "pain relief", "graft survival")

    assert study.phrase_groups("outcome")[["family", "opposite"]].to_numpy().tolist() == [
        ["mortality", False],
        ["mortality", True],
        ["pain", True],
        ["", False],
    ]


@pytest.mark.parametrize(
    ("aspect", "wrong", "right"),
    [
        (
            "intervention",
            ["heart failure", "blood pressure", "open", "starting", "rates", "children"],
            ["exercise", "cognitive behavioural therapy", "a leaflet", "tirzepatide", "sham"],
        ),
        (
            "outcome",
            ["ramipril", "zofenopril", "diuretics", "placebo", "open", "percentage"],
            ["insulin", "potassium", "cough", "school attendance", "surgery", "falls"],
        ),
    ],
)
def test_only_terms_of_the_right_kind_make_rows(naming, aspect, wrong, right):
    assert list(column(naming(aspect, *wrong, *right), aspect, "group")) == right


def test_other_aspects_are_grouped_by_their_words_alone(marked_study):
    phrases = ["paracetamol", "Tylenol", "open"]
    study = marked_study([f"[topic:{one}]" for one in phrases], ["topic"])

    assert study.phrase_groups("topic")["group"].tolist() == ["paracetamol", "tylenol", "open"]


def test_the_user_may_bring_back_a_term_of_the_wrong_kind(naming):
    study = naming("outcome", "morphine", "pain")

    study.rename_groups("outcome", "morphine", "morphine use")

    assert set(study.group_sizes("outcome").index) == {"morphine use", "pain"}


def test_names_do_not_depend_on_the_order_of_the_rows(naming):
    phrases = ["haemorrhage", "hemorrhage", "bleeding"]
    studies = naming("outcome", *phrases), naming("outcome", *reversed(phrases))

    assert len({study.group_sizes("outcome").index[0] for study in studies}) == 1


def test_names_that_differ_only_in_case_merge(trials):
    trials.rename_groups("intervention", "yoga", "Exercise")
    trials.rename_groups("intervention", "tai chi", "exercise")
    trials.rename_groups("outcome", "stroke", "PAIN")

    assert trials.group_sizes("intervention")["exercise"] == 2
    assert list(trials.group_sizes("outcome").index) == ["PAIN", "quality of life"]


def test_a_merged_group_has_one_family_and_each_term_its_direction(naming):
    study = naming("outcome", "mortality", "survival", "cough", "pain")

    study.rename_groups("outcome", "survival", "mortality")
    study.rename_groups("outcome", ["cough", "pain"], "complaints")

    assert list(column(study, "outcome", "family").values()) == ["mortality"] * 2 + [""] * 2
    assert list(column(study, "outcome", "opposite").values()) == [False, True, False, False]


def test_hiding_a_brand_before_synonyms_were_known_does_not_hide_the_drug(naming):
    study = naming("intervention", "paracetamol", "paracetamol", "Tylenol")
    edit = {"aspect": "intervention", "name": "", "keys": ["tylenol"], "heads": ["tylenol"]}

    store_of(study).decide(GROUP_EDITS, lambda _: {**edit, "summary": "hidden"})

    assert study.group_sizes("intervention").to_dict() == {"paracetamol": 2}


def test_edits_survive_a_new_analysis_in_which_other_synonyms_lead(tmp_path):
    def analyze(*drugs):
        texts = [
            f"{n} adults were randomized to {drug} or placebo." for n, drug in enumerate(drugs)
        ]
        analyze_into(tmp_path, al.corpus.as_corpus(texts), al.Lens.load("pico"), replace=True)
        return al.load(tmp_path)

    analyze("paracetamol", "ibuprofen").rename_groups("intervention", "ibuprofen", "paracetamol")

    sizes = analyze("acetaminophen", "acetaminophen", "Motrin").group_sizes("intervention")
    assert sizes.to_dict() == {"paracetamol": 3, "placebo": 3}


def test_stored_terms_are_grouped_anew_by_a_later_edition(trials, tmp_path, monkeypatch):
    monkeypatch.setattr(phrase_groups, "FEWEST_TO_KEEP", 1)
    trials.save(tmp_path)
    al.load(tmp_path).phrase_groups("outcome")
    monkeypatch.setattr(concepts, "EDITION", concepts.EDITION + 1)
    monkeypatch.delattr(phrase_groups, "find_terms")

    with pytest.raises(NameError):
        al.load(tmp_path).phrase_groups("outcome")


def test_the_rarest_terms_of_a_large_study_are_judged_by_their_last_words(naming, monkeypatch):
    monkeypatch.setattr(concepts, "_MOST_READ", 1)
    phrases = ["myocardial infarction"] * 2 + ["heart attack", "trough ramipril", "infant survival"]

    families = column(naming("outcome", *phrases), "outcome", "family")

    assert families["infant survival"] == "mortality"
    assert set(phrases) - set(families) == {"trough ramipril"}
