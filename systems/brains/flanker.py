"""Carries out a `Flank`: the bot sneaks along its route, ducks when shot at, waits, and goes in."""

import math

from defilade.components import NEVER, Flank
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, Selector, Sequence, Status, action, condition
from defilade.engine.vectors import between
from defilade.systems.bot import Bot
from defilade.systems.brains.brain import cover_queries
from defilade.systems.brains.conditions import uses_cover
from defilade.systems.brains.stealth import FACE_TO_FACE, stealthy_pace
from defilade.systems.brains.taking_cover import fight_from_this_cover
from defilade.systems.cover.choosing import keep_or_find_cover

_AT_WAYPOINT = 0.8  # metres
_PINNED = 5.0  # seconds in cover, after which a flanker gives up


def flank_of(bot: Bot) -> Flank | None:
    order = bot.orders.current
    return order if isinstance(order, Flank) and not order.failed else None


@condition
def is_flanking(bot: Bot) -> bool:
    return flank_of(bot) is not None


@condition
def is_shot_at(bot: Bot) -> bool:
    """The flanker is under fire before the go signal. After it, it goes in whatever comes."""
    order = flank_of(bot)
    if order is None or order.go or not bot.may("ducking"):
        return False
    if bot.now - bot.nerves.shot_at >= bot.settings.squad.duck:
        order.ducked_at = NEVER
        return False
    if order.ducked_at == NEVER:
        order.ducked_at = bot.now
    elif bot.now - order.ducked_at > _PINNED:
        order.failed = True
        bot.call_out("pinned", "Pinned down")
    return True


@condition
def has_cover_nearby(bot: Bot) -> bool:
    order, contact = flank_of(bot), bot.threat
    eye = contact.eye if contact else order.eye if order else None
    return keep_or_find_cover(bot, cover_queries(bot).fight, eye)


@condition
def is_free_to_flank(bot: Bot) -> bool:
    """It leaves its route to fight anyone but the target, and the target too at close quarters."""
    order, contact = flank_of(bot), bot.threat
    if order is None or contact is None or not contact.hittable:
        return order is not None
    if order.go:
        return contact.enemy == order.enemy and not order.arrived
    return contact.enemy == order.enemy and bot.distance_to(contact.position) > FACE_TO_FACE


@action
def flank(bot: Bot) -> Status:
    order = flank_of(bot)
    if order is None or order.go or bot.distance_to(order.staging) < _AT_WAYPOINT:
        return FAILURE
    via = () if bot.mind.destination == order.staging else _rest_of(order.route, bot.position)
    bot.walk_to(order.staging, stealthy_pace(bot, order.eye), via=via)
    bot.mind.intent.on_the_run, bot.mind.intent.hold_fire = True, not bot.under_fire
    order.failed = bot.blocked
    return FAILURE if bot.arrived else RUNNING


@action
def wait_at_staging(bot: Bot) -> Status:
    order = flank_of(bot)
    if order is None or order.go:
        return FAILURE
    if not order.ready:
        order.ready_at = bot.now
        bot.call_out("ready", "In position")
    bot.walk_to(order.staging, crouch=True)
    bot.watch(order.eye)
    return RUNNING


@action
def go_in(bot: Bot) -> Status:
    order = flank_of(bot)
    if order is None:
        return FAILURE
    staged = order.ready or bot.mind.destination == order.post
    bot.walk_to(order.post, via=() if staged else (*_rest_of(order.route, bot.position), order.staging))
    bot.watch(order.eye)
    order.arrived = order.arrived or bot.blocked or bot.distance_to(order.post) < _AT_WAYPOINT
    return RUNNING


def _rest_of(route: tuple[Vec3, ...], position: Vec3) -> tuple[Vec3, ...]:
    """The waypoints still ahead of a bot that is on the route or has strayed from it, less the last."""
    gaps = [_gap(position, route[leg], route[leg + 1]) for leg in range(len(route) - 1)]
    return route[gaps.index(min(gaps)) + 1 : -1]


def _gap(point: Vec3, start: Vec3, end: Vec3) -> float:
    along = sum((p - s) * (e - s) for p, s, e in zip(point, start, end, strict=True))
    return math.dist(point, between(start, end, min(max(along / (math.dist(start, end) ** 2 or 1), 0), 1)))


duck = Sequence(
    is_shot_at,
    uses_cover,
    has_cover_nearby,
    fight_from_this_cover,
    name="duck",
)
be_a_flanker = Sequence(
    is_flanking,
    Selector(duck, Sequence(is_free_to_flank, Selector(flank, wait_at_staging, go_in))),
    name="flanker",
)
