"""Carries out a `Hold`: the bot makes its bound, claims cover, and fires at where the target may appear."""

import math

from defilade.components import NO_SPOT, NOBODY, Hold
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, Selector, Sequence, Status, action, condition
from defilade.engine.vectors import raised, stepped, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.brains.brain import cover_queries
from defilade.systems.brains.stealth import FACE_TO_FACE, stealthy_pace
from defilade.systems.combat.bullets import SPLASH
from defilade.systems.cover import using
from defilade.systems.cover.choosing import can_take_cover, keep_or_find_cover, sees_cover_only
from defilade.systems.cover.claims import claim, release
from defilade.systems.cover.holding import holding_cover
from defilade.systems.cover.search import CoverSearch

_AT_POST = 1.0  # metres
_SPARE = 0.3  # of a full reserve, which is not spent on suppression
_KEPT_LOADED = 0.15  # of a magazine; less than a bot in cover ducks to reload at, or it would stand idle
_EDGES = (0.7, -0.7, 1.4, -1.4)  # metres beside the target at which it may come round its cover


def hold_of(bot: Bot) -> Hold | None:
    order = bot.orders.current
    return order if isinstance(order, Hold) else None


@condition
def is_holding(bot: Bot) -> bool:
    """It sees to itself while another enemy than the target is in sight."""
    order, contact = hold_of(bot), bot.threat
    if order is None:
        return False
    if contact and contact.visible and order.enemy in (contact.enemy, NOBODY):
        order.eye = contact.eye
        hushed = not (order.peek or bot.under_fire)  # a shot would give the flank away
        bot.mind.intent.hold_fire = hushed and bot.distance_to(contact.position) > FACE_TO_FACE
    return not (contact and contact.visible and order.enemy not in (contact.enemy, NOBODY))


@condition
def has_cover_to_hold(bot: Bot) -> bool:
    order = hold_of(bot)
    if order is None or not can_take_cover(bot):
        return False
    if sees_cover_only(bot):
        if not order.searched:
            release(bot)
            order.searched = bot.distance_to(order.place) < _AT_POST or bot.under_fire
        return order.searched and keep_or_find_cover(bot, cover_queries(bot).fight, order.eye)
    if not order.searched and bot.side.afford("holders' searches", 1):
        order.searched = True
        result = bot.ask(holding_cover, CoverSearch.against(bot, order.eye))
        if result.id is None or result.position is None:
            release(bot)
        elif result.id != bot.claim.spot:
            claim(bot, result.id, result.position, order.eye, result.notes["weight"], holding_cover.name)
    if bot.claim.spot == NO_SPOT and not bot.under_fire:
        return False
    return keep_or_find_cover(bot, cover_queries(bot).fight, order.eye)


@action
def bound_forward(bot: Bot) -> Status:
    if using.is_in_cover(bot):
        return FAILURE
    if not using.run_to_cover(bot):
        release(bot)
        return FAILURE
    order = hold_of(bot)
    if order and not bot.under_fire:
        bot.mind.intent.on_the_run = _is_covered(bot, order)
        bot.steering.wished_pace = 1.0 if order.peek else stealthy_pace(bot, order.eye)
    return RUNNING


@action
def hold(bot: Bot) -> Status:
    order = hold_of(bot)
    if order is None or bot.claim.spot == NO_SPOT:
        return FAILURE
    _settle(bot, order)
    using.hold_cover(bot, peek=order.peek)
    if bot.claim.peeking and not bot.mind.intent.on_the_run:
        _suppress(bot, order)
    return RUNNING


@action
def hold_in_the_open(bot: Bot) -> Status:
    order = hold_of(bot)
    if order is None or (bot.under_fire and bot.threat and bot.threat.visible):
        return FAILURE
    there = bot.distance_to(order.place) < _AT_POST
    bot.walk_to(
        order.place, 1.0 if order.peek else stealthy_pace(bot, order.eye), crouch=there and not order.peek
    )
    bot.watch(order.eye)
    bot.mind.intent.on_the_run = _is_covered(bot, order)
    if there or bot.blocked or bot.arrived:
        _settle(bot, order)
        _suppress(bot, order)
    return RUNNING


def _is_covered(bot: Bot, order: Hold) -> bool:
    """On a bound it leaves the shooting to the others, unless the target is too near to miss."""
    return (
        order.bounds > 0 and not order.settled and bot.distance_to(order.eye) > bot.settings.squad.hold_range
    )


def _settle(bot: Bot, order: Hold) -> None:
    if not order.settled and (order.searched or not can_take_cover(bot)):
        order.settled_at = bot.now


def _suppress(bot: Bot, order: Hold) -> None:
    weapon, gun = bot.weapon, bot.gun
    if (
        order.suppress
        and weapon.reserve > gun.reserve * _SPARE
        and weapon.loaded > gun.magazine * _KEPT_LOADED
    ):
        bot.mind.intent.suppress = _where_it_may_appear(bot, order.eye)
        if bot.mind.intent.suppress and bot.aim.burst_left:
            bot.call_out("suppressing", "Suppressing", every=bot.settings.squad.suppress_for)


def _where_it_may_appear(bot: Bot, eye: Vec3) -> Vec3 | None:
    """Over its cover, or round one side; or else the cover itself, if that is close in front of it."""
    sight, own = bot.sight, bot.eye
    across, risen = yaw_towards(own, eye) + 90, raised(eye, bot.shape.height - bot.shape.crouch_height)
    hit = sight.first_shield(own, eye)
    if hit is None:
        return eye
    for point in (risen, *(stepped(eye, across, metres) for metres in _EDGES)):
        if sight.first_shield(own, point) is None:
            return point
    return eye if math.dist(hit.point, eye) < SPLASH else None


be_a_holder = Sequence(
    is_holding,
    Selector(Sequence(has_cover_to_hold, Selector(bound_forward, hold)), hold_in_the_open),
    name="holder",
)
