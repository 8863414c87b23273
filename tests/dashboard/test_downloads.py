import io
import re

import pandas as pd

from tests.dashboard.studies import route


def test_downloads_say_which_texts_they_hold(open_tab, reviews):
    dashboard = open_tab(route("matrix", reviews))
    dashboard.type("Search", "waiter")
    dashboard.choose("Split by", "branch")
    said = f"{dashboard.count()} of 150 texts. Filter: search for “waiter”."
    names = []
    dashboard.page.on("download", lambda file: names.append(file.suggested_filename))

    figure = dashboard.download("Figure as SVG").decode()
    table = pd.read_csv(io.BytesIO(dashboard.download("Table as CSV")))

    assert said in figure
    assert "Wilson" not in figure
    assert set(table["filter"]) == {said}
    assert dashboard.download("Figure in full").startswith(b"%PDF")
    assert re.fullmatch(r"reviews\d*-matrix-aspect-by-branch-waiter-\d+-of-150\.svg", names[0])
