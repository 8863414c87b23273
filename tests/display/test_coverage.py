import io
import re

import pandas as pd
import pytest

from aspectlens.display.coverage import Coverage
from aspectlens.export.csv import to_csv
from aspectlens.figures import printed
from tests.features.matrix.conftest import marked_study as marked_study
from tests.features.matrix.conftest import reviews as reviews
from tests.figures.legibility import written

HARBOUR = Coverage.of(1_200, 50_000, "branch is Harbour")


def test_a_filtered_table_stays_a_plain_table_with_its_own_columns_first():
    table = pd.DataFrame({"id": ["a", "b"], "filter": ["paper", "metal"]})

    read = pd.read_csv(io.BytesIO(to_csv(HARBOUR.stated_in(table))))

    assert read[["id", "filter"]].equals(table)
    assert list(read) == ["id", "filter", "filter_"]
    assert set(read["filter_"]) == {"1,200 of 50,000 texts. Filter: branch is Harbour."}


def test_a_filter_that_keeps_every_text_is_none():
    table, coverage = pd.DataFrame({"id": ["a"]}), Coverage.of(9, 9, "search for “the”")

    assert coverage.stated_in(table) is table
    assert coverage.file_stem("Cafés", "map") == "cafés-map"


def test_a_files_name_has_the_filter_in_brief_unless_the_file_ignores_it():
    assert HARBOUR.file_stem("Chain", "map") == "chain-map-branch-harbour-1200-of-50000"
    assert HARBOUR.reaching("whole study").file_stem("Chain", "prisma") == "chain-prisma"


@pytest.mark.parametrize("name", ['../a\\b:c*?"<>|\0 .', "哮喘" * 200, "long words " * 99, "😀"])
def test_a_files_name_is_safe_on_every_system(name):
    stem = Coverage.of(1, 2, name).file_stem(name, "map", name)

    assert re.fullmatch(r"\w+(-\w+)*", stem)
    assert len(stem.encode()) < 200


def test_the_apis_figures_say_how_many_texts_their_ids_are(reviews):
    ids, said = ["0", "1", "3"], "3 of 5 texts. Filter: a selection of texts."

    for figure in (
        printed.matrix_figure(reviews.matrix(ids=ids)),
        printed.matrix_figure(reviews.gap_map(ids=ids)),
        printed.trend_figure(reviews.matrix("date", ids=ids)),
        printed.words_figure(reviews, reviews.top_words(ids=ids), ids=ids),
        reviews.matplotlib.words(ids=iter(ids)),
        reviews.matplotlib.map("food", ids=ids),
    ):
        assert said in written(figure)
    assert reviews.plotly.map("food", ids=ids).layout.title.text == said
    assert reviews.plotly.words("food", ids=ids).layout.title.text == said
    assert "filter" not in " ".join(written(reviews.matplotlib.matrix())).lower()


def test_a_commands_table_states_its_search(reviews, run_here, tmp_path):
    reviews.save(tmp_path / "study")

    for name, options in (("all", []), ("some", ["--search", "we"])):
        done = run_here("trends", tmp_path / "study", "--out", tmp_path / name, *options)

    every, some = (pd.read_csv(tmp_path / name) for name in ("all", "some"))
    assert list(some) == [*every, "filter"]
    assert set(some["filter"]) == {"2 of 5 texts. Filter: search for “we”."}
    assert done.stdout.startswith("2 of 5 texts.")
