"""Applying another lens to a study, and returning to the one before."""

import shutil

import pandas as pd
import pytest

import aspectlens as al
from aspectlens import pipeline
from aspectlens.corpus import as_corpus
from aspectlens.pipeline.jobs import add_into, apply_lens, return_to_version
from aspectlens.store import library
from aspectlens.store.updates import delete_version
from aspectlens.store.versions import versions
from tests.paths import ROOT

STORED = sorted(path.parent for path in (ROOT / "tests").glob("*/stored/**/manifest.json"))


@pytest.fixture(scope="module")
def original(demo_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    al.analyze(pd.read_csv(demo_file)[:6]).save(folder)
    add_into(folder, as_corpus(["Zinc for 60 students with colds."]))
    study = al.load(folder)
    study.mark({"demo-01": "keep"})
    study.correct("demo-01", 12, 35, "population")
    study.tag_connectives()
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "study")


@pytest.fixture(scope="module")
def paper():
    return al.Lens.load("paper")


def numbers(folder):
    return [(version.number, version.is_present) for version in versions(folder)]


def test_a_new_version_has_the_users_work_and_the_first_comes_back_whole(
    folder, paper, assert_same_study
):
    first = al.load(folder)
    library.rename(folder, "Trials")

    assert apply_lens(folder, paper) == 2
    second = al.load(folder)
    assert (second.name, second.lens.name) == ("Trials", "paper")
    assert second.new_ids == first.new_ids != []
    assert second.has_connectives
    second.mark({"demo-02": "drop"})
    return_to_version(folder, 1)

    assert_same_study(al.load(folder), first)
    assert al.load(folder).corrected_ids == ["demo-01"]
    assert al.load(folder).marks()["mark"].tolist() == ["keep", "drop"]
    assert numbers(folder) == [(1, True), (2, False)]
    assert apply_lens(folder, paper) == 3


def test_an_earlier_version_reads_the_records_that_were_added_since(folder, paper):
    more = as_corpus(["Honey reduced cough in 80 children."])
    expected = al.load(folder).add(more).spans()
    apply_lens(folder, paper)
    add_into(folder, more)

    return_to_version(folder, 1)

    assert al.load(folder).spans().equals(expected)


def test_a_stopped_version_changes_nothing_and_is_resumed(
    folder, paper, monkeypatch, assert_same_study
):
    def stop_after_a_shard(stage, done, total):
        if (stage, done) == ("Reading the texts", 4):
            raise KeyboardInterrupt

    monkeypatch.setattr(pipeline, "SHARD_SIZE", 4)
    first, read = al.load(folder), []
    with pytest.raises(KeyboardInterrupt):
        apply_lens(folder, paper, stop_after_a_shard)
    assert_same_study(al.load(folder), first)
    assert numbers(folder) == [(1, True)]

    apply_lens(folder, paper, lambda stage, done, total: read.append(done))

    assert read == [4, 7]
    assert numbers(folder) == [(1, False), (2, True)]


def test_a_study_opened_before_keeps_its_decisions_and_undoes_no_version_or_name(folder, paper):
    before = al.load(folder)
    apply_lens(folder, paper)
    library.rename(folder, "Trials")

    before.mark({"demo-03": "drop"})
    before.save(folder)

    after = al.load(folder)
    assert (after.name, after.lens.name) == ("Trials", "paper")
    assert after.marks()["mark"].tolist() == ["keep", "drop"]
    return_to_version(folder, 1)
    assert al.load(folder).lens == before.lens


def test_deleting_a_version_frees_its_files_and_spares_the_present_one(folder, paper):
    apply_lens(folder, paper)
    with pytest.raises(al.InputError, match="is the present one"):
        delete_version(folder, 2)
    with pytest.raises(al.InputError, match=r"no version 7\. It has: 1, 2"):
        return_to_version(folder, 7)

    delete_version(folder, 1)

    assert len(list(folder.glob("data/lens-*"))) == 1
    assert al.load(folder).marks()["mark"].tolist() == ["keep"]


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.name)
def test_a_released_study_is_listed_and_returned_to(stored, paper, tmp_path, assert_same_study):
    folder = shutil.copytree(stored, tmp_path / "study")
    library.remember(folder)
    assert library.describe(folder) in library.listings()
    first = al.load(folder)

    apply_lens(folder, paper)
    return_to_version(folder, 1)

    assert_same_study(al.load(folder), first)
    assert al.load(folder).marks().equals(first.marks())


def test_the_commands_apply_list_and_return(folder, run_here):
    assert "Saved as version 2" in run_here("apply", folder, "--lens", "paper").stdout

    lines = run_here("versions", folder, "--return-to", 1).stdout.splitlines()

    assert lines[0] == "Version 1 (present): pico lens · population, intervention, outcome"
    assert lines[1].startswith("Version 2: paper lens")
