"""Signals: frozen, past-tense records, logged each tick and delivered in the order emitted."""

from collections.abc import Callable
from typing import Any, TypeVar

S = TypeVar("S")


class Signals:
    def __init__(self) -> None:
        self.pending: list[Any] = []  # emitted during this tick
        self.delivered: list[Any] = []  # of the last whole tick
        self._listeners: list[tuple[type, Callable[[Any], object]]] = []

    def emit(self, signal: object) -> None:
        self.pending.append(signal)

    def connect(self, kind: type[S], listener: Callable[[S], object]) -> None:
        """Call `listener` at the end of the tick for each signal of that class or a subclass."""
        self._listeners.append((kind, listener))

    def disconnect(self, kind: type[S], listener: Callable[[S], object]) -> None:
        self._listeners.remove((kind, listener))

    def this_tick(self, kind: type[S]) -> list[S]:
        """What earlier systems have emitted during this tick."""
        return [signal for signal in self.pending if isinstance(signal, kind)]

    def deliver(self) -> None:
        # The list grows while it is walked: what a listener emits is delivered in the same tick.
        for signal in self.pending if self._listeners else ():
            for kind, listener in tuple(self._listeners):
                if isinstance(signal, kind):
                    listener(signal)
        self.delivered, self.pending = self.pending, []
