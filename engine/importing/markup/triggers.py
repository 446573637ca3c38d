"""A trigger's box, and the properties that say what it does in a mission."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from defilade.engine.errors import Problem, suggestion
from defilade.engine.importing.fixtures import Fixtures
from defilade.engine.importing.level_files import printable
from defilade.engine.importing.markup import values
from defilade.engine.importing.markup.names import split_copy_number, without_suffixes
from defilade.engine.importing.markup.properties import (
    KEY_LIKENESS,
    MARKER_KEYS,
    bad_value,
    read_markup,
    unknown_key,
)
from defilade.engine.importing.model import Marker
from defilade.engine.importing.outline import Item
from defilade.engine.parsing import folded, name_key

NONE = "none"  # as `by`, it needs nobody in its box; as `send`, its wave stays at its markers
_ALSO_WHO = dict.fromkeys(("anyone", "anybody", "everyone"), "any") | dict.fromkeys(
    ("nobody", "no_one"), NONE
)
_MEANT = {
    "close": "lock",
    "shut": "lock",
    "message": "text",
    "wave": "spawn",
    "fail": "lose",
}  # by a guessed key
_BOX_CORNERS = 8
_TRAILING_NUMBER = re.compile(r"[-_. ]*\d+$")


def _sentence(value: object) -> str:
    if isinstance(value, list | dict):
        raise ValueError("should be text.")
    return printable(str(value)).strip()


def _who(value: object) -> str:
    who = name_key(values.text(value))
    return _ALSO_WHO.get(who, who)


TRIGGER_KEYS: Mapping[str, Callable[[Any], Any]] = {
    "by": _who,
    "delay": values.between(0, 1e6),
    **dict.fromkeys(("repeat", "checkpoint", "win", "lose"), values.flag),
    **dict.fromkeys(("prompt", "objective", "text"), _sentence),
    **dict.fromkeys(
        ("after", "unless", "cleared", "open", "lock", "unlock", "spawn", "remove"), values.words
    ),
    **dict.fromkeys(("send", "goal"), values.text),
}
_TARGETS = {
    "after": "trigger", "unless": "trigger", "cleared": "spawn marker", "spawn": "spawn marker",
    "open": "door", "lock": "door", "unlock": "door", "remove": "object", "send": "object", "goal": "object",
}  # fmt: skip


def is_a_trigger_mesh(item: Item) -> bool:
    """Whether a mesh with a trigger's name is one: a plain box, or any shape with a trigger's properties."""
    if item.source.mesh is None or not item.source.mesh.primitives:
        return False
    has_keys = any(name_key(key) in TRIGGER_KEYS for key in item.source.properties)
    return has_keys or len(np.unique(item.vertices().round(4), axis=0)) <= _BOX_CORNERS


def add_area(item: Item, scale: float) -> None:
    """Give a trigger's node the `Area` of its box, which is in the node's own frame."""
    stated = item.markup.values
    size, centre = np.full(3, 2.0 * stated.get("defilade_size", 1)), np.zeros(3)
    if item.source.mesh and item.source.mesh.primitives:
        vertices = item.vertices()
        size, centre = np.ptp(vertices, axis=0), (vertices.min(axis=0) + vertices.max(axis=0)) / 2
    elif "size" in stated or "radius" in stated:
        metres = np.multiply(stated.get("size") or [2 * stated["radius"]] * 3, scale)
        size = metres / np.maximum(np.linalg.norm(item.world[:3, :3], axis=0), 1e-9)
    box = {"size": size.astype(float).round(6).tolist(), "centre": centre.astype(float).round(6).tolist()}
    item.markup.components["Area"] = box | item.markup.components.get("Area", {})
    others = {
        key: value for key, value in item.source.properties.items() if name_key(key) not in TRIGGER_KEYS
    }
    item.markup.complaints = read_markup(others).complaints


def read_triggers(
    markers: list[Marker], items: list[Item], fixtures: Fixtures, problems: list[Problem]
) -> list[Marker]:
    """The markers, with each trigger's properties as its options.

    Each name in those becomes a tuple of the paths that it means, which is empty if it means nothing.
    """
    if not any(marker.kind == "trigger" for marker in markers):
        return markers
    by_path = {item.path: item for item in items}
    baked = {marker.path for marker in markers if marker.kind != "trigger"}
    candidates = {
        "trigger": {by_path[m.path]: m.label for m in markers if m.kind == "trigger"},
        "spawn marker": {by_path[m.path]: m.label for m in markers if m.kind == "spawn"},
        "door": {by_path[door.path]: "" for door in fixtures.doors if door.path in by_path},
        "object": dict.fromkeys(items, "") | {by_path[m.path]: m.label for m in markers if m.path in by_path},
    }

    def with_options(marker: Marker) -> Marker:
        item = by_path[marker.path]
        options = dict(_options(item, problems))
        for key in (key for key in _TARGETS if key in options):
            names, what = options[key], _TARGETS[key]
            if key != "send" or folded(names) != NONE:
                listed = [names] if isinstance(names, str) else names
                options[key] = tuple(_find(item, key, name, what, candidates, problems) for name in listed)
        for path in (path for meant in options.get("remove", ()) for path in meant if path in baked):
            cure = "Name a mesh, a door or a trigger."
            problems.append(item.warning(f'cannot remove "{path}", which is a marker. {cure}'))
        if "remove" in options:
            options["remove"] = tuple(
                tuple(p for p in meant if p not in baked) for meant in options["remove"]
            )
        return replace(marker, options=options)

    return [with_options(marker) if marker.kind == "trigger" else marker for marker in markers]


def doors_that_triggers_open(markers: Iterable[Marker], fixtures: Fixtures) -> frozenset[int]:
    """Their nodes."""
    named = (m.options.get(key, ()) for m in markers if m.kind == "trigger" for key in ("open", "unlock"))
    paths = {path for names in named for meant in names for path in meant}
    return frozenset(door.node for door in fixtures.doors if door.path in paths)


def _options(item: Item, problems: list[Problem]) -> Iterator[tuple[str, Any]]:
    """The Blender panel leaves unused properties empty or false, and those are left out."""
    for written, value in sorted(item.source.properties.items(), key=lambda pair: name_key(pair[0])):
        key = name_key(written)
        if key not in TRIGGER_KEYS:
            if key not in MARKER_KEYS and (
                hint := suggestion(_MEANT.get(key, key[:40]), TRIGGER_KEYS, KEY_LIKENESS)
            ):
                problems.append(item.warning(unknown_key(written, hint)))
        elif value not in (None, ""):
            try:
                if parsed := TRIGGER_KEYS[key](value):
                    yield key, parsed
            except ValueError as error:
                problems.append(item.warning(bad_value(key, value, error)))


def _find(
    trigger: Item,
    key: str,
    name: str,
    what: str,
    candidates: Mapping[str, Mapping[Item, str]],
    problems: list[Problem],
) -> tuple[str, ...]:
    """An object's whole name means it alone, except that a wave takes in its markers' copies."""
    wanted, among = folded(name), candidates[what]
    exact = [item for item in among if wanted in (folded(item.name), folded(item.path))]
    if what == "spawn marker" or not exact:
        exact = [item for item, label in among.items() if wanted in map(folded, _names(item, label, what))]
    if not exact:
        known = [label or without_suffixes(item.name) for item, label in among.items()]
        is_other = any(wanted == folded(item.name) for item in candidates["object"])
        cause = f"that is not a {what}" if is_other else f"no {what} has that name"
        cure = suggestion(name, known) or f" Name a{'n' * (what == 'object')} {what}."
        problems.append(trigger.warning(f'has {key} = "{name}", but {cause}.{cure}'))
    return tuple(item.path for item in exact)


def _names(item: Item, label: str, what: str) -> Iterator[str]:
    """What else it answers to: its label, its name with no number or suffix, and any parent's name."""
    yield from (item.name, item.path, split_copy_number(item.name)[0], without_suffixes(item.name), label)
    if what == "spawn marker":
        yield _TRAILING_NUMBER.sub("", label)
    while item.parent and what != "object":
        item = item.parent
        yield from (item.name, item.path)
