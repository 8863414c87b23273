"""Train the head that gives a text its vectors. The gates stay exactly as they are.

There are two teachers. MiniLM knows which texts are about the same thing, and MeSH knows synonyms,
drug classes and thousands of names that the training texts lack.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional

from aspectlens._util.arrays import Floats, Rows
from aspectlens._util.progress import Progress
from aspectlens._util.vectors import unit_rows
from aspectlens.models.features import Features, Forms
from aspectlens.models.gated_cnn import GatedCNN, VectorHead, pool
from aspectlens.models.inference import gate_words, predict_records
from aspectlens.models.pieces import PieceTable
from aspectlens.models.training import train_loop
from aspectlens.recipes.pico.mesh_teacher import Names, concept_vectors, names_to_learn
from aspectlens.recipes.pico.thesaurus import Thesaurus

# A target is MiniLM's states under the gates, with these weights for the other two parts.
_WHOLE_TEXT, _CONCEPTS = 0.4, 2.5
_OPENING = 200  # the words that stand for the whole text
_BATCH, _NAMES_PER_BATCH, _RATE = 48, 384, 6e-3
_RANKING, _TEMPERATURE = 0.3, 0.1  # the weight and the sharpness of the loss on neighbours
_NAMING, _NAME_LENGTH = 0.75, 4  # the weight of the loss on names, and their vectors' length
# The gate network's states are far longer than the words' vectors, and would drown them at first.
_STATE_SCALE = 0.1
# Words with less than this share of every vector are skipped while the vectors learn.
_LEAST_SHARE = 0.003
_WHITENING = 0.3  # 0.5 would give every direction the same variance


class _Read(NamedTuple):
    """What the gate network and MiniLM make of the training texts."""

    weights: Floats  # (words, aspects): each word's share in its text's vectors
    states: Tensor  # (texts, aspects, width), of the gate network
    gated: Floats  # (texts, aspects, teacher's width)
    whole: Floats  # (texts, teacher's width)


def train_vectors(
    network: GatedCNN,
    features: Features,
    table: PieceTable,
    teacher: Iterator[Tensor],
    thesaurus: Thesaurus | None,
    *,
    epochs: int,
    progress: Progress,
) -> None:
    """Give the network a new vector head.

    Every record must have words, and the teacher gives a tensor (words, any width) for each.
    """
    read, words = _read(network, features, teacher, progress), features.words
    targets = read.gated + _WHOLE_TEXT * read.whole[:, None]
    names = Names.none(words.forms, targets.shape[-1])
    if thesaurus is not None:
        entries, of_texts = concept_vectors(thesaurus, words, read.weights, read.whole, progress)
        targets += _CONCEPTS * of_texts
        names = names_to_learn(thesaurus, entries, words.forms)
    aspects = network.shape.aspects
    counted = np.flatnonzero(read.weights.max(axis=1) >= _LEAST_SHARE)
    places = (words.rows[counted, None] * aspects + np.arange(aspects)).ravel()
    bags = sparse.csr_array(
        (read.weights[counted].ravel(), (places, words.form_ids[counted].repeat(aspects))),
        shape=(len(targets) * aspects, len(names.forms)),
    )
    network.vectors = VectorHead(network.shape, dropout=0).to(network.device)
    forms = Forms.of(names.forms, table).to(network.device)
    _fit(network.vectors, forms, bags, read.states, targets, names, epochs, progress)
    _whiten(network.vectors, predict_records(network, features)[1])


def _read(
    network: GatedCNN, features: Features, teacher: Iterator[Tensor], progress: Progress
) -> _Read:
    weights, states, gated, whole = [], [], [], []
    for words in gate_words(network, features):
        progress("Asking the teacher", int(words.rows[0]), len(features.lengths))
        taught = [next(teacher) for _ in words.rows]
        weights.append(words.weights.cpu())
        states.append(pool(words.states, words.weights, words.lengths))
        gated.append(pool(torch.cat(taught), weights[-1], words.lengths))
        whole.append(torch.stack([one[:_OPENING].mean(dim=0) for one in taught]))
    pooled = (torch.cat(parts).numpy() for parts in (gated, whole))
    centered = (unit_rows(vectors - vectors.mean(axis=0)) for vectors in pooled)
    return _Read(torch.cat(weights).numpy(), torch.cat(states), *centered)


def _fit(
    head: VectorHead,
    forms: Forms,
    bags: sparse.csr_array,
    states: Tensor,
    targets: Floats,
    names: Names,
    epochs: int,
    progress: Progress,
) -> None:
    """`bags` has a row of weights on the forms for each text and aspect, in that order."""
    device, (texts, aspects, width) = states.device, targets.shape
    flat = targets.reshape(-1, width)
    axes = np.linalg.eigh(flat.T @ flat).eigenvectors[:, -head.forms.width :]
    full, narrow, named = (
        torch.from_numpy(one).to(device)
        for one in (unit_rows(targets), unit_rows(targets @ axes), names.vectors @ axes)
    )
    all_full, all_narrow = (one.permute(1, 2, 0).contiguous() for one in (full, narrow))
    rng = np.random.default_rng(int(torch.randint(2**31, ())))

    def loss(rows: Rows) -> Tensor:
        drawn = names.draw(_NAMES_PER_BATCH, rng)
        own = bags[(rows[:, None] * aspects + np.arange(aspects)).ravel()]
        sums = _embed(head, forms, sparse.vstack([own, names.bags[drawn]], format="csr"))
        of_texts, of_names = sums.split([own.shape[0], len(drawn)])
        vectors = head(of_texts.view(len(rows), aspects, -1), _STATE_SCALE * states[rows])
        vectors = functional.normalize(vectors, dim=-1)
        distance = 1 - (vectors * narrow[rows]).sum(dim=-1).mean()
        # The principal axes lose what tells close texts apart, so the teachers' order counts too.
        wanted = _logits(full[rows], all_full).softmax(dim=-1)
        ranking = functional.cross_entropy(_logits(vectors, all_narrow), wanted)
        misses = (of_names / _NAME_LENGTH - named[names.entries[drawn]]).square().sum()
        total: Tensor = distance + _RANKING * ranking + _NAMING * misses / _NAMES_PER_BATCH
        return total

    orders = (rng.permutation(texts) for _ in range(epochs))
    batches = [rows for order in orders for rows in np.array_split(order, -(-texts // _BATCH))]
    torch.nn.init.zeros_(head.from_state.weight)
    stage = "Training the vectors"
    train_loop([head], loss, batches, rate=_RATE, decay=0.05, stage=stage, progress=progress)
    with torch.no_grad():
        head.from_state.weight.mul_(_STATE_SCALE)


@torch.no_grad()
def _whiten(head: VectorHead, vectors: Tensor) -> None:
    """Shrink the few directions in which texts vary most, since they hide all finer likeness.

    The head's last step is linear, so this changes only its weights.
    """
    units = functional.normalize(vectors, dim=-1)
    deviations = (units - units.mean(dim=0)).flatten(end_dim=1)
    variances, axes = torch.linalg.eigh(deviations.T @ deviations)
    # With fewer texts than directions, some have no variance.
    scales = (variances / variances.max().clamp(min=1e-9)).clamp(min=1e-3) ** -_WHITENING
    change = (axes * scales @ axes.T).to(head.offsets.device)
    for weights in (*head.forms.layers[-1].parameters(), head.from_state.weight, head.offsets.T):
        weights.copy_(change @ weights)


def _embed(head: VectorHead, forms: Forms, bags: sparse.csr_array) -> Tensor:
    """Each row's weighted sum of its forms' vectors. Only the forms in use are encoded."""
    used, device = np.unique(bags.indices), head.offsets.device
    weights = torch.from_numpy(bags[:, used].toarray()).to(device)
    with torch.autocast("cpu", torch.bfloat16):
        sums: Tensor = weights @ head.forms(forms.take(torch.from_numpy(used).long().to(device)))
    return sums.float()


def _logits(vectors: Tensor, others: Tensor) -> Tensor:
    """From (texts, aspects, d) and (aspects, d, others), a row for each aspect and text."""
    with torch.autocast("cpu", torch.bfloat16):
        cosines = vectors.transpose(0, 1) @ others
    return cosines.float().flatten(end_dim=1) / _TEMPERATURE
