"""Takes evidence into the store of contacts. One rule weighs news against belief, for a bot and a team."""

import math

from defilade.components import NEVER, NOBODY, Contact, Memory
from defilade.components.memory import SOURCES
from defilade.engine.arrays import Vec3
from defilade.engine.kernels import Sighting, agrees_with_sharper, believe, refresh_contacts, revise_contact
from defilade.engine.pool import Shelf
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.perception.evidence import Clue, Evidence
from defilade.systems.signals import Heard, Sensed, Spotted

_BLINK = 0.35  # seconds out of sight that need no new reaction
_EXPECTED = 0.6  # of the reaction time, for an enemy that is already in mind
_SOUGHT = 0.2  # and for one that is where the bot has just stood up or stepped out to shoot at it
_PRE_AIMED = 3.0  # metres from that place
_REACTION_SPREAD = (0.8, 1.2)
TOO_VAGUE = 5.0  # metres of error, beyond how far the enemy could have run, at which news is ignored
_MOST_LEADS = 4
_SIGHT = SOURCES.index("sight")


def take_in_evidence(world: World) -> None:
    evidence, arena = world.resource(Evidence), world.service(Arena)
    if evidence.sightings:
        _take_in_sightings(arena, evidence.sightings)
        evidence.sightings = None
    for entity, clue in evidence.clues:
        if (bot := arena.bots.get(entity)) and bot.alive and not has_died_since(arena, clue):
            _take_in_clue(arena, bot, clue)
    evidence.clues.clear()


def has_died_since(arena: Arena, clue: Clue) -> bool:
    """Deaths are public, as in a kill feed."""
    enemy = arena.bots.get(clue.enemy)
    return enemy is not None and enemy.health.died_at >= clue.time


def learn(arena: Arena, bot: Bot, clue: Clue, lasts: float) -> bool:
    """Take in second-hand or inexact evidence. Return whether it beats what the bot already believed."""
    now, memory = arena.world.time, bot.memory
    if known := memory.contacts.get(clue.enemy):
        has_range, speed = clue.source != "hit", bot.shape.run_speed
        return revise_contact(arena.contacts.table, known.row, clue, has_range, speed, TOO_VAGUE, now + lasts)
    _forget_lead(memory, clue.enemy)
    known = new_contact(arena, memory.contacts, clue)
    known.known_at = known.ready_at = now + (0.0 if clue.source == "radio" else bot.vision.reaction_time)
    known.expires = now + lasts
    return True


def new_contact(arena: Arena, shelf: dict[int, Contact], clue: Clue) -> Contact:
    contact = _add(shelf, clue.enemy)
    believe(arena.contacts.table, contact.row, clue)
    return contact


def adds_nothing(news: Clue | Contact, position: Vec3, error: float) -> bool:
    """The news agrees with a sharper belief, which is to be kept."""
    return agrees_with_sharper(news.position, news.error, position, error)


def keep_as_lead(memory: Memory, lead: Contact) -> None:
    enemy = lead.enemy
    _forget_lead(memory, enemy)
    memory.leads[enemy] = lead
    if len(memory.leads) > _MOST_LEADS:
        del memory.leads[next(iter(memory.leads))]


def _forget_lead(memory: Memory, enemy: int) -> None:
    if enemy in memory.leads:
        del memory.leads[enemy]


def _add(shelf: dict[int, Contact], entity: int) -> Contact:
    assert isinstance(shelf, Shelf)
    contact: Contact = shelf.add(entity)
    contact.enemy = entity
    return contact


def _take_in_clue(arena: Arena, bot: Bot, clue: Clue) -> None:
    memory, senses = bot.memory, bot.settings.senses
    if clue.enemy == NOBODY:  # it says nothing of who made it, so it is only somewhere to look
        keep_as_lead(memory, new_contact(arena, memory.leads, clue))
    elif clue.source != "hit":
        if learn(arena, bot, clue, senses.memory):
            news = bot.id, clue.enemy, clue.position
            arena.world.emit(Sensed(*news, clue.sense) if clue.source == "sense" else Heard(*news))
    elif (known := memory.contacts.get(clue.enemy)) and clue.time - known.time < senses.sound_interval:
        known.expires = clue.time + senses.memory
    else:
        learn(arena, bot, clue, senses.memory)


def _take_in_sightings(arena: Arena, seen: list[Sighting]) -> None:
    bodies, pool, now = arena.body_table, arena.contacts, arena.world.time
    expires = now + arena.settings.senses.memory
    if come_into_sight := refresh_contacts(bodies, pool.table, seen, _SIGHT, now, expires):
        for each in come_into_sight:
            bot, entity = arena.rows[each.observer], each.entity
            if each.hostile:
                contact = _spot(bot, entity, each.eye)
            else:
                contact = bot.memory.neutrals.get(entity) or _add(bot.memory.neutrals, entity)
            contact.visible = True
        refresh_contacts(bodies, pool.table, come_into_sight, _SIGHT, now, expires)


def _spot(bot: Bot, enemy: int, eye: Vec3) -> Contact:
    """An enemy has come into sight, and the bot needs time to react."""
    now, contact = bot.now, bot.memory.contacts.get(enemy)
    bot.emit(Spotted(bot.id, enemy))
    reaction = bot.vision.reaction_time * bot.random.uniform(*_REACTION_SPREAD)
    if contact is None:
        _forget_lead(bot.memory, enemy)
        contact = _add(bot.memory.contacts, enemy)
        contact.known_at = contact.ready_at = now + reaction
    elif now - contact.seen_at > _BLINK:
        mark = bot.claim.threat if bot.claim.peeking else bot.mind.intent.peeking_at
        sought = mark is not None and math.dist(mark, eye) < _PRE_AIMED
        contact.ready_at = max(contact.known_at, now + reaction * (_SOUGHT if sought else _EXPECTED))
        if contact.seen_at == NEVER:
            contact.reported_at = NEVER  # a first sight is worth a call at once
    return contact
