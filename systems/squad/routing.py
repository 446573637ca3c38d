"""A flanker's way to its post: round the target and never through, up to a hidden staging spot.

Costs alone do not give that. They let a flanker slip through a wide opening beside the holders, and they
give up the flank when the only other way is watched. So the route is tied to the ring, and is barred from
the inside of it and from the other side.
"""

import math
from itertools import pairwise

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.navigation import PathStatus
from defilade.engine.physics import Layer
from defilade.engine.vectors import as_vec3, between, flat_distance, raised, stepped, turn, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.squad.ring import PUSH, STOREY
from defilade.systems.squad.squad import Squad
from defilade.systems.squad.state import Ring

_INSIDE = 0.7  # of the ring's radius
_SLACK = 0.9  # of the distance that is too close, which a route may come to
_ON_THE_RING = 4.0  # metres from it within which a flanker has joined it already
_EXPOSED_JOIN = 15.0  # metres further that a point of the ring counts as, if the target can see it
_OWN_SIDE = 20.0  # degrees round from the base of fire, before which the ring is the holders'
_JOIN_STEP = 18.0  # degrees between the points at which the ring can be joined
_JOIN_RADII = (1.0, 1.3)  # of the ring's
_DOUBLING_BACK = 100.0  # degrees of turn
_BARRIER = 3  # discs in a row, from the inside of the ring outwards, that bar the wrong way round
_STEP = 1.0  # metres between the points of a route that are tried as staging spots
_STAGING = (2.0, 30.0)  # metres back along the route from the post
_PER_METRE_BACK = (
    0.35  # of a staging spot's worth, which is 1 for each part of the area that it is hidden from
)
_MOST_POINTS = 24


def flank_route(
    squad: Squad, bot: Bot, ring: Ring, post: Vec3, base: Vec3, others: list[tuple[Vec3, ...]]
) -> tuple[Vec3, ...] | None:
    """From the bot to its staging spot, or None if the post cannot be reached without passing the target."""
    tuning, centre, start = squad.tuning, ring.centre, bot.position
    eye, tied = raised(centre, bot.standing_eye_height), squad.may("going_round")
    inside = min(_INSIDE * tuning.ring_radius, flat_distance(post, centre) - 1)
    keep_out = _barred(centre, inside, base, post) if tied else []
    join = _join(squad, ring, start, eye, base, post) if tied else None
    line = [start]
    for goal in [join, post] if join else [post]:
        leg = squad.level.tactical.route(
            line[-1],
            goal,
            threats=[eye],
            avoid=others,
            keep_out=keep_out,
            exposure_cost=tuning.exposure_cost,
            crowding_cost=tuning.crowding_cost,
            detour=_room(line[-1], goal, centre, tuning.ring_radius),
        )
        if leg is None:
            return None
        line = _spliced(squad, line, list(leg.points))
    points, legs = _sampled(line)
    nearest = np.linalg.norm(points - centre, axis=1).min()
    too_long = len(points) * _STEP > math.dist(start, centre) + tuning.longest_flank
    if too_long or (tied and nearest < min(tuning.too_close * _SLACK, math.dist(start, centre) - 1)):
        return None
    index = _staging(squad, bot, points, centre)
    return (*line[: legs[index] + 1][: _MOST_POINTS - 1], squad.ground(as_vec3(points[index])))


def _barred(centre: Vec3, inside: float, base: Vec3, post: Vec3) -> list[tuple[Vec3, float]]:
    front = yaw_towards(centre, base)
    wrong_way = front + turn(front, yaw_towards(centre, post)) / 2 + 180
    row = (stepped(centre, wrong_way, inside * (1.3 + 0.8 * step)) for step in range(_BARRIER))
    return [(centre, inside), *((point, inside / 2) for point in row)]


def _room(start: Vec3, goal: Vec3, centre: Vec3, radius: float) -> float:
    """The detour that lets a search pass well outside the ring."""
    middle = between(start, goal, 0.5)
    bulge = max(1.7 * radius - flat_distance(middle, centre), radius * 0.7)
    return 2 * math.hypot(math.dist(start, middle), bulge) - math.dist(start, goal)


def _join(squad: Squad, ring: Ring, start: Vec3, eye: Vec3, base: Vec3, post: Vec3) -> Vec3 | None:
    """The nearest point of the ring on the flanker's own side; none if it is there already."""
    centre = ring.centre
    if flat_distance(start, centre) < squad.tuning.ring_radius + _ON_THE_RING:
        return None
    front = yaw_towards(centre, base)
    sweep = turn(front, yaw_towards(centre, post))
    yaws = front + math.copysign(1, sweep) * np.arange(_OWN_SIDE, abs(sweep), _JOIN_STEP)
    # The ring's own points were drawn in to have a line of fire, which is the last thing wanted here.
    places = [
        stepped(centre, yaw, squad.tuning.ring_radius * out) for yaw in yaws.tolist() for out in _JOIN_RADII
    ]
    points, grounded = squad.level.navmesh.nearest_many(places, PUSH, STOREY)
    points = points[grounded]
    if not len(points):
        return None
    paths = squad.level.navmesh.paths
    there = paths(np.tile(start, (len(points), 1)), points).length
    back = paths(points, np.tile(post, (len(points), 1)))
    onward = np.where(back.status == PathStatus.COMPLETE, back.length, np.inf)
    astray = onward - np.linalg.norm(points - post, axis=1)  # a nook that leads nowhere is no place to join
    seen = ~squad.level.physics.blocked(eye, points + np.array([0, 0, eye[2] - centre[2]]), Layer.SIGHT)
    costs = there + astray + _EXPOSED_JOIN * seen
    return as_vec3(points[costs.argmin()]) if np.isfinite(costs.min()) else None


def _spliced(squad: Squad, first: list[Vec3], second: list[Vec3]) -> list[Vec3]:
    """One line after the other, less any spur where the second doubles back along the first."""
    while len(first) > 1 and second:
        before, tip, after = first[-2], first[-1], second[0]
        if abs(turn(yaw_towards(before, tip), yaw_towards(tip, after))) < _DOUBLING_BACK:
            break
        direct = squad.level.navmesh.path(before, after).length
        if direct > math.dist(before, tip) + math.dist(tip, after) - _STEP:
            break
        if math.dist(before, tip) < math.dist(tip, after):
            first.pop()
        else:
            first[-1] = second.pop(0)
    return first + second


def _sampled(line: list[Vec3]) -> tuple[Floats, list[int]]:
    """Points along the line, and the leg that each lies on."""
    points, legs = [line[0]], [0]
    for leg, (start, end) in enumerate(pairwise(line)):
        count = max(1, round(math.dist(start, end) / _STEP))
        points += [between(start, end, (step + 1) / count) for step in range(count)]
        legs += [leg] * count
    return np.array(points), legs


def _staging(squad: Squad, bot: Bot, points: Floats, centre: Vec3) -> int:
    """The last point near the end where a crouching bot is best hidden from all of the target's area."""
    nearest, furthest = (round(metres / _STEP) for metres in _STAGING)
    rows = np.arange(max(len(points) - 1 - nearest, 0), max(len(points) - 2 - furthest, -1), -1)
    reach = squad.tuning.area / 2
    eyes = np.array([centre, *(stepped(centre, yaw, reach) for yaw in range(0, 360, 90))])
    eyes[:, 2] += bot.standing_eye_height
    heads = points[rows] + np.array([0, 0, bot.shape.crouch_height])
    starts, ends = eyes.repeat(len(rows), axis=0), np.tile(heads, (len(eyes), 1))
    hidden = squad.level.physics.blocked(starts, ends, Layer.SIGHT).reshape(len(eyes), -1)
    worth = hidden[0] * furthest + hidden.sum(axis=0) - _PER_METRE_BACK * _STEP * np.arange(len(rows))
    return int(rows[worth.argmax()])
