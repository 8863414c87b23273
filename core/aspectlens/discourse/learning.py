"""The training steps that the teacher, the gated CNN and its adaptation share."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional

from aspectlens.progress import Progress


def candidate_losses(logits: Tensor, targets: Tensor) -> Tensor:
    """Per candidate: the gate's cross-entropy, and the sense's where it is a connective."""
    gate = functional.binary_cross_entropy_with_logits(
        logits[:, 0], targets[:, 0], reduction="none"
    )
    return gate - targets[:, 0] * (logits[:, 1:].log_softmax(1) * targets[:, 1:]).sum(1)


def shuffled(instances: Tensor, size: int, epochs: int) -> list[Tensor]:
    orders = (instances[torch.randperm(len(instances))] for _ in range(epochs))
    return [batch for order in orders for batch in order.split(size)]


def descend(
    modules: Iterable[nn.Module],
    loss: Callable[[Tensor], Tensor],
    batches: list[Tensor],
    *,
    rate: float,
    decay: float,
    stage: str,
    progress: Progress,
) -> None:
    """AdamW, with a rate that rises for the first tenth and then falls to zero."""
    trained, steps = nn.ModuleList(modules), len(batches)
    optimizer = torch.optim.AdamW(trained.parameters(), rate, weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min(10 * (step + 1) / steps, (1 - step / steps) / 0.9)
    )
    trained.train()
    for step, batch in enumerate(batches, start=1):
        optimizer.zero_grad()
        torch.autograd.backward(loss(batch))
        nn.utils.clip_grad_norm_(trained.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        progress(stage, step, steps)
    trained.eval()
