"""Typed settings of a plugin's or a mode's own, under "plugin.NAME".

`Settings` holds them as plain values, so that a recording or a worker can carry them without loading code.
"""

import dataclasses
import enum
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar, cast

from defilade.engine.errors import InputError, suggestion
from defilade.engine.parsing import name_key
from defilade.engine.settings import flattened, with_values

P = TypeVar("P")

PLUGIN = "plugin"
_DECLARED = "_defilade_settings"


def has_settings(name: str, kind: type) -> Callable[[P], P]:
    """Decorate a plugin or a mode, to give it the settings "plugin.NAME.*": the fields of a dataclass.

    A match provides them as a service: `world.service(kind)`.
    """
    if not (isinstance(name, str) and name.isidentifier()):
        raise InputError(f"A group of settings cannot be called {name!r}. Use one word.")
    if not (isinstance(kind, type) and dataclasses.is_dataclass(kind)):
        raise InputError(f'The settings "{name}" are {kind!r}. Give a dataclass.')
    with_values(cast(Any, kind), {}, prefix=f"{PLUGIN}.{name}.")  # every field needs a default

    def declare(owner: P) -> P:
        setattr(owner, _DECLARED, {**getattr(owner, _DECLARED, {}), name: kind})
        return owner

    return declare


def declared_by(owners: Iterable[object]) -> dict[str, type]:
    kinds: dict[str, type] = {}
    for owner in owners:
        for name, kind in getattr(owner, _DECLARED, {}).items():
            if kinds.setdefault(name, kind) is not kind:
                raise InputError(f'Two plugins call their settings "{name}". Rename one in its has_settings.')
    return kinds


def typed(kinds: Mapping[str, type], values: Mapping[str, Any], source: str = "") -> dict[str, Any]:
    """An instance of each dataclass, from keys such as "whistle.reach"."""
    groups: dict[str, Any] = {name: kind() for name, kind in kinds.items()}
    names, given = {name_key(name): name for name in kinds}, dict[str, dict[str, Any]]()
    for key, value in flattened(values):
        group, _, rest = key.partition(".")
        if name_key(group) not in names or not rest:
            known = [each for each, _ in flattened(groups, f"{PLUGIN}.")]
            hint = suggestion(f"{PLUGIN}.{key}", known, 0.75) or " Name the plugin that has it with --plugin."
            raise InputError(f'{source}{": " * bool(source)}There is no setting "{PLUGIN}.{key}".{hint}')
        given.setdefault(names[name_key(group)], {})[rest] = value
    for name, own in given.items():
        groups[name] = with_values(kinds[name], own, source, f"{PLUGIN}.{name}.")
    return groups


def as_plain(groups: Mapping[str, Any]) -> dict[str, Any]:
    """The inverse of `typed`."""
    return {key: _plain(value) for key, value in flattened(groups)}


def _plain(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return tuple(sorted(map(_plain, value)))
    if isinstance(value, list | tuple):
        return tuple(map(_plain, value))
    if dataclasses.is_dataclass(value):
        return as_plain(dict(flattened(value)))
    return value.name if isinstance(value, enum.Enum) else value
