"""The squad's side of holding: who takes cover where, who bounds, and who covers."""

import math

from defilade.components import NEVER, Flank, Hold
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import RUNNING, Status, action
from defilade.engine.vectors import point_along
from defilade.systems.bot import Bot
from defilade.systems.squad.front import is_an_even_fight
from defilade.systems.squad.squad import Squad
from defilade.systems.squad.state import Target

_WORTH_A_BOUND = 4.0  # metres
_PAUSE = 0.5  # seconds between a holder's arrival and its next bound
_CLOSEST = 0.55  # of the holding range, for a holder that has found no line of fire further off


@action
def hold(squad: Squad) -> Status:
    """Everyone who is not flanking. They wait for the flankers' posts, so as to leave those free."""
    plan, target = squad.state.plan, squad.target
    if plan is None or not plan.id or target is None:
        return RUNNING
    flankers = [order for _, order in squad.under(Flank) if not order.failed]
    reserved = tuple(place for order in flankers for place in (order.post, order.staging))
    stays = bool(flankers) and plan.go_at == NEVER and is_an_even_fight(squad)
    for bot in squad.members:
        order = bot.order
        if not isinstance(order, Hold | Flank) or (isinstance(order, Flank) and order.failed):
            place = bot.position if stays else _first_place(squad, bot, target)
            squad.order(bot, Hold(place, target.eye, reserved=reserved, exits=plan.exits))
    holders = squad.under(Hold)
    plan.stealthy = plan.stealthy and not any(bot.under_fire for bot in squad.members)
    lie_low = plan.stealthy and bool(flankers) and plan.go_at == NEVER
    suppress = squad.may("suppressing") and squad.silence < squad.tuning.suppress_for
    for _, order in holders:
        order.eye, order.enemy, order.peek, order.suppress = target.eye, target.enemy, not lie_low, suppress
    if not stays:
        _bound(squad, holders, target)
    return RUNNING


def _bound(squad: Squad, holders: list[tuple[Bot, Hold]], target: Target) -> None:
    """Send the rearmost forward, while at least as many stay to cover them."""
    moving = sum(not order.settled for _, order in holders)
    for bot, order in sorted(holders, key=lambda each: -each[0].distance_to(target.position)):
        if order.final or not order.settled or _is_busy(bot):
            continue
        if squad.may("bounding") and (
            moving >= max(1, len(holders) // 2) or squad.now - order.settled_at < _PAUSE
        ):
            continue
        place = _next_place(squad, bot, target)
        if place is None:
            order.final = True
            continue
        order.place, order.searched, order.settled_at = place, False, NEVER
        order.bounds += 1
        moving += 1
        if len(holders) > 1:
            bot.call_out("moving", "Moving up, cover me", every=squad.tuning.suppress_for)


def _is_busy(bot: Bot) -> bool:
    contact = bot.threat
    fighting = contact is not None and contact.visible and bot.distance_to(contact.eye) < bot.gun.best_range
    return fighting or bot.under_fire or bot.weapon.reloading or bot.orders.throw is not None


def _first_place(squad: Squad, bot: Bot, target: Target) -> Vec3:
    """Where it stands, if it is in the fight. If not, it first walks up to one bound short of its place."""
    if bot.under_fire or (not target.briefed and bot.sight.has_shot(bot.eye, target.eye)):
        return bot.position
    path = squad.level.navmesh.path(bot.position, squad.ground(target.position))
    safe = path.length - squad.tuning.hold_range - squad.tuning.bound
    return point_along(path.points, safe) if 0 < safe < math.inf else bot.position


def _next_place(squad: Squad, bot: Bot, target: Target) -> Vec3 | None:
    """A bound along the way to the target, or None if the bot is close enough."""
    tuning = squad.tuning
    has_shot = bot.claim.has_shot or bot.sight.has_shot(bot.eye, target.eye)
    if has_shot and bot.distance_to(target.position) < tuning.hold_range + _WORTH_A_BOUND:
        return None
    path = squad.level.navmesh.path(bot.position, squad.ground(target.position))
    left = path.length - tuning.hold_range
    if left < _WORTH_A_BOUND and not target.briefed:
        left = path.length - tuning.hold_range * _CLOSEST
    return point_along(path.points, min(left, tuning.bound)) if _WORTH_A_BOUND <= left < math.inf else None
