"""Custom properties, sorted into known keys, groups and components, with a warning for each slip."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from defilade.engine.errors import suggestion
from defilade.engine.importing.level_files import printable
from defilade.engine.importing.markup import values
from defilade.engine.importing.markup.names import KIND_SPELLINGS, MARKER_KINDS, USUAL_TEAMS
from defilade.engine.importing.markup.surfaces import PRESETS
from defilade.engine.importing.source import Properties
from defilade.engine.parsing import name_key


def _marker_kind(value: object) -> str:
    return KIND_SPELLINGS.get(name_key(str(value))) or values.one_of((*MARKER_KINDS, "none"))(value)


def _team(value: object) -> str:
    """Any word, since the settings name the teams; but one that is nearly a usual team's name is a slip."""
    name, usual = name_key(values.text(value)), (*USUAL_TEAMS, "any")
    is_own = name.isidentifier() and not suggestion(name, usual, _TEAM_LIKENESS)
    return name if is_own else values.one_of(usual)(value)


def _slide(value: object) -> str:
    """A way to slide, or a flag for sideways."""
    try:
        return "sideways" if values.flag(value) else ""
    except ValueError:
        return values.one_of(("sideways", "up", "down"))(value)


SURFACE_KEYS: Mapping[str, Callable[[Any], Any]] = {
    "surface": values.one_of(PRESETS),
    "solid": values.flag,
    "visible": values.flag,
    "concealment": values.between(0, 1),
    "protection": values.between(0, 1),
    "destructible": values.flag,
    "health": values.between(0.001),
    "explosive": values.flag,
    "movable": values.flag,
    "area": values.text,
    "cost": values.between(0.001),
}
MARKER_KEYS: Mapping[str, Callable[[Any], Any]] = {
    "marker": _marker_kind,
    "label": values.text,
    "team": _team,
    "size": values.size,
    "radius": values.between(0.001),
    "kind": values.text,
    "weight": values.between(0),
    "site": values.text,
    "style": values.one_of(("aggressive", "passive")),
    "one_way": values.flag,
    "to": values.point_or_name,
    "rounds": values.count,
    "order": values.number,
    "wait": values.between(0),
    "waits": values.waits,
    "points": values.points,
    "defilade_size": values.between(0),
    "defilade_points": values.points,
}
FIXTURE_KEYS: Mapping[str, Callable[[Any], Any]] = {
    "slide": _slide,
    "locked": values.flag,
    "speed": values.between(0.1, 20),
    **{key: MARKER_KEYS[key] for key in ("to", "wait")},
}
_READERS = {**SURFACE_KEYS, **MARKER_KEYS, **FIXTURE_KEYS, "groups": values.words}
_SYNONYMS = {
    "group": "groups", "oneway": "one_way", "moveable": "movable", "route": "label", "region": "label",
    "bot": "kind", "bot_kind": "kind",
}  # fmt: skip
_COMPONENT_FIELD = re.compile(r"([^\W\d]\w*)\.([^\W\d]\w*)")
KEY_LIKENESS = 0.75  # of a misspelt key to a known one: two letters swapped in "team" still count
_TEAM_LIKENESS = 0.66  # likewise for a team: "rde" counts
# Ordinary words that lie as near to a known key as a slip of the finger does.
_INNOCENT = frozenset({
    "height", "right", "light", "side", "state", "title", "time", "item", "term", "text", "sound", "sounds",
    "ground", "border", "point", "top", "wall", "maker", "market", "arena", "cast", "post", "host", "wind",
    "joints", "surfaces", "projection", "production", "bounds", "version", "stage", "read", "real", "line",
})  # fmt: skip


@dataclass(slots=True)
class Markup:
    """One object's, mesh's or material's custom properties, understood."""

    values: dict[str, Any] = field(default_factory=dict)  # by known key
    components: dict[str, dict[str, Any]] = field(default_factory=dict)
    complaints: dict[str, str] = field(default_factory=dict)  # by the key that each is about


def read_markup(properties: Properties) -> Markup:
    markup = Markup()
    for written, value in properties.items():
        key = name_key(written)
        key = _SYNONYMS.get(key, key)
        if value is None or value == "":
            continue
        try:
            if key in _READERS:
                markup.values[key] = _READERS[key](value)
            elif key == "components":
                _add_components(markup, value)
            elif found := _COMPONENT_FIELD.fullmatch(written.strip()):
                markup.components.setdefault(found[1], {})[found[2]] = value
            elif not isinstance(value, dict) and (hint := _hint(key[:40])):
                meant = hint.split('"')[1]
                markup.complaints[meant] = unknown_key(written, hint)
        except ValueError as error:
            markup.complaints[key] = bad_value(key, value, error)
    return markup


def unknown_key(written: str, hint: str) -> str:
    return f'has the unknown property "{printable(written)}".{hint}'


def bad_value(key: str, value: object, error: ValueError) -> str:
    shown = f'"{value}"' if isinstance(value, str) else repr(value)
    return f"has {key} = {printable(shown, 60)}, which is ignored: it {error}"


def _add_components(markup: Markup, value: object) -> None:
    listed = value if isinstance(value, dict) else {name: {} for name in values.words(value)}
    for name, fields in listed.items():
        if not isinstance(fields, dict):
            raise ValueError("should list components' names, or give each one's fields.")
        markup.components.setdefault(printable(name), {}).update(fields)


@lru_cache(maxsize=4096)
def _hint(key: str) -> str:
    if key in _INNOCENT or key.startswith(("_", "defilade_")):
        return ""
    return suggestion(key, [*_READERS, "components"], KEY_LIKENESS)
