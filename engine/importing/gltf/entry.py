"""Typed reading of glTF's JSON, in which every complaint says where in the file it arose."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeGuard

from defilade.engine.errors import InputError
from defilade.engine.importing.level_files import printable

_LARGEST_EXACT = 2**53  # JSON's numbers are doubles


@dataclass(frozen=True, slots=True)
class Entry:
    """One JSON object. A null counts as absent."""

    fields: Mapping[str, Any]
    where: str = ""  # such as "meshes[2].primitives[0]"

    def __contains__(self, key: str) -> bool:
        return self.fields.get(key) is not None

    def error(self, complaint: str) -> InputError:
        named = f' ("{self.name}")' if self.name else ""
        return InputError(f"{self.where or 'the file'}{named} {complaint}. Export the level again.")

    @property
    def name(self) -> str:
        name = self.fields.get("name")
        return printable(str(name)) if isinstance(name, str | int) else ""

    @property
    def extras(self) -> Mapping[str, Any]:
        extras = self.fields.get("extras")
        return extras if isinstance(extras, dict) else {}

    def child(self, key: str) -> "Entry":
        """The object under `key`, or an empty one."""
        value = self._value(key, {})
        if not isinstance(value, dict):
            raise self._wrong(key, "an object")
        return Entry(value, self._inside(key))

    def extension(self, name: str) -> "Entry":
        return self.child("extensions").child(name)

    def children(self, key: str) -> list["Entry"]:
        values = self.items(key)
        if not all(isinstance(value, dict) for value in values):
            raise self._wrong(key, "a list of objects")
        return [Entry(value, f"{self._inside(key)}[{i}]") for i, value in enumerate(values)]

    def items(self, key: str) -> list[Any]:
        values = self._value(key, [])
        if not isinstance(values, list):
            raise self._wrong(key, "a list")
        return values

    def text(self, key: str, default: str | None = None) -> str:
        value = self._value(key, default)
        if not isinstance(value, str):
            raise self._wrong(key, "text")
        return value

    def count(self, key: str, default: int | None = None) -> int:
        value = self._value(key, default)
        if not _is_count(value):
            raise self._wrong(key, "a whole number, 0 or more")
        return int(value)

    def counts(self, key: str) -> list[int]:
        values = self.items(key)
        if not all(map(_is_count, values)):
            raise self._wrong(key, "a list of whole numbers, 0 or more")
        return [int(value) for value in values]

    def number(self, key: str, default: float) -> float:
        value = self._value(key, default)
        if not _is_number(value):
            raise self._wrong(key, "a finite number")
        return float(value)

    def numbers(self, key: str, default: Sequence[float]) -> list[float]:
        """As many finite numbers as `default` has."""
        values = self.items(key) if key in self else default
        if len(values) != len(default) or not all(map(_is_number, values)):
            raise self._wrong(key, f"{len(default)} finite numbers")
        return [float(value) for value in values]

    def _value(self, key: str, default: Any) -> Any:
        value = self.fields.get(key)
        if value is None and default is None:
            raise self.error(f'has no "{key}"')
        return default if value is None else value

    def _inside(self, key: str) -> str:
        return f"{self.where}.{key}" if self.where else key

    def _wrong(self, key: str, wanted: str) -> InputError:
        found = printable(repr(self.fields.get(key)), 60).replace("nan", "NaN")
        return self.error(f'has "{key}": {found}, which should be {wanted}')


def _is_number(value: object) -> TypeGuard[float]:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int) and not isinstance(value, bool) and abs(value) <= _LARGEST_EXACT


def _is_count(value: object) -> bool:
    if type(value) is int:  # nearly always, and a large file has millions
        return 0 <= value <= _LARGEST_EXACT
    return _is_number(value) and 0 <= value <= _LARGEST_EXACT and value == int(value)
