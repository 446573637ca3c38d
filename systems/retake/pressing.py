"""How an attacker keeps gaining ground: it runs past far fire, leaves a queue, and ends a stand-off."""

import math
from dataclasses import dataclass

import numpy as np

from defilade.components import NEVER, NO_SPOT, Move, Urgency
from defilade.engine.behaviour import Key, action
from defilade.engine.plain_data import saved_as
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import is_badly_hurt, is_in_a_sudden_death_duel
from defilade.systems.retake.assigning import walks_to_orders
from defilade.systems.retake.assignments import ASSIGNMENT, Assignment, assign_approach, locate, walk_of
from defilade.systems.retake.briefing import Briefing, cell_of, site_of
from defilade.systems.retake.planning.walks import views

_GROUND = 3.0  # metres nearer to the bomb that count as ground gained
_STALLED = 4.0  # seconds in a fight without gaining any
_HEALED = 8.0  # seconds, for a bot that is getting its health back
_BREAK_OFF = 2.5  # seconds for which it runs without shooting, to leave for another way
_PUSH = 4.0  # seconds for which a stalled bot leaves its cover
_FAR = 1.3  # times its gun's best range, beyond which a duel settles nothing
_DASH = 12.0  # metres that a bot runs in view of a far enemy, to get out of it
_RUN_ON = 1.0  # seconds more, so that it does not turn back to the duel
_LOOK_AGAIN = 1.0  # seconds between two looks for dead ground
_QUEUE = 10.0  # metres within which teammates are held up at one place
_QUEUE_STEPS = 12  # of a walk, which must be out of the enemy's sight at their end for it to lead round


@saved_as("Progress")
@dataclass(slots=True)
class Headway:
    order: int
    best: float = math.inf  # the fewest metres that have remained
    gained_at: float = NEVER
    pushes_until: float = NEVER
    runs_until: float = NEVER
    looked_at: float = NEVER
    turned_away: bool = False  # it has given up one way already


_PROGRESS = Key[Headway | None]("@progress", None)


@action
def note_progress(bot: Bot) -> None:
    assignment, progress, now = bot.blackboard[ASSIGNMENT], bot.blackboard[_PROGRESS], bot.now
    if assignment is None:
        del bot.blackboard[_PROGRESS]
        return
    locate(bot, assignment)
    if progress is None or progress.order != assignment.order:
        progress = bot.blackboard[_PROGRESS] = Headway(assignment.order)
    contact = bot.threat
    is_held_up = not assignment.entered and (contact is not None or bot.claim.spot != NO_SPOT)
    if not is_held_up or assignment.remaining < progress.best - _GROUND:
        progress.best, progress.gained_at = assignment.remaining, now
    if not is_held_up:
        return
    is_healing = bot.settings.combat.heal_rate > 0 and is_badly_hurt(bot)
    if now - progress.gained_at > (_HEALED if is_healing else _STALLED):
        progress.gained_at = now
        if not _leave_the_queue(bot, assignment, progress) and bot.may("pressing_on"):
            progress.pushes_until = now + _PUSH
    elif contact and contact.visible and now >= max(progress.runs_until, progress.looked_at + _LOOK_AGAIN):
        progress.looked_at, progress.runs_until = now, now + _seconds_to_dead_ground(bot, assignment)
        if progress.runs_until > now:
            progress.pushes_until = progress.runs_until + bot.settings.senses.memory


def _seconds_to_dead_ground(bot: Bot, assignment: Assignment) -> float:
    """Of running along its walk until no enemy in sight sees it; 0 if one is near, or the run is long."""
    enemies = [each.position for each in bot.threats if each.visible]
    if not bot.may("crossing_open_ground") or min(map(bot.distance_to, enemies)) < _FAR * bot.gun.best_range:
        return 0.0
    if is_in_a_sudden_death_duel(bot):
        return 0.0
    walk = walk_of(bot, assignment)
    metres = assignment.remaining - walk.remaining[: walk.entry + 1]
    steps = np.flatnonzero((metres > 0) & (metres < _DASH))
    hidden = views(bot.level, enemies, walk.points[steps]).sum(axis=0) == 0
    steps = steps[1:][hidden[1:] & hidden[:-1]]
    return metres.item(steps[0]) / bot.shape.run_speed + _RUN_ON if len(steps) else 0.0


def _leave_the_queue(bot: Bot, assignment: Assignment, progress: Headway) -> bool:
    """With a teammate held up in front of it, take the shortest other way that leads out of the fight."""
    contact, site = bot.threat, site_of(bot.side)
    if (
        progress.turned_away
        or contact is None
        or not (bot.side.options.teamwork and bot.may("trying_another_way"))
    ):
        return False
    here = site.metres_to_bomb.item(cell_of(bot))
    near = [mate for mate in bot.teammates if bot.distance_to(mate.position) < _QUEUE]
    if len(near) < 2 or all(site.metres_to_bomb.item(cell_of(mate)) > here for mate in near):
        return False
    for metres, index in sorted((metres, index) for index, metres in enumerate(walks_to_orders(bot))):
        if index == assignment.order or math.isinf(metres):
            continue
        walk = bot.side.briefing(Briefing).walk(site, site.orders[index], cell_of(bot))
        if views(bot.level, contact.position, walk.points[:_QUEUE_STEPS]).mean() < 1 / 2:
            assign_approach(bot, index)
            bot.blackboard[_PROGRESS] = Headway(
                index, gained_at=bot.now, runs_until=bot.now + _BREAK_OFF, turned_away=True
            )
            return True
    return False


def pressed(bot: Bot, order: Move | None) -> Move | None:
    """An order to follow its way, made urgent."""
    progress = bot.blackboard[_PROGRESS]
    if order is None or progress is None:
        return None
    if bot.now >= progress.runs_until:
        order.urgency, order.reason = Urgency.PRESSING, "a stand-off only runs down the clock"
    elif progress.looked_at == NEVER:
        order.urgency, order.reason = Urgency.DESPERATE, "teammates are held up on the other way"
    else:
        order.urgency, order.reason = Urgency.DESPERATE, "the enemy is far off, and dead ground is near"
    order.pace = 1.0
    return order


def is_pressing(bot: Bot) -> bool:
    progress = bot.blackboard[_PROGRESS]
    return progress is not None and bot.now < max(progress.pushes_until, progress.runs_until)
