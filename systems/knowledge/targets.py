"""The one scorer of targets. It writes each contact's `cost`, which bots and squads choose by.

A cost is in metres: the distance to the enemy, made longer or shorter by the numbers below.
"""

import numpy as np

from defilade.components import NEVER, NOBODY, Aim, Company, Contact, Nerves
from defilade.components.memory import CONTACTS, REPORTS
from defilade.engine.arrays import Flags, Floats, Ints
from defilade.systems.arena import Arena
from defilade.systems.knowledge.harm import believed_harms

_PER_SECOND_OLD = 10.0  # metres more
_HEARSAY = 15.0  # metres more for an enemy that the bot has never seen
_LOYALTY = 0.55  # times as far, for the present target, so that the bot sticks with it
_SQUAD_LOYALTY = 10.0  # metres less, for a squad's present target
_PLAN_LOYALTY = 40.0  # and less again while the squad has a plan against it
_FOCUS = 0.15  # for the one in sight that `Memory.focus` names
_SHARED = 0.6  # for each teammate that is aiming at it; twice over for one that needs rescuing
_LEAST_LEFT = 0.2  # of its health that an enemy is taken to have
_FINISHING = 1.5  # a wounded one counts as nearer by the share that it has left, to this power
_HELPERS = 4  # the nearest teammates, whose aim counts
_OUT_OF_SIGHT = 1e4  # whatever their costs, a bot takes an enemy that it can hit before one that it cannot


def choose_targets(arena: Arena, rows: Ints, observers: Ints, distance: Floats) -> None:
    """`rows` are the due bots' contacts, by bot; `distance` is from each one's observer."""
    pool, now = arena.contacts, arena.world.time
    enemy, visible = pool[Contact.enemy][rows], pool[Contact.visible][rows]
    cost = distance + _PER_SECOND_OLD * (now - pool[Contact.time][rows])
    cost += _HEARSAY * (pool[Contact.seen_at][rows] == NEVER)
    minds = np.array([(bot.memory.target, bot.memory.focus) for bot in arena.due])
    target, focus = minds.take(arena.due_rows.searchsorted(observers), axis=0).T
    cost[enemy == target] *= _LOYALTY
    cost[(enemy == focus) & visible] *= _FOCUS
    cost *= _teamwork(arena, rows, observers, enemy, visible)
    pool[Contact.cost][rows] = cost
    cost += _OUT_OF_SIGHT * ~pool[Contact.hittable][rows]
    known = ((pool.shelf[rows] == CONTACTS) & (pool[Contact.known_at][rows] <= now)).nonzero()[0]
    best_last = known[(-cost[known]).argsort(kind="stable")]
    chosen = dict(zip(observers[best_last].tolist(), enemy[best_last].tolist(), strict=True))
    for bot in arena.due:
        if bot.memory.target != (best := chosen.get(bot.row, NOBODY)):
            bot.memory.target = best


def cost_to_a_squad(contact: Contact, report: Contact, is_present: bool, has_a_plan: bool) -> float:
    """From one member's contact, and the team's report of it."""
    return contact.cost + report.error - is_present * (_SQUAD_LOYALTY + has_a_plan * _PLAN_LOYALTY)


def finishing(harm: Floats) -> Floats:
    """What a cost is multiplied by, for an enemy that is believed to have lost that share of its health."""
    return np.asarray(np.maximum(1 - harm, _LEAST_LEFT) ** _FINISHING)


def _teamwork(arena: Arena, rows: Ints, observers: Ints, enemy: Ints, visible: Flags) -> Floats | float:
    """What the cost is multiplied by, for an enemy that the team has wounded or is firing on."""
    focusing = [side.has_radio and side.may("focusing_fire") for side in arena.sides]
    if not any(focusing):
        return 1.0
    team = arena.bodies.team[observers]
    factor = finishing(_harm(arena, rows, team, enemy))
    seen = visible.nonzero()[0]
    if len(seen):
        factor[seen] *= _SHARED ** _guns_on(arena, observers[seen], enemy[seen])
    return factor if all(focusing) else np.where(np.array(focusing)[team], factor, 1.0)


def _harm(arena: Arena, rows: Ints, team: Ints, enemy: Ints) -> Floats:
    """The more of what the bot has seen for itself, and what its team has reported."""
    pool = arena.contacts
    harmed = ((pool[Contact.harm] > 0) & (pool.shelf >= CONTACTS)).nonzero()[0]
    if not len(harmed):
        return np.zeros(len(rows))
    shares = np.zeros(len(pool.shelf))
    shares[harmed] = believed_harms(arena, harmed)
    reports = harmed[pool.shelf[harmed] == REPORTS]
    reported = np.zeros((len(arena.sides), pool[Contact.enemy].max() + 1))
    reported[pool.owner[reports], pool[Contact.enemy][reports]] = shares[reports]
    return np.maximum(shares[rows], reported[team, np.maximum(enemy, 0)])


def _guns_on(arena: Arena, observers: Ints, enemy: Ints) -> Ints:
    table = arena.table
    ids = table[Company.nearest][observers, :_HELPERS]
    mates = np.minimum(table.ids.searchsorted(ids), len(table) - 1)
    aiming = (
        (table[Aim.target][mates] == enemy[:, None]) & (table.ids[mates] == ids) & arena.bodies.alive[mates]
    )
    under_fire = table[Nerves.shot_at] > arena.world.time - arena.settings.combat.under_fire
    return np.asarray((aiming * (1 + (under_fire[mates] > under_fire[observers, None]))).sum(axis=1))
