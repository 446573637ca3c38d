"""The one radio. All that a bot tells its team goes through it, and takes `senses.radio_delay` to arrive.

A report joins the team's memory. One of the enemy that the sender is fighting, and a warning of a grenade,
go straight to its nearest teammates too.
"""

import math
from dataclasses import replace
from typing import NamedTuple

from defilade.components import NEVER, Awareness, Contact
from defilade.components.memory import CONTACTS, SOURCES, Danger
from defilade.components.times import ROUNDING
from defilade.engine.behaviour import Key
from defilade.engine.kernels import contacts_with_news, evidence_of
from defilade.engine.plain_data import saved_as
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.knowledge.contacts import has_died_since, learn
from defilade.systems.knowledge.reports import file_report
from defilade.systems.perception.evidence import Clue, Evidence
from defilade.systems.perception.grenades import expects
from defilade.systems.side import Side
from defilade.systems.world.areas_of_effect import is_doused

_HANDS_FULL = 5  # enemies in mind, with which a bot takes in no more by radio
_CALL_INTERVAL = 6.0  # seconds between a bot's "Contact" calls
_INCOMING = {"blast": "Grenade, move", "flash": "Flash, look away", "fire": "Fire, move"}
_HEARSAY = SOURCES.index("radio")


@saved_as("Message")
class Message(NamedTuple):
    arrives: float
    sender: int
    news: Clue | Danger
    for_teammates: bool = True
    harm: float = 0.0  # that the sender has seen itself do since its last report
    full_health: float = 0.0  # if it has seen the enemy


_ON_THE_WAY = Key[list[Message] | None]("@radio", None)  # oldest first


def _on_the_way(side: Side) -> list[Message]:
    internals = side.state.internals
    waiting = internals[_ON_THE_WAY] = internals[_ON_THE_WAY] or []
    return waiting


def send_reports(world: World) -> None:
    """Once a bot has reacted to what it has sensed, it reports it, and again at each `radio_interval`.

    A team with no radio still files reports, for the rule that keeps respawns away from known enemies.
    Its brains cannot read them.
    """
    arena = world.service(Arena)
    if not arena.due:
        return
    now, senses, table = world.time, arena.settings.senses, arena.contacts.table
    rested, arrives = now - senses.radio_interval + ROUNDING, now + senses.radio_delay
    sending: dict[Side, list[Message]] = {}
    sharpest: dict[tuple[Side, int], float] = {}  # the error of what each team is sending of each enemy
    for row, shelf, enemy in contacts_with_news(
        arena.body_table, table, arena.due_rows, now, rested, _HEARSAY
    ):
        bot = arena.rows[row]
        memory, side = bot.memory, bot.side
        contact = (memory.contacts if shelf == CONTACTS else memory.leads)[enemy]
        is_fighting = enemy == memory.target and side.has_radio and contact.visible
        is_call, harm = is_fighting and contact.reported_at <= rested, contact.unreported
        if is_call and contact.reported_at == NEVER:
            _call_contact(bot, contact)
        if is_call or harm or contact.error < sharpest.get((side, enemy), math.inf):
            clue = _clue(arena, contact)
            sharpest[side, enemy] = clue.error
            full_health = contact.full_health if clue.seen_at > NEVER else 0.0
            sending.setdefault(side, []).append(Message(arrives, bot.id, clue, is_call, harm, full_health))
        if is_call or not is_fighting:
            contact.reported_at = now
        if harm:
            contact.unreported = 0.0
    for side, messages in sending.items():
        _on_the_way(side).extend(messages)


def send_last_words(arena: Arena, bot: Bot) -> None:
    """A bot that has just died tells of the nearest enemy in its sight, even if it had yet to react."""
    seen = [contact for contact in bot.memory.contacts.values() if contact.visible]
    if seen and bot.side.has_radio and bot.may("trading"):
        contact = min(seen, key=lambda each: bot.distance_to(each.position))
        arrives = bot.now + bot.settings.senses.radio_delay
        clue, harm = _clue(arena, contact), contact.unreported
        _on_the_way(bot.side).append(Message(arrives, bot.id, clue, True, harm, contact.full_health))


def raise_the_alarm(arena: Arena, bot: Bot, contact: Contact) -> None:
    """A guard that has just been alerted tells those about it, however it has sensed the enemy."""
    if bot.side.has_radio and contact.enemy > 0:
        _call_contact(bot, contact)
        arrives = bot.now + bot.settings.senses.radio_delay
        _on_the_way(bot.side).append(Message(arrives, bot.id, _clue(arena, contact)))


def deliver_messages(world: World) -> None:
    arena, by_now = world.service(Arena), world.time + ROUNDING
    for side in arena.sides:
        waiting = side.state.internals[_ON_THE_WAY]
        while waiting and waiting[0].arrives <= by_now:
            message = waiting.pop(0)
            if sender := side.bot(message.sender):
                _deliver(arena, sender, message)


def _deliver(arena: Arena, sender: Bot, message: Message) -> None:
    news = message.news
    if isinstance(news, Danger):
        for mate in sender.teammates:
            expect(mate, news)
    elif not has_died_since(arena, news):
        file_report(arena, sender, news, message.harm, message.full_health)
        if message.for_teammates:
            _pass_on(arena, sender, hearsay(news))


def hearsay(news: Clue | Contact) -> Clue:
    return Clue(news.enemy, "radio", news.time, news.position, news.eye, news.error, news.bound)


def heed_grenades(world: World) -> None:
    """A bot that has noticed a grenade warns its teammates, and thinks at each look while one lies near."""
    arena, noticed = world.service(Arena), world.resource(Evidence).grenades
    for entity, danger in noticed:
        bot = arena.bots[entity]
        expect(bot, danger)
        is_incoming = danger.known_at > world.time  # it knows of its own at once
        if is_incoming and danger.effect in _INCOMING and not bot.soldier.player:
            bot.call_out("grenade_seen", _INCOMING[danger.effect])
        if danger.effect != "blast" or (is_incoming and not bot.soldier.player):
            warn_teammates(bot, danger)
    noticed.clear()
    for bot in arena.due:
        if bot.memory.dangers:
            _review_dangers(bot, world.time)


def _review_dangers(bot: Bot, now: float) -> None:
    memory, margin = bot.memory, bot.settings.grenades.margin
    for danger in memory.dangers:
        if danger.until <= now or (danger.effect == "fire" and _is_put_out(bot, danger)):
            memory.dangers = tuple(other for other in memory.dangers if other is not danger)
        elif danger.effect != "smoke" and bot.distance_to(danger.place) < danger.reach + margin:
            bot.alert()


def _is_put_out(bot: Bot, fire: Danger) -> bool:
    smokes = bot.known_smokes()
    return bool(smokes) and is_doused(bot.sight, fire.place, smokes)


def expect(bot: Bot, danger: Danger) -> None:
    if bot.has_memory and not expects(bot, danger):
        bot.memory.dangers = (*bot.memory.dangers, danger)


def warn_teammates(bot: Bot, danger: Danger) -> None:
    if bot.side.has_radio:
        delay = bot.settings.senses.radio_delay
        heard = replace(danger, known_at=danger.known_at + delay)
        _on_the_way(bot.side).append(Message(bot.now + delay, bot.id, heard))


def _clue(arena: Arena, contact: Contact) -> Clue:
    return Clue(*evidence_of(arena.contacts.table, contact.row))


def _call_contact(bot: Bot, contact: Contact) -> None:
    tactical = bot.level.tactical
    region = tactical.regions[tactical.region_of[tactical.cell_at(contact.position)]]
    bot.call_out("contact", f"Contact, {region.name}", _CALL_INTERVAL)


def _pass_on(arena: Arena, sender: Bot, clue: Clue) -> None:
    """Guards who have not been alerted are not listening in, and hear only a call from close by."""
    lasts, mates = sender.settings.senses.radio_memory, sender.teammates
    if guards := arena.world.query(Awareness):
        reach, own = sender.settings.stealth.call_range, (sender.side.bot(entity) for entity, _ in guards)
        calm = [mate for mate in own if mate and mate.alive and mate.is_off_guard]
        mates = [mate for mate in mates if mate not in calm]
        mates += [mate for mate in calm if mate.has_memory and mate.distance_to(sender.position) < reach]
    for mate in mates:
        contacts = mate.memory.contacts
        known = contacts.get(clue.enemy)
        if not known.visible if known else len(contacts) < _HANDS_FULL:
            learn(arena, mate, clue, lasts)
