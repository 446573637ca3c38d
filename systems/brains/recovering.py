"""A wounded member of a squad leaves the fight to the others: it falls back, and lies low to heal."""

import numpy as np

from defilade.components import NEVER, NO_SPOT
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, Key, Selector, Sequence, Status, action, condition
from defilade.engine.vectors import raised, stepped, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import uses_cover
from defilade.systems.brains.membership import BASE, RELIEF, RESTING, SURROUNDED
from defilade.systems.brains.taking_cover import flee_to_cover, has_cover_to_hide_in, is_in_cover
from defilade.systems.cover.retreat import RetreatSearch, place_to_fall_back_to
from defilade.systems.cover.using import hold_cover, top_up

# Until when, at what spot, and where.
_WAY_IN = Key[tuple[float, int, Vec3 | None]]("@way in", (NEVER, 0, None))
_RETREAT = Key[tuple[float, Vec3 | None]]("@retreat", (NEVER, None))  # until when, and to where
_RETHINK = 1.5  # seconds between looks for the way in
_LEG_TIME = 0.6  # seconds between looks for a way back
_STALEST = 5.0  # seconds for which an enemy's last place is kept away from
_MOST_AVOIDED = 4  # enemies, nearest first
_SETTLED = 0.75  # of `squad.fall_back`: how near an enemy must be to move a bot that has chosen its cover
_REACH = 1.1  # of `squad.fall_back`: how near an enemy must be to make a hurt bot drop out of a fight
_THERE = 0.5  # metres
_PAST = 3.0  # metres beyond a corner at which it is watched


def needs_rest(bot: Bot) -> bool:
    """It is hurt, under rules by which it will heal."""
    settings, health = bot.settings, bot.health
    return health.current < settings.squad.rest[0] * health.maximum and settings.combat.heal_rate > 0


@condition
def is_relieved(bot: Bot) -> bool:
    """It is hurt, an enemy is near enough to finish it, and another of its squad is fit to take its place."""
    board = bot.mind.blackboard
    if not (board[RESTING] or (needs_rest(bot) and _is_within_reach(bot))):
        return False
    is_healing = bot.health.current < bot.settings.squad.rest[1] * bot.health.maximum
    covered = board[RELIEF] and not board[SURROUNDED]
    board[RESTING] = resting = is_healing and covered and bot.may("covering_the_wounded")
    return resting


def _is_within_reach(bot: Bot) -> bool:
    """In a duel at long range, its gun is worth more than the health that it would get back."""
    contact = bot.threat
    return contact is not None and bot.distance_to(contact.position) < _REACH * bot.settings.squad.fall_back


@action
def lie_low(bot: Bot) -> Status:
    """The others have the front, so it watches the way by which an enemy would come round its cover."""
    hold_cover(bot, hurt=True, peek=False)
    until, spot, way_in = bot.blackboard[_WAY_IN]
    if bot.now >= until or spot != bot.claim.spot:
        way_in = _way_round_cover(bot)
        bot.blackboard[_WAY_IN] = (bot.now + _RETHINK, bot.claim.spot, way_in)
    if way_in:
        bot.watch(raised(way_in, bot.body.eye_height))
    return RUNNING


def _way_round_cover(bot: Bot) -> Vec3 | None:
    way = bot.level.navmesh.path(bot.position, raised(bot.claim.threat, -bot.standing_eye_height)).points
    corner = next((point for point in way[1:-1] if bot.distance_to(point) > _THERE), None)
    return corner and stepped(corner, yaw_towards(bot.position, corner), _PAST)


@action
def fall_back(bot: Bot) -> Status:
    """The nearest cover is where an enemy will look first, so it goes further by a way that is hidden."""
    until, place = bot.blackboard[_RETREAT]
    has_set_off = place is not None and bot.now < until + _LEG_TIME
    if bot.now >= until and bot.may("falling_back") and bot.side.afford("retreats", 1):
        place = _next_place(bot, has_set_off)
        bot.blackboard[_RETREAT] = (bot.now + _LEG_TIME, place)
    elif not has_set_off:
        return FAILURE
    if place is None:
        return FAILURE
    contact, is_there = bot.threat, bot.distance_to(place) < _THERE
    if is_there:
        bot.stop(crouch=True)
    else:
        bot.walk_to(place)
    bot.mind.intent.on_the_run = True
    bot.because("it is wounded, and a teammate has the front")
    if contact:
        bot.watch(contact.eye)
    top_up(bot)
    return RUNNING


def _next_place(bot: Bot, has_set_off: bool) -> Vec3 | None:
    """One that has come as far as it need or can stays there while it is unseen, and does not run back."""
    known = (*bot.memory.contacts.values(), *bot.memory.leads.values())
    eyes = (each.eye for each in known if each.enemy > 0 and bot.now - each.time < _STALEST)
    nearest = sorted(eyes, key=bot.distance_to)[:_MOST_AVOIDED]
    safe = bot.settings.squad.fall_back * (1.0 if bot.claim.spot == NO_SPOT else _SETTLED)
    if nearest and bot.distance_to(nearest[0]) < safe:
        search = RetreatSearch(bot, np.array(nearest), bot.blackboard[BASE])
        if place := bot.ask(place_to_fall_back_to, search).position:
            return place
    is_unseen = has_set_off and not bot.under_fire and not any(bot.has_line(eye, bot.eye) for eye in nearest)
    return bot.position if is_unseen else None


_hide = Sequence(has_cover_to_hide_in, Selector(Sequence(is_in_cover, lie_low), flee_to_cover))
recover_under_cover = Sequence(is_relieved, uses_cover, Selector(fall_back, _hide), name="recover")
