"""A bot's personality, and the way into the site that it has been assigned."""

import math
from dataclasses import dataclass
from itertools import count
from typing import Literal, TypeAlias, get_args

from defilade.components import NOBODY
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Key
from defilade.engine.plain_data import saved_as
from defilade.engine.settings import spelt
from defilade.systems.bot import Bot
from defilade.systems.retake.briefing import Briefing, cell_of, site_of
from defilade.systems.retake.planning.plan import Approach, Site, Walk
from defilade.systems.retake.signals import OrderGiven

Personality: TypeAlias = Literal["pusher", "baiter"]

_NEXT_STEPS = 7
_LAST_STEPS = 4
_ON_THE_WAY = 4.0  # metres; a bot that is further off takes a new walk from where it stands
_FIRST_BAITER = 0.3  # shifts the deal, so that the first bot is a pusher and the second usually a baiter


@saved_as("Assignment")
@dataclass(slots=True)
class Assignment:
    order: int  # an index into the site's orders
    place: Vec3 | None = None  # a defender's hold, or the post of an attacker that guards
    step: int = 0  # the furthest along its walk that the bot has been
    remaining: float = math.inf  # metres of it to the bomb
    entered: bool = False  # the site
    rank: int = 0  # how many enter before it on its order
    leader: int = NOBODY  # whom a baiter keeps behind
    follower: int = NOBODY  # the nearest behind it on its order
    waiting: bool = False  # for that one to catch up
    origin: int = -1  # the cell at which its walk begins
    site: str = ""  # that a defender holds, which need not be the one that its team expects to be attacked
    watch: Vec3 | None = None  # where it expects an enemy to appear
    in_the_middle: bool = False  # between the sites
    has_fallen_back: bool = False  # and so makes no peeks
    reason: str = ""
    moves_at: float = math.inf  # when it is to look at another way in, if all stays quiet

    @property
    def is_at_its_hold(self) -> bool:
        return self.moves_at < math.inf


ASSIGNMENT = Key[Assignment | None]("@task", None)
_PERSONALITY = Key[Personality | None]("@personality", None)


def personality_of(bot: Bot) -> Personality:
    """The same in every round, unless it is set."""
    share, number = bot.settings.retake.baiters, bot.soldier.number
    baits = math.floor((number + 1) * share + _FIRST_BAITER) > math.floor(number * share + _FIRST_BAITER)
    return bot.blackboard[_PERSONALITY] or ("baiter" if baits else "pusher")


def set_personality(bot: Bot, personality: str) -> None:
    """For the rest of this round."""
    bot.blackboard[_PERSONALITY] = spelt(get_args(Personality), personality, "personality")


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
    return assigned_site(bot).orders[assignment.order] if assignment else None


def assigned_site(bot: Bot) -> Site:
    assignment = bot.blackboard[ASSIGNMENT]
    return (
        bot.side.briefing(Briefing).site(assignment.site)
        if assignment and assignment.site
        else site_of(bot.side)
    )


def walk_of(bot: Bot, assignment: Assignment) -> Walk:
    """The bot's own walk into the site."""
    if assignment.origin < 0:
        _set_out(bot, assignment)
    site = site_of(bot.side)
    return bot.side.briefing(Briefing).walk(site, site.orders[assignment.order], assignment.origin)


def _set_out(bot: Bot, assignment: Assignment) -> None:
    # A match that an earlier release saved may name an order that is no longer derived.
    assignment.order = min(assignment.order, len(site_of(bot.side).orders) - 1)
    assignment.origin, assignment.step = cell_of(bot), 0


def locate(bot: Bot, assignment: Assignment) -> None:
    """Bring the assignment up to date with where the bot is."""
    walk = walk_of(bot, assignment)
    # Only the steps near its last are looked at, since a way may double back.
    first = max(assignment.step - _LAST_STEPS, 0)
    last = min(assignment.step + _NEXT_STEPS, walk.stop_after(assignment.step))
    off, step = min(zip(map(bot.distance_to, walk.points[first : last + 1].tolist()), count(first)))
    if off > _ON_THE_WAY and not (assignment.entered or bot.blocked):
        _set_out(bot, assignment)
        walk, step = walk_of(bot, assignment), 0
    assignment.step = max(assignment.step, step)
    assignment.entered = assignment.entered or assignment.step > walk.entry
    # Measured to the next step, so that it falls smoothly and not a cell at a time.
    onward = min(step + 1, len(walk.cells) - 1)
    assignment.remaining = walk.remaining.item(onward) + bot.distance_to(walk.point(onward))
    if assignment.entered:
        assignment.remaining = min(site_of(bot.side).metres_to_bomb.item(cell_of(bot)), assignment.remaining)


def metres_to_start(bot: Bot, assignment: Assignment) -> float:
    """To the step at which it waits for the others; negative once past it."""
    walk = walk_of(bot, assignment)
    return assignment.remaining - walk.remaining.item(walk.start)
