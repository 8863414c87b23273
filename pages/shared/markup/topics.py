"""Discovered topics as HTML."""

import re
from collections.abc import Collection

import pandas as pd

from aspectlens.corpus.describe import headline
from aspectlens.display.html import as_html, button, columns
from aspectlens.display.prose import counted
from aspectlens.features.topics.model import term_pattern

_TYPICAL_LENGTH = 150


def topic_cards(table: pd.DataFrame, typical: pd.DataFrame, chosen: Collection[int]) -> str:
    """From `topic_table` and `typical_texts`, largest first.

    The actions are "text", with an id, and "read" and "choose", with a topic's number.
    """
    cards, most = [], max(table["texts"].max(), 1)
    for row in table.sort_values("texts", ascending=False, kind="stable").to_dict("records"):
        number, name, picked = row["topic"], as_html(row["name"]), row["topic"] in chosen
        texts = "".join(
            f"<li>{button(_opening(text), 'text', text_id, 'al-link')}</li>"
            for text_id, text in typical.loc[typical["topic"] == number, ["id", "text"]].to_numpy()
        )
        cards.append(
            f'<article class="al-card al-topic{" chosen" * picked}" aria-label="{name}">'
            f'<h3 dir="auto">{name}</h3>{_meter(row["texts"] / most)}'
            f'<p dir="auto">{_chips(row["terms"])}</p><ul dir="auto">{texts}</ul>'
            f"<footer><span>{counted(row['texts'], 'text')}, {row['share']:.0%}</span>"
            f"{button('Read', 'read', str(number)) * bool(row['texts'])}"
            f"{button('✓ Chosen' if picked else 'Choose', 'choose', str(number))}</footer>"
            "</article>"
        )
    return columns(cards, "al-topics")


def text_topics(found: pd.DataFrame) -> str:
    """From `Study.text_topics`."""
    rows = (
        f'<tr><th scope="row">{as_html(name)}</th><td class="number">{weight:.0%}</td>'
        f"<td>{_chips(terms) or '<span class=al-absent>by words of like meaning</span>'}</td></tr>"
        for name, weight, terms in found[["name", "weight", "terms"]].to_numpy()
    )
    head = '<tr><th>Topic</th><th class="number">Share</th><th>Its key terms in this text</th></tr>'
    return f'<table class="al-table al-text-topics">{head}{"".join(rows)}</table>'


def sentence_topics(found: pd.DataFrame) -> str:
    """From `Study.sentence_topics`."""
    rows = []
    for _, own in found.groupby(["field", "start"], sort=False):
        terms = {term for listed in own["terms"] for term in listed.split(", ")}
        names = "".join(
            f"<div>{as_html(name)} <small>{weight:.0%}</small></div>"
            for name, weight in own[["name", "weight"]].to_numpy()
        )
        rows.append(
            f'<tr><td dir="auto">{_with_bold(own["text"].iloc[0], terms)}</td><td>{names}</td></tr>'
        )
    head = "<tr><th>Sentence, with its key terms in bold</th><th>Its own topics</th></tr>"
    return f'<table class="al-table al-sentence-topics">{head}{"".join(rows)}</table>'


def _opening(text: str) -> str:
    return as_html(headline({"title": "", "text": text.replace("\n", " · ", 1)}, _TYPICAL_LENGTH))


def _meter(share: float) -> str:
    return f'<div class="al-meter s0"><div style="width: {share:.0%}"></div></div>'


def _chips(terms: str) -> str:
    return " ".join(f"<mark>{as_html(term)}</mark>" for term in terms.split(", ") if term)


def _with_bold(text: str, terms: Collection[str]) -> str:
    patterns = [term_pattern(term) for term in sorted(filter(None, terms), key=len, reverse=True)]
    parts = re.split(f"({'|'.join(patterns)})", text, flags=re.IGNORECASE) if patterns else [text]
    return "".join(
        f"<b>{as_html(part)}</b>" if place % 2 else as_html(part)
        for place, part in enumerate(parts)
    )
