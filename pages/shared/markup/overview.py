"""The texts behind one of the overview's numbers."""

from collections.abc import Sequence

from aspectlens import Study
from aspectlens.corpus.describe import details, headline
from aspectlens.display.html import as_html, button
from aspectlens.features.overview.counts import clauses_of
from aspectlens.features.overview.parts import Subject
from aspectlens.study import view_of

_CLAUSES_PER_TEXT = 3


def counted_texts(study: Study, subject: Subject | None, ids: Sequence[str]) -> str:
    """Each text's clauses on the subject, or else its opening. The action "read" has its id."""
    clauses = {} if subject is None else clauses_of(view_of(study), subject, ids)
    items = []
    for text_id in ids:
        record = study.record(text_id)
        own = clauses.get(text_id, [])[:_CLAUSES_PER_TEXT] or [headline(record)]
        quotes = " ".join(f'<q dir="auto">{as_html(clause)}</q>' for clause in own)
        link = button(f"<small>{as_html(details(record))}</small>", "read", text_id, "al-link")
        items.append(f"<li>{quotes}<div>{link}</div></li>")
    return f'<ul class="al-cell-texts al-counted">{"".join(items)}</ul>'
