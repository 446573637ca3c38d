"""Turns components into JSON-ready data and back. Reading it back never imports or runs anything."""

import base64
import dataclasses
import enum
import math
import sys
import weakref
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from functools import cache, cached_property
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


def to_plain(value: Any) -> Any:
    kind = type(value)
    if kind in _SIMPLE:
        return value
    if kind is float:
        return value if math.isfinite(value) else {"$": "float", "of": repr(value)}
    if kind is list:
        return [to_plain(item) for item in value]
    if kind is tuple:
        return {"$": "tuple", "of": [to_plain(item) for item in value]}
    if kind in (dict, Counter, OrderedDict):
        return {"$": kind.__name__, "of": [[to_plain(key), to_plain(item)] for key, item in value.items()]}
    if kind is Shelf:
        return to_plain(dict(value))
    if kind is defaultdict and value.default_factory in _FACTORIES.values():
        return {"$": "defaultdict", "of": to_plain(dict(value)), "factory": value.default_factory.__name__}
    if kind in (set, frozenset):
        return {"$": kind.__name__, "of": sorted(map(to_plain, value), key=repr)}
    if kind is deque:
        return {"$": "deque", "of": [to_plain(item) for item in value], "maxlen": value.maxlen}
    if kind in (bytes, bytearray):
        return {"$": kind.__name__, "of": base64.b64encode(value).decode()}
    if isinstance(value, (np.ndarray, np.void)):
        return _array_to_plain(np.asarray(value))
    if isinstance(value, np.generic):
        return to_plain(value.item())
    return _object_to_plain(value)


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
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(kind))


def _array_to_plain(array: Any) -> dict[str, Any]:
    if array.dtype.hasobject:
        raise InputError("An array of Python objects cannot be saved. Keep them in a list.")
    content = base64.b64encode(array.tobytes()).decode()
    dtype = to_plain(np.lib.format.dtype_to_descr(array.dtype))
    return {"$": "array", "of": content, "dtype": dtype, "shape": list(array.shape)}


def _dtype(described: Any) -> Any:
    return np.lib.format.descr_to_dtype(from_plain(described))


@cache
def _is_saveable(kind: type) -> bool:
    named_tuple = issubclass(kind, tuple) and hasattr(kind, "_fields")
    return named_tuple or dataclasses.is_dataclass(kind) or issubclass(kind, ColumnComponent | enum.Enum)


def _object_to_plain(value: Any) -> dict[str, Any]:
    kind: Any = type(value)
    if not _is_saveable(kind):
        raise InputError(
            f"A {kind.__qualname__} cannot be saved. Keep a match's state in dataclasses, enums, "
            "numbers, text, arrays and the built-in collections."
        )
    name = _stable_names.get(kind)
    if name is None:
        name = f"{kind.__module__}:{kind.__qualname__}"
        _saved_classes[name] = kind
    if isinstance(value, enum.Enum):
        return {"$": name, "of": to_plain(value.value)}
    fields = value._asdict() if isinstance(value, tuple) else fields_of(value)  # type: ignore[attr-defined]
    plain = {"$": name, "of": _fields_to_plain(kind, fields)}
    if others := _other_attributes(value, fields):
        plain["also"] = _fields_to_plain(kind, others)
    return plain


def _fields_to_plain(kind: type, fields: dict[str, Any]) -> dict[str, Any]:
    plain = {}
    try:
        for name, item in fields.items():
            plain[name] = item if type(item) in _SIMPLE else to_plain(item)
    except InputError as error:
        raise InputError(f"{kind.__name__}.{name}: {error}") from None
    return plain


def _other_attributes(value: Any, fields: dict[str, Any]) -> dict[str, Any]:
    """What a dataclass with no slots has been given beside its fields, as by `__post_init__`."""
    return {
        name: item
        for name, item in getattr(value, "__dict__", {}).items()
        if name not in fields
        and not name.startswith("__")
        and not isinstance(getattr(type(value), name, None), cached_property)
    }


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
