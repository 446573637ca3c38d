"""A bot's personality, and the way into the site that it has been assigned."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from defilade.components import NOBODY
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Key
from defilade.engine.plain_data import saved_as
from defilade.engine.settings import named
from defilade.systems.bot import Bot
from defilade.systems.retake.briefing import cell_of, site_of
from defilade.systems.retake.planning.plan import Approach
from defilade.systems.retake.signals import OrderGiven

Personality: TypeAlias = Literal["pusher", "baiter"]

_NEXT_STEPS = 5
_ON_THE_WAY = 4.0  # metres
_FIRST_BAITER = 0.3  # shifts the deal, so that the first bot is a pusher and the second usually a baiter


@saved_as("Assignment")
@dataclass(slots=True)
class Assignment:
    order: int  # an index into the site's orders
    place: Vec3 | None = None  # a defender's hold, or the post of an attacker that guards
    step: int = 0  # the furthest along the order's way that the bot has been
    remaining: float = math.inf  # metres of it to the bomb
    entered: bool = False  # the site
    rank: int = 0  # how many enter before it on its order
    leader: int = NOBODY  # whom a baiter keeps behind
    follower: int = NOBODY  # the nearest behind it on its order
    waiting: bool = False  # for that one to catch up


ASSIGNMENT = Key[Assignment | None]("task", None)
_PERSONALITY = Key[Personality | None]("personality", None)


def personality_of(bot: Bot) -> Personality:
    """The same in every round, unless it is set."""
    share, number = bot.settings.retake.baiters, bot.soldier.number
    baits = math.floor((number + 1) * share + _FIRST_BAITER) > math.floor(number * share + _FIRST_BAITER)
    return bot.blackboard[_PERSONALITY] or ("baiter" if baits else "pusher")


def set_personality(bot: Bot, personality: str) -> None:
    """For the rest of this round."""
    bot.blackboard[_PERSONALITY] = named(
        {name: name for name in get_args(Personality)}, personality, "personality"
    )


def assign_approach(bot: Bot, order: str | int, place: Vec3 | None = None) -> Assignment:
    """Put a bot on an order of this round's site, which the team tree then leaves it on."""
    site = site_of(bot.side)
    index = site.order_named(order) if isinstance(order, str) else order
    assignment = bot.blackboard[ASSIGNMENT] = Assignment(index, place)
    locate(bot, assignment)
    bot.emit(OrderGiven(bot.id, site.orders[index].name, personality_of(bot)))
    return assignment


def approach_of(bot: Bot) -> Approach | None:
    assignment = bot.blackboard[ASSIGNMENT]
    return site_of(bot.side).orders[assignment.order] if assignment else None


def locate(bot: Bot, assignment: Assignment) -> None:
    """Bring the assignment up to date with where the bot is."""
    way, cell = site_of(bot.side).orders[assignment.order].way, cell_of(bot)
    step, off = way.step_near.item(cell), way.metres_off.item(cell)
    if step > assignment.step and assignment.remaining < math.inf:
        # Where a way doubles back, the nearest step of all may belong to its return.
        ahead = way.points[
            assignment.step : min(assignment.step + _NEXT_STEPS, way.stop_after(assignment.step)) + 1
        ].tolist()
        nearest, index = min((bot.distance_to(point), index) for index, point in enumerate(ahead))
        step = assignment.step + index if nearest < _ON_THE_WAY else step
    if math.isinf(off):
        return
    assignment.step = max(assignment.step, step)
    assignment.entered = assignment.entered or assignment.step > way.entry
    # Measured to the next step, so that it falls smoothly and not a cell at a time.
    onward = min(step + 1, len(way.cells) - 1)
    assignment.remaining = way.remaining.item(onward) + max(bot.distance_to(way.point(onward)), off)
