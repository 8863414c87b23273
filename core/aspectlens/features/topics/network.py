"""The variational topic model, after Miao et al. (2017), and the inputs that it reads.

One hidden layer maps a text to a Gaussian, and the softmax of a draw gives the text's topic shares.
Each topic is a distribution over terms, and a text's words are drawn from their mixture.

The inputs are a text's bag of words and the mean of the encoder's word-piece vectors. The vectors
let the network assign topics to a text whose words it never saw in training.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from aspectlens._util.arrays import Floats
from aspectlens._util.progress import Progress
from aspectlens._util.vectors import unit_rows
from aspectlens.models.device import best_device, device_guard
from aspectlens.models.pieces import load_piece_table
from aspectlens.models.pretrained import Pretrained
from aspectlens.text.stop_words import is_worth_listing
from aspectlens.text.words import find_words

_HIDDEN = 256
_PRIOR_VARIANCE = 4.0  # wide enough that one topic can account for most of a text
_VECTOR_NORM = 3  # the bag of words has norm 1
_INFERENCE_BATCH = 2000
_MAX_TERMS = 5000
# If the texts share fewer terms than this, terms that occur in only one text are kept too.
_FEW_TERMS = 200
# These are frequent in reviews, and useless as a topic's name or a lens's keyword.
_FILLER_WORDS = """
    actually ain almost already always am anyone anything anyway aren cannot couldn else enough
    etc even ever every everyone everything get gets getting got hadn hasn haven herself himself im
    itself ive let many may maybe might must myself never nothing now often ourselves quite rather
    really said say says shall shouldn someone something still themselves thing things weren
    wouldn yet yours yourself
"""
_FILLERS = frozenset(_FILLER_WORDS.split())


@dataclass(frozen=True)
class Vocabulary:
    """The terms that topics are made of, in lower case."""

    terms: Sequence[str]

    def __len__(self) -> int:
        return len(self.terms)

    @cached_property
    def index(self) -> dict[str, int]:
        return {term: position for position, term in enumerate(self.terms)}

    def bags(self, texts: Iterable[str]) -> csr_array:
        """Count each term in each text. The result is float32, of shape (texts, terms)."""
        index = self.index
        columns: list[int] = []
        bounds = [0]
        for text in texts:
            columns += [index[word] for word in find_words(text.lower()) if word in index]
            bounds.append(len(columns))
        bags = csr_array(
            (np.ones(len(columns), dtype=np.float32), np.array(columns, dtype=np.int64), bounds),
            shape=(len(bounds) - 1, len(self)),
        )
        bags.sum_duplicates()
        return bags


class Posterior(NamedTuple):
    """The Gaussian over each text's topic logits. Every field has shape (texts, topics)."""

    mean: Tensor
    log_variance: Tensor
    latent: Tensor  # a draw while training, else the mean

    @property
    def shares(self) -> Tensor:
        return self.latent.softmax(dim=-1)


class TopicNetwork(nn.Module):
    """The topic model. `width` is that of the encoder's vectors, or 0 to read only bags."""

    def __init__(self, terms: int, topics: int, width: int = 0) -> None:
        super().__init__()
        self.from_words = nn.Linear(terms, _HIDDEN)
        self.from_vectors = nn.Linear(width, _HIDDEN, bias=False) if width else None
        self.to_mean = nn.Linear(_HIDDEN, topics)
        self.to_log_variance = nn.Linear(_HIDDEN, topics)
        self.term_logits = nn.Parameter(0.02 * torch.randn(topics, terms))

    def forward(
        self, bags: Tensor, vectors: Tensor | None = None, generator: torch.Generator | None = None
    ) -> Posterior:
        """Encode counts of shape (texts, terms), and optional vectors of shape (texts, width)."""
        hidden = self.from_words(functional.normalize(bags.log1p(), dim=-1))
        if vectors is not None and self.from_vectors is not None:
            hidden = hidden + self.from_vectors(vectors)
        hidden = functional.relu(hidden)
        mean, log_variance = self.to_mean(hidden), self.to_log_variance(hidden).clamp(-8, 4)
        if not self.training:
            return Posterior(mean, log_variance, mean)
        noise = torch.randn(mean.shape, generator=generator).to(mean.device)
        return Posterior(mean, log_variance, mean + noise * (log_variance / 2).exp())

    def topic_terms(self) -> Tensor:
        """Return each topic's probability of each term, shape (topics, terms)."""
        return self.term_logits.softmax(dim=-1)

    def loss(self, bags: Tensor, posterior: Posterior) -> Tensor:
        """Return each text's negative evidence lower bound, shape (texts,)."""
        likelihood = (bags * (posterior.shares @ self.topic_terms() + 1e-10).log()).sum(dim=-1)
        variance = posterior.log_variance.exp() / _PRIOR_VARIANCE
        divergence = variance + posterior.mean**2 / _PRIOR_VARIANCE - 1 - variance.log()
        return divergence.sum(dim=-1) / 2 - likelihood


def learn_vocabulary(texts: Sequence[str], size: int = _MAX_TERMS) -> Vocabulary:
    """Choose the content words that occur in the most texts, in that order."""
    frequencies = document_frequencies(texts)
    usable = frequencies.keys() - _FILLERS or frequencies.keys()
    terms = sorted(usable, key=lambda term: (-frequencies[term], term))
    shared = [term for term in terms if frequencies[term] > 1]
    return Vocabulary((terms if len(shared) < _FEW_TERMS else shared)[:size])


def document_frequencies(texts: Iterable[str]) -> dict[str, int]:
    """Count the texts in which each content word occurs."""
    frequencies = Counter(word for text in texts for word in set(find_words(text.lower())))
    return {term: count for term, count in frequencies.items() if is_worth_listing(term)}


def piece_vectors(texts: Sequence[str], model: Pretrained) -> Floats:
    """Return a unit vector for each text, or zeros for a text without a content word."""
    table, words = load_piece_table(model), Vocabulary(sorted(document_frequencies(texts)))
    if not words:
        return np.zeros((len(texts), table.width), dtype=np.float32)
    return unit_rows(words.bags(texts).log1p() @ table.embed(words.terms)[0])


def as_input(vectors: Floats, center: Floats) -> Floats:
    return _VECTOR_NORM * unit_rows(vectors - center)


@device_guard()
@torch.inference_mode()
def infer_shares(
    network: TopicNetwork,
    vocabulary: Vocabulary,
    model: Pretrained,
    center: Floats,
    texts: Sequence[str],
    progress: Progress,
) -> Floats:
    """Return shape (texts, topics). A row sums to 1, or is zeros without a content word."""
    device = best_device()
    network.to(device).eval()
    # A matrix product can round a row by its place, so the places must not follow the texts' order.
    rows = {text: row for row, text in enumerate(sorted(set(texts)))}
    distinct = list(rows)
    shares = np.zeros((len(distinct), len(network.term_logits)), dtype=np.float32)
    for first in range(0, len(distinct), _INFERENCE_BATCH):
        progress("Giving each text its topics", first, len(distinct))
        batch = distinct[first : first + _INFERENCE_BATCH]
        vectors = piece_vectors(batch, model)
        inputs = vocabulary.bags(batch).toarray(), as_input(vectors, center)
        found = network(*(torch.from_numpy(array).to(device) for array in inputs)).shares.cpu()
        shares[first : first + len(batch)] = found.numpy() * vectors.any(axis=1, keepdims=True)
    return shares[np.array([rows[text] for text in texts], dtype=np.intp)]
