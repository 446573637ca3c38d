"""The ring of candidate positions round a target, and the choice of posts on it."""

import math

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.level import Level
from defilade.engine.navigation import PathStatus
from defilade.engine.physics import Layer
from defilade.engine.vectors import as_vec3, raised
from defilade.systems.settings.squad import SquadSettings
from defilade.systems.squad.squad import Squad
from defilade.systems.squad.state import Ring

_BEARINGS = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_RADII = np.array([1.0, 0.8, 0.6, 0.42])  # of the ring's; a bearing keeps the outermost that has a shot
_OFFSETS = np.stack([-np.sin(_BEARINGS), np.cos(_BEARINGS), 0 * _BEARINGS], axis=1)[:, None] * _RADII[:, None]
PUSH = 1.5  # metres by which a candidate may be moved out of a wall
STOREY = 4.0  # metres above or below the target that one may lie
_CHEST = 0.7  # metres above the feet, crouching
_IDEAL_ANGLE = 100.0  # degrees from the base of fire, for the first post
_ANGLE_PER_METRE = 0.8  # degrees that a post is worth less for each metre of walking to it
_CLEAN_SHOT = 15.0  # degrees that a line of fire past the target's cover is worth
_EXITS = 4


def cast_ring(level: Level, tuning: SquadSettings, centre: Vec3) -> Ring:
    height = level.tactical.body.height - level.tactical.body.eye_depth
    points, grounded = level.navmesh.nearest_many(
        (_OFFSETS * tuning.ring_radius).reshape(-1, 3) + centre, PUSH, STOREY
    )
    offsets = points - centre
    grounded &= np.hypot(offsets[:, 0], offsets[:, 1]) >= tuning.too_close
    eyes = points + np.array([0, 0, height])
    has_shot = grounded & ~level.physics.blocked(eyes, raised(centre, height), Layer.SIGHT)
    best = (grounded * 1 + has_shot).reshape(len(_BEARINGS), -1).argmax(axis=1)
    rows = np.arange(len(_BEARINGS)) * len(_RADII) + best
    rows = rows[grounded[rows]]
    rows = rows[level.tactical.usable[level.tactical.cells_at(points[rows])]]
    clean = ~level.physics.blocked(eyes[rows], raised(centre, _CHEST), Layer.SIGHT)
    bearings = np.degrees(np.arctan2(-offsets[rows, 0], offsets[rows, 1]))
    return Ring(centre, points[rows], bearings, has_shot[rows], clean)


def turns(bearings: Floats, start: float | Floats) -> Floats:
    """From `start` to each, the short way: -180 to 180 degrees."""
    return (bearings - start + 180) % 360 - 180


def choose_posts(squad: Squad, ring: Ring, start: Vec3, base: float, count: int) -> list[int]:
    """Rows of the ring. `base` is the bearing of the base of fire, and `start` is where the flankers are.

    The first is well round to one side. Each further one makes the greatest angle with those taken.
    """
    tuning, from_base = squad.tuning, np.abs(turns(ring.bearings, base))
    rows = (ring.posts & (from_base >= tuning.least_angle)).nonzero()[0]
    ends = np.vstack([ring.points[rows], ring.centre])
    paths = squad.level.navmesh.paths(np.tile(start, (len(ends), 1)), ends)
    direct = paths.length[-1] if paths.status[-1] != PathStatus.NONE else math.dist(start, ring.centre)
    detour = paths.length[:-1] - direct
    reached = (paths.status[:-1] == PathStatus.COMPLETE) & (detour < tuning.longest_flank)
    rows, detour = rows[reached], detour[reached]
    if not len(rows):
        return []
    bearings, gaps = ring.bearings[rows], from_base[rows]
    worth = _CLEAN_SHOT * ring.clean[rows] - _ANGLE_PER_METRE * detour
    apart = np.abs(turns(bearings[:, None], bearings))
    leaves_room = (apart >= tuning.apart).any(axis=1) & (count > 1)
    taken = [int((worth - np.abs(gaps - _IDEAL_ANGLE) + 360 * leaves_room).argmax())]
    while len(taken) < count:
        nearest = apart[taken].min(axis=0)
        allowed = nearest >= (tuning.apart if len(taken) == 1 else tuning.least_angle)
        if not allowed.any():
            break
        taken.append(int(np.where(allowed, np.minimum(nearest, gaps), -1).argmax()))
    return [int(rows[index]) for index in taken]


def ways_out(squad: Squad, ring: Ring, watched: list[float]) -> tuple[Vec3, ...]:
    """Where the target could run straight to, furthest from the bearings that someone will be on."""
    runs = squad.level.navmesh.raycast_many(np.tile(ring.centre, (len(ring.points), 1)), ring.points)
    gaps = np.min([np.abs(turns(ring.bearings, bearing)) for bearing in watched], axis=0)
    rows = np.argsort(-gaps * runs, kind="stable")[:_EXITS]
    return tuple(as_vec3(point) for point in ring.points[rows])
