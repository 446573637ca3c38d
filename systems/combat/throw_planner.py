"""The one planner of throws. It picks who is to make those that tactics ask for, and who is to flush out an
enemy that has stayed in one spot.

A team tree runs it. It reads the team's reports, and chooses among the bots whose tactic can spare them.
"""

import math

from scipy.spatial.distance import cdist

from defilade.components import NOBODY, Contact, Move, Throw, Urgency
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Key, action
from defilade.engine.body_shape import GRAVITY
from defilade.engine.vectors import raised
from defilade.systems.bot import Bot
from defilade.systems.combat.arcs import find_arc
from defilade.systems.combat.flight import flight_time
from defilade.systems.combat.inventory import throwables_held
from defilade.systems.combat.throw_causes import ask_for_cover, is_advancing, is_stepping_into_view
from defilade.systems.combat.throw_requests import ThrowRequest, carries_utility, kind_held, requests_of
from defilade.systems.knowledge.harm import believed_harm
from defilade.systems.knowledge.reports import recent_reports, team_reports
from defilade.systems.knowledge.targets import finishing
from defilade.systems.settings.squad import GrenadeSettings
from defilade.systems.side import Side

_NEXT_TRY = Key[dict[tuple[int, int], float] | None]("@throws tried", None)  # (enemy, thrower) -> when again
_TRIED_FROM = Key[list[tuple[float, Vec3, Vec3]] | None]("@thrown from", None)  # until, target, place
_NEXT_PLAN = Key("@next throw plan", 0.0)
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
_NEW_PLACE = 2.5  # metres from where no arc was found, at which one is looked for again
_GETTING_READY = 1.0  # seconds to stop and aim
_LONGEST_WAIT = 2.0  # seconds by which a throw may run late
_STILL_THERE = 3.0  # seconds for which a report says where not to stand and throw
_ROUND_THE_CORNER = 6.0  # metres from an enemy within which nobody lowers its gun
_AFFECTED = 12.0  # metres from the watched place within which bots wait for a throw


@action
def plan_throws(side: Side) -> None:
    internals, now = side.state.internals, side.now
    if now < internals[_NEXT_PLAN]:
        return
    internals[_NEXT_PLAN] = now + _INTERVAL
    if carries_utility(side):
        ask_for_cover(side)
    searched = False
    for request in requests_of(side):
        if request.thrower == NOBODY and not searched:
            searched = _find_thrower(side, request)
        if request.thrower != NOBODY:
            _follow_up(side, request)
    if side.may("flushing"):
        _flush_out(side)


def _find_thrower(side: Side, request: ThrowRequest) -> bool:
    """Try the nearest that is free, and has not just been tried from where it is. Returns whether any was."""
    now, internals = side.now, side.state.internals
    tried = internals[_TRIED_FROM] = [each for each in internals[_TRIED_FROM] or () if each[0] > now]
    for bot in sorted(side.living, key=lambda bot: bot.distance_to(request.front or request.target)):
        name = kind_held(bot, request.effect) if _can_spare_a_moment(bot, request) else None
        if name is None or any(
            target == request.target and bot.distance_to(place) < _NEW_PLACE for _, target, place in tried
        ):
            continue
        kind = side.settings.throwable(name)
        nearest = min(map(bot.distance_to, (request.target, request.front or request.target)))
        if nearest > longest_throw(kind) or _is_exposed(bot, request):
            continue
        tried.append((now + _AGAIN, request.target, bot.position))
        if arc := find_arc(bot, request.target, kind, request.front):
            throw = Throw(request.target, name, front=request.front, reason=request.reason, optional=True)
            bot.give_order(throw, pinned=False)
            request.thrower = bot.id
            request.ready_at = now + kind.warning + _GETTING_READY + flight_time(arc.points, kind)
            request.until = request.ready_at + _LONGEST_WAIT
        return True
    return False


def _can_spare_a_moment(bot: Bot, request: ThrowRequest) -> bool:
    """One in a hurry has no time to cover its own steps, but has for a throw that does the job itself."""
    order, contact = bot.order, bot.threat
    if bot.soldier.player or bot.orders.pinned or bot.restraints.mind or not _has_a_hand_free(bot):
        return False
    if bot.is_blind or bot.controls.use or bot.body.using or (contact and contact.visible):
        return False
    return order is None or order.urgency < (Urgency.PRESSING if request.front else Urgency.DESPERATE)


def _is_exposed(bot: Bot, request: ThrowRequest) -> bool:
    """Standing up, it would be seen by a known enemy or by the one that the throw is against."""
    known = (*recent_reports(bot.side, _STILL_THERE), *(c for c in bot.threats if c.enemy > 0))
    eyes = [each.eye for each in known]
    if any(bot.distance_to(eye) < _ROUND_THE_CORNER for eye in eyes):
        return True
    eyes += [raised(request.target, bot.standing_eye_height)] * (request.front is not None)
    return bool(eyes) and not bot.sight.hidden(eyes, raised(bot.position, bot.standing_eye_height)).all()


def _follow_up(side: Side, request: ThrowRequest) -> None:
    """Note how the throw has gone, and until it bursts keep the team out of the view that it is to spoil."""
    thrower, now = side.bot(request.thrower), side.now
    throw = thrower.orders.throw if thrower and thrower.alive else None
    if not request.thrown and not (throw and throw.target == request.target):
        request.thrower, request.until = NOBODY, min(request.until, now + _RETRY)
    elif request.front and now < request.ready_at and side.may("waiting_for_throws"):
        eye = raised(request.target, side.level.settings.body.eye_height)
        for bot in side.living:
            if (
                bot.distance_to(request.front) < _AFFECTED
                and is_advancing(bot)
                and is_stepping_into_view(bot, eye)
            ):
                bot.orders.paused_until = min(request.ready_at, now + 2 * _INTERVAL)
                bot.orders.paused_for = f"the team's {request.effect} has yet to burst"
                bot.alert()


def _flush_out(side: Side) -> None:
    internals, now = side.state.internals, side.now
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
    reach = max(map(longest_throw, side.settings.all_throwables.values()))
    near_throwers, near_targets = (rows.tolist() for rows in (distances < reach).nonzero())
    wounds = {row: finishing(believed_harm(targets[row], now, side.settings)) for row in set(near_targets)}
    pairs = zip(near_throwers, near_targets, strict=True)
    for thrower, target in sorted(pairs, key=lambda pair: distances.item(pair) * wounds[pair[1]]):
        bot, report = throwers[thrower], targets[target]
        if (report.enemy, bot.id) not in tried and (kind := _best_kind(bot, report)):
            reason, timed = "an enemy has stayed in one spot", bot.may("timing_grenades")
            bot.give_order(Throw(report.position, kind, reason=reason, timed=timed), pinned=False)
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
    dug_in, wait, margin = [], tuning.flush_after, side.settings.grenades.margin
    for report in seen:
        since = report.since
        waited = now - since
        if len(seen) > _MANY:  # then it must have been seen to stay, as so short a wait proves nothing
            ripe = report.time - since >= wait * _MANY_HASTE
        else:
            ripe = (
                waited >= wait * _WOUNDED_HASTE
                and believed_harm(report, now, side.settings) >= tuning.badly_hurt
            )
        if (ripe or waited >= wait) and report.error < margin and math.hypot(*report.velocity) < _RUNNING:
            dug_in.append(report)
    return dug_in


def _has_a_hand_free(bot: Bot) -> bool:
    if not (bot.weapon.grenades or len(bot.inventory.throwables) > 1):
        return False
    for danger in bot.memory.dangers:
        if danger.effect == "flash":  # it could not look away
            return False
    return bot.alive and not (bot.orders.throw or bot.weapon.reloading or bot.under_fire)


def longest_throw(kind: GrenadeSettings) -> float:
    return _SURE * kind.speed**2 / GRAVITY


def _best_kind(bot: Bot, report: Contact) -> str | None:
    """The most harmful that it holds and can throw so far, unless a blast is due there already."""
    harmful = (danger for danger in bot.memory.dangers if danger.effect in ("blast", "fire"))
    if any(math.dist(danger.place, report.position) < danger.reach for danger in harmful):
        return None
    distance, best, most = bot.distance_to(report.position), None, 0.0
    for name, count in throwables_held(bot).items():
        kind = bot.settings.throwable(name)
        is_harmful = kind.effect == "blast" or (kind.effect == "fire" and bot.may("throwing_fire"))
        if count and is_harmful and kind.damage > most and kind.reach < distance < longest_throw(kind):
            best, most = name, kind.damage
    return best
