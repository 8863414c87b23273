import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectlens.corpus.column_types import guess_type
from aspectlens.corpus.conversion import TYPES, convert, in_natural_order
from aspectlens.corpus.dates import DateOrder

ONE_TO_20 = [*range(1, 21)] * 3
SCATTERED = [3, 7, 7, 12, 40, 41, 120] * 4


def cells(values):
    return pd.Series([str(value) for value in values], dtype="str")


def read(values, type):
    return convert(cells(values), type, DateOrder())


@pytest.mark.parametrize(
    ("type", "names", "values"),
    [
        ("category", "branch, Filiale, loc, storeID, Store No., store #", ONE_TO_20),
        ("category", "store number, branch_id, price code, age group, till no", SCATTERED),
        ("category", "postcode, Post code, zip, anything", [10115, 80331, 20095] * 9),
        ("category", "postcode, Post code", range(10_000, 10_100)),
        ("category", "anything", ["007", "012", "100"]),
        ("category", "verified", [0, 1, 1]),
        ("category", "age, price", ["18-24", "25-34", "$$"]),
        ("category", "build", ["1.2.10", "1.3.11"]),
        ("category", "visit date", ["01/02/2024", "03/04/2024"]),
        ("number", "age, price, food rating, week, number of stores, store size", ONE_TO_20),
        ("number", "visit number, num_rooms, years at branch, customer tenure", SCATTERED),
        ("number", "year, opened", [1999, 2004, 2004, 2020]),
        ("number", "salary, Salary (USD)", [31_000, 45_000, 52_500]),
        ("number", "q1", [1, 2, 3, 4, 5]),
        ("number", "helpful", range(30)),
        ("number", "price, order value", ["£12.50", "£1,200", "n/a", ""]),
        ("number", "age", [*range(20, 40), "prefer not to say"]),
        ("date", "visited, visit date", ["2024-03-01", "2024-04-13 12:00", ""]),
        ("date", "visit date", [20240301, 20240413]),
        ("date", "month", ["Jan-24", "Feb-24"]),
        ("identifier", "pmid, DOI, PubMed ID", [10024335, 10024336]),
        ("identifier", "order id, Unnamed: 0", range(200)),
        ("identifier", "authors", [f"Roe {n}" for n in range(30)]),
    ],
)
def test_a_type_is_guessed_from_the_name_and_the_values(type, names, values):
    for name in names.split(", "):
        assert guess_type(name, cells(values)) == type, name
        assert guess_type(name, pd.Series(list(values))) == type, f"{name} in a data frame"


@pytest.mark.parametrize(
    ("written", "numbers"),
    [
        (["12.5", "1,200", "−3", "1e3"], [12.5, 1200, -3, 1000]),
        (["12,5 €", "1.200 €", "2\u00a0500 €"], [12.5, 1200, 2500]),
        (["15%", " ７ ", "0.125"], [15, 7, 0.125]),
    ],
)
def test_a_column_decides_its_own_decimal_mark(written, numbers):
    found = read(written, "number")

    assert (found.values.tolist(), found.unfit, found.doubt) == (numbers, (), "")


def test_what_had_to_be_assumed_is_said():
    assert '"1,200" is read as 1200, but it could be 1.2' in read(["1,200", "9"], "number").doubt
    assert "mix £ and €" in read(["£1", "€2"], "number").doubt


def test_dates_in_opposite_orders_keep_only_those_that_are_sure():
    found = read(["13/02/2024", "02/14/2024", "01/02/2024"], "date")

    assert found.values.dt.day.tolist()[:2] == [13, 14]
    assert (found.unfit, "opposite orders" in found.doubt) == (("01/02/2024",), True)


def test_a_value_is_shown_in_its_commonest_spelling():
    written = ["old  town", "old town ", "Old Town", "QUAY", "quay", "Quay", "7.0", "7", "7", " "]

    found = read(written, "category").values.tolist()

    assert found == [*["old town"] * 3, *["Quay"] * 3, *["7"] * 3, "(none)"]
    assert read(["aB3", "Ab3"], "identifier").values.nunique() == 2


def test_names_stand_in_the_order_of_their_numbers():
    assert in_natural_order(["Store 10", "store 2", "Arcade"]) == ["Arcade", "store 2", "Store 10"]


PIECES = [*"0129.,-/e %£\u00a0", "Quay", "quay", "2024", "n/a", "é", "e\u0301", "٣", "²", "9" * 40]
columns = st.lists(st.lists(st.sampled_from(PIECES), max_size=5).map("".join), min_size=1)


@given(columns, st.sampled_from(["x", "price", "date", "branch", "#"]), st.integers())
def test_no_reading_fails_or_depends_on_the_order_of_the_rows(written, name, seed):
    column = cells(written)
    shuffled = column.iloc[random.Random(seed).sample(range(len(column)), len(column))]

    assert guess_type(name, column) == guess_type(name, shuffled)
    for type in TYPES:
        first, second = (convert(one, type, DateOrder()) for one in (column, shuffled))
        assert first.values.equals(second.values.sort_index())
        assert (sorted(first.unfit), first.doubt) == (sorted(second.unfit), second.doubt)


@given(
    st.lists(st.integers(-(10**10), 10**10), min_size=1),
    st.sampled_from([(",", "."), (".", ","), (" ", ","), ("'", "."), ("", ".")]),
    st.sampled_from(["{}", "${}", "{} €"]),
)
def test_prices_are_read_back_in_each_convention(cents, marks, form):
    local = str.maketrans(dict(zip(",.", marks, strict=True)))
    written = [form.format(f"{one / 100:,.2f}".translate(local)) for one in cents]

    assert read(written, "number").values.tolist() == (np.array(cents) / 100).tolist()
