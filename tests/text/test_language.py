import random

from aspectlens.text.grammar import language_of
from aspectlens.text.language import notable_share_not_english, share_not_english

TERSE = [
    *("Great!", "5/5", "😀", "Two Stars", "premium quality", "work well for me", "ditto ditto"),
    *("gr8 fone", "luv it", "gud servis", "staf rood, rom durty", "brekfast waz kold", "perfecto"),
    *("De novo β-blocker use", "Chilli con carne, crème brûlée", "tacos al pastor", "\ud83d"),
]
FOREIGN = [
    "Das Essen war sehr gut und billig",
    "Le service est très lent",
    "房间很干净，服务很好",
    "Очень вкусно и недорого",
]


def test_short_or_misspelt_english_is_never_taken_for_foreign():
    assert [text for text in TERSE if share_not_english([text])] == []
    assert share_not_english([]) == 0


def test_the_share_is_of_distinct_texts_with_words():
    assert share_not_english([*FOREIGN, "", " ", *["The soup was cold"] * 9]) == 0.8


def test_the_share_does_not_depend_on_the_order():
    texts = [f"Das Zimmer {n} war leider nicht sauber" for n in range(200)]
    texts += [f"Room {n} was sadly not very clean" for n in range(600)]

    shares = {share_not_english(random.Random(seed).sample(texts, 800)) for seed in range(3)}

    assert len(shares) == 1
    assert 0.2 < shares.pop() < 0.3


def test_only_a_notable_share_is_told_and_plain_english_needs_no_model(monkeypatch):
    plain = [f"The soup was cold and we had to wait for {n} minutes" for n in range(17)]

    assert notable_share_not_english([*plain[:16], *FOREIGN]) == 0.2
    assert notable_share_not_english([*TERSE, *FOREIGN[:2]]) == 0
    assert notable_share_not_english([]) == 0
    monkeypatch.delattr("aspectlens.text.language._identifier")
    assert notable_share_not_english([*plain, *FOREIGN]) == 0


def test_a_text_is_given_the_nearest_language_that_has_a_grammar():
    texts = ["The room was small", *FOREIGN[:3], "L'habitació era molt neta i els llits còmodes"]

    assert list(map(language_of, texts[:4])) == ["en", "de", "fr", "zh"]
    assert language_of(texts[4]) in ("es", "fr", "it")
