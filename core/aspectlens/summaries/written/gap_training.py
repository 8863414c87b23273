"""Adapt a pretrained summariser to a corpus by gap sentences."""

import json
import random
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd
import torch
from safetensors import SafetensorError

from aspectlens.corpus import Corpus, as_corpus
from aspectlens.errors import InputError
from aspectlens.files import explain_write_errors
from aspectlens.models.pretrained import Pretrained
from aspectlens.progress import Progress, no_progress
from aspectlens.summaries.written.gap_sentences import Example, make_examples
from aspectlens.summaries.written.writer import Writer

_RECORD = "training.json"
_BATCH = 4
_RATES = {"t5": 3e-4, "bart": 3e-5, "pegasus": 5e-5}
_HELD_OUT_SHARE = 0.1
_MOST_CHECKS = 24
_FEWEST_TEXTS = 10
_IGNORED = -100  # PyTorch's label for padding


@dataclass(frozen=True)
class Training:
    """What was done. The losses are per word piece, on texts that were kept out of training."""

    model: str
    strategy: str
    steps: int
    seed: int
    texts: int
    loss_before: float
    loss_after: float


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
    """Train a copy of the model, and save it in a folder that `write_summary` accepts."""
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
    held = max(round(_HELD_OUT_SHARE * len(texts)), 3)
    checks, examples = (
        make_examples(part, count, strategy=strategy, mask=writer.mask, rng=rng)
        for part, count in ((texts[:held], min(held, _MOST_CHECKS)), (texts[held:], steps * _BATCH))
    )
    if not (checks and examples):
        raise InputError(
            "The texts have too few sentences to hide any. Check that the text column holds "
            "prose, and name it with --text if another was guessed."
        )
    before = _held_out_loss(writer, checks)
    _fit(writer, examples, progress)
    done = Training(
        model, strategy, steps, seed, len(texts), before, _held_out_loss(writer, checks)
    )
    progress("Saving", 0, 1)
    _save(writer, done, out)
    return done


def _fit(writer: Writer, examples: list[Example], progress: Progress) -> None:
    """Only the decoder's layers learn, without dropout: half the work, and no random numbers."""
    network = writer.network
    network.requires_grad_(False)
    network.get_decoder().requires_grad_(True)
    network.get_decoder().embed_tokens.requires_grad_(False)
    learning = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimizer = torch.optim.Adam(learning, lr=_RATES[network.config.model_type], fused=True)
    batches = _batches(examples)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min(10 * (step + 1) / len(batches), 1 - step / len(batches))
    )
    for step, batch in enumerate(batches):
        progress("Training", step, len(batches))
        _loss(writer, batch).backward()
        torch.nn.utils.clip_grad_norm_(learning, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()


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
    """Fail before the training, not after it."""
    with explain_write_errors(out):
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise InputError(f"{out} is in use. Name a new or empty folder for the model.")
        out.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out.parent).close()


def _save(writer: Writer, done: Training, out: Path) -> None:
    """The folder appears whole or not at all."""
    with explain_write_errors(out), tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        folder = Path(scratch) / "model"
        try:
            writer.network.save_pretrained(folder)
        except SafetensorError as error:  # its way of saying that the disk is full
            raise OSError(error) from error
        shutil.copyfile(writer.folder / "tokenizer.json", folder / "tokenizer.json")
        (folder / _RECORD).write_text(json.dumps(asdict(done), indent=2), encoding="utf-8")
        if out.exists():
            out.rmdir()
        folder.rename(out)
