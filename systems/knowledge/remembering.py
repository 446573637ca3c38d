"""After each look, contacts go cold and become leads, leads go stale, and each bot picks its target."""

import numpy as np

from defilade.components import NOBODY, Contact, Health, Steering
from defilade.components.memory import CONTACTS, LEADS, NEUTRALS, REPORTS
from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.knowledge.contacts import keep_as_lead
from defilade.systems.knowledge.targets import choose_targets

_AVOID_RANGE = 5.0  # metres within which steering is told of a body in sight


def forget_the_dead(world: World) -> None:
    """Deaths are public, as in a kill feed."""
    arena = world.service(Arena)
    pool = arena.contacts
    for row in (arena.table[Health.died_at] > world.time - 1.5 * world.dt).nonzero()[0].tolist():
        dead = arena.rows[row].id
        for held in ((pool[Contact.enemy] == dead) & (pool.shelf >= 0)).nonzero()[0].tolist():
            _drop(arena, held)


def remember(world: World) -> None:
    arena = world.service(Arena)
    if not arena.due:
        return
    pool, now = arena.contacts, world.time
    rows = due_contacts(arena, (pool.shelf >= CONTACTS) & (pool.shelf < REPORTS))
    arena.table[Steering.noticed][arena.due_rows] = np.nan
    if not len(rows):
        for bot in arena.due:
            bot.memory.target = NOBODY
        return
    visible = pool[Contact.seen_at][rows] == now
    pool[Contact.visible][rows] = visible
    pool[Contact.hittable][rows] &= visible
    stale = pool[Contact.time][rows] <= now - arena.settings.senses.search_time
    over = np.where(pool.shelf[rows] == LEADS, stale, pool[Contact.expires][rows] <= now) > visible
    for row in rows[over].tolist():
        shelf, memory = pool.shelf.item(row), arena.rows[pool.owner.item(row)].memory
        if shelf >= CONTACTS:  # or a newer lead has just pushed it out
            contact = _drop(arena, row)
            if shelf == CONTACTS:
                keep_as_lead(memory, contact)
    observers = pool.owner[rows]
    offsets = pool[Contact.position].take(rows, axis=0) - arena.bodies.position.take(observers, axis=0)
    distance = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
    _tell_steering(arena, rows, distance, visible)
    choose_targets(arena, rows, observers, distance)


def due_contacts(arena: Arena, wanted: Flags) -> Ints:
    """Those of the pool's `wanted` rows whose bots are due, by bot and then by enemy."""
    pool = arena.contacts
    rows: Ints = wanted.nonzero()[0]
    rows = rows[arena.is_due[pool.owner[rows]]]
    if len(rows) > 1:
        rows = rows[((pool.owner[rows] << 32) + pool[Contact.enemy][rows]).argsort()]
    return rows


def _drop(arena: Arena, row: int) -> Contact:
    pool = arena.contacts
    owner, shelf, enemy = pool.owner.item(row), pool.shelf.item(row), pool[Contact.enemy].item(row)
    memory = arena.sides[owner].state.memory if shelf == REPORTS else arena.rows[owner].memory
    return (
        memory.leads if shelf == LEADS else memory.neutrals if shelf == NEUTRALS else memory.contacts
    ).pop(enemy)


def _tell_steering(arena: Arena, rows: Ints, distance: Floats, visible: Flags) -> None:
    """It walks round the bodies that the bot can see close by."""
    noticed, pool = arena.table[Steering.noticed], arena.contacts
    told: dict[int, int] = {}
    for row in rows[visible & (distance < _AVOID_RANGE)].tolist():
        observer = pool.owner.item(row)
        slot = told[observer] = told.get(observer, -1) + 1
        if slot < noticed.shape[1]:
            noticed[observer, slot] = pool[Contact.position][row]
