"""The variational topic model, after Miao et al. (2017).

One hidden layer gives a text a Gaussian over topics, whose softmax is its topic shares. Each
topic is a distribution over terms, and a text's words are drawn from their mixture.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

_HIDDEN = 256
_PRIOR_VARIANCE = 4.0  # wide enough that one topic can hold most of a text


class Posterior(NamedTuple):
    """Each (texts, topics)."""

    mean: Tensor
    log_variance: Tensor
    latent: Tensor  # a draw while training, else the mean

    @property
    def shares(self) -> Tensor:
        return self.latent.softmax(dim=-1)


class TopicNetwork(nn.Module):
    """`width` is that of the encoder's vectors, or 0 for a model of words alone."""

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
        """From counts, (texts, terms), and from vectors, (texts, width), if there are any."""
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
        """Each topic's probability of each term: (topics, terms)."""
        return self.term_logits.softmax(dim=-1)

    def loss(self, bags: Tensor, posterior: Posterior) -> Tensor:
        """Each text's negative evidence lower bound: (texts,)."""
        likelihood = (bags * (posterior.shares @ self.topic_terms() + 1e-10).log()).sum(dim=-1)
        variance = posterior.log_variance.exp() / _PRIOR_VARIANCE
        divergence = variance + posterior.mean**2 / _PRIOR_VARIANCE - 1 - variance.log()
        return divergence.sum(dim=-1) / 2 - likelihood
