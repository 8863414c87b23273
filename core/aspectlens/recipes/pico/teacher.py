"""MiniLM, fine-tuned on the labelled spans. It is more accurate than the CNN, and far slower."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

from aspectlens._util.progress import Progress
from aspectlens.models.device import best_device
from aspectlens.models.pieces import load_tokenizer
from aspectlens.models.pretrained import MINILM
from aspectlens.models.training import train_step
from aspectlens.recipes.pico import ASPECTS, Example, shuffled_batches
from aspectlens.text.words import split_words

_WINDOW = 510  # pieces, without the special tokens
_WIDTH, _DILATIONS = 128, (1, 2, 4)
_BATCH, _EPOCHS = 3, 2
_USUAL_LABELS = 800  # an abstract's words times its aspects, by which the loss is divided


class Teacher(nn.Module):
    """The encoder's state for each word's first piece, then a few convolutions over the words."""

    def __init__(self) -> None:
        super().__init__()
        self._tokenizer = load_tokenizer(MINILM)
        # So few epochs do not overfit, and dropout is slow on a CPU.
        self.encoder = AutoModel.from_pretrained(
            MINILM.folder(),
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
            add_pooling_layer=False,
        )
        self.narrow = nn.Linear(self.encoder.config.hidden_size, _WIDTH)
        self.layers = nn.ModuleList(
            nn.Conv1d(_WIDTH, _WIDTH, 3, padding=step, dilation=step) for step in _DILATIONS
        )
        self.output = nn.Linear(_WIDTH, len(ASPECTS))

    def forward(self, example: Example) -> Tensor:
        """The logits, shape (words, aspects)."""
        states = self.narrow(2 * self._word_states(example)).T
        for layer in self.layers:
            states = states + functional.gelu(layer(states))
        logits: Tensor = self.output(states.T)
        return logits

    @torch.no_grad()
    def label(self, examples: Sequence[Example], progress: Progress) -> list[Tensor]:
        """For each example, its words' chances of being in a span of each aspect."""
        chances = []
        for done, example in enumerate(examples):
            progress("Asking the teacher", done, len(examples))
            chances.append(self(example).sigmoid().cpu())
        return chances

    def _word_states(self, example: Example) -> Tensor:
        text = f"{example.title}\n{example.text}"
        pieces = self._tokenizer.encode(text, add_special_tokens=False)
        ends = [end for _, end in pieces.offsets]
        firsts = np.searchsorted(ends, split_words([""], [text]).starts, side="right")
        opening, closing = self._tokenizer.encode("").ids
        states = []
        for window in np.array_split(pieces.ids, -(-len(ends) // _WINDOW)):
            ids = torch.tensor([[opening, *window, closing]], device=self.encoder.device)
            with torch.autocast("cpu", torch.bfloat16):
                states.append(self.encoder(ids).last_hidden_state[0, 1:-1].float())
        return torch.cat(states)[firsts.clip(max=len(ends) - 1)]


def train_teacher(examples: Sequence[Example], progress: Progress) -> Teacher:
    teacher = Teacher().to(best_device())
    head = nn.ModuleList([teacher.narrow, teacher.layers, teacher.output])
    rates = {teacher.encoder.encoder: 2e-4, teacher.encoder.embeddings: 4e-4, head: 1e-3}
    groups = [{"params": part.parameters(), "lr": rate} for part, rate in rates.items()]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    batches = shuffled_batches(np.arange(len(examples)), _BATCH, _EPOCHS)
    steps = len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min(20 * (step + 1) / steps, (1 - step / steps) / 0.95)
    )
    for step, rows in enumerate(batches, start=1):
        logits = torch.cat([teacher(examples[row]) for row in rows])
        labels = torch.cat([examples[row].labels for row in rows]).to(logits.device)
        loss = functional.binary_cross_entropy_with_logits(logits, labels, reduction="sum")
        train_step(loss / (_USUAL_LABELS * _BATCH), optimizer, schedule, clip=teacher.parameters())
        progress("Training the teacher", step, steps)
    return teacher
