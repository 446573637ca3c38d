"""Turns components into JSON-ready data and back. Reading it back never imports or runs anything."""

import base64
import dataclasses
import enum
import math
import sys
import weakref
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np

from defilade.engine.columns import ColumnComponent
from defilade.engine.errors import InputError
from defilade.engine.pool import Shelf

K = TypeVar("K", bound=type)

_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_MAPPINGS: dict[str, Any] = {"dict": dict, "Counter": Counter, "OrderedDict": OrderedDict}
_FACTORIES: dict[str, Any] = {kind.__name__: kind for kind in (bool, int, float, str, list, set, dict)}
_SIMPLE = frozenset((type(None), bool, int, str))
# Classes defined inside a function cannot be found by name, so those that were saved are remembered.
_saved_classes: weakref.WeakValueDictionary[str, type] = weakref.WeakValueDictionary()


_STABLE = "defilade:"
_stable_classes: dict[str, type] = {}
_stable_names: dict[type, str] = {}


def saved_as(name: str) -> Callable[[K], K]:
    """Give one of Defilade's classes the name that saved matches know it by, wherever it moves."""

    def register(kind: K) -> K:
        if _stable_classes.setdefault(_STABLE + name, kind) is not kind:
            raise TypeError(f'Two classes are saved as "{name}".')
        _stable_names[kind] = _STABLE + name
        return kind

    return register


def stable_tag(name: str) -> str | None:
    """What stands in saved data for the class that is saved as `name`, if there is one."""
    return _STABLE + name if _STABLE + name in _stable_classes else None


@dataclasses.dataclass(slots=True, eq=False)
class Fields:
    """What a dataclass held at one moment. It is saved as that was, and equals one that holds the same."""

    kind: type
    values: tuple[Any, ...]
    others: dict[str, Any] | None = None  # see `other_attributes`

    def __eq__(self, other: object) -> bool:
        return (
            type(other) is self.kind
            and self.values == fields_reader(self.kind)(other)  # type: ignore[arg-type]
            and (self.others is None or self.others == other_attributes(other))
        )


@dataclasses.dataclass(slots=True)
class AlreadyPlain:
    """It stands for a value that has been through `to_plain`."""

    data: Any


def to_plain(value: Any) -> Any:
    kind: Any = type(value)
    return value if kind in _SIMPLE else _saver_of(kind)(value)


def _items_to_plain(items: Iterable[Any]) -> list[Any]:
    return [
        item
        if (kind := type(item)) in _SIMPLE or (kind is float and math.isfinite(item))
        else _saver_of(kind)(item)
        for item in items
    ]


def _pairs_to_plain(mapping: Any) -> list[Any]:
    return list(map(list, zip(_items_to_plain(mapping), _items_to_plain(mapping.values()), strict=True)))


def _defaultdict_to_plain(value: Any) -> dict[str, Any]:
    if value.default_factory not in _FACTORIES.values():
        raise _unsaveable(defaultdict)
    return {"$": "defaultdict", "of": to_plain(dict(value)), "factory": value.default_factory.__name__}


def _choose_saver(kind: Any) -> Callable[[Any], Any]:
    name = kind.__name__
    if kind is float:
        return lambda value: value if math.isfinite(value) else {"$": "float", "of": repr(value)}
    if kind is list:
        return _items_to_plain
    if kind is tuple:
        return lambda value: {"$": "tuple", "of": _items_to_plain(value)}
    if kind in (dict, Counter, OrderedDict, Shelf):
        return lambda value: {"$": "dict" if kind is Shelf else name, "of": _pairs_to_plain(value)}
    if kind is defaultdict:
        return _defaultdict_to_plain
    if kind in (set, frozenset):
        return lambda value: {"$": name, "of": sorted(_items_to_plain(value), key=repr)}
    if kind is deque:
        return lambda value: {"$": "deque", "of": _items_to_plain(value), "maxlen": value.maxlen}
    if kind in (bytes, bytearray):
        return lambda value: {"$": name, "of": base64.b64encode(value).decode()}
    if issubclass(kind, (np.ndarray, np.void)):
        return lambda value: _array_to_plain(np.asarray(value))
    if issubclass(kind, np.generic):
        return lambda value: to_plain(value.item())
    if issubclass(kind, enum.Enum):
        return lambda value: {"$": _name_of(kind), "of": to_plain(value._value_)}
    if kind is AlreadyPlain:
        return attrgetter("data")
    if kind is Fields:
        return lambda held: _object_to_plain(held.kind, held.values, held.others)
    if _is_saveable(kind):
        read, has_dict = fields_reader(kind), bool(kind.__dictoffset__)
        return lambda value: _object_to_plain(
            kind, read(value), other_attributes(value) if has_dict else None
        )
    raise _unsaveable(kind)


_saver_of: Callable[[type], Callable[[Any], Any]] = cache(_choose_saver)


def _unsaveable(kind: type) -> InputError:
    return InputError(
        f"A {kind.__qualname__} cannot be saved. Keep a match's state in dataclasses, enums, "
        "numbers, text, arrays and the built-in collections."
    )


def from_plain(data: Any) -> Any:
    if type(data) is list:
        return [from_plain(item) for item in data]
    if type(data) is not dict:
        return data
    tag, content = data["$"], data["of"]
    if tag in _COLLECTIONS:
        return _COLLECTIONS[tag](map(from_plain, content))
    if tag in _MAPPINGS:
        return _MAPPINGS[tag]({from_plain(key): from_plain(item) for key, item in content})
    match tag:
        case "float":
            return float(content)
        case "defaultdict":
            return defaultdict(_FACTORIES[data["factory"]], from_plain(content))
        case "deque":
            return deque(map(from_plain, content), data["maxlen"])
        case "bytes":
            return base64.b64decode(content)
        case "bytearray":
            return bytearray(base64.b64decode(content))
        case "array":
            flat = np.frombuffer(base64.b64decode(content), _dtype(data["dtype"]))
            return flat.reshape(data["shape"]).copy()
    return _object_from_plain(_class_named(tag), content, data.get("also"))


def fields_of(component: Any) -> dict[str, Any]:
    """The fields of a dataclass or a column component, by name."""
    if isinstance(component, ColumnComponent):
        return component.values()
    return {name: getattr(component, name) for name in _field_names(type(component))}  # type: ignore[arg-type]


@cache
def fields_reader(kind: type) -> Callable[[Any], tuple[Any, ...]]:
    """What gives the values of a saveable class's fields, in order."""
    names = _field_names(kind)
    return attrgetter(*names) if len(names) > 1 else lambda value: tuple([getattr(value, n) for n in names])


def other_attributes(value: Any) -> dict[str, Any]:
    """What a dataclass with no slots has been given beside its fields, as by `__post_init__`."""
    kind: Any = type(value)
    return {
        name: item
        for name, item in vars(value).items()
        if name not in _field_names(kind)
        and not name.startswith("__")
        and not isinstance(getattr(kind, name, None), cached_property)
    }


@cache
def _field_names(kind: Any) -> tuple[str, ...]:
    if issubclass(kind, tuple):
        return kind._fields  # type: ignore[no-any-return]
    if issubclass(kind, ColumnComponent):
        return tuple(kind.columns)
    return tuple(field.name for field in dataclasses.fields(kind))


def _array_to_plain(array: Any) -> dict[str, Any]:
    if array.dtype.hasobject:
        raise InputError("An array of Python objects cannot be saved. Keep them in a list.")
    content = base64.b64encode(array.tobytes()).decode()
    return {"$": "array", "of": content, "dtype": _dtype_to_plain(array.dtype), "shape": list(array.shape)}


@lru_cache(maxsize=64)
def _dtype_to_plain(dtype: Any) -> Any:
    return to_plain(np.lib.format.dtype_to_descr(dtype))


def _dtype(described: Any) -> Any:
    return np.lib.format.descr_to_dtype(from_plain(described))


@cache
def _is_saveable(kind: type) -> bool:
    named_tuple = issubclass(kind, tuple) and hasattr(kind, "_fields")
    return named_tuple or dataclasses.is_dataclass(kind) or issubclass(kind, ColumnComponent | enum.Enum)


def _name_of(kind: type) -> str:
    name = _stable_names.get(kind)
    if name is None:
        name = f"{kind.__module__}:{kind.__qualname__}"
        _saved_classes[name] = kind
    return name


def _object_to_plain(kind: Any, values: tuple[Any, ...], others: dict[str, Any] | None) -> dict[str, Any]:
    plain = {"$": _name_of(kind), "of": _fields_to_plain(kind, _field_names(kind), values)}
    if others:
        plain["also"] = _fields_to_plain(kind, others, others.values())
    return plain


def _fields_to_plain(owner: type, names: Iterable[str], values: Iterable[Any]) -> dict[str, Any]:
    plain = dict(zip(names, values, strict=True))
    try:
        for name, item in plain.items():
            kind: Any = type(item)
            if not (kind in _SIMPLE or (kind is float and math.isfinite(item))):
                plain[name] = _saver_of(kind)(item)
    except InputError as error:
        raise InputError(f"{owner.__name__}.{name}: {error}") from None
    return plain


def _class_named(name: str) -> Any:
    if name in _stable_classes:
        return _stable_classes[name]
    module, _, qualified = name.partition(":")
    found: Any = sys.modules.get(module)
    for part in qualified.split("."):
        found = getattr(found, "__dict__", {}).get(part)
    found = found or _saved_classes.get(name)
    if not isinstance(found, type) or not _is_saveable(found):
        raise InputError(f'The saved match holds a "{name}", which is unknown here. Import it first.')
    return found


def _object_from_plain(kind: Any, content: Any, others: dict[str, Any] | None) -> Any:
    if issubclass(kind, enum.Enum):
        return kind(from_plain(content))
    fields = {name: from_plain(item) for name, item in content.items()}
    if not issubclass(kind, ColumnComponent) and dataclasses.is_dataclass(kind):
        value = _dataclass_from(kind, fields)
    else:
        known = kind.columns if issubclass(kind, ColumnComponent) else kind._fields
        value = kind(**{name: item for name, item in fields.items() if name in known})
    if others:
        getattr(value, "__dict__", {}).update({name: from_plain(item) for name, item in others.items()})
    return value


def _dataclass_from(kind: Any, fields: dict[str, Any]) -> Any:
    value = object.__new__(kind)
    for field in dataclasses.fields(kind):
        # A field added since the save takes its default.
        if field.name in fields:
            item = fields[field.name]
        elif field.default_factory is not dataclasses.MISSING:
            item = field.default_factory()
        elif (item := field.default) is dataclasses.MISSING:
            raise InputError(f'The saved {kind.__name__} has no "{field.name}". Give that field a default.')
        object.__setattr__(value, field.name, item)
    return value
