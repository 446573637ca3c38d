"""A brain: a team tree, a priority tree and an action tree. Any one of them can be replaced."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from defilade.engine.behaviour import Condition, Node, StateMachine, Status, Tree
from defilade.systems.bot import Bot
from defilade.systems.brains.acting import soldier_actions
from defilade.systems.brains.conditions import is_armed, looks_after_itself
from defilade.systems.cover.queries import CoverQueries
from defilade.systems.side import Public, Side

_USUALLY_TRUE = (looks_after_itself.test, is_armed.test)  # and so explain nothing


@dataclass(frozen=True)
class Brain:
    """Whatever is left out is the mode's own."""

    team: Node[Side] | None = None  # gives orders; ticked once a tick for the whole team
    priority: Node[Bot] | StateMachine[Bot] | None = None  # decides what one bot does
    action: Node[Bot] | None = None  # turns that into controls
    cover: CoverQueries | None = None
    lulls: bool = False  # the priority tree need not be run during a `Bot.carry_on`


class CompiledBrain:
    """A brain that is ready to run, shared by a team."""

    def __init__(self, brain: Brain) -> None:
        self.team = Tree(brain.team) if brain.team else None
        self.priority = Tree(brain.priority) if isinstance(brain.priority, Node) else None
        self.machine = brain.priority if isinstance(brain.priority, StateMachine) else None
        self.action = Tree(brain.action or soldier_actions)
        self.acts_every_tick = brain.action not in (None, soldier_actions)
        self.cover = brain.cover or CoverQueries()
        self.lulls = brain.lulls

    def think(self, bot: Bot, now: float) -> str:
        """Decide once, and return the name of what the bot is doing."""
        mind = bot.mind
        if self.priority:
            self.priority.tick(bot, mind.priority, now)
            return mind.intent.label or self.priority.doing(mind.priority)
        if self.machine:
            self.machine.tick(bot, mind.machine, now)
        return mind.machine.current

    def is_idle(self, bot: Bot) -> bool:
        """Nothing was left running by its last think."""
        return not (bot.mind.machine.current if self.machine else bot.mind.priority.acting)

    def grounds(self, bot: Bot) -> str:
        """The conditions that held on the way to the last decision."""
        if self.priority is None:
            return bot.mind.machine.reason
        held = _conditions_that_held(self.priority.root, bot.mind.priority.statuses)
        return ", ".join(held).replace("_", " ")

    def interrupt(self, bot: Bot) -> None:
        if self.priority:
            self.priority.interrupt(bot, bot.mind.priority)
        if self.machine:
            self.machine.interrupt(bot, bot.mind.machine)
        self.action.interrupt(bot, bot.mind.action)


class Brains:
    """A service: each team's brain, and those of the kinds and the extras that have their own."""

    def __init__(self, teams: list[CompiledBrain], own: Callable[[Bot], CompiledBrain | None]) -> None:
        self.teams, self._own = teams, own  # the first by team index
        self.given: dict[int, CompiledBrain] = {}  # by entity, in place of its team's or its kind's
        self._known: dict[tuple[int, str, bool], CompiledBrain] = {}
        self._restless: tuple[list[Bot], list[Bot]] = ([], [])

    def of(self, bot: Bot) -> CompiledBrain:
        if bot.id in self.given:
            return self.given[bot.id]
        key = (bot.side.index, bot.soldier.kind, bot.soldier.post is None)
        brain = self._known.get(key)
        if brain is None:
            brain = self._known[key] = self._own(bot) or self.teams[bot.side.index]
        return brain

    def acting_every_tick(self, bots: list[Bot]) -> list[Bot]:
        """Those of `bots` that have an action tree of a user's. It is worked out once for each list."""
        if self._restless[0] is not bots:
            self._restless = (bots, [bot for bot in bots if bot.has_mind and self.of(bot).acts_every_tick])
        return self._restless[1]


class BrainsCover(Public):
    """The one part of `Brains` that a brain may read."""

    def __init__(self, brains: Brains) -> None:
        self._brains = brains

    def of(self, bot: Bot) -> CoverQueries:
        return self._brains.of(bot).cover


def cover_queries(bot: Bot) -> CoverQueries:
    return bot.side.briefing(BrainsCover).of(bot)


def _conditions_that_held(node: Node[Bot], statuses: dict[int, Status]) -> list[str]:
    """Branches that failed, or were not reached, had no part in the decision."""
    if isinstance(node, Condition):
        return [] if node.test in _USUALLY_TRUE else [node.name]
    held = []
    for child in node.children:
        if statuses.get(child.index):
            held += _conditions_that_held(child, statuses)
    return held
