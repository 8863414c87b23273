"""Run a trained network over texts."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from aspectlens.topics.language.network import Batch, LanguageNetwork
from aspectlens.topics.language.text import Stream

_BATCH = 128


@torch.no_grad()
def word_costs(network: LanguageNetwork, stream: Stream) -> NDArray[np.float64]:
    """The negative log probability of each of the stream's words; 0 for its opening END."""
    network.eval()
    costs = np.zeros(len(stream.words))
    for pieces in stream.batches(_BATCH):
        batch = Batch.of(stream, pieces, network.device)
        costs[batch.places[batch.real].cpu().numpy()] = -network(batch).log_chances.cpu().numpy()
    return costs


@torch.no_grad()
def text_vectors(network: LanguageNetwork, stream: Stream) -> NDArray[np.float32]:
    """Each text's latent topic vector and its mean LSTM state, joined: unit rows, or zeros."""
    network.eval()
    bags = torch.from_numpy(stream.bags.toarray()).to(network.device)
    states = bags.new_zeros(len(bags), network.lstm.hidden_size)
    for pieces in stream.batches(_BATCH):
        batch = Batch.of(stream, pieces, network.device)
        read = network.lstm(network.embedding(batch.inputs))[0] * batch.real[..., None]
        texts = torch.from_numpy(stream.documents[stream.sentences[pieces]]).to(network.device)
        states.index_add_(0, texts, read.sum(dim=1))
    latent = network.topics(bags).mean
    latent = (latent - latent.mean(dim=1, keepdim=True)) * bags.any(dim=1, keepdim=True)
    joined = torch.cat([functional.normalize(latent), functional.normalize(states)], dim=1)
    return functional.normalize(joined).cpu().numpy()
