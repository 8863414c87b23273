"""The recipe for the keyword lens's larger polarity network and its spelling map.

python -m aspectlens.recipes.keywords --data FOLDER --cache FOLDER --out FOLDER

Their data and limits are in lenses/keywords/weights.md.
"""

import argparse
import json
import random
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from safetensors.torch import save_file
from sklearn.linear_model import LogisticRegression, Ridge
from torch import Tensor, nn
from torch.nn import functional

from aspectlens._util.arrays import Floats, Indices
from aspectlens.lenses.keywords.contextual_encoder import Chunk, ContextualEncoder
from aspectlens.lenses.keywords.embeddings import SPELLING_MAP, Clauses
from aspectlens.lenses.keywords.polarity import POLARITY_DEPTH, POLARITY_WEIGHTS
from aspectlens.models.encoder import load_encoder
from aspectlens.models.int8.encoder import Int8Bert
from aspectlens.models.pieces import load_piece_table, load_tokenizer
from aspectlens.models.pretrained import MINILM, Pretrained
from aspectlens.models.training import train_step
from aspectlens.recipes import read_data_set
from aspectlens.text.clauses import Clause, split_clauses
from aspectlens.text.words import split_words

E5 = Pretrained("intfloat/e5-small-v2", "ffb93f3bd4047442299a41ebb6fa998a38507c52")
SST2 = Pretrained(
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "714eb0fa89d2f80546fda750413ed43d93601a13",
)
_MAX_WORDS = 25
_POSITIVE_CLAUSES = 11_000  # about as many as the reviews with three stars or fewer have
_COMMON_PIECES = 20_000
_EXAMPLES = Path(__file__).with_name("keyword-examples.toml")
_POSITIVE_WORDS = ["good", "great", "excellent", "nice", "perfect"]
_NEGATIVE_WORDS = ["bad", "terrible", "awful", "poor", "disappointing"]


class PolarityHead(nn.Module):
    """A bidirectional GRU with attention. The lens runs its weights in `PolarityNetwork`."""

    def __init__(self, width: int = 384, inner: int = 192, hidden: int = 96) -> None:
        super().__init__()
        self.project = nn.Linear(width, inner)
        self.recur = nn.GRU(inner, hidden, batch_first=True, bidirectional=True)
        self.attend = nn.Linear(inner, 1)
        self.decide = nn.Sequential(nn.Linear(inner, hidden), nn.GELU(), nn.Linear(hidden, 2))
        self.drop = nn.Dropout(0.15)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """Both log-odds and the attention, from states of shape (clauses, words, width)."""
        words = functional.gelu(self.project(self.drop(states)))
        words = words + self.recur(self.drop(words))[0]
        attention = self.attend(words).softmax(dim=1)
        return self.decide((attention * words).sum(dim=1)), attention[..., 0]


def main() -> None:
    options = parse_options(__doc__)
    clauses = gather_clauses(options.data, options.limit)
    texts = clauses["text"].tolist()
    words = clauses["text"][clauses["source"] == "word"].tolist()
    save_weights({"map": fit_spelling_map(words)}, options.out / SPELLING_MAP.name)
    e5 = _cached(options.cache / "e5.npz", texts, partial(mean_states, E5))
    sst2 = _cached(options.cache / "sst2.npz", texts, sst2_log_odds)
    head = train_head(*word_states(texts), soft_targets(clauses, e5, sst2))
    save_weights(head.state_dict(), options.out / POLARITY_WEIGHTS.name)


def parse_options(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
    parser.add_argument("--cache", type=Path, required=True, help="keeps the teachers' outputs")
    parser.add_argument("--out", type=Path, required=True, help="the folder for the weights")
    parser.add_argument("--limit", type=int, help="for a trial run: the rows to take of each file")
    return parser.parse_args()


def save_weights(weights: dict[str, Tensor], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file({name: tensor.half() for name, tensor in weights.items()}, path)


def gather_clauses(data: Path, limit: int | None) -> pd.DataFrame:
    """The training texts, with the columns text, source and stars (0 where there are none)."""
    rows = []
    for review in read_data_set(data, "cebab/train", dict, limit):
        rows += _clauses(review["text"], "cebab", review["rating"])
    for topic in read_data_set(data, "opinosis/topics", dict, limit):
        for sentence in topic["documents"]:
            rows += _clauses(sentence, "opinosis", 0)
    positive: list[tuple[str, str, int]] = []
    for review in read_data_set(data, "amazon-instruments/reviews", dict, limit):
        rows += _clauses(review["title"], "title", review["rating"])
        body = _clauses(review["text"], "instruments", review["rating"])
        (positive if review["rating"] > 3 else rows).extend(body)
    rows += random.Random(0).sample(positive, min(_POSITIVE_CLAUSES, len(positive)))
    pieces = filter(None, map(load_tokenizer(MINILM).id_to_token, range(_COMMON_PIECES)))
    rows += [(word, "word", 0) for word in pieces if word.isalpha() and len(word) > 2][:limit]
    table = pd.DataFrame(rows, columns=["text", "source", "stars"])
    return table[~table["text"].str.lower().duplicated()].reset_index(drop=True)


def _clauses(text: str, source: str, stars: int) -> list[tuple[str, str, int]]:
    clauses = (text[clause.start : clause.end] for clause in split_clauses(text))
    return [(one, source, stars) for one in clauses if len(one.split()) <= _MAX_WORDS]


def mean_states(model: Pretrained, texts: list[str]) -> NDArray[np.float16]:
    documents = [texts[first : first + 64] for first in range(0, len(texts), 64)]
    means = []
    for pieces in load_encoder(model).encode(documents):
        counts = np.bincount(pieces.passages)
        sums = np.add.reduceat(pieces.states.astype(np.float32), counts.cumsum() - counts)
        means.append(sums / counts[:, None])
    return np.concatenate(means, dtype=np.float16)


def sst2_log_odds(texts: list[str]) -> NDArray[np.float32]:
    config, weights_file = (
        Path(hf_hub_download(SST2.name, name, revision=SST2.revision))
        for name in ("config.json", "model.safetensors")
    )
    layers = Int8Bert(weights_file.parent, json.loads(config.read_text()))
    tokenizer = load_tokenizer(MINILM)  # the same pieces; SST-2's folder has no tokenizer.json
    cls_states = []
    for first in range(0, len(texts), 64):
        windows = [tokenizer.encode(text).ids[:128] for text in texts[first : first + 64]]
        cls_states.append(layers.run(windows)[np.cumsum([0, *map(len, windows[:-1])])])
    weights = load_file(weights_file)
    hidden = np.concatenate(cls_states) @ weights["pre_classifier.weight"].T
    hidden = np.maximum(hidden + weights["pre_classifier.bias"], 0)
    logits = hidden @ weights["classifier.weight"].T + weights["classifier.bias"]
    return np.asarray(logits[:, 1] - logits[:, 0], dtype=np.float32)


def _cached(path: Path, texts: list[str], compute: Callable[[list[str]], NDArray[Any]]) -> Floats:
    """A teacher's outputs. They take most of the time, so only new texts are computed."""
    known = {}
    if path.is_file():
        with np.load(path) as stored:
            known = dict(zip(json.loads(stored["texts"].item()), stored["outputs"], strict=True))
    if new := [text for text in texts if text not in known]:
        known.update(zip(new, compute(new), strict=True))
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, texts=json.dumps(list(known)), outputs=list(known.values()))
    return np.array([known[text] for text in texts], dtype=np.float32)


def soft_targets(clauses: pd.DataFrame, e5: Floats, sst2: Floats) -> Floats:
    """The teachers' log-odds of positive against negative, and of either against neutral."""
    center, scale = e5.mean(axis=0), 20 * e5.std()

    def embed(texts: list[str]) -> Floats:
        return np.asarray((mean_states(E5, texts) - center) / scale)

    vectors = (e5 - center) / scale
    rated = clauses["stars"].isin([1, 2, 5]).to_numpy()
    stars = LogisticRegression(class_weight="balanced", max_iter=300)
    stars.fit(vectors[rated], clauses["stars"][rated] == 5)
    smoothed = Ridge(10).fit(vectors, sst2)
    direction = embed(_POSITIVE_WORDS).mean(axis=0) - embed(_NEGATIVE_WORDS).mean(axis=0)

    def votes(vectors: Floats, sst2: Floats) -> Floats:
        each = stars.decision_function(vectors), sst2, smoothed.predict(vectors)
        return np.column_stack([*each, vectors @ direction])

    spreads = votes(vectors, sst2).std(axis=0)
    polarity = (votes(vectors, sst2) / spreads).mean(axis=1)
    labelled = [
        (" ".join(text.split()), label)
        for label, texts in tomllib.loads(_EXAMPLES.read_text(encoding="utf-8")).items()
        for text in texts.split(";")
    ]
    examples = [text for text, _ in labelled]
    example_vectors = embed(examples)
    example_polarity = (votes(example_vectors, sst2_log_odds(examples)) / spreads).mean(axis=1)
    opinion = LogisticRegression(C=5).fit(
        np.column_stack([example_vectors, abs(example_polarity)]),
        [label != "neutral" for _, label in labelled],
    )
    opinionated = opinion.decision_function(np.column_stack([vectors, abs(polarity)]))
    return np.column_stack([3 * polarity, opinionated]).astype(np.float32)


def word_states(texts: list[str]) -> tuple[NDArray[np.float16], Indices]:
    """The network's input for each word, and the number of words in each text."""
    states, lengths = [], []
    for first in range(0, len(texts), 2048):
        clauses = _encode([text.rstrip(" .") for text in texts[first : first + 2048]])
        states.append(clauses.states[:].astype(np.float16))
        lengths.append(np.bincount(clauses.clause_ids, minlength=len(clauses)))
    return np.concatenate(states), np.concatenate(lengths)


def _encode(texts: list[str]) -> Clauses:
    """Encode the texts as clauses of one record, which is much faster than a record each."""
    ends = np.cumsum([len(text) + 1 for text in texts]) - 1
    found = [Clause(end - len(text), end, 0) for text, end in zip(texts, ends, strict=True)]
    runs = [slice(first, first + 32) for first in range(0, len(texts), 32)]
    chunks = [Chunk(0, [False] * len(found[run]), found[run], tuple(texts[run])) for run in runs]
    words = split_words([""], ["\n".join(texts)])
    return ContextualEncoder(None, POLARITY_DEPTH).encode_chunks(words, chunks)


def train_head(states: NDArray[np.float16], lengths: Indices, targets: Floats) -> PolarityHead:
    torch.manual_seed(0)
    head = PolarityHead()

    def loss(clauses: Indices, words: Indices) -> Tensor:
        odds, _ = head(torch.from_numpy(states[words]).float())
        target = torch.from_numpy(targets[clauses])
        error = functional.binary_cross_entropy_with_logits(
            odds, target.sigmoid(), reduction="none"
        )
        return torch.sum(error * torch.tensor([1, 0.5]) + 0.02 * (odds - target) ** 2)

    return train_by_length(head, lengths, loss, epochs=7, batch=96, decay=0.05, warm_up=0.1)


def train_by_length(
    head: PolarityHead,
    lengths: Indices,
    loss_of: Callable[[Indices, Indices], Tensor],
    *,
    epochs: int,
    batch: int,
    decay: float,
    warm_up: float,
) -> PolarityHead:
    """Train with a one-cycle schedule on batches of clauses of the same length.

    `loss_of` takes the clauses and their words, shape (clauses, length), and sums their losses.
    """
    rng, rate = np.random.default_rng(0), 3e-3
    firsts = lengths.cumsum() - lengths
    steps = epochs * len(_same_length_batches(lengths, batch, np.arange(len(lengths))))
    optimizer = torch.optim.AdamW(head.parameters(), rate, weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, steps, pct_start=warm_up)
    for _ in range(epochs):
        batches = _same_length_batches(lengths, batch, rng.permutation(len(lengths)))
        for clauses in (batches[at] for at in rng.permutation(len(batches))):
            words = firsts[clauses, None] + np.arange(lengths[clauses[0]])
            train_step(loss_of(clauses, words) / batch, optimizer, schedule)
    return head


def _same_length_batches(lengths: Indices, size: int, order: Indices) -> list[Indices]:
    """Batches that need no padding. Clauses without words are left out."""
    groups = [order[lengths[order] == length] for length in np.unique(lengths) if length]
    return [group[first : first + size] for group in groups for first in range(0, len(group), size)]


def fit_spelling_map(words: list[str]) -> Tensor:
    """Regress the whole model's embedding of a word on its row in the word-piece table."""
    rows = load_piece_table(MINILM).embed(words)[0]
    return torch.from_numpy(Ridge(300).fit(rows, mean_states(MINILM, words)).coef_.T.copy())


if __name__ == "__main__":
    main()
