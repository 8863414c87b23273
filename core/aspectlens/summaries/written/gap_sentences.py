"""Training examples without labels: hide sentences of a passage, and ask for them back.

After PEGASUS (Zhang et al. 2020), with the control keywords of Elsahar et al. (2021). A short
text is joined by the texts most like it, so that a passage resembles the input of a summary.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from aspectlens.corpus.sentences import split_sentences
from aspectlens.errors import InputError
from aspectlens.summaries.stems import content_stems, stems

STRATEGIES = ("random", "lead", "rouge")
_PASSAGE_WORDS = 160
_LONGEST_SENTENCE = 60
_FEWEST_SENTENCES = 3
_GAP_SHARE = 0.3
# Left in the input, so that the model goes on copying instead of learning to invent.
_SHOWN_SHARE = 0.8
_STEERED_SHARE = 0.5
_MOST_KEYWORDS = 3
_NEIGHBORS = 20


@dataclass(frozen=True)
class Example:
    source: str
    target: str
    keywords: list[str]


def choose_gaps(sentences: Sequence[str], strategy: str, rng: random.Random) -> list[int]:
    """The positions of the sentences to ask for, in order."""
    positions = list(range(len(sentences)))
    if strategy == "random":
        rng.shuffle(positions)
    elif strategy == "rouge":
        counts = [Counter(stems(sentence)) for sentence in sentences]
        whole = sum(counts, Counter())
        # Sentence and rest always add up to the whole, so the overlap ranks as ROUGE-1 F1 does.
        positions.sort(key=lambda at: -(counts[at] & (whole - counts[at])).total())
    return sorted(positions[: max(round(_GAP_SHARE * len(sentences)), 1)])


def make_examples(
    texts: Sequence[str], count: int, *, strategy: str, mask: str, rng: random.Random
) -> list[Example]:
    """So many examples, or none if the texts make no passage. A small corpus is used again."""
    if strategy not in STRATEGIES:
        raise InputError(f"There is no strategy {strategy!r}. Choose {', '.join(STRATEGIES)}.")
    passages = list(islice(_passages(texts, rng), count))
    chosen = [passages[at % len(passages)] for at in range(count)] if passages else []
    return [_example(sentences, strategy, mask, rng) for sentences in chosen]


def _example(sentences: list[str], strategy: str, mask: str, rng: random.Random) -> Example:
    gaps = choose_gaps(sentences, strategy, rng)
    hidden = {at for at in gaps if rng.random() >= _SHOWN_SHARE}
    source = " ".join(mask if at in hidden else text for at, text in enumerate(sentences))
    target = " ".join(sentences[at] for at in gaps)
    # Keywords come from both sides, so that none asks for something that the input lacks.
    given = content_stems(source)
    shared = [word.lower() for key, word in content_stems(target).items() if key in given]
    wanted = rng.randint(1, _MOST_KEYWORDS) if rng.random() < _STEERED_SHARE else 0
    return Example(source, target, rng.sample(shared, min(wanted, len(shared))))


def _passages(texts: Sequence[str], rng: random.Random) -> Iterator[list[str]]:
    """One for each text that can lead one, in random order."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    if not any(map(content_stems, texts)):
        return
    vectors = TfidfVectorizer(analyzer=content_stems, sublinear_tf=True).fit_transform(texts)
    for row in rng.sample(range(len(texts)), len(texts)):
        likeness = vectors @ vectors[row].toarray()[0]
        likeness[row] = np.inf
        nearest = np.argsort(-likeness, kind="stable")[:_NEIGHBORS]
        sentences = list(_first_sentences([texts[other] for other in nearest]))
        if len(sentences) >= _FEWEST_SENTENCES:
            yield sentences


def _first_sentences(texts: list[str]) -> Iterator[str]:
    room = _PASSAGE_WORDS
    for text in texts:
        for start, end in split_sentences(text):
            words = text[start:end].split()
            if len(words) <= _LONGEST_SENTENCE:
                yield " ".join(words)
                room -= len(words)
            if room <= 0:
                return
