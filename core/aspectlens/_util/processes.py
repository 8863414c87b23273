"""Share work in pure Python among the cores, which threads cannot do."""

from collections.abc import Callable, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

FEWEST_SHARED = 400  # items. Fewer are done before the processes would have started.
_BATCH = 20
_MOST_PROCESSES = 4  # Each takes about 150 MB.
_IDLE_SECONDS = 30


def map_batches(
    work: Callable[[Sequence[_Item]], list[_Result]], items: Sequence[_Item]
) -> list[_Result]:
    """The same as `work(items)`, for work that gives each item a result of its own."""
    if len(items) < FEWEST_SHARED:
        return work(items)
    # Unlike multiprocessing, joblib does not run the user's script again in each process.
    from joblib import Parallel, cpu_count, delayed, parallel_config

    batches = (items[first : first + _BATCH] for first in range(0, len(items), _BATCH))
    with parallel_config("loky", inner_max_num_threads=1, idle_worker_timeout=_IDLE_SECONDS):
        run = Parallel(min(cpu_count(), _MOST_PROCESSES), max_nbytes=None)
        return [result for results in run(map(delayed(work), batches)) for result in results]
