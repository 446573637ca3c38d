"""Chooses cover spots from the candidates, weighs them, and lets markers have the last word."""

import math
from collections.abc import Collection, Sequence
from functools import partial

import numpy as np
from scipy.spatial import cKDTree

from defilade.engine.arrays import Flags, Floats, box_round
from defilade.engine.importing.model import Marker
from defilade.engine.physics.layers import Layer, share_stopped
from defilade.engine.tactical.batches import compass, lengths, thin_out
from defilade.engine.tactical.cover.candidates import below_crests, beside_screens, beside_walls, joined
from defilade.engine.tactical.cover.probe import Probe, Stances
from defilade.engine.tactical.cover.spots import COLUMNS, CoverSpots
from defilade.engine.tactical.reuse import Reuse
from defilade.engine.tactical.tactical_map import TacticalMap
from defilade.engine.tactical.zoning import inside_marker

__all__ = ["find_cover", "with_cover_beside"]

TUCK_IN = (0.1, 0.1)  # metres that a body slides, in turn, to get a shoulder behind its obstacle
TIGHT_CORNER, GOOD_CORNER = 1.3, 2.4  # body radii from a spot to the end of its obstacle
SAME_WAY = 0.5  # cosine between two spots that guard against the same threats
CANDIDATES_AT_ONCE = 32_768
MARKER_SNAP = 0.3  # metres; a marker that is farther from the navmesh marks an obstacle, not a place
MARKER_OBSTACLE = 2.0  # metres within which a marker turns to face an obstacle
FRONT_ANGLES = np.radians([0, -30, 30, -60, 60])  # where to look for ground that a threat could stand on
FRONT_DISTANCES = (1.5, 3, 5, 8, 12, 18, 26, 36, 50)  # metres


def find_cover(tactical: TacticalMap, markers: Sequence[Marker], reuse: Reuse | None = None) -> CoverSpots:
    probe = Probe(tactical)
    everywhere = joined(
        beside_walls(probe, tactical.ground.walls), beside_screens(probe), below_crests(probe, tactical)
    )
    spots = _chosen(probe, tactical, everywhere, reuse or Reuse())
    return _with_markers(probe, tactical, spots, [marker for marker in markers if marker.kind == "cover"])


def with_cover_beside(spots: CoverSpots, tactical: TacticalMap, nodes: Collection[int]) -> CoverSpots:
    """The spots, and after them any that these moved or instantiated meshes offer and that they lack."""
    probe, walls = Probe(tactical), tactical.ground.walls
    near = np.zeros(len(walls), np.bool_)
    lows, highs = walls.min(axis=1), walls.max(axis=1)
    for node in nodes:
        low, high = box_round(probe.physics.points_of(node))
        near |= ((lows < high + MARKER_OBSTACLE) & (highs > low - MARKER_OBSTACLE)).all(axis=1)
    parts = [part for node in nodes for part in probe.physics.parts_of(node)]
    at = joined(beside_walls(probe, walls[near]), beside_screens(probe, parts))
    at = at.only(np.isin(probe.obstacle(at.feet, at.facing, at.gap + probe.settings.cover_reach)[1], parts))
    new, old = (
        _chosen(probe, tactical, at, Reuse()),
        _only(spots, spots.active & np.isin(spots.node, list(nodes))),
    )
    apart = np.linalg.norm(new.position[:, None] - old.position, axis=2)
    same_way = new.normal @ old.normal.T > SAME_WAY
    clash = (apart < 2 * probe.body.radius) | (same_way & (apart < probe.settings.cover_spacing))
    new = _only(new, ~clash.any(axis=1) & (new.weight > 0))
    merged = {name: np.concatenate([getattr(spots, name), getattr(new, name)]) for name in COLUMNS}
    return CoverSpots(**merged, props=spots.props)


def _chosen(probe: Probe, tactical: TacticalMap, at: Stances, reuse: Reuse) -> CoverSpots:
    tuck = 3 * sum(TUCK_IN)  # each step may be followed by twice as much to get back on the navmesh
    reach = probe.settings.cover_reach + GOOD_CORNER * probe.body.radius + tuck
    stale = reuse.near_edits(at.feet, rays=at.gap + reach, walks=tuck)
    feet, merit = reuse.rows("cover's merit", partial(_judged, probe), at, stale)
    rows = np.flatnonzero(~np.isnan(merit))
    rows = rows[~tactical.perches[tactical.cells_at(feet[rows])]]
    at = at._replace(feet=feet).only(rows)
    at = at.only(_spaced(probe, at, merit[rows]))
    spots = _describe(probe, tactical, at, reuse, marked=False)
    can_fire = ~np.isnan(spots.fire[:, :, 0]).all(axis=1)
    return _only(spots, can_fire | (spots.high & _faces_ground(tactical, at)))


def _judged(probe: Probe, feet: Floats, facing: Floats, gap: Floats) -> tuple[Floats, Floats]:
    """Where each body ends up, and the merit of that place, which is NaN if it does not hide."""
    among, merit = Stances(feet.copy(), facing, gap), np.full(len(feet), np.nan)
    for batch in np.array_split(np.arange(len(feet)), len(feet) // CANDIDATES_AT_ONCE + 1):
        at = among.only(batch)
        hides = _hiding(probe, at)
        among.feet[batch], merit[batch[hides]] = at.feet, _merit(probe, at.only(hides))
    return among.feet, merit


def _hiding(probe: Probe, at: Stances) -> Flags:
    """Flag the places that hide a crouched body, after sliding those at a corner in behind it."""
    todo = np.arange(len(at.feet))
    for step in TUCK_IN:
        here = at.only(todo)
        left, right = probe.shoulders_hidden(here)
        wanted = (here.feet + here.left * np.where(left, step, -step)[:, None])[left != right]
        todo = todo[left != right]
        at.feet[todo] = probe.navmesh.nearest_many(wanted, 2 * step, probe.body.step)[0]
    shares = [share_stopped(part.surface, Layer.SIGHT) for part in probe.physics.parts]
    gappy = np.array([0 < share < 1 for share in (*shares, 0)])
    part = probe.obstacle(at.feet, at.facing, at.gap + probe.settings.cover_reach)[1]
    return (part >= 0) & probe.hides_crouched(at, gappy[part])


def _merit(probe: Probe, at: Stances) -> Floats:
    """Best is a little way in from a corner, then anywhere along a wall, and last right at a corner."""
    (tight_left, tight_right), (near_left, near_right) = (
        [~probe.screened(at, probe.chest, side * radii * probe.body.radius) for side in (1, -1)]
        for radii in (TIGHT_CORNER, GOOD_CORNER)
    )
    tight = np.where(tight_left & tight_right, -1, -2)
    rank = np.where(tight_left | tight_right, tight, near_left.astype(int) + near_right)
    # Ties are broken by place, not by order, so that an edit to the level moves only the spots near it.
    scatter = (np.rint(at.feet * 20) @ (0.7548777, 0.5698403, 0.3183099)) % 1
    merit: Floats = rank + 0.4 * scatter - 0.5 * np.minimum(at.gap / (3 * probe.body.radius), 1)
    return merit


def _spaced(probe: Probe, at: Stances, merit: Floats) -> Flags:
    elbow_room = 2 * probe.body.radius
    tree = cKDTree(at.feet, balanced_tree=False)
    a, b = tree.query_pairs(max(probe.settings.cover_spacing, elbow_room), output_type="ndarray").T
    cosine = np.einsum("ij,ij->i", at.facing.take(a, axis=0), at.facing.take(b, axis=0))
    apart = lengths(at.feet.take(a, axis=0) - at.feet.take(b, axis=0))
    clash = (cosine > SAME_WAY) | (apart < elbow_room)
    return thin_out(merit, a[clash], b[clash])


def _describe(probe: Probe, tactical: TacticalMap, at: Stances, reuse: Reuse, *, marked: bool) -> CoverSpots:
    parts, settings = probe.physics.parts, probe.settings
    part = probe.obstacle(at.feet, at.facing, at.gap + settings.cover_reach)[1]
    stale = reuse.near_edits(at.feet, rays=at.gap + probe.farthest_ray, walks=probe.farthest_walk)
    concealment, protection, high, fire = reuse.rows("cover's worth", partial(_worth, probe), at, stale)
    weight = protection + (1 - protection) * concealment * settings.concealment_weight
    explosive = np.array([*(part.surface.explosive for part in parts), False])[part]
    return CoverSpots(
        position=at.feet,
        normal=np.ascontiguousarray(at.facing[:, :2]),
        gap=at.gap,
        high=(part >= 0) & high,
        fire=fire,
        weight=np.where(explosive, np.minimum(weight, settings.explosive_weight), weight),
        protection=protection,
        concealment=concealment,
        node=np.array([*(part.node for part in parts), -1])[part],
        marked=np.full(len(part), marked),
        active=np.ones(len(part), np.bool_),
        cell=tactical.cells_at(at.feet),
    )


def _worth(probe: Probe, *columns: Floats) -> tuple[Floats, Floats, Flags, Floats]:
    at = Stances(*columns)
    concealment, protection = probe.stops(at, probe.chest)
    return (
        concealment,
        protection,
        probe.hides_standing(at, concealment, protection),
        probe.fire_positions(at),
    )


def _faces_ground(tactical: TacticalMap, at: Stances) -> Flags:
    """The wall round a level hides from nobody."""
    grid, found = tactical.grid, np.zeros(len(at.feet), np.bool_)
    has_ground = np.zeros(len(grid), np.bool_)
    has_ground[grid.square_at(tactical.positions)] = True
    for angle in FRONT_ANGLES:
        here = at.only(~found)
        way = here.facing * math.cos(angle) + here.left * math.sin(angle)
        beyond = (here.gap[:, None] + grid.size) / math.cos(angle) + np.array([0, *FRONT_DISTANCES])
        found[~found] = has_ground[grid.square_at(here.feet[:, None] + way[:, None] * beyond[..., None])].any(
            axis=1
        )
    return found


def _with_markers(
    probe: Probe, tactical: TacticalMap, spots: CoverSpots, markers: Sequence[Marker]
) -> CoverSpots:
    """A marker on the ground adds a spot there. Any marker gives its weight to the spots round it."""
    replaced, added = np.zeros(len(spots), np.bool_), []
    for marker in markers:
        feet = probe.navmesh.nearest(marker.position, MARKER_SNAP + probe.body.radius, probe.body.height)
        if feet and feet[2] > marker.position[2] + probe.body.step:
            feet = None  # the marker is inside the thing that this is the top of
        near = np.flatnonzero(
            (lengths(spots.position - (feet or marker.position)) <= probe.settings.marker_reach)
            | inside_marker(marker, spots.position)
        )
        weight = marker.options.get("weight")
        if feet and math.dist(feet[:2], marker.position[:2]) <= MARKER_SNAP + probe.body.radius / 2:
            walkable = probe.navmesh.raycast_many(np.tile(feet, (len(near), 1)), spots.position[near]) >= 1
            near = near[walkable | inside_marker(marker, spots.position[near])]
            replaced[near[lengths(spots.position[near] - feet) < 2 * probe.body.radius]] = True
            spot = _describe(probe, tactical, _stance_of(probe, marker, np.array(feet)), Reuse(), marked=True)
            spot.weight[0] = weight if weight is not None else spot.weight[0] or 1.0
            added.append(spot)
        if weight is not None:
            spots.weight[near] = weight
    groups = (_only(spots, ~replaced), *added)
    merged = {name: np.concatenate([getattr(group, name) for group in groups]) for name in COLUMNS}
    return CoverSpots(**{**merged, "active": merged["weight"] > 0}, props={})


def _stance_of(probe: Probe, marker: Marker, feet: Floats) -> Stances:
    """Face the nearest obstacle, or with none the way that the marker is turned."""
    ways = compass(16)
    at, found = probe.face(np.tile(feet, (len(ways), 1)), ways, MARKER_OBSTACLE)
    if found.any():
        return at.only(np.array([np.where(found, at.gap, np.inf).argmin()]))
    yaw = math.radians(marker.yaw)
    return Stances(
        feet[None], np.array([[-math.sin(yaw), math.cos(yaw), 0.0]]), np.array([probe.body.radius])
    )


def _only(spots: CoverSpots, chosen: Flags) -> CoverSpots:
    return CoverSpots(**{name: getattr(spots, name)[chosen] for name in COLUMNS})
