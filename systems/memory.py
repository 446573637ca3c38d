"""Remembering, forgetting, and choosing the enemy that matters most."""

import math

import numpy as np

from defilade.components import NOBODY, Contact, Health, Steering
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.side import Side
from defilade.systems.sightings import sighted_by

# In choosing a target, each of these counts as so many metres further away.
_UNSEEN = 200.0
_PER_SECOND_OLD = 10.0
_HEARSAY = 15.0
_LOYALTY = 0.55  # the present target counts as this share of its distance, so that the bot sticks with it
_FOCUS = 0.15  # and the one that its squad has picked, as this share
_AVOID_RANGE = 5.0  # metres within which steering is told of a visible enemy
LEAST_LEFT = 0.2  # of its health that an enemy is taken to have
_FINISHING = 1.5  # a wounded one counts as nearer by the share that it has left, to this power
_MOST_LEADS = 4


def learn(bot: Bot, news: Contact, lasts: float) -> bool:
    """Take in second-hand or inexact evidence. Return whether it beats what the bot already believed."""
    now, memory = bot.now, bot.memory
    known = memory.contacts.get(news.enemy)
    if known is None:
        news.known_at = news.ready_at = now + (0.0 if news.source == "radio" else bot.vision.reaction_time)
        news.expires = now + lasts
        memory.contacts[news.enemy] = news
        memory.leads.pop(news.enemy, None)
        return True
    known.expires = max(known.expires, now + lasts)
    if known.visible or news.time <= known.time:
        return False
    if news.source == "sound" and math.dist(news.position, known.position) <= news.error - known.error:
        # The sound agrees with a sharper belief, which is kept.
        known.time = news.time
        return False
    if news.error > known.error + bot.shape.run_speed * (news.time - known.time) + _AVOID_RANGE:
        return False
    known.source, known.time, known.error = news.source, news.time, news.error
    known.position, known.eye, known.velocity = news.position, news.eye, news.velocity
    return True


def remember(arena: Arena) -> None:
    if not arena.due:
        return
    table, now = arena.table, arena.world.time
    stale = now - arena.settings.senses.search_time
    # Deaths are public, as in a kill feed.
    since = now - (arena.think_period + 0.5) * arena.world.dt
    dead = table.ids[table[Health.died_at] > since].tolist()
    harm = [_pool_harm(arena, side) for side in arena.sides]
    table[Steering.noticed][arena.due_rows] = np.nan
    for bot in arena.due:
        memory = bot.memory
        for known in (memory.contacts, memory.leads, memory.dealt) if dead else ():
            if known and not known.keys().isdisjoint(dead):
                for enemy in dead:
                    known.pop(enemy, None)
        while memory.leads:
            enemy, oldest = next(iter(memory.leads.items()))
            if oldest.time > stale and len(memory.leads) <= _MOST_LEADS:
                break
            del memory.leads[enemy]
        memory.target = _choose_target(bot, now, harm[bot.side.index]) if memory.contacts else NOBODY


def _pool_harm(arena: Arena, side: Side) -> dict[int, float]:
    if side.options.teamwork and side.may("radio") and side.may("focusing_fire"):
        ids, sightings = sighted_by(arena, side.index, arena.settings.combat.heal_delay)
        hit = sightings["harm"].nonzero()[0]
        side.state.harm = dict(zip(ids[hit].tolist(), sightings["harm"][hit].tolist(), strict=True))
    else:
        side.state.harm = {}
    return side.state.harm


def _choose_target(bot: Bot, now: float, harm: dict[int, float]) -> int:
    """Also lets contacts go cold, and tells steering of the enemies to walk round."""
    memory, position = bot.memory, bot.transform.position
    best, least, near, target = NOBODY, math.inf, 0, memory.target
    for contact in list(memory.contacts.values()):
        visible = contact.visible = contact.seen_at == now
        if visible:
            cost = math.dist(position, contact.position)
            if cost < _AVOID_RANGE and near < len(noticed := bot.steering.noticed):
                noticed[near] = contact.position
                near += 1
            if contact.enemy in harm:
                cost *= max(1 - harm[contact.enemy], LEAST_LEFT) ** _FINISHING
        elif contact.expires <= now:
            memory.leads[contact.enemy] = memory.contacts.pop(contact.enemy)
            continue
        elif least < _UNSEEN:
            continue
        else:
            cost = math.dist(position, contact.position) + _PER_SECOND_OLD * (now - contact.time)
            cost += _HEARSAY if contact.seen_at < 0 else 0.0
        if contact.enemy == target:
            cost *= _LOYALTY
        if visible and contact.enemy == memory.focus:
            cost *= _FOCUS
        if not visible:
            cost += _UNSEEN
        if cost < least and contact.known_at <= now:
            best, least = contact.enemy, cost
    return best
