"""Work that is done a slice on each tick, so that no tick waits for all of it."""

from collections.abc import Generator, Iterator, Sequence
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Sliced: TypeAlias = Generator[None, None, T]  # yields after each slice, and returns its result


def at_once(work: Sliced[T]) -> T:
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]


def slices(items: Sequence[T], most: int, least_size: int = 1) -> Iterator[Sequence[T]]:
    """The items in order, in no more than `most` slices."""
    size = max(-(-len(items) // most), least_size)
    return (items[first : first + size] for first in range(0, len(items), size))
