"""A quick deep copy of what can be saved, so that the slow saving can be done later, a little at a time."""

import dataclasses
import enum
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from defilade.engine.columns import ColumnComponent
from defilade.engine.plain_data import Fields, fields_of, fields_reader, other_attributes
from defilade.engine.pool import Shelf

_ATOMS = {type(None), bool, int, float, str, bytes}  # and each enum, once it has been met
_are_atoms = _ATOMS.issuperset


class Copier:
    """Copies as of one moment. `to_plain` gives for a copy what it would have given for the original then.

    What can never change is returned itself, and so is what cannot be saved. The copies are only to be saved.
    """

    def __init__(self) -> None:
        self._cells: dict[int, tuple[list[Any], list[Any]]] = {}  # a table's or a pool's, and their copies

    def copy(self, value: Any) -> Any:
        kind: Any = type(value)
        return value if kind in _ATOMS else _method_for(kind)(self, value)

    def _list(self, items: Any) -> list[Any]:
        return [each if type(each) in _ATOMS else _method_for(type(each))(self, each) for each in items]

    def _tuple(self, items: tuple[Any, ...]) -> tuple[Any, ...]:
        for each in items:
            if type(each) not in _ATOMS:
                return tuple.__new__(type(items), self._list(items))
        return items

    def _dict(self, mapping: dict[Any, Any]) -> dict[Any, Any]:
        twin = mapping.copy()
        if twin and not _are_atoms(map(type, mapping.values())):
            for key, item in mapping.items():
                if type(item) not in _ATOMS:
                    twin[key] = _method_for(type(item))(self, item)
        return twin

    def _shelf(self, shelf: Shelf[Any]) -> dict[int, Any]:
        return {key: self._view(record) for key, record in shelf.items()} if shelf else {}

    def _deque(self, items: deque[Any]) -> deque[Any]:
        return deque(self._list(items), items.maxlen)

    def _view(self, view: ColumnComponent) -> ColumnComponent:
        """A view of the same row in a copy of the columns, which is made once for all their views."""
        cells = view._cells
        if (known := self._cells.get(id(cells))) is None:
            copies = [np.array(each).data if type(each) is memoryview else each.copy() for each in cells]
            known = self._cells[id(cells)] = cells, copies
        twin = object.__new__(kind := type(view))
        twin._cells, twin._row = known[1], view._row
        if kind.__dictoffset__:
            vars(twin).update(self._dict(vars(view)))
        return twin


def _dataclass_method(kind: Any) -> Callable[[Copier, Any], Any]:
    read = fields_reader(kind)
    if kind.__dictoffset__:
        return lambda copier, it: Fields(kind, copier._tuple(read(it)), copier._dict(other_attributes(it)))
    return lambda copier, it: Fields(kind, copier._tuple(read(it)))


def is_constant(value: Any) -> bool:
    """Whether it is plain data that can never change, such as a frozen dataclass of tuples."""
    kind: Any = type(value)
    if kind in _ATOMS or isinstance(value, enum.Enum):
        return True
    if isinstance(value, tuple | frozenset):
        return _are_atoms(map(type, value)) or all(map(is_constant, value))
    if not (dataclasses.is_dataclass(kind) and kind.__dataclass_params__.frozen):  # type: ignore[union-attr]
        return False
    return all(map(is_constant, (fields_of(value) | getattr(value, "__dict__", {})).values()))


def _choose_method(kind: type) -> Callable[[Copier, Any], Any]:
    if issubclass(kind, enum.Enum):
        _ATOMS.add(kind)
        return lambda _, value: value
    if kind is list:
        return Copier._list
    if kind is Shelf:
        return Copier._shelf
    if kind is deque:
        return Copier._deque
    if kind in (dict, Counter, OrderedDict, defaultdict):
        return Copier._dict
    if issubclass(kind, tuple):
        return Copier._tuple
    if issubclass(kind, ColumnComponent):
        return Copier._view
    if issubclass(kind, set | bytearray | np.ndarray | np.void):
        return lambda _, value: value.copy()
    if dataclasses.is_dataclass(kind):
        return _dataclass_method(kind)
    return lambda _, value: value


_method_for: Callable[[type], Callable[[Copier, Any], Any]] = cache(_choose_method)
