"""Topic shares for any text, without running the transformer.

The network reads a text's bag of words and the mean of the encoder's word-piece vectors. So it
treats the texts that it was fitted on, the others and later ones alike, and knows unseen words.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from aspectlens.lenses.reading import unit_rows
from aspectlens.models.device import best_device
from aspectlens.models.pieces import load_piece_table
from aspectlens.models.pretrained import Pretrained
from aspectlens.progress import Progress
from aspectlens.topics.network import TopicNetwork
from aspectlens.topics.vocabulary import Vocabulary, term_spread

Floats = NDArray[np.float32]

_CHUNK = 2000
_VECTOR_LENGTH = 3  # beside 1 for the bag


def piece_vectors(texts: Sequence[str], model: Pretrained) -> Floats:
    """Unit rows, (texts, width). Zeros for a text without a content word."""
    table, own = load_piece_table(model), Vocabulary(sorted(term_spread(texts)))
    if not own:
        return np.zeros((len(texts), table.width), dtype=np.float32)
    return unit_rows(own.bags(texts).log1p() @ table.embed(own.terms)[0].numpy())


def as_input(vectors: Floats, center: Floats) -> Floats:
    return _VECTOR_LENGTH * unit_rows(vectors - center)


@torch.inference_mode()
def infer_shares(
    network: TopicNetwork,
    vocabulary: Vocabulary,
    model: Pretrained,
    center: Floats,
    texts: Sequence[str],
    progress: Progress,
) -> Floats:
    """Shape (texts, topics). A row sums to 1, or is zeros for a text without a content word."""
    device = best_device()
    network.to(device).eval()
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    distinct = list(places)
    shares = np.zeros((len(distinct), len(network.term_logits)), dtype=np.float32)
    for first in range(0, len(distinct), _CHUNK):
        progress("Giving each text its topics", first, len(distinct))
        chunk = distinct[first : first + _CHUNK]
        vectors = piece_vectors(chunk, model)
        inputs = vocabulary.bags(chunk).toarray(), as_input(vectors, center)
        found = network(*(torch.from_numpy(one).to(device) for one in inputs)).shares.cpu().numpy()
        shares[first : first + _CHUNK] = found * vectors.any(axis=1, keepdims=True)
    return shares[np.array([places[text] for text in texts], dtype=np.intp)]
