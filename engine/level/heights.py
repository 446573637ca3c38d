"""Leaving out of the bake what lies far above or below a level, such as a sea or a sky plane."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from defilade.engine.arrays import Flags, Floats, box_round
from defilade.engine.errors import Problem
from defilade.engine.importing import ImportedScene, Part
from defilade.engine.importing.level_files import listed
from defilade.engine.triangles import are_steep, face_normals

__all__ = ["ALL_HEIGHTS", "without_far_layers"]

ALL_HEIGHTS = (-math.inf, math.inf)
GAP = 30.0  # metres of height with no ground that part one layer from the next
TALLEST = 400.0  # metres above a tile's lowest ground, past which Recast has no room for more
SMALLEST_LEVEL = 30.0  # m² of floor
LOWEST_WALL = 0.5  # metres above a layer's main floor
BARE = 0.05  # share of the level's walls under which a layer has nothing on it
_VOLUMES = ("bounds", "area", "region", "trigger")  # markers that do not say that bots go there


@dataclass(frozen=True, slots=True)
class _Triangles:
    low: Floats  # (n, 3)
    high: Floats
    footprint: Floats  # m², seen from above
    flat: Flags  # whichever way it faces

    @classmethod
    def of(cls, parts: Sequence[Part], slope: float) -> "_Triangles":
        corners = np.concatenate([part.vertices[part.faces] for part in parts])
        normals, (a, b, c) = face_normals(corners), corners.swapaxes(0, 1)
        up = np.abs(normals[:, 2])
        flat = (up > 0) & ~are_steep(normals, slope)
        return cls(np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c), up / 2, flat)


@dataclass(frozen=True, slots=True, eq=False)
class _Layer:
    box: Floats  # round its ground
    floor: float  # the height of most of its ground
    area: float
    walls: int  # steep triangles that rise from it
    marks: int  # markers, lifts' stops and ladders' ends on it


def without_far_layers(
    imported: ImportedScene, solid: list[Part], slope: float
) -> tuple[list[Part], tuple[float, float], list[Problem]]:
    """What is left of `solid`, the heights between which to bake it, and a warning that names the rest."""
    unchanged: tuple[list[Part], tuple[float, float], list[Problem]] = solid, ALL_HEIGHTS, []
    if np.ptp(np.concatenate([part.vertices[:, 2] for part in solid])) < GAP:
        return unchanged
    triangles = _Triangles.of(solid, slope)
    layers = list(_layers(triangles, _marked_heights(imported)))
    if len(layers) < 2:
        return unchanged
    level = max(layers, key=lambda own: (own.marks, own.area > SMALLEST_LEVEL, own.walls, -abs(own.floor)))
    kept = [layer for layer in layers if layer is level or _belongs(layer, level, triangles)]
    low, high = float(kept[0].box[0, 2]) - GAP / 2, float(kept[-1].box[1, 2]) + GAP / 2
    far = (triangles.high[:, 2] < low) | (triangles.low[:, 2] > high)
    cuts = np.cumsum([len(part.faces) for part in solid[:-1]], dtype=np.int64)
    left: list[Part] = []
    gone: list[Part] = []
    for part, out, flat in zip(solid, np.split(far, cuts), np.split(triangles.flat, cuts), strict=True):
        surrounds = not (out.all() or (flat & ~out).any())  # as a sky dome does
        if surrounds or not out.any():
            left.append(part)
        else:
            left += [] if out.all() else [_piece(part, ~out)]
            gone.append(_piece(part, out))
    return (left, (low, high), [_left_out(imported, gone, level)]) if gone else unchanged


def _runs(bottoms: Floats, tops: Floats) -> Iterator[tuple[float, float]]:
    """The ranges of height that these spans fill, from the lowest up, with small gaps closed."""
    order = np.argsort(bottoms)
    bottoms, tops = bottoms[order], np.maximum.accumulate(tops[order])
    starts = np.flatnonzero(bottoms > np.append(-math.inf, tops[:-1]) + GAP)
    return zip(bottoms[starts].tolist(), tops[np.roll(starts, -1) - 1].tolist(), strict=True)


def _layers(triangles: _Triangles, marked: Floats) -> Iterator[_Layer]:
    bottoms, tops, flat = triangles.low[:, 2], triangles.high[:, 2], triangles.flat
    for low, high in _runs(bottoms[flat], tops[flat]):
        ground = np.flatnonzero(flat & (bottoms >= low) & (tops <= high))
        ground = ground[np.argsort(-tops[ground])]
        areas = np.cumsum(triangles.footprint[ground])
        # The underside of a slab is as large as its top, so the floor is looked for well above halfway.
        floor = float(tops[ground[np.searchsorted(areas, areas[-1] * 0.4)]])
        walls = ~flat & (bottoms > low - GAP / 2) & (tops > floor + LOWEST_WALL) & (tops < high + GAP / 2)
        marks = (marked > low - GAP / 2) & (marked < high + GAP / 2)
        box = box_round(np.concatenate([triangles.low[ground], triangles.high[ground]]))
        yield _Layer(box, floor, float(areas[-1]), int(walls.sum()), int(marks.sum()))


def _marked_heights(imported: ImportedScene) -> Floats:
    markers = (marker for marker in imported.markers if marker.kind not in _VOLUMES)
    heights = [z for marker in markers for _, _, z in marker.points or (marker.position,)]
    heights += [lift.deck + z for lift in imported.fixtures.lifts for _, _, z in {*lift.offsets}]
    heights += [z for ladder in imported.fixtures.ladders for z in (ladder.box.bottom, ladder.box.top)]
    return np.array(heights)


def _belongs(layer: _Layer, level: _Layer, triangles: _Triangles) -> bool:
    """It does if it is marked, or if there is room to bake it and it is built on or joined to the level."""
    if layer.marks:
        return True
    if np.ptp([layer.box[:, 2], level.box[:, 2]]) > TALLEST:
        return False
    if layer.walls > BARE * level.walls:
        return True
    near = ((triangles.low < level.box[1] + 1) & (triangles.high > level.box[0] - 1))[:, :2].all(axis=1)
    inner = sorted([*layer.box[:, 2], *level.box[:, 2]])[1:3]
    runs = _runs(triangles.low[near, 2], triangles.high[near, 2])
    return any(low - GAP / 2 < inner[0] and inner[1] < high + GAP / 2 for low, high in runs)


def _piece(part: Part, faces: Flags) -> Part:
    corners = part.vertices[part.faces[faces]].reshape(-1, 3)
    rows = np.arange(len(corners), dtype=np.int32).reshape(-1, 3)
    return replace(part, vertices=corners, faces=rows, normals=None, uvs=None, colours=None)


def _left_out(imported: ImportedScene, gone: list[Part], level: _Layer) -> Problem:
    paths, places = imported.scene.paths(), {}
    for part in gone:
        rises = part.vertices[:, 2] - level.floor
        rise = rises[np.abs(rises).argmin()]
        places[part.node] = f'"{paths[part.node]}" ({abs(rise):,.0f} m {"above" if rise > 0 else "below"})'
    x, y, z = box_round(gone[0].vertices).mean(axis=0).tolist()
    return Problem(
        "warning",
        f"Ground far from the level is left out of the play area: {listed([*places.values()])}. "
        "Give scenery solid = false, or put a marker on ground that is meant to be played on.",
        paths[gone[0].node],
        (x, y, z),
    )
