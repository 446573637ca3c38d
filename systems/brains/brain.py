"""A brain: a team tree, a priority tree and an action tree. Any one of them can be replaced."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from defilade.engine.behaviour import Condition, Node, StateMachine, Status, Tree
from defilade.systems.brains.acting import soldier_actions
from defilade.systems.cover.queries import CoverQueries

if TYPE_CHECKING:
    from defilade.systems.bot import Bot
    from defilade.systems.side import Side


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
            return self.priority.doing(mind.priority)
        if self.machine:
            self.machine.tick(bot, mind.machine, now)
        return mind.machine.current

    def grounds(self, bot: Bot) -> str:
        """The conditions that held on the way to the last decision."""
        if self.priority is None:
            return bot.mind.machine.reason
        held = _conditions_that_held(self.priority.root, bot.mind.priority.statuses)
        return ", ".join(name.replace("_", " ") for name in held)

    def interrupt(self, bot: Bot) -> None:
        if self.priority:
            self.priority.interrupt(bot, bot.mind.priority)
        if self.machine:
            self.machine.interrupt(bot, bot.mind.machine)
        self.action.interrupt(bot, bot.mind.action)


def _conditions_that_held(node: Node[Bot], statuses: dict[int, Status]) -> list[str]:
    """Branches that failed, or were not reached, had no part in the decision."""
    if isinstance(node, Condition):
        return [node.name]
    children = (child for child in node.children if statuses.get(child.index))
    return [name for child in children for name in _conditions_that_held(child, statuses)]
