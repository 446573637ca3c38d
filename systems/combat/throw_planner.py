"""The one planner of throws. It picks who is to flush out an enemy that has stayed in one spot.

A team tree runs it. It reads the team's reports, and chooses among the bots whose tactic can spare them.
"""

import math

import numpy as np
from scipy.spatial.distance import cdist

from defilade.components import Contact, Move, Throw
from defilade.engine.behaviour import Key, action
from defilade.engine.body_shape import GRAVITY
from defilade.systems.bot import Bot
from defilade.systems.combat.inventory import throwables_held
from defilade.systems.knowledge.harm import believed_harm
from defilade.systems.knowledge.reports import team_reports
from defilade.systems.knowledge.targets import finishing
from defilade.systems.settings.squad import GrenadeSettings
from defilade.systems.side import Side

_NEXT_TRY = Key[dict[tuple[int, int], float] | None]("throws tried", None)  # (enemy, thrower) -> when again
_NEXT_PLAN = Key("next throw plan", 0.0)
_ANYONE = 0  # in place of a thrower
_INTERVAL = 0.099  # seconds between two plans; finding an arc is costly
_RETRY = 0.5  # seconds before anyone else is asked to throw at the same enemy
_AGAIN = 2.5  # and before the same bot is
_STALEST = 6.0  # seconds without a sighting, after which no grenade is spent on an enemy
_RUNNING = 3.5  # m/s
_WOUNDED_HASTE = 0.4  # of the usual wait, for an enemy that is believed badly hurt
_MANY = 5  # enemies in sight of a team; with more, it cannot flank them all
_MANY_HASTE = 0.2  # of the usual wait, then
_SURE = 0.95  # of the longest throw, beyond which few arcs clear anything


@action
def plan_throws(side: Side) -> None:
    internals, now = side.state.internals, side.now
    if now < internals[_NEXT_PLAN] or not side.may("flushing"):
        return
    internals[_NEXT_PLAN] = now + _INTERVAL
    throwers = [
        bot for bot in side.bots if bot.orders.may_throw and not bot.orders.pinned and _has_a_hand_free(bot)
    ]
    if not throwers:
        return
    tried = internals[_NEXT_TRY] = {pair: at for pair, at in (internals[_NEXT_TRY] or {}).items() if at > now}
    targets = [report for report in _dug_in(side) if (report.enemy, _ANYONE) not in tried]
    if not targets:
        return
    distances = cdist([bot.position for bot in throwers], [report.position for report in targets])
    kinds = side.settings.all_throwables.values()
    in_reach = (distances < max(map(_longest_throw, kinds))).nonzero()
    harms = np.array([believed_harm(report, now, side.settings) for report in targets])
    order = (distances * finishing(harms))[in_reach].argsort(kind="stable")
    for thrower, target in zip(*(indices[order].tolist() for indices in in_reach), strict=True):
        bot, report = throwers[thrower], targets[target]
        if (report.enemy, bot.id) not in tried and (kind := _best_kind(bot, report)):
            bot.give_order(Throw(report.position, kind), pinned=False)
            tried |= {(report.enemy, bot.id): now + _AGAIN, (report.enemy, _ANYONE): now + _RETRY}
            return


def is_free_to_throw(bot: Bot) -> bool:
    """It is in no enemy's sight that it knows of, and has nothing more pressing to do than walk or wait."""
    contact, order = bot.threat, bot.order
    out_of_sight = bot.claim.hidden or not (contact and contact.visible)
    return out_of_sight and (order is None or (isinstance(order, Move) and not order.urgency))


def _dug_in(side: Side) -> list[Contact]:
    now, tuning = side.now, side.settings.squad
    seen = [report for report in team_reports(side).values() if now - report.seen_at < _STALEST]
    dug_in = []
    for report in seen:
        waited, wait = now - report.since, tuning.flush_after
        if len(seen) > _MANY:  # then it must have been seen to stay, as so short a wait proves nothing
            ripe = report.time - report.since >= wait * _MANY_HASTE
        else:
            ripe = (
                waited >= wait * _WOUNDED_HASTE
                and believed_harm(report, now, side.settings) >= tuning.badly_hurt
            )
        is_placed = report.error < side.settings.grenades.margin
        if (ripe or waited >= wait) and is_placed and math.hypot(*report.velocity) < _RUNNING:
            dug_in.append(report)
    return dug_in


def _has_a_hand_free(bot: Bot) -> bool:
    if not (bot.weapon.grenades or len(bot.inventory.throwables) > 1):
        return False
    return bot.alive and not (bot.orders.throw or bot.weapon.reloading or bot.under_fire)


def _longest_throw(kind: GrenadeSettings) -> float:
    return _SURE * kind.speed**2 / GRAVITY


def _best_kind(bot: Bot, report: Contact) -> str | None:
    """The most harmful that it holds and can throw so far, unless a blast is due there already."""
    harmful = (danger for danger in bot.memory.dangers if danger.effect in ("blast", "fire"))
    if any(math.dist(danger.place, report.position) < danger.reach for danger in harmful):
        return None
    distance, best, most = bot.distance_to(report.position), None, 0.0
    for name, count in throwables_held(bot).items():
        kind = bot.settings.throwable(name)
        if (
            count
            and kind.effect == "blast"
            and kind.damage > most
            and kind.reach < distance < _longest_throw(kind)
        ):
            best, most = name, kind.damage
    return best
