"""The team's memory: one contact for each enemy, made of the reports that the radio has brought."""

import math

from defilade.components import NEVER, Contact
from defilade.components.memory import REPORTS
from defilade.engine.arrays import Ints
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.knowledge.contacts import new_contact, revise
from defilade.systems.knowledge.harm import add_harm
from defilade.systems.perception.evidence import Clue
from defilade.systems.side import Side

VAGUE = 8.0  # metres of error beyond which a contact gives no place to act on
_SAME_SPOT = 2.5  # metres; a peek round a corner is not a move
_FLAT_OUT = 0.9  # of the run speed
_BEEN_AWAY = 2.0  # seconds out of sight, after which one that ran off has come back, and has not stayed


def file_report(sender: Bot, clue: Clue, harm: float, full_health: float) -> None:
    reports = sender.side.state.memory.contacts
    report = reports.get(clue.enemy)
    if report is None or clue.enemy < 0:  # one sound with no owner says nothing of the last
        report = new_contact(reports, clue)
    else:
        was_running = math.hypot(*report.velocity) > _FLAT_OUT * sender.shape.run_speed
        if was_running and clue.time - report.time > _BEEN_AWAY:
            report.since = NEVER
        revise(report, clue, sender.shape.run_speed)
    if report.since == NEVER or math.dist(report.position, report.spot) > _SAME_SPOT + report.error:
        report.spot, report.since = report.position, report.time
    if full_health:
        report.seen_at, report.full_health = max(report.seen_at, clue.seen_at), full_health
    if harm:
        add_harm(report, harm, clue.time, sender.settings)


def team_reports(side: Side) -> dict[int, Contact]:
    """By enemy, however old. A team with no radio has none."""
    return side.state.memory.contacts if side.has_radio else {}


def recent_reports(side: Side, within: float) -> list[Contact]:
    """Those that place an enemy well, from evidence no older than that."""
    oldest = side.now - within
    return [
        each
        for each in team_reports(side).values()
        if each.time > oldest and each.error < VAGUE and each.enemy > 0
    ]


def sighted_rows(arena: Arena, within: float) -> Ints:
    """The store's rows for the enemies that any team has seen in the last `within` seconds, by enemy."""
    pool = arena.contacts
    rows: Ints = ((pool[Contact.seen_at] > arena.world.time - within) & (pool.shelf == REPORTS)).nonzero()[0]
    return rows[pool[Contact.enemy][rows].argsort()] if len(rows) else rows
