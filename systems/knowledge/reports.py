"""The team's memory: one contact for each enemy, made of the reports that the radio has brought."""

from defilade.components import Contact
from defilade.components.memory import REPORTS
from defilade.engine.arrays import Ints
from defilade.engine.kernels import revise_report
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.knowledge.contacts import TOO_VAGUE, new_contact
from defilade.systems.knowledge.harm import add_harm
from defilade.systems.perception.evidence import Clue
from defilade.systems.side import Side

VAGUE = 8.0  # metres of error beyond which a contact gives no place to act on
_SAME_SPOT = 2.5  # metres; a peek round a corner is not a move
_FLAT_OUT = 0.9  # of the run speed
_BEEN_AWAY = 2.0  # seconds out of sight, after which one that ran off has come back, and has not stayed


def file_report(arena: Arena, sender: Bot, clue: Clue, harm: float, full_health: float) -> None:
    reports, speed = sender.side.state.memory.contacts, sender.shape.run_speed
    report = reports.get(clue.enemy)
    if report is None or clue.enemy < 0:  # one sound with no owner says nothing of the last
        report = new_contact(arena, reports, clue)
    revise_report(
        arena.contacts.table,
        report.row,
        clue,
        clue.source != "hit",
        speed,
        TOO_VAGUE,
        _FLAT_OUT * speed,
        _BEEN_AWAY,
        _SAME_SPOT,
        full_health,
    )
    if harm:
        add_harm(report, harm, clue.time, sender.settings)


def team_reports(side: Side) -> dict[int, Contact]:
    """By enemy, however old. A team with no radio has none."""
    return side.state.memory.contacts if side.has_radio else {}


def recent_reports(side: Side, within: float) -> list[Contact]:
    """Those that place an enemy well, from evidence no older than that."""
    reports = team_reports(side)
    if not reports:
        return []
    oldest = side.now - within
    return [each for each in reports.values() if each.time > oldest and each.error < VAGUE and each.enemy > 0]


def sighted_rows(arena: Arena, within: float) -> Ints:
    """The store's rows for the enemies that any team has seen in the last `within` seconds, by enemy."""
    pool = arena.contacts
    rows: Ints = ((pool[Contact.seen_at] > arena.world.time - within) & (pool.shelf == REPORTS)).nonzero()[0]
    return rows[pool[Contact.enemy][rows].argsort()] if len(rows) else rows
