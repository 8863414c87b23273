"""Keep a bounded amount of work under way."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

_Future = TypeVar("_Future")


def ahead(started: Iterable[_Future], lead: Callable[[], int]) -> Iterator[_Future]:
    """Hand futures over in order, having started only `lead()` more, so that memory is bounded."""
    waiting: deque[_Future] = deque()
    for future in started:
        waiting.append(future)
        while len(waiting) > lead():
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()
