"""The `paper` lens's network in PyTorch, for training. `lenses.sentences.network` runs it."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, pad_sequence, unpack_sequence

from aspectlens.lenses.sentences.network import WIDTH


class RoleNetwork(nn.Module):
    """A convolution over each sentence's word pieces, then a GRU over the sentences."""

    def __init__(self, table_width: int, roles: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.25)
        self.pieces = nn.Linear(table_width, WIDTH)
        self.phrases = nn.Conv1d(WIDTH, WIDTH, 3, padding=1)
        self.context = nn.GRU(2 * WIDTH + 1, WIDTH // 2, bidirectional=True)
        self.role = nn.Linear(3 * WIDTH, roles)

    def forward(self, table: Tensor, texts: Sequence[Sequence[Tensor]]) -> Tensor:
        """Logits (sentences, roles) for texts of one or more sentences, each as its pieces."""
        ids = pad_sequence([one for text in texts for one in text], True, -1)
        used, positions = ids.clamp(min=0).unique(return_inverse=True)
        device = self.role.weight.device
        unpadded = (ids >= 0).to(device)[:, None]
        states = self.pieces(table[used].to(device))[positions.to(device)].transpose(1, 2)
        phrases = self.phrases(states * unpadded).relu() * unpadded
        pooled = torch.cat([phrases.amax(dim=2), phrases.sum(dim=2) / unpadded.sum(dim=2)], dim=1)
        sentences = self.dropout(pooled)
        placed = [
            torch.column_stack([own, torch.linspace(-1, 1, len(own), device=device)])
            for own in sentences.split([len(text) for text in texts])
        ]
        context = unpack_sequence(self.context(pack_sequence(placed, enforce_sorted=False))[0])
        logits: Tensor = self.role(torch.cat([sentences, torch.cat(context)], dim=1))
        return logits
