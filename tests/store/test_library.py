"""Listing, renaming, deleting and restoring studies."""

import shutil

import pytest

import aspectlens as al
from aspectlens.store import library
from aspectlens.store.folder import writing


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    al.analyze(["Zinc for 60 students with colds."]).save(folder := tmp_path_factory.mktemp("one"))
    return folder


@pytest.fixture
def make(original, tmp_path, monkeypatch):
    monkeypatch.setenv(library.HOME_VARIABLE, str(tmp_path / "home"))

    def make(name, folder=None):
        folder = shutil.copytree(original, folder or library.new_folder(name), dirs_exist_ok=True)
        library.rename(folder, name)
        library.remember(folder)
        return folder

    return make


def names(query="", **options):
    return sorted(study.name for study in library.matching(library.listings(**options), query))


def test_studies_are_found_by_name_lens_and_aspect_and_a_damaged_one_is_listed(make):
    make("Zinc trials"), make("Honey trials")
    (damaged := make("Broken")).joinpath("manifest.json").write_text("{")

    assert names("TRIALS zin") == ["Zinc trials"]
    assert names("pico outcome") == ["Honey trials", "Zinc trials"]
    assert names("broken") == [damaged.name]


def test_a_deleted_study_goes_on_taking_decisions_and_is_restored_with_them(make):
    study = al.load(folder := make("Zinc"))

    library.delete(folder)
    study.mark({"0": "keep"})
    assert (names(), names(deleted=True)) == ([], ["Zinc"])
    library.restore(folder)

    assert (names(), names(deleted=True)) == (["Zinc"], [])
    assert al.load(folder).marks()["mark"].tolist() == ["keep"]


def test_only_a_deleted_and_idle_study_is_erased_and_never_the_users_own_files(make, monkeypatch):
    monkeypatch.setattr("aspectlens.store.folder._LOCK_WAIT_SECONDS", 0)
    folder, plain = make("Zinc"), make("Honey")
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(al.InputError, match="Delete it first"):
        library.delete_for_good(folder)
    library.delete(folder), library.delete(plain)
    with writing(folder), pytest.raises(al.InputError, match="Another job"):
        library.delete_for_good(folder)
    assert len(al.load(folder)) == 1

    library.delete_for_good(folder), library.delete_for_good(plain)

    assert [path.name for path in folder.iterdir()] == ["notes.txt"]
    assert not plain.exists()
    assert names() == names(deleted=True) == []


@pytest.mark.parametrize("linked", [False, True])
def test_a_folder_elsewhere_is_only_forgotten(make, tmp_path, linked):
    folder = named = make("Mine", tmp_path / "mine")
    if linked:
        library.studies_folder().mkdir()
        (named := library.studies_folder() / "link").symlink_to(folder)

    library.delete(named)
    library.delete_for_good(named)

    assert names() == names(deleted=True) == []
    assert al.load(folder).name == "Mine"


def test_the_commands_take_a_folder_or_a_name_that_only_one_study_has(make, run_here):
    first, _ = make("Zinc"), make("Zinc")
    assert "2 studies are named" in run_here("delete", "Zinc").stderr
    assert "needs a name" in run_here("rename", first, " ").stderr

    run_here("rename", first, "Colds")
    assert "deleted study" in run_here("delete", "Colds", "--for-good").stderr
    run_here("delete", "Colds")
    assert "Colds" not in run_here("list").stdout
    assert f"Colds  (1 record · pico)\n    {first}" in run_here("list", "--deleted").stdout
    run_here("restore", "Colds")
    assert run_here("list", "colds").stdout.endswith("Studies: 1\n")

    run_here("delete", "Colds"), run_here("delete", "Colds", "--for-good")
    assert not first.exists()
