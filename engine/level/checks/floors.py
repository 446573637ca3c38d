"""Floors whose normals point down. They bake as ceilings, and a double-sided material hides that."""

from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.body_shape import BodyShape
from defilade.engine.errors import Problem
from defilade.engine.importing import ImportedScene, Part
from defilade.engine.navigation import NavMesh
from defilade.engine.navigation.links.flight import UP
from defilade.engine.navigation.polygons import adjacency
from defilade.engine.physics import Layer, Physics
from defilade.engine.triangles import are_steep, face_normals

_SMALLEST = 4.0  # m² in one object
_SMALLEST_SHARE = 0.01  # of the level's ground, where no marker stands on it
_SMALLEST_PATCH = 20.0  # m² that count even in a large level
_SKIN = 0.02  # metres within which two faces are the two sides of one sheet
_FAR = 500.0  # metres
_AROUND = 3.0  # metres beyond the nearest ground within which higher ground is looked for
_MOST_SAMPLES = 50_000
_MOST_LAYERS = 40
_MOST_REPORTED = 8
# Off centre, so that the ray from a square's triangle does not run up the seam of the square above it.
_SAMPLE = np.array([0.31, 0.33, 0.36])


def flipped_floor_problems(imported: ImportedScene, body: BodyShape, played: NavMesh | None) -> list[Problem]:
    """`played` is the play area, if the level has one."""
    solids = [part for part in imported.parts if part.surface.is_ground]
    facing = [_facing(part, body) for part in solids]
    downward = [_only(part, plan < 0) for part, plan in zip(solids, facing, strict=True)]
    upward = [_only(part, plan > 0) for part, plan in zip(solids, facing, strict=True)]
    if not any(len(part.faces) for part in downward):
        return []
    points = np.concatenate([np.einsum("j,ijk->ik", _SAMPLE, p.vertices[p.faces]) for p in downward])
    sizes = np.concatenate([-plan[plan < 0] for plan in facing])
    owners = np.repeat(np.arange(len(solids)), [len(part.faces) for part in downward])
    corners = np.concatenate([part.vertices[part.faces] for part in downward])
    largest = np.argsort(-sizes, kind="stable")[:_MOST_SAMPLES]
    points, sizes, owners, corners = points[largest], sizes[largest], owners[largest], corners[largest]

    floors, ceilings = Physics(upward), Physics(downward)
    stood_on = _stood_on(imported, floors, ceilings, body)
    flipped = _has_room_above(points, floors, ceilings, body)
    is_floor = flipped & ~_is_ceiling(points, floors, body)
    if played and is_floor.any():
        is_floor[is_floor] = ~_is_overhead(corners[is_floor], played, body)
    flipped &= is_floor | np.isin(owners, stood_on)
    nodes = np.array([part.node for part in solids])[owners]
    areas = np.bincount(nodes[flipped], sizes[flipped], len(imported.scene.nodes))
    ground = sum(float(plan[plan > 0].sum()) for plan in facing)
    least = np.clip(_SMALLEST_SHARE * ground, _SMALLEST, _SMALLEST_PATCH)
    paths, problems = imported.scene.paths(), []
    for node in np.argsort(-areas, kind="stable")[:_MOST_REPORTED].tolist():
        if areas[node] >= least:
            x, y, z = points[np.argmax(flipped & (nodes == node))].round(2).tolist()
            message = (
                f'"{paths[node]}" has {areas[node]:,.0f} m² of floor with flipped normals: it faces down, so '
                "nobody can walk on it. In Blender, select those faces and use Mesh > Normals > Flip."
            )
            problems.append(Problem("warning", message, paths[node], (x, y, z)))
    return problems


def _facing(part: Part, body: BodyShape) -> Floats:
    """Each face's area in plan: positive for a floor, negative for an underside, 0 for a wall."""
    normals = face_normals(part.vertices[part.faces]) / 2
    # Steep faces that lean up still roof what is under them.
    return np.where(are_steep(normals, body.slope) & (normals[:, 2] < 0), 0.0, normals[:, 2])


def _only(part: Part, faces: Flags) -> Part:
    return replace(
        part, faces=part.faces[faces], surface=replace(part.surface, solid=True, navigation_only=False)
    )


def _distances(physics: Physics, starts: Floats, heading: Floats) -> Floats:
    hits = physics.cast(starts, starts + heading * _FAR, Layer.MOVEMENT)
    return np.where(hits.part >= 0, hits.fraction * _FAR, np.inf)


def _has_room_above(points: Floats, floors: Physics, ceilings: Physics, body: BodyShape) -> Flags:
    """Above a true underside comes the top of its own solid; above a flipped floor, sky or a ceiling."""
    to_top = _distances(floors, points - UP * _SKIN, UP)
    to_ceiling = _distances(ceilings, points + UP * _SKIN, UP)
    # In a stack of solids, the top of one lies against the underside of the next.
    roomy = (to_ceiling >= body.height) & (np.isinf(to_top) | (to_ceiling + 3 * _SKIN < to_top))
    # Where solids overlap, that ceiling may be another underside, but then there is a top for each.
    doubtful = points[roomy]
    roomy[roomy] = _layers_above(floors, doubtful) <= _layers_above(ceilings, doubtful)
    return np.asarray(roomy)


def _layers_above(physics: Physics, points: Floats) -> Ints:
    counts, rows = np.zeros(len(points), np.int64), np.arange(len(points))
    for _ in range(_MOST_LAYERS):
        rise = _distances(physics, points + UP * _SKIN, UP)
        met = np.isfinite(rise)
        rows, points = rows[met], points[met] + UP * (rise[met, None] + _SKIN)
        counts[rows] += 1
    return counts


def _is_ceiling(points: Floats, floors: Physics, body: BodyShape) -> Flags:
    """A single sheet that faces down is right if there is a room under it."""
    drop = _distances(floors, points, -UP)
    return np.asarray(np.isfinite(drop) & (drop >= body.height))


def _is_overhead(corners: Floats, played: NavMesh, body: BodyShape) -> Flags:
    """Whether each triangle is part of a sheet that is everywhere out of reach above the nearest ground.

    The ceiling over a pool, or within the thickness of a wall, has no floor straight below it.
    """
    places, vertices = np.unique((corners.reshape(-1, 3) / _SKIN).round(), axis=0, return_inverse=True)
    vertices, places = vertices.reshape(-1, 3), places * _SKIN
    joins = adjacency(len(places), vertices.ravel(), np.roll(vertices, 1, axis=1).ravel())
    sheet = connected_components(joins, directed=False)[1]
    ground = played.polygons.corners.reshape(-1, 3)
    tree = cKDTree(ground[:, :2])
    around = tree.query_ball_point(places[:, :2], tree.query(places[:, :2])[0] + _AROUND)
    in_reach = places[:, 2] < np.array([ground[rows, 2].max() for rows in around]) + body.height
    return ~np.isin(sheet[vertices[:, 0]], sheet[in_reach])


def _stood_on(imported: ImportedScene, floors: Physics, ceilings: Physics, body: BodyShape) -> Ints:
    """The parts whose undersides are the only thing beneath some marker."""
    standing = (marker for marker in imported.markers if marker.kind not in ("bounds", "trigger"))
    feet = np.array([marker.position for marker in standing]).reshape(-1, 3)
    starts, ends = feet + UP * body.step, feet - UP * body.crouch_height
    parts = ceilings.cast(starts, ends, Layer.MOVEMENT).part
    return np.asarray(parts[~floors.blocked(starts, ends, Layer.MOVEMENT)])
