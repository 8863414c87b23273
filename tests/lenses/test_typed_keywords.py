"""The form in which the Lens page shows and reads keywords."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectlens.lenses.keywords.definition import format_keywords, parse_keywords

AWKWARD = st.text('ab :;,"\\\n：、', min_size=1, max_size=8).map(str.strip).filter(bool)


@given(st.dictionaries(AWKWARD, st.lists(AWKWARD, min_size=1, max_size=3), max_size=3))
def test_any_names_and_keywords_come_back_from_the_form(groups):
    assert parse_keywords(format_keywords(groups)) == groups


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("price: value: cost, cheap", {"price: value": ["cost", "cheap"]}),
        ('"price: value": cost', {"price: value": ["cost"]}),
        ("time: 10:30, late", {"time": ["10:30", "late"]}),
        ('size: 12" pizza; 9" base: thin', {"size": ['12" pizza'], '9" base': ["thin"]}),
        ('look, feel: "red, white", soft', {"look, feel": ["red, white", "soft"]}),
    ],
)
def test_separators_inside_a_name_or_a_keyword(typed, meant):
    assert parse_keywords(typed) == meant
