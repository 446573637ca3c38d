"""Which nodes are markers, and what each one says."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from string import ascii_uppercase

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.errors import Problem, suggestion
from defilade.engine.importing.markup.names import (
    MARKER_KINDS,
    PLAYER,
    TEAMS,
    USUAL_TEAMS,
    MarkerName,
    marker_name,
    split_copy_number,
    words_of,
)
from defilade.engine.importing.markup.routes import join_links, join_patrols
from defilade.engine.importing.markup.triggers import add_area, is_a_trigger_mesh
from defilade.engine.importing.model import Marker, MarkerKind
from defilade.engine.importing.outline import Item

VOLUMES: tuple[MarkerKind, ...] = ("patrol_area", "region", "site", "area", "bounds", "trigger")

_OPTIONS: dict[MarkerKind, tuple[str, ...]] = {
    "spawn": ("kind",), "cover": ("weight",), "hold": ("site", "style"), "choke": ("site",),
    "link": ("one_way",), "area": ("cost",), "ammo": ("rounds",), "order": ("site",),
}  # fmt: skip
_SEVERAL_POINTS = ("patrol", "link", "order")
_NAME_LIKENESS = 0.8  # of a misspelt name to a marker's
_SAME_SCALE = 1e-3


def find_markers(items: list[Item], problems: list[Problem]) -> dict[Item, MarkerName]:
    """The nodes that are markers. The Empties under a patrol or a link are its points instead."""
    found: dict[Item, MarkerName] = {}
    points: set[Item] = set()
    for item in items:
        if item.left_out or item in points:
            continue
        identity = _identify(item)
        if identity is None:
            problems.extend(_misspelt_name(item))
        elif identity.kind == "cover" and item.source.mesh:
            problems.append(
                item.warning("is a mesh, so its shape gives cover. Put cover markers on Empties.")
            )
        elif not _is_folder(item, identity):
            found[item] = identity
            if identity.kind in _SEVERAL_POINTS:
                points.update(child for child in item.descendants() if not child.holds_meshes)
    return found


def read_markers(
    found: dict[Item, MarkerName], items: list[Item], scale: float, problems: list[Problem]
) -> list[Marker]:
    plain = {item: _marker(item, identity, scale) for item, identity in found.items()}
    for item, marker in plain.items():
        problems.extend(_omissions(item, marker, found[item]))
        if marker.kind == "trigger":
            add_area(item, scale)
    markers = [marker for marker in plain.values() if marker.kind not in _SEVERAL_POINTS]
    markers += join_patrols({i: m for i, m in plain.items() if m.kind == "patrol"}, scale, problems)
    markers += join_patrols({i: m for i, m in plain.items() if m.kind == "order"}, scale, problems)
    markers += join_links({i: m for i, m in plain.items() if m.kind == "link"}, items, scale, problems)
    return _with_site_letters(markers)


def _identify(item: Item) -> MarkerName | None:
    named = marker_name(item.source.name)
    stated = item.markup.values.get("marker")
    if stated == "none":
        return None
    if stated and not (named and named.kind == stated):
        words = words_of(split_copy_number(item.source.name)[0])
        team = min((w for w in map(str.casefold, words) if w in USUAL_TEAMS), key=_is_further, default=None)
        label = "" if stated in ("spawn", "cover") or words == ["Empty"] else split_copy_number(item.name)[0]
        return MarkerName(stated, team if stated == "spawn" else None, label)
    if stated or (named and named.kind == "trigger" and named.label and is_a_trigger_mesh(item)):
        return named
    if named is None or item.holds_meshes or item.source.is_device or item.suffixes:
        return None
    # Blender calls its area lights "Area", and exports them as Empties.
    is_lamp = named.kind == "area" and named.label.casefold() in ("", "light", "orientation")
    return None if is_lamp and not item.markup.values else named


def _is_further(team: str) -> bool:
    return team not in TEAMS


def _is_folder(item: Item, identity: MarkerName) -> bool:
    """An Empty called just "Cover" or "Patrol", which only keeps such markers together."""
    if identity.label or identity.team or item.markup.values.get("marker"):
        return False
    inner = [_identify(child) for child in item.children]
    if identity.kind in _SEVERAL_POINTS:
        return any(name and name.kind == identity.kind and name.label for name in inner)
    return any(inner)


def _misspelt_name(item: Item) -> Iterator[Problem]:
    words = words_of(split_copy_number(item.source.name)[0])
    if not words or item.holds_meshes or item.children or item.source.is_device or item.suffixes:
        return
    first = words[0].casefold()
    if first in MARKER_KINDS or "marker" in item.markup.values:
        return
    if hint := suggestion(first, [kind for kind in MARKER_KINDS if len(kind) > 4], _NAME_LIKENESS):
        yield item.warning(f'is not a marker, though "{words[0]}" is close to the name of one.{hint}')


def _marker(item: Item, identity: MarkerName, scale: float) -> Marker:
    kind, values = identity.kind, item.markup.values
    own_key = kind if kind in ("site", "area") else "label"  # site = "A" reads well on a site
    label = values.get("label") or values.get(own_key) or identity.label
    options = {key: value for key in _OPTIONS.get(kind, ()) if (value := item.value(key)) is not None}
    if "site" in options:
        options["site"] = _site_label(options["site"])
    team = values.get("team") or identity.team or item.value("team")
    position, extent = item.position, _extent(item, scale, is_a_box=kind == "trigger")
    if item.source.mesh and item.source.mesh.primitives and kind in VOLUMES:
        position, extent = _mesh_box(item)
    label = _site_label(label) if kind == "site" else label
    return Marker(
        kind,
        item.path,
        position,
        label,
        None if team == "any" else team,
        round(math.degrees(_heading(item)), 4) + 0.0,
        extent,
        options=options,
    )


def _site_label(label: str) -> str:
    return label.upper() if len(label) == 1 else label


def _extent(item: Item, scale: float, is_a_box: bool) -> Vec3 | None:
    values = item.markup.values
    if "size" in values:
        return _vector(np.multiply(values["size"], scale / 2))
    if "radius" in values:
        return _vector(np.full(3, values["radius"] * scale))
    own_scale = np.linalg.norm(item.source.matrix[:3, :3], axis=0)
    if not is_a_box and "defilade_size" not in values and np.abs(own_scale - 1).max() < _SAME_SCALE:
        return None
    axes = item.world[:3, :3].T @ _turn(item)
    return _vector(np.abs(axes).sum(axis=0) * values.get("defilade_size", 1))


def _heading(item: Item) -> float:
    """The yaw of its own +Y, in radians."""
    return math.atan2(-item.world[0, 1], item.world[1, 1])


def _turn(item: Item) -> Floats:
    """Its rotation about Z alone. Rows of world vectors times this are in the frame of its box."""
    cos, sin = math.cos(_heading(item)), math.sin(_heading(item))
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def _mesh_box(item: Item) -> tuple[Vec3, Vec3]:
    turned = item.vertices() @ item.world[:3, :3].T @ _turn(item)
    low, high = turned.min(axis=0), turned.max(axis=0)
    return _vector(item.world[:3, 3] + _turn(item) @ (low + high) / 2), _vector((high - low) / 2)


def _vector(row: Floats) -> Vec3:
    x, y, z = np.round(row, 6).tolist()
    return x, y, z


def _omissions(item: Item, marker: Marker, identity: MarkerName) -> Iterator[Problem]:
    is_open = item.value("team") == "any" or marker.label.casefold() == PLAYER
    if marker.kind == "spawn" and not marker.team and not is_open:
        label, cure = marker.label.casefold(), 'Call it "spawn_red" or "spawn_blue"'
        if (hint := suggestion(label, USUAL_TEAMS)) or not label.isidentifier():
            yield item.warning(f"names no team, so any may use it. {cure}.{hint}")
        else:
            yield item.warning(
                f'names no usual team, so any may use it unless the settings have a team "{label}". '
                f"{cure}, or give it the property team = {label}."
            )
    if marker.kind in ("bounds", "area") and marker.extent is None:
        yield item.warning("has no size. Scale the Empty: an export loses its display size.")


def _with_site_letters(markers: list[Marker]) -> list[Marker]:
    taken = {marker.label for marker in markers if marker.kind == "site"}
    labels = (ascii_uppercase[i] if i < len(ascii_uppercase) else str(i + 1) for i in count())
    free = (label for label in labels if label not in taken)
    return [replace(m, label=next(free)) if m.kind == "site" and not m.label else m for m in markers]
