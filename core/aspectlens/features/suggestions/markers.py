"""The function words that show how the words next to them are used."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from aspectlens.text.grammar import grammars, language_of

_TEXTS_CHECKED = 200
_NOTABLE_SHARE = 0.1

# For each language: the words that point at something, the articles, and any linking words beyond
# the verbs of its grammar. Chinese and Japanese link a subject to its verdict without a verb.
_OTHER_LANGUAGES = {
    "de": ("dieser diese dieses diesem diesen mein meine", "der die das den dem ein eine im", ""),
    "es": ("este esta estos estas ese esa mi mis", "el la los las un una del al", ""),
    "fr": ("ce cet cette ces mon ma mes", "le la les l un une du au", ""),
    "it": ("questo questa quest questi mio mia", "il lo la l i gli le un una del della", ""),
    "pt": ("este esta esse essa neste meu minha", "o a os as um uma do da", ""),
    "nl": ("dit deze mijn", "de het een", ""),
    "zh": ("这家 这个 这款 这 我的", "的", "很 非常 太 也很 都很"),
    "ja": ("この 私の", "の", "は が も"),
}


@dataclass(frozen=True)
class Markers:
    """Each is a set of lower-case words."""

    pointers: frozenset[str]  # before the purchase: "this", "my"
    articles: frozenset[str]  # before any noun
    links: frozenset[str]  # between a noun and the verdict on it
    degrees: frozenset[str]  # before a word that describes
    others: frozenset[str]  # words without content, besides the English ones


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_COPULAS = "is are was were isn aren wasn weren"
ENGLISH = Markers(
    pointers=_set("this these those my other another"),
    articles=_set("the a an its their your our no"),
    links=_set(f"{_COPULAS} seems seem seemed feels felt works looks looked"),
    degrees=_set(f"{_COPULAS} s very too so really quite extremely super"),
    others=frozenset(),
)


def markers_for(texts: Sequence[str]) -> Markers:
    """The markers of English and of every other language that many of these texts are in."""
    checked = texts[:_TEXTS_CHECKED]
    markers = ENGLISH
    for code, count in Counter(map(language_of, checked)).items():
        if code in _OTHER_LANGUAGES and count >= _NOTABLE_SHARE * len(checked):
            pointers, articles, links = map(_set, _OTHER_LANGUAGES[code])
            grammar = grammars()[code]
            markers = Markers(
                pointers=markers.pointers | pointers,
                articles=markers.articles | articles,
                links=markers.links | links | grammar.verbs,
                degrees=markers.degrees | grammar.intensifiers | grammar.verbs,
                others=markers.others | grammar.function_words | pointers | articles,
            )
    return markers
