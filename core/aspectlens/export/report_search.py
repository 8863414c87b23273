"""What report_search.js needs in order to find the same texts as the dashboard."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from aspectlens.store.view import CorrectedView
from aspectlens.text.grammar import grammars
from aspectlens.text.segmentation import UNSPACED
from aspectlens.text.words import find_words


def search_rules() -> dict[str, Any]:
    return {"unspaced": UNSPACED, "particles": sorted(grammars()["ja"].function_words)}


def search_entries(
    view: CorrectedView, ids: Sequence[str], most_characters: int
) -> Iterator[dict[str, Any]]:
    """Per text, the ranges of words in each aspect's phrases.

    The words themselves come too where the lens divided them otherwise than the script would.
    """
    rows = [view.row(id) for id in ids]
    annotations = view.annotations.take(np.array(rows))
    for at, fields in enumerate(view.table[["title", "text"]].iloc[rows].to_numpy()):
        own, text = annotations.words_of(at), "\n".join(fields)
        changes = np.diff(annotations.marked[own], axis=0, prepend=False, append=False)
        entry: dict[str, Any] = {
            "marked": [np.flatnonzero(one).reshape(-1, 2).tolist() for one in changes.T]
        }
        words = " ".join(annotations.terms[term] for term in annotations.term_ids[own].tolist())
        if words != " ".join(find_words(text)).lower():
            entry["words"] = words[:most_characters]
        yield entry
