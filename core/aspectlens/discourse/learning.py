"""The training steps that the teacher, the gated CNN and its adaptation share."""

import torch
from torch import Tensor
from torch.nn import functional


def candidate_losses(logits: Tensor, targets: Tensor) -> Tensor:
    """Per candidate: the gate's cross-entropy, and the sense's where it is a connective."""
    gate = functional.binary_cross_entropy_with_logits(
        logits[:, 0], targets[:, 0], reduction="none"
    )
    return gate - targets[:, 0] * (logits[:, 1:].log_softmax(1) * targets[:, 1:]).sum(1)


def shuffled(instances: Tensor, size: int, epochs: int) -> list[Tensor]:
    orders = (instances[torch.randperm(len(instances))] for _ in range(epochs))
    return [batch for order in orders for batch in order.split(size)]
