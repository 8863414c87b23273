"""Fictional, model-written reviews, with the points that they make."""

import pandas as pd

SAID = {
    "dead": [
        "It stopped working.",
        "Mine died after a month.",
        "The kettle quit working within a week.",
        "Sadly it no longer turns on.",
        "It was dead after two weeks.",
    ],
    "smell": [
        "It stinks of burnt rubber.",
        "There is a horrible chemical odor.",
        "The smell is awful.",
        "The lid reeks.",
    ],
    "dear": ["It is overpriced.", "Not worth the money.", "The price is far too high."],
    "bargain": ["A great price.", "Excellent value for money.", "Good value at this price."],
    "loose": ["My neighbor hates the colour of my curtains.", "I bought it on a Tuesday."],
}
REVIEWS = pd.DataFrame(
    [(f"{point}{at}", text) for point, texts in SAID.items() for at, text in enumerate(texts)],
    columns=["id", "text"],
)


def ids_of(*points):
    return {f"{point}{at}" for point in points for at in range(len(SAID[point]))}


def members(study):
    """By name, each theme's ids."""
    return study.themes().groupby("theme")["id"].agg(set).to_dict()


def name_of(study, point):
    return study.themes(ids=[f"{point}0"])["theme"].item()
