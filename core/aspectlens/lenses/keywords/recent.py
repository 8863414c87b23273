"""Keep the work that does not depend on the keywords, so that an edit of them is cheap."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """The values used last, up to a number of bytes. It lives in memory and is safe to share."""

    def __init__(self, limit: int) -> None:
        self._entries: OrderedDict[Hashable, tuple[T, int]] = OrderedDict()
        self._room = limit
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> T | None:
        return self.get_all([key])[0]

    def get_all(self, keys: Sequence[Hashable]) -> list[T | None]:
        with self._lock:
            for key in filter(self._entries.__contains__, keys):
                self._entries.move_to_end(key)
            return [entry[0] if entry else None for entry in map(self._entries.get, keys)]

    def put(self, key: Hashable, value: T, size: int) -> T:
        with self._lock:
            if key not in self._entries:
                self._entries[key] = value, size
                self._room -= size
            while self._room < 0:
                self._room += self._entries.popitem(last=False)[1][1]
        return value
