"""A side that can no longer win the round stays alive."""

import numpy as np

from defilade.components import NOBODY, Bomb, Move
from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import Candidates, Key, PositionQuery, condition
from defilade.systems.bot import Bot
from defilade.systems.cover.places import distances, drawn_from
from defilade.systems.knowledge.expecting import could_be_near
from defilade.systems.knowledge.reports import team_reports
from defilade.systems.retake.briefing import Briefing, cell_of
from defilade.systems.retake.directing import SAY_AGAIN

_REFUGE = Key[Vec3 | None]("saving at", None)
_TRIES = 64
_THERE = 1.0  # metres
_FOLLOWED = 8.0  # metres within which an enemy could have come, at which a bot moves on
_FAR_ENOUGH = 45.0  # metres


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


def far_from_the_enemy(bot: Bot, places: Candidates) -> Floats:
    """And not past it. The enemy is taken to be at a planted bomb, and wherever it was last reported."""
    bomb = bot.side.objective(Bomb)
    enemies = [report.position for report in team_reports(bot.side).values()] + [bomb.position] * bomb.planted
    own = distances(places, bot.position)
    gaps = [distances(places, enemy) for enemy in enemies]
    scores = [np.minimum(gap, _FAR_ENOUGH) - np.maximum(own - gap, 0) for gap in gaps]
    return np.asarray(np.min([np.full(len(places), _FAR_ENOUGH), *scores], axis=0))


def enclosed(bot: Bot, places: Candidates) -> Floats:
    return np.asarray(-bot.side.briefing(Briefing).tactical.sightlines[places.ids].mean(axis=1))


def on_its_side_of_the_map(bot: Bot, places: Candidates) -> Floats:
    return np.asarray(-bot.side.briefing(Briefing).tactical.distances_from(cell_of(bot))[places.ids])


place_to_save = PositionQuery(
    anywhere_in_play,
    require=[not_here],
    prefer={far_from_the_enemy: 1, enclosed: 0.6, on_its_side_of_the_map: 0.25},
    name="a place to stay alive",
)
