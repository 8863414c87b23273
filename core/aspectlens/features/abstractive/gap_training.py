"""Adapt a pretrained summariser to a corpus by gap-sentence generation.

After PEGASUS (Zhang et al. 2020), with the control keywords of Elsahar et al. (2021). A short
text is joined by the texts most like it, so that a passage resembles the input of a summary.
"""

import json
import random
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from safetensors import SafetensorError

from aspectlens._util.errors import InputError
from aspectlens._util.files import explain_write_errors
from aspectlens._util.progress import Progress, no_progress
from aspectlens.corpus import Corpus, as_corpus
from aspectlens.features.abstractive.writer import Writer
from aspectlens.models.device import device_guard
from aspectlens.models.pretrained import Pretrained
from aspectlens.models.training import train_step
from aspectlens.text.sentences import split_sentences
from aspectlens.text.stop_words import content_stems, stems

STRATEGIES = ("random", "lead", "rouge")
_PASSAGE_WORDS = 160
_LONGEST_SENTENCE = 60
_FEWEST_SENTENCES = 3
_GAP_SHARE = 0.3
# This share of gap sentences stays in the input, so that the model learns to copy, not to invent.
_SHOWN_SHARE = 0.8
_STEERED_SHARE = 0.5
_MOST_KEYWORDS = 3
_NEIGHBORS = 20

_RECORD = "training.json"
_BATCH = 4
_RATES = {"t5": 3e-4, "bart": 3e-5, "pegasus": 5e-5}
_HELD_OUT_SHARE = 0.1
_MOST_HELD_OUT = 24
_FEWEST_TEXTS = 10
_IGNORED = -100  # PyTorch's label for padding


@dataclass(frozen=True)
class Example:
    """A passage with some sentences masked, its gap sentences, and its control keywords."""

    source: str
    target: str
    keywords: list[str]


def choose_gaps(sentences: Sequence[str], strategy: str, rng: random.Random) -> list[int]:
    """The positions of the sentences that the model must write, in order."""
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
    """The sentences of each text and of its nearest neighbours, in random order of texts."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    if not any(map(content_stems, texts)):
        return
    vectors = TfidfVectorizer(analyzer=content_stems, sublinear_tf=True).fit_transform(texts)
    for row in rng.sample(range(len(texts)), len(texts)):
        similarity = vectors @ vectors[row].toarray()[0]
        similarity[row] = np.inf
        nearest = np.argsort(-similarity, kind="stable")[:_NEIGHBORS]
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


@dataclass(frozen=True)
class Training:
    """A training's settings, and its loss per word piece on held-out texts."""

    model: str
    strategy: str
    steps: int
    seed: int
    texts: int
    loss_before: float
    loss_after: float


@device_guard()
def train_summarizer(
    corpus: Corpus | pd.DataFrame | Iterable[str],
    out: Path,
    *,
    model: str,
    strategy: str,
    steps: int,
    seed: int,
    progress: Progress = no_progress,
) -> Training:
    """Train a copy of the model, and save it in a folder that `write_summary` accepts.

    On reviews, no setting that was tried raised t5-small's ROUGE, and the command's defaults
    lower it. The model does keep closer to its sources.
    """
    _check_free(out)
    table = as_corpus(corpus).table
    texts = [text for text in table.loc[table["duplicate_of"] == "", "text"] if text.strip()]
    texts = list(dict.fromkeys(texts))
    if len(texts) < _FEWEST_TEXTS:
        raise InputError(
            f"Training needs {_FEWEST_TEXTS} different texts or more, and got {len(texts)}. "
            "Add texts, or use the pretrained model as it is."
        )
    progress("Loading the model", 0, 1)
    writer = Writer(Pretrained(model))
    progress("Hiding sentences", 0, 1)
    rng = random.Random(seed)
    rng.shuffle(texts)
    cut = max(round(_HELD_OUT_SHARE * len(texts)), 3)
    held_out, examples = (
        make_examples(part, count, strategy=strategy, mask=writer.mask, rng=rng)
        for part, count in ((texts[:cut], min(cut, _MOST_HELD_OUT)), (texts[cut:], steps * _BATCH))
    )
    if not (held_out and examples):
        raise InputError(
            "The texts have too few sentences to hide any. Check that the text column holds "
            "prose, and name it with --text if another was guessed."
        )
    before = _held_out_loss(writer, held_out)
    _fit(writer, examples, progress)
    done = Training(
        model, strategy, steps, seed, len(texts), before, _held_out_loss(writer, held_out)
    )
    progress("Saving", 0, 1)
    _save(writer, done, out)
    return done


def _fit(writer: Writer, examples: list[Example], progress: Progress) -> None:
    """Train only the decoder's layers, without dropout, which is faster and deterministic."""
    network = writer.network
    network.requires_grad_(False)
    network.get_decoder().requires_grad_(True)
    network.get_decoder().embed_tokens.requires_grad_(False)
    trainable = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimizer = torch.optim.Adam(trainable, lr=_RATES[network.config.model_type], fused=True)
    batches = _batches(examples)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min(10 * (step + 1) / len(batches), 1 - step / len(batches))
    )
    for step, batch in enumerate(batches):
        progress("Training", step, len(batches))
        train_step(_loss(writer, batch), optimizer, schedule, clip=trainable)


def _batches(examples: list[Example]) -> list[list[Example]]:
    return [examples[first : first + _BATCH] for first in range(0, len(examples), _BATCH)]


def _loss(writer: Writer, batch: Sequence[Example]) -> torch.Tensor:
    prompts = [writer.prompt(example.source, example.keywords) for example in batch]
    labels = writer.encode([example.target for example in batch], padding=_IGNORED)
    loss: torch.Tensor = writer.network(**writer.inputs(prompts), labels=labels).loss
    return loss


@torch.no_grad()
def _held_out_loss(writer: Writer, examples: list[Example]) -> float:
    return torch.stack([_loss(writer, batch) for batch in _batches(examples)]).mean().item()


def _check_free(out: Path) -> None:
    """Check the output folder first, so that no training is wasted."""
    with explain_write_errors(out):
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise InputError(f"{out} is in use. Name a new or empty folder for the model.")
        out.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out.parent).close()


def _save(writer: Writer, done: Training, out: Path) -> None:
    """Save atomically, so that the folder is either complete or absent."""
    with explain_write_errors(out), tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        folder = Path(scratch) / "model"
        try:
            writer.network.save_pretrained(folder)
        except SafetensorError as error:  # A full disk raises this.
            raise OSError(error) from error
        shutil.copyfile(writer.folder / "tokenizer.json", folder / "tokenizer.json")
        (folder / _RECORD).write_text(json.dumps(asdict(done), indent=2), encoding="utf-8")
        if out.exists():
            out.rmdir()
        folder.rename(out)
