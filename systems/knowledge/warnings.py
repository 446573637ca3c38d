"""Warns each bot of the nearest enemy that its team has seen out of the bot's view, with a line to it."""

import numpy as np
from scipy.spatial.distance import cdist

from defilade.components import NOBODY, Aim, Company, Contact
from defilade.engine.arrays import Floats, Ints
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.knowledge.contacts import learn
from defilade.systems.knowledge.radio import hearsay
from defilade.systems.knowledge.reports import sighted_rows, team_reports
from defilade.systems.perception.broad_phase import in_field_of_view

_NEARER = 0.6  # of the distance to its target, within which another enemy is worth turning from it for
_MARGIN = 3.0  # metres nearer again
_TURNING = 0.35  # seconds for which a warning is heeded, and no other is given


def warn_of_enemies_behind(world: World) -> None:
    arena, now = world.service(Arena), world.time
    if not arena.due:
        return
    lasts, pool = arena.settings.senses.radio_memory, arena.contacts
    reports = sighted_rows(arena, lasts)
    for row, report in _nearest_behind(arena, reports).items() if len(reports) else ():
        bot, enemy = arena.rows[row], pool[Contact.enemy].item(report)
        if now >= bot.memory.warned_until:
            learn(bot, hearsay(team_reports(bot.side)[enemy]), lasts)
            bot.memory.warned_of, bot.memory.warned_until = enemy, now + _TURNING
            bot.alert()


def _nearest_behind(arena: Arena, reports: Ints) -> dict[int, int]:
    """For each due row that has one, a row of `reports`. A crouching bot counts as standing."""
    table, bodies, rows = arena.table, arena.bodies, arena.due_rows
    eyes, enemies = bodies.position.take(rows, axis=0), arena.contacts[Contact.eye].take(reports, axis=0)
    eyes[:, 2] += arena.eye_heights[bodies.shape[rows], 0]
    aims = table[Aim.point].take(rows, axis=0) - eyes
    reach = np.sqrt(np.einsum("ij,ij->i", aims, aims)) * _NEARER - _MARGIN
    reach[table[Aim.target][rows] == NOBODY] = np.inf
    heeding = np.array([side.has_radio and side.may("heeding_calls") for side in arena.sides])
    team = bodies.team[rows]
    reach = np.minimum(reach, arena.settings.senses.warning_range) * (
        heeding[team] & table.has(Company)[rows]
    )
    distances: Floats = cdist(eyes, enemies)
    bot, enemy = ((distances < reach[:, None]) & (team[:, None] == arena.contacts.owner[reports])).nonzero()
    if not len(bot):
        return {}
    distance, starts, ends = distances[bot, enemy], eyes.take(bot, axis=0), enemies.take(enemy, axis=0)
    found = (~in_field_of_view(arena, rows[bot], ends - starts, distance)).nonzero()[0]
    if not len(found):
        return {}
    found = found[~arena.clear_sight.hidden(starts.take(found, axis=0), ends.take(found, axis=0))]
    # The nearest comes last, and so is the one kept.
    found = found[(-distance[found]).argsort(kind="stable")]
    return dict(zip(rows[bot[found]].tolist(), reports[enemy[found]].tolist(), strict=True))
