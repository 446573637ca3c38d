"""Fills typed dataclasses from TOML, `KEY=VALUE` pairs and custom properties, as people write them."""

import codecs
import dataclasses
import enum
import math
import re
import tomllib
import types
import typing
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from defilade.engine.errors import InputError, suggestion
from defilade.engine.limits import Limits

D = TypeVar("D")

_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_GROUPED_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_BARE_VALUE = re.compile(r"(?im)^([^=#\n]+=[ \t]*)([+-]?\d+,\d+|[a-z][\w.:-]*)([ \t]*(?:#.*)?)$")


def read_toml(path: Path) -> dict[str, Any]:
    """Read TOML in any usual encoding, forgiving `True`, `0,4` and unquoted words."""
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    try:
        text = raw.decode("utf-16" if raw[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig")
    except UnicodeDecodeError:
        text = raw.decode("cp1252", errors="replace")
    text = re.sub(r"\r\n?", "\n", text)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        text = _BARE_VALUE.sub(r'\1"\2"\3', text)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path}: is not valid TOML: {error}. Write each line as key = value, with straight quotes."
        ) from error


def with_values(base: D | type[D], values: Mapping[str, Any], source: str = "", prefix: str = "") -> D:
    """A copy of the dataclass `base` (or a new one of that class) with `values`, nested or dotted."""
    try:
        return typing.cast(D, _fill(base, _nested(values), prefix, base))
    except InputError as error:
        raise InputError(f"{source}: {error}" if source else str(error)) from None


def named(options: Mapping[str, D], name: str, key: str = "name") -> D:
    """The option called `name`, in any letter case."""
    return options[name] if name in options else typing.cast(D, _one_of(name, options, key))


def flattened(settings: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every setting as a dotted key and its value."""
    for name, value in (settings if isinstance(settings, Mapping) else _fields(settings)).items():
        if isinstance(value, Mapping) or dataclasses.is_dataclass(value):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _fields(settings: Any) -> dict[str, Any]:
    return {field.name: getattr(settings, field.name) for field in dataclasses.fields(settings)}


@cache
def _hints(kind: type) -> dict[str, Any]:
    hints = typing.get_type_hints(kind, include_extras=True)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind) if field.init}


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
    hints = _hints(base if fresh else type(base))
    names = {name.casefold(): name for name in hints}
    changes: dict[str, Any] = {}
    for key, value in values.items():
        name = names.get(key.casefold().replace("-", "_").replace(" ", "_"))
        if name is None:
            raise _unknown(prefix + key, value, [prefix + name for name in hints], top)
        current = changes.get(name, None if fresh else getattr(base, name))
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
        return _within(_convert(value, arguments[0], key, current, top), arguments[1], key)
    if origin in (types.UnionType, typing.Union):
        return None if value is None else _convert(value, arguments[0], key, current, top)
    if origin is Literal:
        return _one_of(value, {str(option): option for option in arguments}, key)
    if isinstance(hint, type) and issubclass(hint, enum.Enum):
        return value if isinstance(value, hint) else _one_of(value, dict(hint.__members__), key)
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return (
            value if isinstance(value, hint) else _fill(current or hint, _table(value, key), f"{key}.", top)
        )
    if origin in (dict, Mapping):
        merged = dict(current or {})
        for name, item in _table(value, key).items():
            name = next((known for known in merged if known.casefold() == name.casefold()), name)
            merged[name] = _convert(item, arguments[1], f"{key}.{name}", merged.get(name), top)
        return merged
    if origin in (tuple, list, set, frozenset):
        return _collection(value, origin, arguments, key, top)
    if hint is bool:
        return _one_of(int(value) if value in (0, 1) else value, _FLAGS, key, "true or false")
    if hint in (int, float):
        return _number(value, hint, key)
    if hint is str and isinstance(value, Mapping | list):
        raise InputError(f'"{key}" must be text, not {value!r}.')
    return str(value) if hint is str else value


def _table(value: Any, key: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f'"{key}" is a group of settings, not one value. Name one of them: {key}.NAME.')
    return _nested(value)


def _collection(value: Any, origin: Any, arguments: tuple[Any, ...], key: str, top: Any) -> Any:
    if isinstance(value, str):
        items: list[Any] = [item.strip(" \"'") for item in value.strip("[]() ").split(",") if item.strip()]
    else:
        items = list(value) if isinstance(value, list | tuple | set | frozenset) else [value]
    fixed = origin is tuple and ... not in arguments
    if fixed and len(items) != len(arguments):
        raise InputError(
            f'"{key}" takes {len(arguments)} values, not {len(items)}. Separate them with commas.'
        )
    hints = arguments if fixed else arguments[:1] * len(items)
    return origin(_convert(item, hint, key, None, top) for item, hint in zip(items, hints, strict=True))


def _one_of(value: Any, options: Mapping[str, Any], key: str, described: str = "") -> Any:
    for name, option in options.items():
        if name.casefold() == str(value).strip().casefold():
            return option
    hint = "" if described else suggestion(str(value), options)
    raise InputError(
        f'"{key}" cannot be "{value}".{hint} Use {described or "one of: " + ", ".join(options)}.'
    )


def _number(value: Any, kind: type, key: str) -> Any:
    text = str(value).strip().replace("−", "-")
    if _GROUPED_OR_DECIMAL.fullmatch(text):
        raise InputError(
            f'"{key}" is "{text}", which could be two numbers. '
            f"Write {text.replace(',', '')} or {text.replace(',', '.')}."
        )
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or (kind is int and not number.is_integer()):
        raise InputError(f'"{key}" cannot be "{value}". Use a {"whole " * (kind is int)}number.')
    return int(text) if kind is int and text.isdecimal() else kind(number)


def _within(number: Any, limits: object, key: str) -> Any:
    if isinstance(limits, Limits) and not limits.least <= number <= limits.most:
        raise InputError(f'"{key}" cannot be {number:g}. Use from {limits.least:g} to {limits.most:g}.')
    return number
