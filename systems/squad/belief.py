"""What a squad believes: its members' memories, pooled over the radio. It never looks at an enemy."""

import math
from itertools import pairwise

from defilade.components import NEVER, NOBODY, Contact
from defilade.engine.vectors import raised, yaw_towards
from defilade.systems.damage import believed_damage
from defilade.systems.squad.squad import Squad, think_period
from defilade.systems.squad.state import Sighting, Target, squads_of

_SAME_SPOT = 2.5  # metres; a peek round a corner is not a move
_A_FEW = 5  # enemies
_CLOSE = 20.0  # metres; from enemies further off, cover is worth the run even if it hides from only some
_WAY_OUT = 240.0  # degrees
_RUNNING = 3.5  # m/s
_PER_METRE_OF_ERROR = 2.0  # in choosing a target, each of these counts as so many metres further off
_PER_SECOND_OLD = 8.0
_LOYALTY = 10.0  # metres nearer that the present target counts as
_PLAN_LOYALTY = 40.0  # and more again while there is a plan against it


def pool_news(squad: Squad) -> None:
    state = squad.state
    if squad.may("radio") and (contact := _most_pressing(squad)):
        copy = Contact(contact.enemy, "radio", contact.time, contact.position, contact.eye, contact.error)
        state.news.append((squad.now + squad.side.settings.senses.radio_delay, copy))
    # What falls due before the next think is nearer to now than to then.
    soon = squad.now + think_period(squad.side) / squad.side.settings.tick_rate / 2
    while state.news and state.news[0][0] <= soon:
        _believe(squad, state.news.pop(0)[1])
    target = state.target
    if target and not target.briefed and not _is_remembered(squad, target.enemy):
        state.target = None
    _brief(squad)
    if squad.may("radio"):
        _pool_hits(squad)
        _pool_sightings(squad)
        state.surrounded = squad.may("all_round_defence") and _is_surrounded(squad)


def is_outnumbered(squad: Squad) -> bool:
    return squad.state.enemies > max(len(squad.members), _A_FEW)


def cross_off(squad: Squad) -> None:
    """The squad has looked where it believed its target to be."""
    target, state = squad.target, squad.state
    if target is None:
        return
    if squad.objective and math.dist(target.position, squad.objective) < squad.tuning.area:
        squads_of(squad.side).position_checked = True
    for bot in squad.members:
        bot.memory.leads = {
            enemy: lead
            for enemy, lead in bot.memory.leads.items()
            if enemy != target.enemy and math.dist(lead.position, target.position) > squad.tuning.ring_radius
        }
    state.target, state.news = None, []


def _pool_hits(squad: Squad) -> None:
    harm = squad.state.harm = {}
    for bot in squad.members:
        for enemy in bot.memory.dealt:
            harm[enemy] = harm.get(enemy, 0.0) + believed_damage(bot, enemy) / bot.kind.health


def _pool_sightings(squad: Squad) -> None:
    sightings = squad.state.sightings
    forgotten = set(sightings)
    for bot in squad.members:
        forgotten.difference_update(bot.memory.contacts, bot.memory.leads)
    for enemy in forgotten:
        del sightings[enemy]
    for bot in squad.members:
        contact = bot.threat
        if contact and contact.source == "sight":
            position, known = contact.position, sightings.get(contact.enemy)
            if known is None or (contact.time > known.time and math.dist(position, known.spot) > _SAME_SPOT):
                known = sightings[contact.enemy] = Sighting(position, NEVER, position, contact.time)
            if contact.time > known.time:
                known.position, known.time = position, contact.time
                known.still = math.hypot(*contact.velocity) < _RUNNING


def _is_surrounded(squad: Squad) -> bool:
    """More enemies are close about it than it has members, and no way out between them is wide."""
    if not is_outnumbered(squad):
        return False
    centre = squad.centre
    known = {c.enemy: c.position for bot in squad.members for c in bot.memory.contacts.values()}
    close = [at for at in known.values() if math.dist(centre, at) < _CLOSE]
    if len(close) <= max(len(squad.members), _A_FEW):
        return False
    bearings = sorted(yaw_towards(centre, at) for at in close)
    gaps = (after - before for before, after in pairwise([*bearings, *(b + 360 for b in bearings[:1])]))
    return max(gaps, default=360.0) < _WAY_OUT


def _most_pressing(squad: Squad) -> Contact | None:
    """It counts the enemies that are in mind as it goes."""
    state, now, known = squad.state, squad.now, set[int]()
    present = state.target.enemy if state.target else None
    loyalty = _LOYALTY + _PLAN_LOYALTY * (state.plan is not None)
    best, least = None, math.inf
    for bot in squad.members:
        memory, at = bot.memory, bot.transform.position
        known.update(memory.contacts, memory.leads)
        for contact in (memory.contacts.get(memory.target), memory.contacts.get(present or 0)):
            if contact is not None and contact.known_at <= now:
                cost = math.dist(at, contact.position) - loyalty * (contact.enemy == present)
                cost += _PER_METRE_OF_ERROR * contact.error + _PER_SECOND_OLD * (now - contact.time)
                if cost < least:
                    best, least = contact, cost
    state.enemies = len(known) - (NOBODY in known)
    if best is None and state.target is None:
        leads = (lead for bot in squad.members for lead in bot.memory.leads.values())
        return max((lead for lead in leads if _is_news(squad, lead)), key=lambda c: c.time, default=None)
    return best


def _is_news(squad: Squad, lead: Contact) -> bool:
    """Its own grenade is not."""
    return lead.enemy != NOBODY or abs(lead.time - squad.state.blast_at) > 1.0


def _believe(squad: Squad, news: Contact) -> None:
    state, target = squad.state, squad.target
    if not _is_remembered(squad, news.enemy):
        return
    if target is None or target.briefed or target.enemy != news.enemy:
        if target and target.briefed and math.dist(news.position, target.position) <= news.error:
            # A vague sound that fits the briefing says no more than it did.
            news.position, news.eye, news.error = target.position, target.eye, min(news.error, target.error)
        state.target = Target(
            news.enemy, news.position, news.eye, news.time, news.error, news.position, news.time, news.time
        )
    elif news.time > target.time:
        target.time, target.overrun = news.time, False
        if news.error <= target.error or math.dist(news.position, target.position) > news.error + _SAME_SPOT:
            target.position, target.eye, target.error = news.position, news.eye, news.error
        if math.dist(target.position, target.spot) > _SAME_SPOT + target.error:
            target.spot, target.since, target.plans = target.position, news.time, 0


def _is_remembered(squad: Squad, enemy: int) -> bool:
    return any(enemy in bot.memory.contacts or enemy in bot.memory.leads for bot in squad.members)


def _brief(squad: Squad) -> None:
    """With nothing better to go on, the enemy is taken to be at the position."""
    place = squad.objective
    if place and squad.target is None and not squads_of(squad.side).position_checked:
        eye = raised(place, squad.members[0].standing_eye_height)
        error = squad.side.settings.assault.post_radius
        squad.state.target = Target(
            NOBODY, place, eye, squad.now, error, place, squad.now, squad.now, briefed=True
        )
