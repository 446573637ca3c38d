"""Patrolling: a designer's route or area, or else the whole play area."""

from dataclasses import dataclass

import numpy as np

from defilade.components import NEVER
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, Key, Status, action
from defilade.engine.importing.model import Marker
from defilade.engine.vectors import as_vec3, between, flat_distance
from defilade.systems.bot import Bot

_THERE = 0.8  # metres
_SAMPLES = 4
_LOCAL = 3.0  # times the longest leg; in a play area wider than this, scattered bots keep to their part


@dataclass(frozen=True, slots=True)
class Leg:
    goal: Vec3
    wait: float  # seconds to spend there
    pace: float
    stop: int = -1  # of a designer's route
    reached_at: float = NEVER


PATROL = Key[Leg | None]("patrol", None)


@action
def patrol(bot: Bot) -> Status:
    if not bot.may("patrolling"):
        return FAILURE
    leg = bot.blackboard[PATROL]
    if leg is None or (leg.reached_at != NEVER and bot.now - leg.reached_at >= leg.wait):
        leg = bot.blackboard[PATROL] = _next_leg(bot, leg)
    if leg.reached_at == NEVER:
        bot.walk_to(leg.goal, leg.pace)
        bot.carry_on((bot.distance_to(leg.goal) - _THERE) / bot.shape.run_speed)
        if bot.blocked or bot.arrived or bot.distance_to(leg.goal) < _THERE:
            bot.blackboard[PATROL] = Leg(leg.goal, leg.wait, leg.pace, leg.stop, bot.now)
    else:
        bot.stop()
    return RUNNING


def beat_of(bot: Bot) -> Marker | None:
    """The route or area that the bot guards. A team's bots share out the ones open to it."""
    beats = [
        m for m in bot.level.markers if m.kind in ("patrol", "patrol_area") and m.team in (None, bot.team)
    ]
    return beats[bot.soldier.number % len(beats)] if beats else None


def _next_leg(bot: Bot, last: Leg | None) -> Leg:
    tuning, beat = bot.settings.patrol, beat_of(bot)
    wait = bot.random.uniform(*tuning.wait)
    if beat is None:
        return Leg(roaming_goal(bot), wait, tuning.pace)
    if beat.kind == "patrol_area" or not beat.points:
        return Leg(_goal_in(bot, beat), wait, tuning.guard_pace)
    nearest = min(range(len(beat.points)), key=lambda stop: bot.distance_to(beat.points[stop]))
    stop = (last.stop + 1) % len(beat.points) if last else nearest
    goal = bot.level.navmesh.nearest(beat.points[stop], 3.0, 2.0) or beat.points[stop]
    return Leg(goal, beat.waits[stop] if stop < len(beat.waits) else 0.0, tuning.guard_pace, stop)


def _goal_in(bot: Bot, area: Marker) -> Vec3:
    tactical, radius = bot.level.tactical, bot.settings.patrol.area_radius
    half = np.array(area.extent or (radius, radius, 0.0))
    half[2] = max(half[2], bot.shape.height)
    cells = tactical.cells_near(area.position, float(np.linalg.norm(half)))
    sine, cosine = np.sin(np.radians(area.yaw)), np.cos(np.radians(area.yaw))
    local = (tactical.positions[cells] - area.position) @ [[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]]
    inside = cells[(np.abs(local) <= half).all(axis=1)].tolist() or [tactical.cell_at(area.position)]
    places = [as_vec3(tactical.positions[bot.random.choice(inside)]) for _ in range(2)]
    return max(places, key=bot.distance_to)


def roaming_goal(bot: Bot) -> Vec3:
    """Somewhere a fair walk away, in the direction of a random part of the play area."""
    tactical, position = bot.level.tactical, bot.position
    shortest, longest = bot.settings.patrol.leg
    best = position
    for _ in range(_SAMPLES * 4):
        cell = bot.random.below(len(tactical))
        if not tactical.usable[cell]:
            continue
        place = as_vec3(tactical.positions[cell])
        distance = flat_distance(position, place)
        if distance > longest:
            if bot.settings.spawn == "scattered" and distance > _LOCAL * longest:
                # Heading for far places would draw everyone through the middle of a large level.
                place = between(position, place, bot.random.choice((-1, 1)))
            cell = tactical.cell_at(between(position, place, longest * bot.random.uniform(0.6, 1) / distance))
            if not tactical.usable[cell]:
                continue
            place = as_vec3(tactical.positions[cell])
        best = max(best, place, key=bot.distance_to)
        if bot.distance_to(best) >= shortest:
            break
    return best
