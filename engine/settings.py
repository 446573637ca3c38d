"""Fills typed dataclasses from TOML, `KEY=VALUE` pairs and custom properties, as people write them."""

import copy
import dataclasses
import enum
import re
import types
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, Literal, TypeVar

from defilade.engine.columns import ColumnComponent
from defilade.engine.errors import InputError, suggestion
from defilade.engine.limits import Limits
from defilade.engine.parsing import ParseError, choice, flag, folded, name_key, number, whole_number, within
from defilade.engine.toml_text import read_toml

__all__ = ["NOT_A_SETTING", "flattened", "named", "read_toml", "settable_fields", "spelt", "with_values"]

D = TypeVar("D")
Text = TypeVar("Text", bound=str)

NOT_A_SETTING = {"setting": False}  # the metadata of a field that is neither listed nor set by name
_UNSET = ("", "none", "null", "unset")
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f]")


def with_values(base: D | type[D], values: Mapping[str, Any], source: str = "", prefix: str = "") -> D:
    """A copy of the dataclass `base` (or a new one of that class) with `values`, nested or dotted."""
    try:
        return typing.cast(D, _fill(base, _nested(values), prefix, base))
    except InputError as error:
        raise InputError(f"{source}: {error}" if source else str(error)) from None


def named(options: Mapping[str, D], name: str, key: str = "name") -> D:
    """The option called `name`, in any letter case."""
    return options[name] if name in options else _parsed(key, choice, name, options)


def spelt(names: Iterable[Text], name: str, key: str = "name") -> Text:
    """The one of `names` that `name` means, in any letter case."""
    return named({each: each for each in names}, name, key)


def flattened(settings: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every setting as a dotted key and its value."""
    for name, value in (settings if isinstance(settings, Mapping) else _fields(settings)).items():
        if _is_group(type(value)):  # type: ignore[arg-type]
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def settable_fields(component: Any) -> dict[str, Any]:
    """The values that `with_values` would take to make this dataclass or column component again."""
    return {name: getattr(component, name) for name in _hints(type(component))}  # type: ignore[arg-type]


@cache
def _is_group(kind: type) -> bool:
    return issubclass(kind, Mapping) or dataclasses.is_dataclass(kind)


def _fields(settings: Any) -> dict[str, Any]:
    return {field.name: getattr(settings, field.name) for field in _own_fields(type(settings))}  # type: ignore[arg-type]


@cache
def _own_fields(kind: Any) -> list[dataclasses.Field[Any]]:
    return [field for field in dataclasses.fields(kind) if field.metadata.get("setting", True)]


@cache
def _hints(kind: Any) -> dict[str, Any]:
    if issubclass(kind, ColumnComponent):
        return {name: _hint_of(column.default) for name, column in kind.columns.items()}
    fields = [field for field in _own_fields(kind) if field.init]
    try:
        hints = typing.get_type_hints(kind, include_extras=True)
    except NameError:  # an annotation names something that was imported only for type checking
        hints = {field.name: _hint_of(field.default) for field in fields}
    return {field.name: hints[field.name] for field in fields}


def _hint_of(default: object) -> Any:
    if isinstance(default, tuple) and default and all(type(item) in (int, float) for item in default):
        return types.GenericAlias(tuple, (float,) * len(default))
    return type(default) if type(default) in (bool, int, float, str) else Any


def _default(kind: type, name: str) -> Any:
    field = getattr(kind, "__dataclass_fields__", {}).get(name)
    if field and field.default_factory is not dataclasses.MISSING:
        return field.default_factory()
    return None if field is None or field.default is dataclasses.MISSING else field.default


def _nested(values: Mapping[str, Any]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for key, value in values.items():
        first, dot, rest = str(key).strip().partition(".")
        item = {rest: value} if dot else value
        if isinstance(item, Mapping) and isinstance(nested.get(first), Mapping):
            item = {**nested[first], **item}
        nested[first] = item
    return nested


def _fill(base: Any, values: Mapping[str, Any], prefix: str, top: Any) -> Any:
    fresh = isinstance(base, type)
    hints = _hints(typing.cast(Any, base if fresh else type(base)))
    names = {name_key(name): name for name in hints}
    changes: dict[str, Any] = {}
    for key, value in values.items():
        name = names.get(name_key(key))
        if name is None:
            raise _unknown(prefix + key, value, [prefix + name for name in hints], top)
        current = changes.get(name, _default(base, name) if fresh else getattr(base, name))
        changes[name] = _convert(value, hints[name], prefix + name, current, top)
    try:
        return base(**changes) if fresh else dataclasses.replace(base, **changes)
    except TypeError as error:
        raise InputError(f'"{prefix.rstrip(".")}" is incomplete: {error}. Give that field too.') from error


def _unknown(key: str, value: Any, siblings: list[str], top: Any) -> InputError:
    key = next(flattened({key: value}), (key,))[0]
    known = siblings if isinstance(top, type) else [name for name, _ in flattened(top)]
    same_ending = [name for name in known if name.endswith(f".{key}")]
    hint = suggestion(key, same_ending or known, cutoff=0 if same_ending else 0.5)
    return InputError(
        f'There is no setting "{key}".{hint or " Here there are: " + ", ".join(siblings) + "."}'
    )


def _convert(value: Any, hint: Any, key: str, current: Any, top: Any) -> Any:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        result, limits = _convert(value, arguments[0], key, current, top), arguments[1]
        if isinstance(limits, Limits):
            _parsed(key, within, result, limits.least, limits.most)
        return result
    if origin in (types.UnionType, typing.Union):
        return _either(value, arguments, key, current, top)
    if origin is Literal:
        return _parsed(key, choice, value, {str(option): option for option in arguments})
    if isinstance(hint, type) and issubclass(hint, enum.Enum):
        return value if isinstance(value, hint) else _parsed(key, choice, value, hint.__members__)
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return (
            value if isinstance(value, hint) else _fill(current or hint, _table(value, key), f"{key}.", top)
        )
    if origin in (dict, Mapping):
        merged = dict(current or {})
        for name, item in _table(value, key).items():
            name = next((known for known in merged if folded(known) == folded(name)), name)
            merged[name] = _convert(item, arguments[1], f"{key}.{name}", merged.get(name), top)
        return merged
    if origin in (tuple, list, set, frozenset):
        return _collection(value, origin, arguments, key, top)
    if hint is bool:
        return _parsed(key, flag, value)
    if hint in (int, float):
        return _parsed(key, whole_number if hint is int else number, value)
    # Without a copy, every match on a level would share one list from the level's markup.
    return _text(value, key) if hint is str else copy.deepcopy(value)


def _parsed(key: str, parse: Callable[..., D], *arguments: Any) -> D:
    try:
        return parse(*arguments)
    except ParseError as error:
        raise InputError(f'"{key}" {error.with_value}') from None


def _either(value: Any, options: tuple[Any, ...], key: str, current: Any, top: Any) -> Any:
    if type(value) in options:
        return _convert(value, type(value), key, current, top)
    if types.NoneType in options and isinstance(value, str) and folded(value) in _UNSET:
        return None
    *others, last = (option for option in options if option is not types.NoneType)
    for option in others:
        with suppress(InputError):
            return _convert(value, option, key, current, top)
    return _convert(value, last, key, current, top)


def _text(value: Any, key: str) -> str:
    if value is None or isinstance(value, Mapping | list):
        raise InputError(f'"{key}" must be text, not {value!r}.')
    if _CONTROL.search(str(value)):
        raise InputError(
            f'"{key}" is {value!r}, which has a control character. '
            "Put a path that has backslashes in 'single quotes'."
        )
    return str(value)


def _table(value: Any, key: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f'"{key}" is a group of settings, not one value. Name one of them: {key}.NAME.')
    return _nested(value)


def _collection(value: Any, origin: Any, arguments: tuple[Any, ...], key: str, top: Any) -> Any:
    if isinstance(value, str):
        parts = value.strip("[]() ").split(";" if ";" in value else ",")  # "0,4; 0,9" has decimal commas
        items: list[Any] = [item.strip(" \"'") for item in parts if item.strip()]
    else:
        items = list(value) if isinstance(value, list | tuple | set | frozenset) else [value]
    fixed = origin is tuple and ... not in arguments
    if fixed and len(items) != len(arguments):
        raise InputError(
            f'"{key}" takes {len(arguments)} values, not {len(items)}. Separate them with commas.'
        )
    hints = arguments if fixed else arguments[:1] * len(items)
    return origin(_convert(item, hint, key, None, top) for item, hint in zip(items, hints, strict=True))
