"""The shipped `pico` lens keeps its accuracy."""

import gzip
import json
import re
from itertools import islice

from sklearn.metrics import f1_score

import aspectlens as al

ABSTRACTS = 100
# These are just under the scores of the first released lens, to allow for other processors.
FLOORS = {"population": 0.71, "intervention": 0.725, "outcome": 0.745}


def marked_words(text, spans, aspect):
    """For each word, whether it overlaps a span of the aspect."""
    own = [span for span in spans if span["label"] == aspect]
    return [
        any(span["start"] < word.end() and word.start() < span["end"] for span in own)
        for word in re.finditer(r"\w+", text)
    ]


def test_word_f1_on_the_first_abstracts_of_the_ebm_nlp_dev_split(public_data):
    with gzip.open(public_data / "ebm-nlp" / "dev.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in islice(lines, ABSTRACTS)]

    spans = al.analyze([row["text"] for row in rows], "pico").spans()

    spans = spans.rename(columns={"aspect": "label"})
    found = {int(id): own.to_dict("records") for id, own in spans.groupby("id")}
    scores = {}
    for aspect in FLOORS:
        truth, predicted = [], []
        for number, row in enumerate(rows):
            truth += marked_words(row["text"], row["spans"], aspect)
            predicted += marked_words(row["text"], found.get(number, []), aspect)
        scores[aspect] = f1_score(truth, predicted)
    assert all(scores[aspect] >= floor for aspect, floor in FLOORS.items()), scores
