"""What a keyword lens has learnt about each pair of a sentiment and an aspect."""

import re

import pandas as pd

from aspectlens._util.errors import InputError, check_count
from aspectlens.store.view import CorrectedView
from aspectlens.text.segmentation import UNSPACED
from aspectlens.text.words import find_words

_UNSPACED_SCRIPT = re.compile(f"[{UNSPACED}]")


def joint_terms(view: CorrectedView, n: int) -> pd.DataFrame:
    check_count(n, "n")
    if not view.lens.sentiments:
        raise InputError(
            f"The {view.lens.name} lens has no sentiments, so it has no joint terms. "
            "Use top_words, or a keyword lens with sentiments."
        )
    table = view.state.spec.learned["joint_terms"]
    return table.groupby(["sentiment", "aspect"]).head(n).reset_index(drop=True)


def texts_with_term(opinions: pd.DataFrame, sentiment: str, aspect: str, term: str) -> list[str]:
    """Of `Study.opinions`, the texts with the term in a clause of this sentiment and aspect."""
    found = opinions[(opinions["sentiment"] == sentiment) & (opinions["aspect"] == aspect)]
    wanted = _spaced(term)
    clauses = zip(found["id"], found["text"], strict=True)
    return list(dict.fromkeys(id for id, clause in clauses if wanted in _spaced(clause)))


def _spaced(text: str) -> str:
    """Words between spaces, so that only whole ones match. In Chinese, each character is one."""
    words = find_words(_UNSPACED_SCRIPT.sub(r" \g<0> ", text.lower()))
    return f" {' '.join(words)} "


def topic_points(view: CorrectedView) -> pd.DataFrame:
    if "topic_plot" not in view.state.spec.learned:
        raise InputError(
            f"The {view.lens.name} lens has no topics to plot. Use map, or a keyword lens."
        )
    return view.state.spec.learned["topic_plot"].copy()
