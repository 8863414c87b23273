"""Top words and joint terms as tables of buttons."""

import json

import pandas as pd

from aspectlens.display import palette
from aspectlens.display.html import as_html, aspect_key, button, columns
from aspectlens.study import Study


def word_table(words: pd.DataFrame) -> str:
    """One aspect's rows of `Study.top_words`, each word a button beside its bar."""
    rows = (
        f"<tr><td>{button(as_html(word), 'word', json.dumps([aspect, word]), 'al-link')}</td>"
        f'<td><div class="al-meter"><div style="width:{score:.0%}"></div></div></td>'
        f'<td class="number">{score:.2f}</td><td class="number">{texts:,}</td></tr>'
        for aspect, word, score, texts in words[["aspect", "word", "score", "texts"]].to_numpy()
    )
    head = '<tr><th>Word</th><th colspan="2">Strength</th><th class="number">Texts</th></tr>'
    return f'<table class="al-table al-words">{head}{"".join(rows)}</table>'


def word_tables(study: Study, top: pd.DataFrame) -> str:
    """`Study.top_words`. A button's value is its aspect and its word, as a JSON list."""
    cells = []
    for index, aspect in enumerate(study.aspects):
        own = top[top["aspect"] == aspect]
        table = word_table(own) if len(own) else '<p class="al-absent">not found in these texts</p>'
        cells.append(f'{aspect_key(study.aspects, aspect)}<div class="s{index}">{table}</div>')
    return columns(cells, "al-top-words")


def joint_term_table(study: Study, terms: pd.DataFrame) -> str:
    """Rows of `Study.joint_terms`. A button's value is its sentiment, aspect and term, as JSON."""
    sentiments = study.lens.sentiments
    head = "".join(
        f'<th scope="col" style="border-bottom: 2px solid '
        f'{palette.sentiment_color(name, sentiments)}">{as_html(name)}</th>'
        for name in sentiments
    )
    rows = []
    for aspect in study.aspects:
        own = terms[terms["aspect"] == aspect]
        cells = "".join(
            f"<td>{_term_buttons(own[own['sentiment'] == name])}</td>" for name in sentiments
        )
        rows.append(f'<tr><th scope="row">{aspect_key(study.aspects, aspect)}</th>{cells}</tr>')
    return f'<table class="al-table al-joint"><tr><td></td>{head}</tr>{"".join(rows)}</table>'


def _term_buttons(terms: pd.DataFrame) -> str:
    rows = terms[["sentiment", "aspect", "term"]].to_numpy().tolist()
    buttons = (button(as_html(row[2]), "term", json.dumps(row)) for row in rows)
    return " ".join(buttons) or '<span class="al-absent">not found</span>'
