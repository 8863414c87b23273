"""Train the topic network. Clusters of the texts initialise it and give it an auxiliary loss."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import nn
from torch.nn import functional

from aspectlens._util.arrays import Floats
from aspectlens._util.progress import Progress
from aspectlens._util.vectors import unit_rows
from aspectlens.features.topics.network import TopicNetwork
from aspectlens.models.device import best_device, device_guard
from aspectlens.models.encoder import load_encoder
from aspectlens.models.pretrained import Pretrained
from aspectlens.models.training import train_step

_STEPS, _BATCH = 200, 128
_RATE, _TERM_RATE = 5e-3, 3e-2
_CLUSTER_LOSS_WEIGHT = 0.5  # the topic model's own loss per word has weight 1
_WORD_DROPOUT = 0.4
_VECTOR_DROPOUT = 0.3  # the language model runs the network without vectors
_TERM_SMOOTHING = 0.02  # times a term's mean count, which is added to its count in each cluster

# The transformer takes most of the time, and longer openings gave no better topics.
_OPENING_WORDS, _OPENING_CHARACTERS = 50, 500


@device_guard()
def train_network(
    bags: csr_array, vectors: Floats, clusters: Floats, seed: int, progress: Progress
) -> TopicNetwork:
    # Other threads also draw from the global generator, so a seed would not reproduce the result.
    generator, rng = torch.Generator().manual_seed(seed), np.random.default_rng(seed)
    device = best_device()
    network = _initial_network(bags, vectors.shape[1], clusters, generator).to(device).train()
    layers = [value for value in network.parameters() if value is not network.term_logits]
    optimizer = torch.optim.Adam(
        [{"params": layers, "lr": _RATE}, {"params": [network.term_logits], "lr": _TERM_RATE}],
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, _STEPS)
    mean_length = float(bags.sum()) / len(vectors)
    for step in range(_STEPS):
        progress("Fitting the topics", step, _STEPS)
        rows = rng.permutation(len(vectors))[:_BATCH]
        noisy_bags = bags[rows]
        noisy_bags.data *= rng.random(noisy_bags.nnz) >= _WORD_DROPOUT
        noisy_vectors = vectors[rows] * (rng.random((len(rows), 1)) >= _VECTOR_DROPOUT)
        counts, input_bags, input_vectors, targets = (
            torch.from_numpy(array).to(device)
            for array in (bags[rows].toarray(), noisy_bags.toarray(), noisy_vectors, clusters[rows])
        )
        posterior = network(input_bags, input_vectors, generator)
        loss = network.loss(counts, posterior).mean() / mean_length
        loss += _CLUSTER_LOSS_WEIGHT * functional.cross_entropy(posterior.mean, targets)
        train_step(loss, optimizer, schedule)
    return network.cpu()


@torch.no_grad()
def _initial_network(
    bags: csr_array, width: int, clusters: Floats, generator: torch.Generator
) -> TopicNetwork:
    network = TopicNetwork(bags.shape[1], clusters.shape[1], width)
    for layer in network.children():
        assert isinstance(layer, nn.Linear)
        for values in layer.parameters():
            values.uniform_(-1, 1, generator=generator).mul_(layer.in_features**-0.5)
    counts = (bags.T @ clusters).T
    smoothed = counts + _TERM_SMOOTHING * counts.mean(axis=0) + 1e-4
    network.term_logits.copy_(torch.from_numpy(smoothed)).log_()
    return network


def opening_vectors(texts: Sequence[str], model: Pretrained, progress: Progress) -> Floats:
    """Encode the opening of each text as a unit vector."""
    openings = ([" ".join(text[:_OPENING_CHARACTERS].split()[:_OPENING_WORDS])] for text in texts)
    vectors = []
    for done, pieces in enumerate(load_encoder(model).encode(openings)):
        if done % 50 == 0:
            progress("Reading a sample of the texts", done, len(texts))
        vectors.append(pieces.states.mean(axis=0, dtype=np.float32))
    return unit_rows(np.stack(vectors))
