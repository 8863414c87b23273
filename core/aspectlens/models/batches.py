"""Run work in batches that shrink if a GPU runs out of memory, or on several CPU threads."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from aspectlens._util.threads import prefetch
from aspectlens.models.device import (
    USE_THE_CPU,
    DeviceError,
    cpu_threads,
    free_gpu_memory,
    is_out_of_gpu_memory,
)

T = TypeVar("T")
Item = TypeVar("Item")

_PENDING_PER_THREAD = 8


@dataclass
class Batches:
    """A batch size that halves whenever the GPU runs out of memory, and then stays small."""

    size: int  # the most that a batch may cost, unless it holds a single item

    def run(self, costs: ArrayLike, work: Callable[[slice], T]) -> Iterator[T]:
        """Call `work` on consecutive slices of the items. A failed slice is retried in parts."""
        totals = np.concatenate([[0], np.cumsum(costs)])
        first = 0
        while first < len(totals) - 1:
            fitting = int(np.searchsorted(totals, totals[first] + self.size, side="right")) - 1
            end = max(fitting, first + 1)
            try:
                result = work(slice(first, end))
            except RuntimeError as error:
                if not is_out_of_gpu_memory(error):
                    raise
                if end - first == 1:
                    raise DeviceError(
                        "The GPU ran out of memory on a single text. "
                        f"Close other programs that use it, or {USE_THE_CPU}."
                    ) from error
            else:
                yield result
                first = end
                continue
            # The exception keeps the failed batch's tensors alive, so this is outside its handler.
            self.size = int(totals[end] - totals[first]) // 2
            free_gpu_memory()


def in_threads(
    work: Callable[[Item], T], items: Iterable[Item], *, lead: int | None = None
) -> Iterator[T]:
    """`map` on `cpu_threads()` threads. `work` should itself use only one.

    Unlike OpenMP's threads, these do not spin while they wait, so one busy core does not stall the
    others. `lead` is how many items may be pending at once.
    """
    threads = cpu_threads()
    pool = ThreadPoolExecutor(threads)
    try:
        started = (pool.submit(work, item) for item in items)
        for future in prefetch(started, lambda: lead or _PENDING_PER_THREAD * threads):
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)
