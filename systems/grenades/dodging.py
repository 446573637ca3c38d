"""Running from a grenade, which comes before any order."""

import numpy as np

from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import RUNNING, Action, Key, Sequence, Status, condition
from defilade.engine.navigation import PathStatus
from defilade.engine.physics import Layer
from defilade.engine.vectors import as_vec3, raised
from defilade.systems.bot import Bot
from defilade.systems.grenades.noticing import DANGERS, Danger

_REFUGE = Key[tuple[tuple[Danger, ...], Vec3] | None]("refuge", None)  # from those dangers
_PATHS_TRIED = 10
_HARM_COST = 40.0  # metres of running that are as bad as standing on the grenade
_PASSING_COST = 0.6  # for each metre by which a refuge lies on the grenade's side of the bot
_THERE = 0.6  # metres


@condition
def is_near_a_grenade(bot: Bot) -> bool:
    """From when it finds itself in reach of the blast until the blast, so that it does not walk back in."""
    board = bot.mind.blackboard
    if not board[DANGERS]:
        return False
    now, tuning = bot.now, bot.settings.grenades
    board[DANGERS] = tuple(danger for danger in board[DANGERS] if danger.until > now)
    fled, reach = board[_REFUGE], tuning.radius + tuning.margin
    return bot.may("dodging_grenades") and any(
        (fled is not None and danger in fled[0])
        or (bot.distance_to(danger.place) < reach and _is_open_to(bot, danger.place))
        for danger in board[DANGERS]
        if danger.known_at <= now
    )


def run_from_grenade(bot: Bot) -> Status:
    dangers = tuple(danger for danger in bot.blackboard[DANGERS] if danger.known_at <= bot.now)
    fled = bot.blackboard[_REFUGE]
    if fled is None or any(danger not in fled[0] for danger in dangers):
        fled = bot.blackboard[_REFUGE] = (dangers, _refuge(bot, dangers))
    bot.walk_to(fled[1])
    bot.mind.intent.on_the_run = bot.distance_to(fled[1]) > _THERE
    return RUNNING


def _is_open_to(bot: Bot, place: Vec3) -> bool:
    return bot.level.physics.ray(place, raised(bot.position, bot.standing_eye_height), Layer.SHOTS) is None


def _refuge(bot: Bot, dangers: tuple[Danger, ...]) -> Vec3:
    """The nearest ground that is out of the blast or behind a wall; failing that, where it hurts least."""
    level, tuning, start = bot.level, bot.settings.grenades, np.array(bot.position)
    reach = tuning.radius + tuning.margin
    feet = level.tactical.positions[level.tactical.cells_near(bot.position, reach + tuning.margin * 2)]
    if not len(feet):
        return bot.position
    heads, cost = feet + np.array([0, 0, bot.standing_eye_height]), np.zeros(len(feet))
    for danger in dangers:
        harm = np.maximum(1 - np.linalg.norm(feet - danger.place, axis=1) / reach, 0)
        cost += _HARM_COST * harm * ~level.physics.blocked(danger.place, heads, Layer.SHOTS)
        towards = danger.place - start
        cost += _PASSING_COST * np.maximum((feet - start) @ towards, 0) / max(np.linalg.norm(towards), 1.0)
    best = np.argsort(cost + np.linalg.norm(feet - start, axis=1), kind="stable")[:_PATHS_TRIED]
    paths = level.navmesh.paths(np.tile(start, (len(best), 1)), feet[best])
    totals = np.where(paths.status == PathStatus.COMPLETE, cost[best] + paths.length, np.inf)
    return as_vec3(feet[best[totals.argmin()]])


dodge_grenade = Sequence(is_near_a_grenade, Action(run_from_grenade, "dodge_grenade"), name="dodge a grenade")
