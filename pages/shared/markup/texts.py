"""Highlighted texts and their phrases as HTML."""

from collections.abc import Mapping, Sequence

from aspectlens.display.html import aspect_key, columns, phrase_chips
from aspectlens.features.highlights import distinct_phrases, without_repeats
from aspectlens.features.highlights.shading import sectioned_html
from aspectlens.study import Study, view_of

_PHRASES_BESIDE_A_TEXT = 40

Phrases = Mapping[str, Sequence[str]]
Notes = Mapping[int, str] | None  # labels for places in the text, by offset


def phrases_of(study: Study, ids: Sequence[str]) -> dict[str, dict[str, list[str]]]:
    """Per text and aspect, the distinct phrases in reading order."""
    found: dict[str, dict[str, list[str]]] = {i: {a: [] for a in study.aspects} for i in ids}
    for text_id, aspect, phrase in study.spans(ids=ids)[["id", "aspect", "text"]].to_numpy():
        found[text_id][aspect].append(phrase)
    return {i: {a: distinct_phrases(p) for a, p in own.items()} for i, own in found.items()}


def phrase_list(study: Study, phrases: Phrases, most: int = _PHRASES_BESIDE_A_TEXT) -> str:
    sections = (
        f"<section><h3>{aspect_key(study.aspects, aspect)}</h3>"
        f"{phrase_chips(study.aspects, aspect, without_repeats(found), most=most)}</section>"
        for aspect, found in phrases.items()
    )
    return f'<div class="al-phrases">{"".join(sections)}</div>'


def overlaid(study: Study, id: str, window: int, notes: Notes = None) -> str:
    """The text with every aspect shaded, and its phrases beside it."""
    text = sectioned_html(view_of(study), id, window=window, notes=notes)
    phrases = phrase_list(study, phrases_of(study, [id])[id])
    return f'<div class="al-reader"><div>{text}</div>{phrases}</div>'


def side_by_side(study: Study, id: str, window: int, notes: Notes = None) -> str:
    """The text once for each aspect, with that aspect's phrases beneath."""
    return columns(
        [
            f"<div>{aspect_key(study.aspects, aspect)}</div>"
            f"{sectioned_html(view_of(study), id, aspects=[aspect], window=window, notes=notes)}"
            '<p class="al-phrases"><br>'
            f"{phrase_chips(study.aspects, aspect, without_repeats(phrases))}</p>"
            for aspect, phrases in phrases_of(study, [id])[id].items()
        ]
    )
