"""Reads doors, ladders and lifts from the meshes that are marked as such."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from defilade.engine.arrays import Floats, Vec3, box_round
from defilade.engine.errors import Problem
from defilade.engine.importing.fixtures import Doorway, Fixtures, Ladder, Lift, deck_height
from defilade.engine.importing.markup.routes import Places
from defilade.engine.importing.markup.timetables import animated_timetable, shuttle_timetable
from defilade.engine.importing.model import Part
from defilade.engine.importing.outline import Item
from defilade.engine.upright_box import UprightBox
from defilade.engine.vectors import as_vec3

_AT_AN_EDGE = 0.2  # of a leaf's width, within which its origin is a hinge
_BESIDE_A_LEAF = 0.3  # metres from a leaf within which a hinge, or another leaf, lies
_LOWEST_DOOR = 0.5  # metres; anything lower lies flat
_RUNG_GAP = 0.6  # metres between two pieces of one ladder
_COARSE = 0.15  # metres to which a ladder's vertices are rounded, to find its pieces
_SHORTEST_RIDE, _LONGEST_RIDE = 0.05, 400.0  # metres


def read_fixtures(
    parts: list[Part], item_of: Callable[[int], Item], places: Places, problems: list[Problem]
) -> Fixtures:
    """One that cannot work gets a warning, and its `parts` become ordinary ones."""
    doors: list[Doorway] = []
    lifts: list[Lift] = []
    marked: dict[int, list[int]] = {}
    for index, part in enumerate(parts):
        if part.surface.moves and len(part.faces):
            marked.setdefault(part.node, []).append(index)
    for node, indices in marked.items():
        own, item = [parts[index] for index in indices], item_of(node)
        box = UprightBox.round(np.concatenate([part.vertices for part in own]))
        found: Doorway | Lift | None
        if own[0].surface.fixture == "door":
            found = _door(node, item, box, problems)
            doors += [found] if found else []
        else:
            deck = deck_height(np.concatenate([part.vertices[part.faces] for part in own]))
            found = _lift(node, item, box, deck, places, problems)
            lifts += [found] if found else []
        for index in () if found else indices:
            parts[index] = replace(parts[index], surface=replace(parts[index].surface, fixture=""))
    ladders = _ladders([part for part in parts if part.surface.fixture == "ladder"], item_of)
    hung = (_hung(door, item_of(door.node), doors) for door in doors)
    return Fixtures(tuple(hung), tuple(ladders), tuple(lifts))


def still_mesh_problems(items: Sequence[Item], fixtures: Fixtures) -> Iterator[Problem]:
    """Names each animated object that holds meshes and is no door or lift, but not those under it."""
    moving = [door.path for door in fixtures.doors] + [lift.path for lift in fixtures.lifts]
    named: set[Item | None] = set()
    for item in items:
        if item.parent in named or any(
            name.casefold() == "animationplayer" for name in item.markup.components
        ):
            named.add(item)
        elif item.source.animated and item.holds_meshes:
            named.add(item)
            own = f"{item.path}/"
            if not any(f"{path}/".startswith(own) or own.startswith(f"{path}/") for path in moving):
                yield item.warning(
                    "is animated, but is treated as standing still. Give it surface = lift to carry bodies "
                    "along its animation, surface = door to open and shut, AnimationPlayer.playing = true to "
                    "play the animation, or solid = false if it is scenery."
                )


def _door(node: int, item: Item, leaf: UprightBox, problems: list[Problem]) -> Doorway | None:
    if leaf.top - leaf.bottom < _LOWEST_DOOR:
        problems.append(item.warning("is a door that lies flat, so it stays shut. Stand it upright."))
        return None
    return Doorway(node, item.path, leaf, item.position, None, bool(item.value("locked", False)))


def _hung(door: Doorway, item: Item, doors: Sequence[Doorway]) -> Doorway:
    """On its origin if that is at an edge, and otherwise on the side that meets no other leaf."""
    leaf, hinge = door.leaf, door.hinge
    along = leaf.local(hinge)[0]
    if leaf.gap_to(hinge) > _BESIDE_A_LEAF or abs(along) < leaf.half_length * (1 - 2 * _AT_AN_EDGE):
        end = leaf.at(-leaf.half_length, 0, leaf.bottom)
        others = (other.leaf for other in doors if other is not door)
        paired = any(
            o.gap_to(end) < _BESIDE_A_LEAF and o.bottom < leaf.top > leaf.bottom < o.top for o in others
        )
        along = leaf.half_length if paired else -leaf.half_length
        hinge = leaf.at(along, 0, leaf.bottom)
    width, height = math.copysign(2 * leaf.half_length, along), leaf.top - leaf.bottom
    slides: dict[object, Vec3] = {
        "sideways": (width * leaf.axis_x, width * leaf.axis_y, 0.0),
        "up": (0.0, 0.0, height),
        "down": (0.0, 0.0, -height),
    }
    return replace(door, hinge=hinge, slide=slides.get(item.value("slide")))


def _lift(
    node: int, item: Item, box: UprightBox, deck: float, places: Places, problems: list[Problem]
) -> Lift | None:
    to, wait = item.markup.values.get("to"), item.markup.values.get("wait")
    if to is not None:
        if (end := places.position(to, item, problems)) is None:
            return None
        times, offsets = shuttle_timetable(
            as_vec3(np.subtract(end, item.position)), item.value("speed"), wait
        )
    else:
        times, offsets = animated_timetable(*_track(item), wait)
    if max(math.dist(offset, offsets[0]) for offset in offsets) < _SHORTEST_RIDE:
        cure = 'Animate its location, or give it the property "to", which names an Empty at its other stop.'
        problems.append(item.warning(f"is a lift that goes nowhere. {cure}"))
        return None
    if max(math.hypot(*offset) for offset in offsets) > _LONGEST_RIDE:
        problems.append(
            item.warning(f"is a lift that goes over {_LONGEST_RIDE:g} m. Bring its stops closer.")
        )
        return None
    return Lift(node, item.path, box, deck, times, offsets)


def _track(item: Item) -> tuple[Floats, Floats]:
    """The times and the world offsets of its own animation, or else of its nearest animated ancestor's."""
    mover: Item | None = item
    while mover and mover.source.track is None:
        mover = mover.parent
    if mover is None or mover.source.track is None:
        return np.zeros(1), np.zeros((1, 3))
    times, locations = mover.source.track
    frame = mover.world @ np.linalg.pinv(mover.source.matrix)
    return times, (locations - mover.source.matrix[:3, 3]) @ frame[:3, :3].T


def _ladders(parts: Sequence[Part], item_of: Callable[[int], Item]) -> Iterator[Ladder]:
    """Rungs and rails that lie close together are one ladder, whichever objects they belong to."""
    if not any(len(part.faces) for part in parts):
        return
    from scipy.sparse import coo_array  # slow to import, and most levels never need it
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import cKDTree

    corners = np.concatenate([part.vertices[part.faces] for part in parts]).reshape(-1, 3)
    nodes = np.repeat([part.node for part in parts], [part.faces.size for part in parts])
    spots, spot_of = np.unique(np.rint(corners / _COARSE), axis=0, return_inverse=True)
    faces = spot_of.reshape(-1, 3)
    near = cKDTree(spots).query_pairs(_RUNG_GAP / _COARSE, output_type="ndarray")
    a, b = np.concatenate([near, faces[:, :2], faces[:, 1:]]).T
    count, labels = connected_components(coo_array((np.ones(len(a)), (a, b)), (len(spots),) * 2), False)
    for label in range(count):
        own = labels[faces.ravel()] == label
        points = corners[own]
        box, heights = UprightBox.round(points), points[:, 2]
        foot, head = (
            box_round(points[np.abs(heights - end) < _COARSE]).mean(axis=0) for end in (box.bottom, box.top)
        )
        yield Ladder(item_of(int(nodes[own][0])).path, box, as_vec3((head - foot) * (1, 1, 0)))
