"""Places that may be cover: beside walls, beside things that can be walked through, and below crests."""

from collections.abc import Sequence

import numpy as np

from defilade.engine.affine import IN_PLACE, Placement, placed_points
from defilade.engine.arrays import Floats
from defilade.engine.importing.model import Part
from defilade.engine.tactical.batches import along, compass, lengths, raised, units
from defilade.engine.tactical.cover.probe import Probe, Stances
from defilade.engine.tactical.tactical_map import TacticalMap
from defilade.engine.triangles import face_normals

__all__ = ["below_crests", "beside_screens", "beside_walls", "hug", "joined"]

SAMPLE_SPACING = 0.33  # metres
LOOSEST_GAP = 0.75  # metres between a body and its obstacle
INSET = 0.04  # metres inside the navmesh's edge, so that a spot is plainly on it
CREST_REACH = 3.0  # metres up a slope
CREST_DIRECTIONS = 8
WALKABLE_NORMAL = 0.6  # the least upward part of a slope's normal
ENCLOSURE = 5.0  # metres; the widest bush whose inside is told from its outside


def joined(*groups: Stances) -> Stances:
    return Stances._make(np.concatenate(fields) for fields in zip(*groups, strict=True))


def beside_walls(probe: Probe, walls: Floats) -> Stances:
    edge, points = along(walls[:, 0], walls[:, 1], SAMPLE_SPACING)
    outward = units((walls[:, 1] - walls[:, 0])[:, [1, 0, 2]] * (1.0, -1.0, 0.0))[edge]
    feet, found = probe.navmesh.nearest_many(points - INSET * outward, INSET, 1.0)
    return hug(probe, feet[found], outward[found])


def beside_screens(probe: Probe, among: Sequence[int] | None = None) -> Stances:
    """Bushes and the like leave no hole in the navmesh, so their own faces are followed."""
    groups = [Stances(np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0))]
    parts = probe.physics.parts
    for index in range(len(parts)) if among is None else among:
        part, surface = parts[index], parts[index].surface
        if not surface.solid and not surface.navigation_only and (surface.concealment or surface.protection):
            points, facing = _outline(part, probe.physics.props.get(part.node) or IN_PLACE)
            wanted = raised(points - facing * (probe.body.radius + INSET), -probe.chest)
            feet, found = probe.navmesh.nearest_many(wanted, INSET, probe.body.height)
            once = _distinct(feet[found], facing[found])
            at = hug(probe, feet[found][once], facing[found][once])
            inside = probe.obstacle(at.feet, -at.facing, ENCLOSURE)[1] == index
            for way in (at.left, -at.left):
                inside &= probe.obstacle(at.feet, way, ENCLOSURE)[1] == index
            groups.append(at.only(~inside))
    return joined(*groups)


def below_crests(probe: Probe, tactical: TacticalMap) -> Stances:
    """Ground that can be walked over also hides, on the slope just short of its top."""
    ways = compass(CREST_DIRECTIONS)
    sides = tactical.ground.triangles[:, 1:] - tactical.ground.triangles[:, :1]
    tilt = lengths(units(np.cross(sides[:, 0], sides[:, 1]))[:, :2])
    slopes = tactical.ground.triangles[tilt > probe.chest / CREST_REACH]
    if not len(slopes):
        return Stances(np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0))
    on_slope = tactical.cells_at(along(slopes[:, 0], slopes[:, 1:].mean(axis=1), tactical.cell_size / 2)[1])
    beside = tactical.graph[np.unique(on_slope)].indices.astype(np.int64)
    cells = np.union1d(on_slope, beside)
    feet, facing = np.repeat(tactical.positions[cells], len(ways), axis=0), np.tile(ways, (len(cells), 1))
    rising = probe.obstacle(feet, facing, CREST_REACH)[2][:, 2] > WALKABLE_NORMAL
    at, _ = probe.face(feet[rising], facing[rising], CREST_REACH)
    return at.only(~probe.screened(at, probe.standing_eye, reach=3.0))


def hug(probe: Probe, feet: Floats, facing: Floats) -> Stances:
    """Keep the places with an obstacle close in front, and step back from it where a body would not fit."""
    at, found = probe.face(feet, facing, probe.body.radius + LOOSEST_GAP)
    at = at.only(found)
    tight = np.flatnonzero(at.gap < probe.body.radius)
    wanted = at.feet[tight] - at.facing[tight] * (probe.body.radius - at.gap[tight])[:, None]
    back, found = probe.navmesh.nearest_many(wanted, 0.01, probe.body.step)
    at.feet[tight[found]], at.gap[tight[found]] = back[found], probe.body.radius
    return at


def _outline(part: Part, placement: Placement) -> tuple[Floats, Floats]:
    """Points along the edges of a part's sides, with the way to face each from either side."""
    triangles = placed_points(placement, part.vertices)[part.faces]
    normals = units(face_normals(triangles))
    upright = lengths(normals[:, :2]) > 0.5
    triangles, normals = triangles[upright], units(normals[upright] * (1.0, 1.0, 0.0))
    edge, points = along(
        triangles.reshape(-1, 3), np.roll(triangles, 1, axis=1).reshape(-1, 3), SAMPLE_SPACING
    )
    return np.tile(points, (2, 1)), np.concatenate([normals[edge // 3], -normals[edge // 3]])


def _distinct(feet: Floats, facing: Floats) -> list[int]:
    keys = np.rint(np.hstack([feet / (SAMPLE_SPACING / 2), facing * 2]))
    return sorted(np.unique(keys, axis=0, return_index=True)[1].tolist())
