"""Cover from sight alone: a bot that knows only what a fan of rays shows it."""

import math

import numpy as np

from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import Candidates, Key, PositionQuery, costly
from defilade.engine.vectors import as_vec3, directions
from defilade.systems.bot import Bot
from defilade.systems.cover.search import CoverSearch
from defilade.systems.cover.shelter import sheltered
from defilade.systems.cover.terms import direct_path, misjudges, protection, reachable, short_run, unclaimed
from defilade.systems.world.anatomy import CHEST, HEIGHTS

LAST_FAN = Key[tuple[Vec3, ...]]("@last fan", ())  # its origin, then where each ray ended

_STAND_OFF = 0.15  # metres, beyond the body's radius, back from what a ray hit
_SETTLING = np.array([0.0, -0.4, 0.4, -0.8, 0.8])  # metres to the side that a bot tries, to get fully behind
_FLIMSY = 0.2  # the weight of something that stops no bullets
_MOST_RAYS = 360  # in one fan, however small its step


def fan_size(bot: Bot, distance: float) -> int:
    tuning = bot.settings.cover
    return min(math.floor(min(distance, tuning.fan_reach) / tuning.fan_step) + 2, _MOST_RAYS)


def fan_of_rays(search: CoverSearch) -> Candidates:
    bot, level = search.bot, search.bot.level
    count = fan_size(bot, float(np.linalg.norm(search.threats[0, :2] - search.position[:2])))
    # Each ray lies somewhere in its own slice of the view, so that a second look finds what the first missed.
    shares = (np.arange(count) + bot.random.random()) / count - 0.5
    ways = directions(bot.transform.yaw + shares * bot.vision.field_of_view)
    origin = search.position + np.array([0, 0, HEIGHTS[CHEST] * bot.shape.crouched_eye_height])
    reach = bot.settings.cover.fan_reach
    hits = bot.sight.first_sight_blockers(origin, origin + ways * reach)
    ends = origin + ways * (hits.fraction * reach)[:, None]
    bot.blackboard[LAST_FAN] = tuple(as_vec3(point) for point in (origin, *ends))
    backed_off = ends - ways * (bot.shape.radius + _STAND_OFF)
    feet, on_ground = level.navmesh.nearest_many(backed_off, bot.shape.height, bot.shape.height)
    notes = {
        "struck": on_ground & (hits.part >= 0),
        "weight": np.array([_believed_weight(bot, part) for part in hits.part.tolist()]),
        "run": np.linalg.norm(feet - search.position, axis=1),
    }
    _settle(search, feet, notes)
    return Candidates(len(level.cover) + level.tactical.cells_at(feet), feet, notes)


def _settle(search: CoverSearch, feet: Floats, notes: dict[str, np.ndarray]) -> None:
    """Shift each point to the nearest place beside it where the whole body is hidden."""
    towards = search.threats[0] - feet
    side = np.stack([-towards[:, 1], towards[:, 0], np.zeros(len(feet))], axis=1)
    side /= np.maximum(np.linalg.norm(side, axis=1, keepdims=True), 1e-6)
    tries = (feet[:, None] + side[:, None] * _SETTLING[:, None]).reshape(-1, 3)
    tries, found = search.bot.level.navmesh.nearest_many(tries, search.bot.shape.radius)
    hidden = (sheltered(search.bot, tries, search.threats[:1])[0] & found).reshape(len(feet), -1)
    feet[:] = tries.reshape(len(feet), -1, 3)[np.arange(len(feet)), hidden.argmax(axis=1)]
    notes["hidden"] = hidden.any(axis=1)


def _believed_weight(bot: Bot, index: int) -> float:
    part = bot.level.physics.parts[index]
    if (
        index < 0
        or (part.surface.protection >= 1 and not part.surface.explosive)
        or misjudges(bot, part.node)
    ):
        return 1.0
    return 0.0 if part.surface.explosive else max(_FLIMSY, part.surface.protection)


def struck_something(search: CoverSearch, points: Candidates) -> Flags:
    return np.asarray(points.notes["struck"] & (points.notes["weight"] > 0))


def hidden_from_enemy(search: CoverSearch, points: Candidates) -> Flags:
    return np.asarray(points.notes["hidden"])


@costly
def nearer_than_enemy(search: CoverSearch, points: Candidates) -> Flags:
    distance = np.linalg.norm(search.threats[0, :2] - search.position[:2])
    return np.asarray(points.notes["run"] + points.notes["detour"] < distance)


cover_from_sight = PositionQuery(
    fan_of_rays,
    require=[struck_something, hidden_from_enemy, unclaimed, reachable, nearer_than_enemy],
    prefer={short_run: 4, direct_path: 4, protection: 1},
    name="cover from sight",
)
