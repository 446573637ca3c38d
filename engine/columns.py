"""Hot components: ordinary attributes for one entity, NumPy columns for a batch of them.

A component in a `Table` is a view over its row, never a copy, so both ways see one truth.
"""

from __future__ import annotations

import copy
import struct
from collections.abc import Callable, Iterable, Sequence
from math import isfinite
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from defilade.engine.arrays import Flags, Ints, lengthened
from defilade.engine.errors import BadValue, suggestion
from defilade.engine.wording import counted

_FIRST_ROWS = 16  # that a table makes room for

T = TypeVar("T")
Write: TypeAlias = tuple[str, Any]  # a field, and the value that it is about to be given
Accessors: TypeAlias = tuple[Callable[[Any], Any], Callable[[Any, Any], None]]


class Column(property, Generic[T]):
    """A number or a flag. On the class it is the key to the whole column: `table[Health.current]`.

    Brains read these thousands of times a tick, and a property costs half what a `__get__` method does.
    """

    def __init__(self, default: T, dtype: DTypeLike | None = None) -> None:
        self.default = default
        self.blank = np.array([default], dtype)
        if self.blank.dtype.kind in "OSU":
            raise TypeError(f"A column holds numbers or flags, not {default!r}. Use a dataclass for that.")
        if self.blank.dtype.kind == "i":
            self.blank = self.blank.astype(np.int64)
        self.name, self.finite = "", False

    if TYPE_CHECKING:

        @overload  # type: ignore[override]
        def __get__(self, view: None, owner: type) -> Self: ...
        @overload
        def __get__(self, view: ColumnComponent, owner: type) -> T: ...
        def __get__(self, view: ColumnComponent | None, owner: type) -> Any: ...
        def __set__(self, view: ColumnComponent, value: T) -> None: ...

    def attach(self, name: str, slot: int, finite: bool = False, watched: bool = False) -> None:
        self.name, self.finite = name, finite
        read, write = self.accessors(slot)

        def tell_and_write(view: ColumnComponent, value: Any) -> None:
            if view._watcher:
                view._watcher((name, value))
            write(view, value)

        property.__init__(self, read, tell_and_write if watched else write)

    def accessors(self, slot: int) -> Accessors:
        def read(view: ColumnComponent) -> Any:
            return view._cells[slot][view._row]

        def write(view: ColumnComponent, value: Any) -> None:
            view._cells[slot][view._row] = value

        def write_number(view: ColumnComponent, value: Any) -> None:
            if not isfinite(value):
                raise self.refusal(view, value)
            view._cells[slot][view._row] = value

        return read, write_number if self.finite and self.blank.dtype.kind == "f" else write

    def refusal(self, view: ColumnComponent, value: Any) -> BadValue:
        return BadValue(f"{type(view).__name__}.{self.name} cannot be {value!r}. Give finite numbers.")

    def stored(self, view: ColumnComponent) -> Any:
        """The view's value, as the column holds it."""
        return getattr(view, self.name)

    def cells(self, array: NDArray[Any]) -> Any:
        # A memoryview yields plain Python numbers, four times faster than indexing the array.
        return array.data


class VectorColumn(Column[T]):
    """A few floats, read and written as a tuple."""

    def __init__(self, default: T) -> None:
        super().__init__(default, np.float64)

    def accessors(self, slot: int) -> Accessors:
        layout = struct.Struct(f"{self.blank.shape[1]}d")
        unpack, pack, size = layout.unpack_from, layout.pack_into, layout.size
        length, finite = self.blank.shape[1], self.finite

        def read(view: ColumnComponent) -> Any:
            return unpack(view._cells[slot], view._row * size)

        def write(view: ColumnComponent, value: Any) -> None:
            try:
                numbers = tuple(value)
                if finite and len(numbers) == length and not isfinite(sum(numbers)):
                    raise self.refusal(view, value)
                pack(view._cells[slot], view._row * size, *numbers)
            except (struct.error, TypeError):
                raise BadValue(f"{self.name} takes {length} numbers, not {value!r}.") from None

        return read, write


class ChoiceColumn(Column[T]):
    """One of a few values, read and written as itself. The column holds its index among `choices`."""

    def __init__(self, *choices: T) -> None:
        super().__init__(0)  # type: ignore[arg-type]
        self.choices, self.default = choices, choices[0]

    def stored(self, view: ColumnComponent) -> Any:
        return self.choices.index(getattr(view, self.name))

    def accessors(self, slot: int) -> Accessors:
        choices = self.choices

        def read(view: ColumnComponent) -> Any:
            return choices[view._cells[slot][view._row]]

        def write(view: ColumnComponent, value: Any) -> None:
            if value not in choices:
                raise ValueError(f"{self.name} cannot be {value!r}. Use one of {choices}.")
            view._cells[slot][view._row] = choices.index(value)

        return read, write


class DerivedColumn(Column[T]):
    """Other state goes with it, so while it is in a table only the table's column can be written."""

    def __init__(self, default: T, cure: str) -> None:
        super().__init__(default)
        self._cure = cure

    def accessors(self, slot: int) -> Accessors:
        read, write = super().accessors(slot)

        def write_if_free(view: ColumnComponent, value: Any) -> None:
            if view._is_in_table and value != read(view):
                raise BadValue(f"{type(view).__name__}.{self.name} cannot be changed. {self._cure}.")
            write(view, value)

        return read, write_if_free


class ArrayColumn(Column[Any]):
    """A small array or record that only batch code reads."""

    def attach(self, name: str, slot: int, finite: bool = False, watched: bool = False) -> None:
        super().attach(name, slot, False, watched)

    def cells(self, array: NDArray[Any]) -> Any:
        return array


class ColumnComponent:
    """Subclass it with `Column` attributes; construct it with keywords, as a dataclass.

    With `finite=True` among its bases, it refuses NaN and infinity. With `watched=True`, its world hears of
    each write to an attribute.
    """

    __slots__ = ("_cells", "_is_in_table", "_row", "_watcher")
    columns: ClassVar[dict[str, Column[Any]]] = {}
    watched: ClassVar[bool] = False

    def __init_subclass__(cls, finite: bool = False, watched: bool = False) -> None:
        cls.watched |= watched
        cls.columns = dict(cls.columns)
        for name, column in vars(cls).items():
            if isinstance(column, Column):
                cls.columns[name] = column
                column.attach(name, list(cls.columns).index(name), finite, cls.watched)

    def __init__(self, *ordered: Any, **values: Any) -> None:
        self._cells: list[Any] = [column.cells(column.blank.copy()) for column in self.columns.values()]
        self._row = 0
        self._watcher: Callable[[Write], None] | None = None  # called before each write
        self._is_in_table = False
        if len(ordered) > len(self.columns):
            raise TypeError(
                f"{type(self).__name__} has {counted(len(self.columns), 'field')}, not {len(ordered)}."
            )
        for name, value in (dict(zip(self.columns, ordered, strict=False)) | values).items():
            if name not in self.columns:
                raise TypeError(f'{type(self).__name__} has no "{name}".{suggestion(name, self.columns)}')
            setattr(self, name, value)

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.columns}

    def reset(self, *names: str) -> None:
        """Return the named fields to their defaults."""
        for name in names:
            setattr(self, name, self.columns[name].default)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        """A copy is a component of its own, not a second view of the row."""
        return type(self), tuple(self.values().values())

    def __repr__(self) -> str:
        shown = (name for name, column in self.columns.items() if not isinstance(column, ArrayColumn))
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"


class Table:
    """One row for each entity that has all of `kinds`, in order of id.

    An entity may lack the classes of the `optional` components. Its row then holds their values.
    """

    def __init__(
        self, kinds: Sequence[type[ColumnComponent]], optional: Sequence[ColumnComponent] = ()
    ) -> None:
        self.required = tuple(kinds)
        self.kinds: tuple[type[ColumnComponent], ...] = (*kinds, *map(type, optional))
        self.ids: Ints = np.zeros(0, np.int64)
        self.row_of: dict[int, int] = {}
        self.version = 0  # rises whenever a row or a component comes or goes; take the arrays again then
        self._defaults = {type(component): component for component in optional}
        self._present: dict[type, Column[bool]] = {kind: Column(False) for kind in self.kinds}
        columns = [column for kind in self.kinds for column in kind.columns.values()]
        self._storage = _blank_storage((*columns, *self._present.values()))
        self._arrays: dict[Column[Any], NDArray[Any]] = {}
        self._cells: dict[type, list[Any]] = {kind: [] for kind in self.kinds}
        self._views: list[dict[type, ColumnComponent]] = []
        self._publish()

    def __len__(self) -> int:
        return len(self._views)

    def __getitem__(self, column: Column[Any]) -> NDArray[Any]:
        return self._arrays[column]

    def has(self, kind: type[ColumnComponent]) -> Flags:
        """For each row, whether its entity has that component."""
        return self._arrays[self._present[kind]]

    def views(self, row: int) -> list[ColumnComponent]:
        """The row's components, with a stand-in for each that its entity lacks."""
        return list(self._views[row].values())

    def put(self, entity: int, components: Iterable[ColumnComponent]) -> None:
        """Move the values of all the entity's components into its row, and make them views of it."""
        if entity not in self.row_of:
            if len(self) and entity < self.ids[-1]:
                self._insert(entity)
            else:
                self._append(entity)
        row, given = self.row_of[entity], {type(component): component for component in components}
        for kind in self.kinds:
            present = self.has(kind)
            if kind in given:
                self._show(row, given[kind])
            elif present[row] or kind not in self._views[row]:
                self._show(row, copy.copy(self._defaults[kind]))
            present[row] = kind in given

    def _show(self, row: int, component: ColumnComponent) -> None:
        kind = type(component)
        if (replaced := self._views[row].get(kind)) is component:
            return
        if replaced is not None:
            _detach(replaced)
        for column in kind.columns.values():
            self._arrays[column][row] = column.stored(component)
        component._cells, component._row, component._is_in_table = self._cells[kind], row, True
        self._views[row][kind] = component
        self.version += 1

    def drop(self, entity: int) -> None:
        row = self.row_of[entity]
        for component in self._views.pop(row).values():
            _detach(component)
        self._storage = {column: np.delete(array, row, axis=0) for column, array in self._storage.items()}
        self.ids = np.delete(self.ids, row)
        self._renumber()

    def clear(self) -> None:
        # Components that are still held elsewhere keep the old arrays.
        self._storage = _blank_storage(self._storage)
        self._cells = {kind: [] for kind in self.kinds}
        self.ids, self.row_of, self._views = self.ids[:0], {}, []
        self._publish()

    def _append(self, entity: int) -> None:
        row = self.row_of[entity] = len(self._views)
        self._views.append({})
        self.ids = np.append(self.ids, entity)
        if row < len(self._storage[self._present[self.kinds[0]]]):
            self._cut_to_length()
        else:
            self._storage = {
                column: lengthened(array, 2 * row + 1) for column, array in self._storage.items()
            }
            self._publish()

    def _insert(self, entity: int) -> None:
        """Rows must not depend on history, or a restored world would have them in another order."""
        row = int(self.ids.searchsorted(entity))
        self._views.insert(row, {})
        self.ids = np.insert(self.ids, row, entity)
        self._storage = {
            column: np.concatenate([array[:row], column.blank, array[row:]])
            for column, array in self._storage.items()
        }
        self._renumber()

    def _renumber(self) -> None:
        self.row_of = {entity: row for row, entity in enumerate(self.ids.tolist())}
        for row, views in enumerate(self._views):
            for component in views.values():
                component._row = row
        self._publish()

    def _publish(self) -> None:
        """After the storage has been replaced."""
        for kind in self.kinds:
            self._cells[kind][:] = [column.cells(self._storage[column]) for column in kind.columns.values()]
        self._cut_to_length()

    def _cut_to_length(self) -> None:
        self.version, rows = self.version + 1, slice(len(self))
        self._arrays = {column: array[rows] for column, array in self._storage.items()}


def _blank_storage(columns: Iterable[Column[Any]]) -> dict[Column[Any], NDArray[Any]]:
    return {column: column.blank.repeat(_FIRST_ROWS, axis=0) for column in columns}


def _detach(component: ColumnComponent) -> None:
    component._cells, component._row = type(component)(**component.values())._cells, 0
    component._is_in_table = False
