"""The recipe for the `paper` lens. Its data and limits are in lenses/presets/paper.md."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.lr_scheduler import LambdaLR

from aspectlens._util.errors import InputError
from aspectlens._util.progress import Progress
from aspectlens.lenses.sentences import Card, SentenceLens
from aspectlens.lenses.sentences.network import sentence_pieces
from aspectlens.lenses.sentences.roles import ASPECTS, UNKNOWN, find_sentences
from aspectlens.models.device import best_device, device_guard
from aspectlens.models.gated_cnn import weights_of
from aspectlens.models.pieces import PieceTable, load_piece_table
from aspectlens.models.pretrained import MINILM
from aspectlens.models.training import train_step
from aspectlens.recipes import data_set_file, read_data_set
from aspectlens.recipes.role_network import RoleNetwork

_TRAIN, _MORE_TRIALS, _DEV = "ebm-nlp/train", "evidence-inference/trials", "ebm-nlp/dev"
_OTHER_FIELDS = Path(__file__).with_name("other-fields.txt")
_BATCH = 16
_RATE = 3e-3
_FICTIONAL_SHARE = 0.3  # the share of sentences that are replaced by ones from other fields
_REPLACED_SHARE = 0.25  # of word pieces, so that the network relies on no subject
_LONGEST_SECTION = 4

Abstract = list[tuple[Tensor, int]]  # each sentence's pieces and aspect


@device_guard()
def train_paper(
    data: Path, *, epochs: int, seed: int, limit: int | None, progress: Progress
) -> SentenceLens:
    """Train on the data sets in `data`. `limit` takes only their first rows, for a trial run."""
    table = load_piece_table(MINILM)
    names = [_TRAIN, *([_MORE_TRIALS] if data_set_file(data, _MORE_TRIALS).is_file() else [])]
    sets = {name: _load(data, name, table, limit) for name in [*names, _DEV]}
    dev = sets.pop(_DEV)
    fictional = _labelled(_OTHER_FIELDS.read_text(encoding="utf-8").split("\n\n"), table)
    trials = [abstract for abstracts in sets.values() for abstract in abstracts]

    network = _fit(trials, fictional, table, epochs, seed, progress)

    sizes = {name: len(abstracts) for name, abstracts in sets.items()}
    training = {
        "data": {**sizes, "fictional abstracts of other fields": len(fictional)},
        "epochs": epochs,
        "seed": seed,
        "dev_accuracy": round(_accuracy(network, dev, table), 3),
    }
    card = Card("paper", MINILM.name, MINILM.revision, training)
    return SentenceLens.from_weights(weights_of(network), card)


def _fit(
    trials: list[Abstract],
    fictional: list[Abstract],
    table: PieceTable,
    epochs: int,
    seed: int,
    progress: Progress,
) -> RoleNetwork:
    torch.manual_seed(seed)
    rng = random.Random(seed)
    network = RoleNetwork(table.width, len(ASPECTS)).to(best_device())
    by_aspect = [
        [pieces for abstract in fictional for pieces, own in abstract if own == aspect]
        for aspect in range(len(ASPECTS))
    ]
    steps = epochs * -(-len(trials) // _BATCH)
    optimizer = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=0.1)
    schedule = LambdaLR(optimizer, lambda step: min(10 * (step + 1) / steps, 1 - step / steps))
    for step in range(steps):
        batch = [_vary_layout(one, by_aspect, rng) for one in rng.choices(trials, k=_BATCH)]
        noisy = [[_with_random_pieces(pieces, table) for pieces, _ in one] for one in batch]
        logits = network(torch.from_numpy(table.rows), noisy)
        loss = functional.cross_entropy(logits, _aspects(batch).to(logits.device))
        train_step(loss, optimizer, schedule)
        progress("Training the gates", step + 1, steps)
    return network.eval()


def _vary_layout(abstract: Abstract, by_aspect: list[list[Tensor]], rng: random.Random) -> Abstract:
    """The abstract as another field might lay it out.

    Trials give half their length to results, so each section is cut to a random length, and now
    and then left out.
    """
    varied = []
    for aspect, others in enumerate(by_aspect):
        own = [pieces for pieces, label in abstract if label == aspect]
        count = 0 if rng.random() < 0.06 else rng.randint(1, _LONGEST_SECTION)
        for at in sorted(rng.sample(range(len(own)), min(count, len(own)))):
            pieces = rng.choice(others) if rng.random() < _FICTIONAL_SHARE else own[at]
            varied.append((pieces, aspect))
    return varied or abstract


def _with_random_pieces(pieces: Tensor, table: PieceTable) -> Tensor:
    replacements = torch.randint_like(pieces, len(table.rows))
    return torch.where(torch.rand(len(pieces)) < _REPLACED_SHARE, replacements, pieces)


@torch.no_grad()
def _accuracy(network: RoleNetwork, abstracts: list[Abstract], table: PieceTable) -> float:
    logits = network(
        torch.from_numpy(table.rows), [[pieces for pieces, _ in one] for one in abstracts]
    )
    return float((logits.argmax(dim=1).cpu() == _aspects(abstracts)).float().mean())


def _aspects(abstracts: list[Abstract]) -> Tensor:
    return torch.tensor([aspect for abstract in abstracts for _, aspect in abstract])


def _load(data: Path, name: str, table: PieceTable, limit: int | None) -> list[Abstract]:
    """A text has its title on the first line."""
    texts = read_data_set(data, name, lambda row: row["text"].partition("\n")[2], limit)
    if not (abstracts := _labelled(texts, table)):
        raise InputError(
            f"{data_set_file(data, name)} has no abstract with headings for background, methods "
            "and results. Get a fresh copy of it, or raise --limit."
        )
    return abstracts


def _labelled(texts: Sequence[str], table: PieceTable) -> list[Abstract]:
    """The abstracts whose headings label every sentence. The headings themselves are left out."""
    abstracts = []
    for text in texts:
        sentences = find_sentences(text)
        aspects = {sentence.aspect for sentence in sentences}
        if UNKNOWN not in aspects and aspects >= set(range(len(ASPECTS))):
            kept = [sentence for sentence in sentences if sentence.aspect >= 0]
            pieces = sentence_pieces(table, [text[start:end] for start, end, _ in kept])
            abstracts.append(
                [(torch.tensor(ids), one.aspect) for ids, one in zip(pieces, kept, strict=True)]
            )
    return abstracts
