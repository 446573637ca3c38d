"""What a player, a script or a test writes into the bots' columns between two ticks."""

from typing import Any, TypeAlias

import numpy as np

from defilade.components import Body
from defilade.engine.columns import ArrayColumn, Column, Table

Input: TypeAlias = tuple[int, str, Any]  # a bot, a field such as "Controls.move", and its new value


def _columns(table: Table) -> dict[str, Column[Any]]:
    return {f"{kind.__name__}.{name}": col for kind in table.kinds for name, col in kind.columns.items()}


class InputWatch:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._columns = _columns(table)
        self._version = -1
        self._arrays: list[Any] = []
        self._seen: list[bytes] = []

    def remember(self) -> None:
        if self._version != self._table.version:
            self._version = self._table.version
            self._arrays = [self._table[column] for column in self._columns.values()]
        self._seen = [array.tobytes() for array in self._arrays]

    def changes(self) -> list[Input] | None:
        """Since `remember`; None if they are more than inputs can repeat, such as a new bot or route."""
        if self._version != self._table.version:
            return None
        now = [array.tobytes() for array in self._arrays]
        inputs: list[Input] = []
        if now == self._seen:
            return inputs
        for (name, column), array, old, new in zip(
            self._columns.items(), self._arrays, self._seen, now, strict=True
        ):
            if old == new:
                continue
            if isinstance(column, ArrayColumn) or column is Body.free:
                return None
            differing = np.frombuffer(old, np.uint8) != np.frombuffer(new, np.uint8)
            rows = np.flatnonzero(differing.reshape(len(array), -1).any(axis=1))
            inputs += [(int(self._table.ids[row]), name, array[row].tolist()) for row in rows]
        return inputs


def repeat_inputs(table: Table, inputs: list[Input]) -> None:
    columns = _columns(table) if inputs else {}
    for bot, name, value in inputs:
        table[columns[name]][table.row_of[bot]] = value
