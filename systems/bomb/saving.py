"""A side that can no longer win the round stays alive."""

import numpy as np
from scipy.spatial.distance import cdist

from defilade.components import NOBODY, Bomb, Move
from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import Candidates, Key, PositionQuery, condition, costly
from defilade.engine.vectors import as_vec3, point_along
from defilade.systems.bot import Bot
from defilade.systems.cover.places import distances, drawn_from, to_nearest
from defilade.systems.knowledge.expecting import could_be_near
from defilade.systems.knowledge.reports import team_reports
from defilade.systems.retake.briefing import Briefing, cell_of
from defilade.systems.retake.directing import SAY_AGAIN

_REFUGE = Key[Vec3 | None]("@saving at", None)
_TRIES = 64
_THERE = 1.0  # metres
_FOLLOWED = 8.0  # metres within which an enemy could have come, at which a bot moves on
_FAR_ENOUGH = 45.0  # metres
_LONGEST_WALK, _STEP = 100, 4  # metres of a walk that are looked at, and between two looks


@condition
def cannot_retake(bot: Bot) -> bool:
    """Nobody can reach the bomb in time; or far too few are left, and none of them is at it already."""
    side, bomb = bot.side, bot.side.objective(Bomb)
    left, holders = side.living, side.alive_in(bomb.planters)
    metres = min(mate.distance_to(bomb.position) for mate in left)
    run = max(metres - bot.settings.combat.reach, 0) / bot.shape.run_speed
    if bomb.clock < bomb.work_left + run:
        return True
    is_outnumbered = holders - len(left) >= bot.settings.bomb.hopeless and holders >= 2 * len(left)
    return is_outnumbered and bomb.defuser == NOBODY


def save(bot: Bot) -> Move | None:
    if not (bot.may("saving") and bot.side.enemies_left):
        return None
    place = bot.blackboard[_REFUGE]
    if place is None or (bot.distance_to(place) < _THERE and could_be_near(bot, place, _FOLLOWED)):
        place = bot.blackboard[_REFUGE] = bot.ask(place_to_save, bot).position
    bot.call_out("saving", "Saving", 10 * SAY_AGAIN)
    return place and Move(place, reason="the round cannot be won", probe=True)


def anywhere_in_play(bot: Bot) -> Candidates:
    tactical = bot.side.briefing(Briefing).tactical
    return drawn_from(tactical, np.flatnonzero(tactical.usable), _TRIES, bot.random)


def not_here(bot: Bot, places: Candidates) -> Flags:
    return distances(places, bot.position) > _FOLLOWED


def _enemies(bot: Bot) -> list[Vec3]:
    """They are taken to be at a planted bomb, and wherever they were last reported."""
    bomb = bot.side.objective(Bomb)
    return [report.position for report in team_reports(bot.side).values()] + [bomb.position] * bomb.planted


def far_from_the_enemy(bot: Bot, places: Candidates) -> Floats:
    return to_nearest(places, _enemies(bot), _FAR_ENOUGH)


@costly
def not_past_the_enemy(bot: Bot, places: Candidates) -> Floats:
    """The metres from the nearest enemy at the worst point of the walk there."""
    enemies, nearest = _enemies(bot), np.full(len(places), _FAR_ENOUGH)
    for row, place in enumerate(places.positions if enemies else ()):
        way = bot.level.navmesh.path(bot.position, as_vec3(place)).points or (bot.position,)
        steps = [point_along(way, metres) for metres in range(0, _LONGEST_WALK, _STEP)]
        nearest[row] = min(cdist(steps, enemies).min(), _FAR_ENOUGH)
    return nearest


def enclosed(bot: Bot, places: Candidates) -> Floats:
    return np.asarray(-bot.side.briefing(Briefing).tactical.sightlines[places.ids].mean(axis=1))


def on_its_side_of_the_map(bot: Bot, places: Candidates) -> Floats:
    return np.asarray(-bot.side.briefing(Briefing).tactical.distances_from(cell_of(bot))[places.ids])


place_to_save = PositionQuery(
    anywhere_in_play,
    require=[not_here],
    prefer={far_from_the_enemy: 1, not_past_the_enemy: 2, enclosed: 0.6, on_its_side_of_the_map: 0.25},
    name="a place to stay alive",
)
