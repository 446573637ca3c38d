"""After each look, contacts go cold and become leads, leads go stale, and each bot picks its target."""

from defilade.components import Contact, Memory
from defilade.components.memory import CONTACTS, LEADS, NEUTRALS, REPORTS
from defilade.engine.kernels import age_contacts, contacts_of_the_dead, notice_bodies
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.knowledge.contacts import keep_as_lead
from defilade.systems.knowledge.targets import choose_targets

_AVOID_RANGE = 5.0  # metres within which steering is told of a body in sight, and walks round it


def forget_the_dead(world: World) -> None:
    """Deaths are public, as in a kill feed."""
    arena, since = world.service(Arena), world.time - 1.5 * world.dt
    for owner, shelf, enemy in contacts_of_the_dead(arena.body_table, arena.contacts.table, since):
        memory = arena.sides[owner].state.memory if shelf == REPORTS else arena.rows[owner].memory
        del _shelf(memory, shelf)[enemy]


def remember(world: World) -> None:
    arena = world.service(Arena)
    if not arena.due:
        return
    bodies, contacts, due, now = arena.body_table, arena.contacts.table, arena.due_rows, world.time
    stale = now - arena.settings.senses.search_time
    for owner, shelf, enemy in age_contacts(bodies, contacts, due, now, stale):
        memory = arena.rows[owner].memory
        over = _shelf(memory, shelf).pop(enemy, None)  # a newer lead may have just pushed it out
        if over and shelf == CONTACTS:
            keep_as_lead(memory, over)
    notice_bodies(bodies, contacts, due, _AVOID_RANGE)
    choose_targets(arena)


def _shelf(memory: Memory, shelf: int) -> dict[int, Contact]:
    return memory.leads if shelf == LEADS else memory.neutrals if shelf == NEUTRALS else memory.contacts
