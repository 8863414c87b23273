"""The cards of neighbours, and the meters of a comparison, as HTML."""

import math
from collections.abc import Sequence

import pandas as pd

from aspectlens.corpus.describe import headline
from aspectlens.display.html import as_html, aspect_key, button, columns, phrase_chips
from aspectlens.features.neighbors.reasons import FAMILY, Match, Reasons
from aspectlens.study import Study
from aspectlens.text.stop_words import content_words


def neighbor_cards(
    study: Study,
    neighbors: pd.DataFrame,
    reasons: Sequence[Reasons],
    alike: str,
    unlike: str | None = None,
    *,
    comparable: bool,
) -> list[str]:
    """A card per neighbour, with the phrases that match the query's and those that differ."""
    cards = []
    for (text_id, score), why in zip(neighbors[["id", "score"]].to_numpy(), reasons, strict=True):
        sections = [_alike(study.aspects, alike, why)]
        if unlike is not None:
            different = phrase_chips(study.aspects, unlike, why.different)
            sections = [
                f'<p class="al-small">Alike in {as_html(alike)}</p>{sections[0]}',
                f'<p class="al-small">Different in {as_html(unlike)}</p>{different}',
            ]
        title = f'<span class="al-clamp">{as_html(headline(study.record(text_id)))}</span>'
        facts = " · ".join(filter(None, [f"Score {score:.2f}", as_html(why.design)]))
        cards.append(
            f'<article class="al-card">{button(title, "read", text_id, "al-link")}'
            f'<div class="al-phrases"><section>{"</section><section>".join(sections)}</section>'
            f"</div><footer><span>{facts}</span>"
            f"{button('Compare', 'compare', text_id) if comparable else ''}"
            f"{button('Its neighbours', 'start', text_id)}</footer></article>"
        )
    return cards


def _alike(aspects: Sequence[str], aspect: str, why: Reasons) -> str:
    if not why.matches:
        chips = phrase_chips(aspects, aspect, why.phrases)
        return f'{chips} <span class="al-absent">no term in common with your text</span>'
    return "".join(f"<div>{_match(aspects, aspect, match)}</div>" for match in why.matches)


def _match(aspects: Sequence[str], aspect: str, match: Match) -> str:
    """Words that both texts have explain themselves. A synonym or a sibling needs a note."""
    if shared := match.shared_words:
        return phrase_chips(aspects, aspect, [match.phrase], shared=shared)
    note = f"yours: {match.query_name}"
    if match.kind == FAMILY and match.family.lower() != match.query_name.lower():
        note += f" ({match.family})"
    chip = phrase_chips(aspects, aspect, [match.phrase], shared=content_words(match.names))
    return f'{chip} <span class="al-absent">{as_html(note)}</span>'


def similarity_meters(study: Study, similarity: pd.DataFrame) -> str:
    cells = []
    for index, (aspect, score) in enumerate(similarity.itertuples(index=False)):
        absent = math.isnan(score)
        shown = (
            '<span class="al-absent">missing in one or both</span>' if absent else f"{score:.2f}"
        )
        width = 0 if absent else max(score, 0)
        cells.append(
            f"{aspect_key(study.aspects, aspect)} {shown}"
            f'<div class="al-meter"><div class="s{index}" style="width:{width:.0%}"></div></div>'
        )
    return columns(cells)
