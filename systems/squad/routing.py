"""A flanker's way to its post: round the target and never through, up to a hidden staging spot.

Costs alone do not give that. They let a flanker slip through a wide opening beside the holders, and they
give up the flank when the only other way is watched. So the route is tied to the ring, and is barred from
the inside of it and from the other side.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import Candidates, PositionQuery
from defilade.engine.vectors import as_vec3, between, flat_distance, raised, stepped, turn, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.cover.places import distances, path_lengths, points_as_candidates
from defilade.systems.squad.ring import PUSH, STOREY
from defilade.systems.squad.squad import Squad
from defilade.systems.squad.state import Ring
from defilade.systems.world.line_of_sight import every_pair

_INSIDE = 0.7  # of the ring's radius
_SLACK = 0.9  # of the distance that is too close, which a route may come to
_ON_THE_RING = 4.0  # metres from it within which a flanker has joined it already
_OWN_SIDE = 20.0  # degrees round from the base of fire, before which the ring is the holders'
_JOIN_STEP = 18.0  # degrees between the points at which the ring can be joined
_JOIN_RADII = (1.0, 1.3)  # of the ring's
_DOUBLING_BACK = 100.0  # degrees of turn
_BARRIER = 3  # discs in a row, from the inside of the ring outwards, that bar the wrong way round
_STEP = 1.0  # metres between the points of a route that are tried as staging spots
_STAGING = (2.0, 30.0)  # metres back along the route from the post
_MOST_POINTS = 24


def flank_route(
    squad: Squad, bot: Bot, ring: Ring, post: Vec3, base: Vec3, others: list[tuple[Vec3, ...]]
) -> tuple[Vec3, ...] | None:
    """From the bot to its staging spot, or None if the post cannot be reached without passing the target."""
    tuning, centre, start = squad.tuning, ring.centre, bot.position
    eye, tied = raised(centre, bot.standing_eye_height), squad.may("going_round")
    inside = min(_INSIDE * tuning.ring_radius, flat_distance(post, centre) - 1)
    keep_out = _barred(centre, inside, base, post) if tied else []
    must_join = tied and flat_distance(start, centre) >= tuning.ring_radius + _ON_THE_RING
    join = (
        bot.ask(place_to_join_the_ring, RouteSearch(bot, centre, post, base)).position if must_join else None
    )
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
    index = bot.ask(staging_spot, StagingSearch(bot, centre, points)).id or 0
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


@dataclass(slots=True)
class RouteSearch:
    bot: Bot
    centre: Vec3  # of the ring
    post: Vec3
    base: Vec3  # of fire


def own_side_of_the_ring(search: RouteSearch) -> Candidates:
    """The ring's own points were drawn in to have a line of fire, which is the last thing wanted here."""
    centre, radius = search.centre, search.bot.settings.squad.ring_radius
    front = yaw_towards(centre, search.base)
    sweep = turn(front, yaw_towards(centre, search.post))
    yaws = front + math.copysign(1, sweep) * np.arange(_OWN_SIDE, abs(sweep), _JOIN_STEP)
    places = [stepped(centre, yaw, radius * out) for yaw in yaws.tolist() for out in _JOIN_RADII]
    points, grounded = search.bot.level.navmesh.nearest_many(places, PUSH, STOREY)
    return points_as_candidates(points[grounded])


def on_the_way(search: RouteSearch, places: Candidates) -> Flags:
    level = search.bot.level
    places.notes["there"] = path_lengths(level, search.bot.position, places.positions)
    places.notes["onward"] = path_lengths(level, places.positions, search.post)
    return np.asarray(np.isfinite(places.notes["there"] + places.notes["onward"]))


def short_walk(search: RouteSearch, places: Candidates) -> Floats:
    return np.asarray(-places.notes["there"])


def leads_on(search: RouteSearch, places: Candidates) -> Floats:
    """A nook that leads nowhere is no place to join the ring."""
    return np.asarray(distances(places, search.post) - places.notes["onward"])


def unseen_by_the_target(search: RouteSearch, places: Candidates) -> Flags:
    height = search.bot.standing_eye_height
    return search.bot.sight.hidden(raised(search.centre, height), places.positions + np.array([0, 0, height]))


# The weights are in metres.
place_to_join_the_ring = PositionQuery(
    own_side_of_the_ring,
    [on_the_way],
    {short_walk: 1, leads_on: 1, unseen_by_the_target: 15},
    name="joining the ring",
)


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


@dataclass(slots=True)
class StagingSearch:
    bot: Bot
    centre: Vec3
    points: Floats  # along the route


def end_of_the_route(search: StagingSearch) -> Candidates:
    """From the post backwards. The ids are indices into the route's points."""
    (nearest, furthest), last = (round(metres / _STEP) for metres in _STAGING), len(search.points) - 1
    rows = np.arange(max(last - nearest, 0), max(last - 1 - furthest, -1), -1)
    return Candidates(rows, search.points[rows])


def hidden_from_the_target(search: StagingSearch, spots: Candidates) -> Floats:
    return _hidden_from(search, spots, [search.centre])


def hidden_from_its_area(search: StagingSearch, spots: Candidates) -> Floats:
    reach = search.bot.settings.squad.area / 2
    return _hidden_from(search, spots, [stepped(search.centre, yaw, reach) for yaw in range(0, 360, 90)])


def near_the_post(search: StagingSearch, spots: Candidates) -> Floats:
    return np.asarray((spots.ids - len(search.points)) * _STEP)


def _hidden_from(search: StagingSearch, spots: Candidates, places: list[Vec3]) -> Floats:
    """From how many of them a crouching bot would be."""
    bot = search.bot
    eyes = [raised(place, bot.standing_eye_height) for place in places]
    hidden = bot.sight.hidden(*every_pair(eyes, spots.positions + np.array([0, 0, bot.shape.crouch_height])))
    return np.asarray(hidden.reshape(len(eyes), -1).sum(axis=0))


staging_spot = PositionQuery(
    end_of_the_route,
    prefer={hidden_from_the_target: 31, hidden_from_its_area: 1, near_the_post: 0.35},
    name="a staging spot",
)
