"""Remembering, forgetting, and choosing the enemy that matters most."""

import math

import numpy as np

from defilade.components import NOBODY, Contact, Steering
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot

# In choosing a target, each of these counts as so many metres further away.
_UNSEEN = 200.0
_PER_SECOND_OLD = 10.0
_HEARSAY = 15.0
_LOYALTY = 0.55  # the present target counts as this share of its distance, so that the bot sticks with it
_AVOID_RANGE = 5.0  # metres within which steering is told of a visible enemy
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
    now = arena.world.time
    stale = now - arena.settings.senses.search_time
    noticed = arena.table[Steering.noticed]
    noticed[arena.due_rows] = np.nan
    for bot in arena.due:
        memory = bot.memory
        if memory.leads:
            fresh = [(enemy, lead) for enemy, lead in memory.leads.items() if lead.time > stale]
            memory.leads = dict(fresh[-_MOST_LEADS:])
        if not memory.contacts:
            memory.target = NOBODY
            continue
        position, best, least, near = bot.position, NOBODY, math.inf, 0
        for enemy, contact in list(memory.contacts.items()):
            visible = contact.visible = contact.seen_at == now
            if not visible and contact.expires <= now:
                memory.leads[enemy] = memory.contacts.pop(enemy)
                continue
            cost = math.dist(position, contact.position)
            if visible and cost < _AVOID_RANGE and near < noticed.shape[1]:
                noticed[bot.row, near] = contact.position
                near += 1
            if not visible:
                cost += _PER_SECOND_OLD * (now - contact.time) + _HEARSAY * (contact.seen_at < 0)
            cost = cost * (_LOYALTY if enemy == memory.target else 1.0) + _UNSEEN * (not visible)
            if cost < least and contact.known_at <= now:
                best, least = enemy, cost
        memory.target = best


def forget_the_dead(arena: Arena, dead: list[Bot]) -> None:
    """Deaths are public, as in a kill feed."""
    for side in arena.sides:
        gone = {bot.id for bot in dead if bot.side is not side}
        if not gone:
            continue
        side.state.radio = [report for report in side.state.radio if report.contact.enemy not in gone]
        for bot in side.bots:
            memory = bot.memory
            for enemy in gone:
                if enemy in memory.contacts:
                    del memory.contacts[enemy]
                    if bot.aim.target == enemy:
                        bot.aim.engaged = False
                if enemy in memory.leads:
                    del memory.leads[enemy]
                if enemy in memory.dealt:
                    del memory.dealt[enemy]
