import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from aspectlens.text import tokens
from aspectlens.text.tokens import load_tokenizer

MARKS = [*".,!?()'\"-:;/…”$8Aa", "...", "word", "U.S", "5km", "www.example.com", ":)", "e.g."]
PARTS = st.sampled_from(MARKS) | st.sampled_from(sorted(load_tokenizer().exceptions))


@pytest.fixture(scope="module")
def reference():
    return spacy.blank("en").tokenizer


def test_marks_are_split_off_and_exceptions_are_kept():
    assert load_tokenizer()("(e.g.,") == ["(", "e.g.", ","]
    assert load_tokenizer()("good.Don't:)") == ["good", ".", "Don't", ":)"]


@given(chunk=st.lists(PARTS, min_size=1, max_size=6).map("".join))
def test_a_chunk_has_the_tokens_that_spacy_gives_it(reference, chunk):
    assert load_tokenizer()(chunk) == [token.text for token in reference(chunk)]


def test_the_rules_are_kept_between_runs_and_a_damaged_copy_is_replaced(monkeypatch, tmp_path):
    monkeypatch.setattr(tokens, "user_cache_path", lambda name: tmp_path)
    load = load_tokenizer.__wrapped__
    first = load()
    (kept,) = tmp_path.iterdir()
    kept.write_bytes(kept.read_bytes()[:99])

    assert load() == first
    monkeypatch.setattr(spacy, "blank", lambda language: pytest.fail("spaCy was asked again."))
    assert load() == first


def test_the_rules_need_no_cache(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setattr(tokens, "user_cache_path", lambda name: tmp_path / "file")

    assert load_tokenizer.__wrapped__() == load_tokenizer()
