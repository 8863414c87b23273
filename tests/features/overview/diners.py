"""Fictional, model-written reviews, five of which blame slow service."""

import pandas as pd

import aspectlens as al

SLOW = [
    "The service was very slow.",
    "The service was so slow.",
    "The service was painfully slow.",
    "The service was really slow.",
    "The service was far too slow.",
]
_OTHERS = [
    "The food was delicious.",
    "The food was really delicious.",
    "The food was absolutely delicious.",
    "The price was too high.",
    "The food was bland.",
    "The price was very fair.",
]
DINERS = pd.DataFrame(
    {
        "review": [f"{text} We came in week {n}." for n, text in enumerate([*SLOW, *_OTHERS], 1)],
        "stars": [2, 1, 2, 2, 1, 5, 5, 4, 3, 2, 4],
        "branch": ["Quay"] * 4 + ["Hill"] * 7,
    }
)
LENS = al.Lens.from_keywords(
    {"food": ["food"], "service": ["service"], "price": ["price"]},
    sentiments={"positive": ["delicious", "fair"], "negative": ["slow", "bland"]},
)
