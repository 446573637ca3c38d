"""Flushing: a grenade for an enemy who has stayed in one spot too long."""

import math

from defilade.components import NEVER
from defilade.engine.behaviour import RUNNING, Status, action
from defilade.engine.body_shape import GRAVITY
from defilade.systems.bot import Bot
from defilade.systems.squad.belief import is_outnumbered
from defilade.systems.squad.orders import LOB, Hold
from defilade.systems.squad.squad import Squad
from defilade.systems.squad.state import Sighting

_RETRY = 0.5  # seconds after a bot has found no arc
_STALEST = 6.0  # seconds without a sighting, after which no grenade is spent on an enemy
_HASTE = 0.4  # of the usual wait, for an enemy that is believed badly hurt, or one of too many to flank


@action
def flush(squad: Squad) -> Status:
    state = squad.state
    if squad.now < state.next_flush or not state.sightings or not _is_free_to_throw(squad):
        return RUNNING
    ready = [(bot, bot.position) for bot in _in_place(squad) if _has_a_hand_free(bot)]
    grenades = squad.side.settings.grenades
    nearest, furthest = grenades.radius + grenades.margin, grenades.speed**2 / GRAVITY
    for enemy, sighting in state.sightings.items() if ready else ():
        if _is_dug_in(squad, enemy, sighting):
            throwers = [bot for bot, at in ready if nearest < math.dist(at, sighting.position) < furthest]
            if throwers and squad.side.afford("throws", 1):
                squad.throw(squad.side.random.choice(throwers), sighting.position)
                state.next_flush = squad.now + _RETRY
                break
    return RUNNING


def mind_the_fuse(squad: Squad) -> None:
    """Note when a grenade that a member is throwing will burst, so that nobody is sent into it."""
    state, grenades = squad.state, squad.side.settings.grenades
    for bot in squad.members:
        if (attempt := bot.mind.blackboard[LOB]) and attempt.throw:
            state.blast_at = max(attempt.warned_at + grenades.warning, squad.now) + grenades.fuse
            state.next_flush = state.blast_at


def _is_free_to_throw(squad: Squad) -> bool:
    plan = squad.state.plan
    if not squad.may("flushing") or (plan and (not plan.id or plan.go_at != NEVER)):
        return False
    return all(order.settled for _, order in squad.under(Hold))


def _is_dug_in(squad: Squad, enemy: int, sighting: Sighting) -> bool:
    if not sighting.still or squad.now - sighting.time >= _STALEST:
        return False
    wounded = squad.state.harm.get(enemy, 0.0) >= squad.tuning.badly_hurt
    wait = squad.tuning.flush_after * (_HASTE if wounded or is_outnumbered(squad) else 1.0)
    return squad.now - sighting.since >= wait


def _in_place(squad: Squad) -> list[Bot]:
    """Holders in cover. With no plan, once someone is in cover, anyone who is out of sight too."""
    if squad.state.plan:
        return [bot for bot, _ in squad.under(Hold) if bot.claim.arrived]
    if not any(bot.claim.arrived for bot in squad.members):
        return []
    return [bot for bot in squad.members if bot.claim.hidden or not (bot.threat and bot.threat.visible)]


def _has_a_hand_free(bot: Bot) -> bool:
    return bot.weapon.grenades > 0 and not (bot.weapon.reloading or bot.under_fire)
