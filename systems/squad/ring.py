"""The ring of candidate positions round a target, and the choice of posts on it."""

import math
from dataclasses import dataclass

import numpy as np

from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import Candidates, PositionQuery
from defilade.engine.level import Level
from defilade.engine.vectors import raised, turn, yaws_towards
from defilade.systems.bot import Bot
from defilade.systems.cover.places import path_lengths, points_as_candidates
from defilade.systems.settings.squad import SquadSettings
from defilade.systems.squad.squad import Squad
from defilade.systems.squad.state import Ring
from defilade.systems.world.anatomy import CROUCHED_CHEST
from defilade.systems.world.line_of_sight import LineOfSight

_BEARINGS = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_RADII = np.array([1.0, 0.8, 0.6, 0.42])  # of the ring's; a bearing keeps the outermost that has a shot
_OFFSETS = np.stack([-np.sin(_BEARINGS), np.cos(_BEARINGS), 0 * _BEARINGS], axis=1)[:, None] * _RADII[:, None]
PUSH = 1.5  # metres by which a candidate may be moved out of a wall
STOREY = 4.0  # metres above or below the target that one may lie
_IDEAL_ANGLE = 100.0  # degrees from the base of fire, for the first post
_EXITS = 4


def cast_ring(level: Level, tuning: SquadSettings, centre: Vec3) -> Ring:
    height, sight = level.tactical.body.eye_height, LineOfSight(level)
    points, grounded = level.navmesh.nearest_many(
        (_OFFSETS * tuning.ring_radius).reshape(-1, 3) + centre, PUSH, STOREY
    )
    offsets = points - centre
    grounded &= np.hypot(offsets[:, 0], offsets[:, 1]) >= tuning.too_close
    eyes = points + np.array([0, 0, height])
    has_shot = grounded & sight.has_shots(eyes, raised(centre, height))
    best = (grounded * 1 + has_shot).reshape(len(_BEARINGS), -1).argmax(axis=1)
    rows = np.arange(len(_BEARINGS)) * len(_RADII) + best
    rows = rows[grounded[rows]]
    rows = rows[level.tactical.usable[level.tactical.cells_at(points[rows])]]
    clean = sight.has_shots(eyes[rows], raised(centre, CROUCHED_CHEST))
    return Ring(centre, points[rows], yaws_towards(centre, points[rows]), has_shot[rows], clean)


@dataclass(slots=True)
class PostSearch:
    bot: Bot
    ring: Ring
    base: float  # the bearing of the base of fire
    detours: Floats  # for each row of the ring, metres that going there adds to the flankers' direct walk
    taken: list[int]  # rows
    wanted: int  # posts in all


def choose_posts(ring: Ring, flankers: list[Bot], base: float) -> list[int]:
    """Rows of the ring, at most one for each flanker. `base` is the bearing of the base of fire."""
    level, start, taken = flankers[0].level, flankers[0].position, list[int]()
    direct = level.navmesh.path(start, ring.centre)
    detours = np.full(len(ring.points), np.inf)
    detours[ring.posts] = path_lengths(level, start, ring.points[ring.posts])
    detours -= direct.length if direct.points else math.dist(start, ring.centre)
    for bot in flankers:
        search = PostSearch(bot, ring, base, detours, taken, len(flankers))
        row = bot.ask(further_post if taken else first_post, search).id
        if row is None:
            break
        taken.append(row)
    return taken


def the_ring(search: PostSearch) -> Candidates:
    ring = search.ring
    from_base = np.abs(turn(search.base, ring.bearings))
    return Candidates(
        np.arange(len(ring.points)), ring.points, {"bearing": ring.bearings, "from_base": from_base}
    )


def has_a_line_of_fire(search: PostSearch, posts: Candidates) -> Flags:
    return np.asarray(search.ring.posts[posts.ids])


def round_from_the_base(search: PostSearch, posts: Candidates) -> Flags:
    return np.asarray(posts.notes["from_base"] >= search.bot.settings.squad.least_angle)


def within_a_flank(search: PostSearch, posts: Candidates) -> Flags:
    return np.asarray(search.detours[posts.ids] < search.bot.settings.squad.longest_flank)


def apart_from_the_others(search: PostSearch, posts: Candidates) -> Flags:
    tuning = search.bot.settings.squad
    return _angle_to_taken(search, posts) >= (tuning.apart if len(search.taken) == 1 else tuning.least_angle)


def clean_shot(search: PostSearch, posts: Candidates) -> Flags:
    return np.asarray(search.ring.clean[posts.ids])


def short_detour(search: PostSearch, posts: Candidates) -> Floats:
    return np.asarray(-search.detours[posts.ids])


def well_round(search: PostSearch, posts: Candidates) -> Floats:
    return np.asarray(-np.abs(posts.notes["from_base"] - _IDEAL_ANGLE))


def leaves_room_for_another(search: PostSearch, posts: Candidates) -> Flags:
    apart = np.abs(turn(posts.notes["bearing"], posts.notes["bearing"][:, None]))
    return np.asarray((apart >= search.bot.settings.squad.apart).any(axis=1) & (search.wanted > 1))


def widest_angle(search: PostSearch, posts: Candidates) -> Floats:
    """With the posts that are taken, and with the base of fire."""
    return np.asarray(np.minimum(_angle_to_taken(search, posts), posts.notes["from_base"]))


def _angle_to_taken(search: PostSearch, posts: Candidates) -> Floats:
    return np.asarray(
        np.abs(turn(search.ring.bearings[search.taken, None], posts.notes["bearing"])).min(axis=0)
    )


_USABLE = [has_a_line_of_fire, round_from_the_base, within_a_flank]
# The weights are in degrees.
first_post = PositionQuery(
    the_ring,
    require=_USABLE,
    prefer={leaves_room_for_another: 360, well_round: 1, clean_shot: 15, short_detour: 0.8},
    name="a post to flank to",
)
further_post = PositionQuery(
    the_ring, [*_USABLE, apart_from_the_others], {widest_angle: 1}, name="another post to flank to"
)


@dataclass(slots=True)
class ExitSearch:
    level: Level
    ring: Ring
    watched: list[float]  # the bearings that someone will be on


def open_and_unwatched(search: ExitSearch, exits: Candidates) -> Floats:
    """The share of the run there that is clear, times the degrees to the nearest watched bearing."""
    runs = search.level.navmesh.raycast_many(np.tile(search.ring.centre, (len(exits), 1)), exits.positions)
    gaps = np.abs(turn(np.array(search.watched)[:, None], search.ring.bearings[exits.ids])).min(axis=0)
    return np.asarray(gaps * runs)


way_out: PositionQuery[ExitSearch] = PositionQuery(
    lambda search: points_as_candidates(search.ring.points), prefer={open_and_unwatched: 1}, name="a way out"
)


def ways_out(squad: Squad, ring: Ring, watched: list[float]) -> tuple[Vec3, ...]:
    """Where the target is likeliest to run."""
    verdicts = way_out.run(ExitSearch(squad.level, ring, watched)).explain()
    return tuple(verdict.position for verdict in verdicts[:_EXITS])
