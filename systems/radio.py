"""The radio: each bot tells its nearest teammates what it sees, after a delay."""

import numpy as np
from scipy.spatial import KDTree

from defilade.components import NOBODY, Company, Contact
from defilade.components.senses import NEAREST_TEAMMATES
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.memory import learn
from defilade.systems.side import Report, Side

_COMPANY_INTERVAL = 0.5  # seconds between updates of who is near whom
_HANDS_FULL = 5  # enemies in mind, with which a bot takes in no more by radio
_CALL_INTERVAL = 6.0  # seconds between a bot's "Contact" calls


def keep_company(arena: Arena) -> None:
    period = max(2, round(_COMPANY_INTERVAL * arena.world.tick_rate))
    for side in arena.sides:
        if arena.world.tick == 1 or arena.world.tick % period == side.index * (period // 2):
            find_company(arena, side)


def find_company(arena: Arena, side: Side) -> None:
    bodies = arena.bodies
    everyone = len(side.bots) <= NEAREST_TEAMMATES + 1
    rows = ((bodies.team == side.index) & (bodies.active | everyone)).nonzero()[0]
    nearest = arena.table[Company.nearest]
    nearest[rows] = NOBODY
    if len(rows) < 2:
        return
    points = bodies.position[rows]
    if everyone:
        distances = np.linalg.norm(points[:, None] - points, axis=2) - np.eye(len(rows))
        order = np.argsort(distances, kind="stable")
    else:
        order = np.asarray(KDTree(points).query(points, k=min(len(rows), NEAREST_TEAMMATES + 1))[1])
    nearest[rows, : order.shape[1] - 1] = arena.table.ids[rows[order[:, 1:]]]


def use_radio(arena: Arena) -> None:
    now, senses = arena.world.time, arena.settings.senses
    for bot in arena.due:
        contact = bot.threat
        if contact and contact.visible and now - contact.reported_at >= senses.radio_interval - 1e-6:
            _report(bot, contact)
    for side in arena.sides:
        waiting = side.state.radio
        while waiting and waiting[0].arrives <= now + 1e-6:
            report = waiting.pop(0)
            news = report.contact
            sender, enemy = arena.bots.get(report.sender), arena.bots.get(news.enemy)
            if sender is None or enemy is None or enemy.health.died_at >= news.time:
                continue
            for mate in sender.teammates:
                contacts = mate.memory.contacts
                known = contacts.get(news.enemy)
                if not known.visible if known else len(contacts) < _HANDS_FULL:
                    learn(mate, news if known else _hearsay(news), senses.radio_memory)


def _report(bot: Bot, contact: Contact) -> None:
    if not (bot.side.options.teamwork and bot.may("radio")):
        return
    if contact.reported_at < 0:
        tactical = bot.level.tactical
        region = tactical.regions[tactical.region_of[tactical.cell_at(contact.position)]]
        bot.call_out("contact", f"Contact, {region.name}", _CALL_INTERVAL)
    contact.reported_at = bot.now
    bot.side.state.radio.append(Report(bot.now + bot.settings.senses.radio_delay, bot.id, _hearsay(contact)))


def _hearsay(contact: Contact) -> Contact:
    return Contact(contact.enemy, "radio", contact.time, contact.position, contact.eye)
