"""Columns for records that come and go too often to be entities.

Each record is a view over a row, and lies in a `Shelf`: a dict that belongs to one owner. A batch system
takes whole columns, and picks its rows by `owner` and `shelf`. Which row a record gets depends on history,
so nothing that is decided may depend on it.
"""

from __future__ import annotations

from collections.abc import Mapping, MutableMapping
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from defilade.engine.arrays import Ints, lengthened
from defilade.engine.columns import Column, ColumnComponent

UNSHELVED = -1
_FIRST_SIZE = 64  # rows


class Record(ColumnComponent):
    """It keeps its row for as long as anything refers to it, so it stays good after it leaves its shelf."""

    __slots__ = ("_pool",)
    _pool: Pool[Any]

    @property
    def row(self) -> int:
        return self._row

    def __del__(self) -> None:
        if pool := getattr(self, "_pool", None):
            pool._abandoned.append(self._row)


R = TypeVar("R", bound=Record)


class Pool(Generic[R]):
    def __init__(self, kind: type[R]) -> None:
        self.kind = kind
        self.owner: Ints = np.zeros(0, np.int64)
        self.shelf: Ints = np.zeros(0, np.int64)
        self._arrays = {column: column.blank[:0] for column in kind.columns.values()}
        self._cells: list[Any] = []
        self._blank: list[int] = []  # rows that are ready for use
        self._abandoned: list[int] = []

    def __getitem__(self, column: Column[Any]) -> NDArray[Any]:
        """Take it afresh after adding a record, which may replace it."""
        return self._arrays[column]

    def new(self) -> R:
        if not self._blank:
            self._make_room()
        record = object.__new__(self.kind)
        record._pool, record._cells, record._row = self, self._cells, self._blank.pop()
        return record

    def take_in(self, record: R) -> None:
        """Move a record's values into a row, and make it a view of that."""
        fresh = self.new()
        for column, array in self._arrays.items():
            array[fresh.row] = column.stored(record)
        record._pool, record._cells, record._row = self, self._cells, fresh.row
        del fresh._pool

    def _make_room(self) -> None:
        """Rows are blanked in batches, which costs far less than one at a time."""
        size = len(self.owner)
        rows = [self._abandoned.pop() for _ in range(len(self._abandoned))]
        if 4 * len(rows) <= size:
            larger = max(_FIRST_SIZE, size + size // 2)
            rows += range(size, larger)
            self.owner, self.shelf = lengthened(self.owner, larger), lengthened(self.shelf, larger)
            self._arrays = {column: lengthened(array, larger) for column, array in self._arrays.items()}
            self._cells[:] = [column.cells(array) for column, array in self._arrays.items()]
        blanked = np.array(rows)
        self.owner[blanked], self.shelf[blanked] = 0, UNSHELVED
        for column, array in self._arrays.items():
            array[blanked] = column.blank
        self._blank = rows


class Shelf(dict[int, R]):
    """Some of a pool's records, by key. It reads as fast as any dict, and is saved as one."""

    __slots__ = ("_pool", "number", "owner")

    def __init__(self, pool: Pool[R], owner: int, number: int, records: Mapping[int, R]) -> None:
        self._pool, self.owner, self.number = pool, owner, number
        self.update(records)

    def add(self, key: int) -> R:
        """Shelve a new, blank record."""
        record = self[key] = self._pool.new()
        return record

    def replace(self, records: Mapping[int, R]) -> None:
        records = dict(records)
        self.clear()
        self.update(records)

    def __setitem__(self, key: int, record: R) -> None:
        pool, home = self._pool, getattr(record, "_pool", None)
        if key in self:
            pool.shelf[self[key]._row] = UNSHELVED
        if home and (home is not pool or pool.shelf[record._row] != UNSHELVED):  # it is someone else's
            record, home = pool.kind(**record.values()), None
        if home is None:
            pool.take_in(record)
        pool.owner[record._row], pool.shelf[record._row] = self.owner, self.number
        dict.__setitem__(self, key, record)

    def __delitem__(self, key: int) -> None:
        self._pool.shelf[dict.pop(self, key)._row] = UNSHELVED

    def pop(self, key: int, *default: Any) -> Any:
        if key not in self:
            return dict.pop(self, key, *default)
        record = self[key]
        del self[key]
        return record

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return dict, (dict(self),)

    # The dict's own versions of these would go round the two methods above.
    clear = MutableMapping.clear
    popitem = MutableMapping.popitem
    setdefault = MutableMapping.setdefault
    update = MutableMapping.update
