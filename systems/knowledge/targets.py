"""The one scorer of targets. It writes each contact's `cost`, which bots and squads choose by.

A cost is in metres: the distance to the enemy, made longer or shorter by the numbers below.
"""

from defilade.components import Contact
from defilade.engine.kernels import score_targets, wound_factor
from defilade.systems.arena import Arena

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


def choose_targets(arena: Arena) -> None:
    """For the due bots. Wounds and teammates' aim count only in a team that focuses its fire."""
    memories, combat = [bot.memory for bot in arena.due], arena.settings.combat
    chosen = score_targets(
        arena.body_table,
        arena.contacts.table,
        arena.due_rows,
        targets=[memory.target for memory in memories],
        focuses=[memory.focus for memory in memories],
        focusing=[side.has_radio and side.may("focusing_fire") for side in arena.sides],
        now=arena.world.time,
        heal_delay=combat.heal_delay,
        heal_rate=combat.heal_rate,
        under_fire=combat.under_fire,
        per_second_old=_PER_SECOND_OLD,
        hearsay=_HEARSAY,
        loyalty=_LOYALTY,
        focus=_FOCUS,
        shared=_SHARED,
        helpers=_HELPERS,
        least_left=_LEAST_LEFT,
        finishing=_FINISHING,
        out_of_sight=_OUT_OF_SIGHT,
    )
    for memory, best in zip(memories, chosen, strict=True):
        if memory.target != best:
            memory.target = best


def cost_to_a_squad(contact: Contact, report: Contact, is_present: bool, has_a_plan: bool) -> float:
    """From one member's contact, and the team's report of it."""
    return contact.cost + report.error - is_present * (_SQUAD_LOYALTY + has_a_plan * _PLAN_LOYALTY)


def finishing(harm: float) -> float:
    """What a cost is multiplied by, for an enemy that is believed to have lost that share of its health."""
    return wound_factor(harm, _LEAST_LEFT, _FINISHING)
