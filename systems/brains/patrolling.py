"""Patrolling: a designer's route or area, or else the whole play area."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from defilade.components import NEVER, Awareness
from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, Candidates, Key, PositionQuery, Status, action
from defilade.engine.importing.model import Marker
from defilade.engine.plain_data import saved_as
from defilade.engine.vectors import as_vec3, between, flat_distance
from defilade.systems.bot import Bot
from defilade.systems.cover.places import cells_as_candidates, distances, drawn_from
from defilade.systems.world.ground import ground_at
from defilade.systems.world.spawn_areas import team_of

_AT_STOP = 0.8  # metres
_SAMPLES = 8
_LOCAL = 3.0  # times the longest leg; in a play area wider than this, scattered bots keep to their part


@saved_as("Leg")
@dataclass(frozen=True, slots=True)
class Leg:
    goal: Vec3
    wait: float  # seconds to spend there
    pace: float
    stop: int = -1  # its number, where the legs are counted
    reached_at: float = NEVER


PATROL = Key[Leg | None]("@patrol", None)


@action
def patrol(bot: Bot) -> Status:
    if not (bot.may("patrolling") and bot.has_legs):
        return FAILURE
    walk_legs(bot, PATROL, _next_leg)
    return RUNNING


def walk_legs(bot: Bot, key: Key[Leg | None], next_leg: Callable[[Bot, Leg | None], Leg]) -> None:
    """Walk from place to place, waiting at each. `next_leg` is given the last one."""
    leg = bot.blackboard[key]
    if leg is None or (leg.reached_at != NEVER and bot.now - leg.reached_at >= leg.wait):
        leg = bot.blackboard[key] = next_leg(bot, leg)
    if leg.reached_at == NEVER:
        bot.walk_to(leg.goal, leg.pace)
        bot.mind.intent.wary = leg.pace > bot.settings.patrol.guard_pace  # a guard keeps to its beat
        bot.carry_on((bot.distance_to(leg.goal) - _AT_STOP) / bot.shape.run_speed)
        if bot.blocked or bot.arrived or bot.distance_to(leg.goal) < _AT_STOP:
            bot.blackboard[key] = replace(leg, reached_at=bot.now)
    else:
        bot.stop()


def beat_of(bot: Bot) -> Marker | None:
    """The route or area that the bot guards. A team's bots share out the ones open to it.

    A guard with a post has only one that passes by that post.
    """
    beats = [m for m in bot.level.markers if m.kind in ("patrol", "patrol_area")]
    beats = [beat for beat in beats if team_of(beat, bot.settings.team_names) in (None, bot.team)]
    if (awareness := bot.get(Awareness)) and awareness.post:
        post, tuning = awareness.post[0], bot.settings.patrol
        away = [_distance_to_beat(beat, post, tuning.area_radius) for beat in beats]
        is_near = min(away, default=math.inf) <= bot.settings.stealth.beat_reach
        return beats[away.index(min(away))] if is_near else None
    return beats[bot.soldier.number % len(beats)] if beats else None


def _distance_to_beat(beat: Marker, place: Vec3, area_radius: float) -> float:
    if beat.kind == "patrol_area" or not beat.points:
        radius = max(beat.extent[:2]) if beat.extent else area_radius
        return max(flat_distance(beat.position, place) - radius, abs(beat.position[2] - place[2]), 0.0)
    starts = np.array(beat.points)
    legs = np.roll(starts, -1, axis=0) - starts
    shares = ((place - starts) * legs).sum(axis=1) / np.maximum((legs * legs).sum(axis=1), 1e-9)
    return float(np.linalg.norm(starts + legs * shares.clip(0, 1)[:, None] - place, axis=1).min())


def _next_leg(bot: Bot, last: Leg | None) -> Leg:
    tuning, beat = bot.settings.patrol, beat_of(bot)
    wait = bot.random.uniform(*tuning.wait)
    if beat is None:
        return Leg(roaming_goal(bot), wait, tuning.pace)
    if beat.kind == "patrol_area" or not beat.points:
        return Leg(bot.ask(_place_in_area, bot).position or bot.position, wait, tuning.guard_pace)
    nearest = min(range(len(beat.points)), key=lambda stop: bot.distance_to(beat.points[stop]))
    stop = (last.stop + 1) % len(beat.points) if last else nearest
    goal = ground_at(bot.level, beat.points[stop]) or beat.points[stop]
    return Leg(goal, beat.waits[stop] if stop < len(beat.waits) else 0.0, tuning.guard_pace, stop)


def roaming_goal(bot: Bot) -> Vec3:
    """Somewhere a fair walk away, in the direction of a random part of the play area."""
    return bot.ask(_place_to_roam_to, bot).position or bot.position


def _places_in_its_area(bot: Bot) -> Candidates:
    tactical, radius, area = bot.level.tactical, bot.settings.patrol.area_radius, beat_of(bot)
    assert area is not None
    half = np.array(area.extent or (radius, radius, 0.0))
    half[2] = max(half[2], bot.shape.height)
    cells = tactical.cells_near(area.position, float(np.linalg.norm(half)))
    sine, cosine = np.sin(np.radians(area.yaw)), np.cos(np.radians(area.yaw))
    local = (tactical.positions[cells] - area.position) @ [[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]]
    inside = cells[(np.abs(local) <= half).all(axis=1)]
    return drawn_from(
        tactical, inside if len(inside) else np.array([tactical.cell_at(area.position)]), 2, bot.random
    )


def _places_on_the_way_to_anywhere(bot: Bot) -> Candidates:
    """Cells drawn from the whole map. One beyond the longest leg gives way to a cell on the way there."""
    tactical, position, longest = bot.level.tactical, bot.position, bot.settings.patrol.leg[1]
    cells = []
    for cell in (bot.random.below(len(tactical)) for _ in range(_SAMPLES)):
        place = as_vec3(tactical.positions[cell])
        distance = flat_distance(position, place)
        if distance > longest and tactical.usable[cell]:
            share = longest * bot.random.uniform(0.6, 1) / distance
            if bot.settings.spawn == "scattered" and distance > _LOCAL * longest:
                # Heading for far places would draw everyone through the middle of a large level.
                share *= bot.random.choice((-1, 1))
            cell = tactical.cell_at(between(position, place, share))
        cells.append(cell)
    return cells_as_candidates(tactical, np.array(cells))


def in_the_play_area(bot: Bot, places: Candidates) -> Flags:
    return np.asarray(bot.level.tactical.usable[places.ids])


def far_off(bot: Bot, places: Candidates) -> Floats:
    return distances(places, bot.position)


def a_fair_walk(bot: Bot, places: Candidates) -> Floats:
    """Any that is as long as the shortest leg is as good as another."""
    return np.minimum(far_off(bot, places), bot.settings.patrol.leg[0])


_place_in_area = PositionQuery(_places_in_its_area, prefer={far_off: 1}, name="a place in its area")
_place_to_roam_to = PositionQuery(
    _places_on_the_way_to_anywhere, [in_the_play_area], {a_fair_walk: 1}, name="a place to roam to"
)
