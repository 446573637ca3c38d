"""Remembers arrays that were costly to compute, within a budget of memory."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from numpy.typing import NDArray

__all__ = ["Memo"]

Array = TypeVar("Array", bound=NDArray[Any])
ENTRY_OVERHEAD = 300  # bytes, for the key and the array's header


class Memo:
    """Drops the least recently used answer first. Answers are read-only, because they are shared."""

    def __init__(self, megabytes: float) -> None:
        self._budget = megabytes * 2**20
        self._answers: OrderedDict[Hashable, NDArray[Any]] = OrderedDict()
        self.bytes_held = 0

    def get(self, key: Hashable, compute: Callable[[], Array]) -> Array:
        known = self._answers.get(key)
        if known is not None:
            self._answers.move_to_end(key)
            return cast(Array, known)
        answer = compute()
        answer.flags.writeable = False
        self._answers[key] = answer
        self.bytes_held += answer.nbytes + ENTRY_OVERHEAD
        while self.bytes_held > self._budget:
            self.bytes_held -= self._answers.popitem(last=False)[1].nbytes + ENTRY_OVERHEAD
        return answer
