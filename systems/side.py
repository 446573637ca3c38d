"""One team, as its team tree sees it: its own bots and the map, never the enemy."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import compress
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from defilade.components import NO_SPOT, CoverClaim, Memory
from defilade.engine.arrays import Floats, Ints
from defilade.engine.behaviour import Blackboard, TreeState
from defilade.engine.errors import InputError
from defilade.engine.level import Level
from defilade.engine.plain_data import saved_as
from defilade.engine.settings import named
from defilade.engine.streams import Stream
from defilade.systems.settings.behaviours import Behaviour
from defilade.systems.world.line_of_sight import LineOfSight

if TYPE_CHECKING:
    from defilade.systems.arena import Arena
    from defilade.systems.bot import Bot

R = TypeVar("R")


class Public:
    """A built-in resource or service that every team may read whole."""

    __slots__ = ()

    def told_to(self, team: str) -> Self:
        return self


@saved_as("SideState")
@dataclass(slots=True)
class SideState:
    """All but the counts are blank at each round's start."""

    tree: TreeState = field(default_factory=TreeState)
    blackboard: Blackboard = field(default_factory=Blackboard)
    internals: Blackboard = field(default_factory=Blackboard)  # like it, for what is too large to inspect
    memory: Memory = field(default_factory=Memory)  # its `contacts` are what the radio has brought
    began_at: float = 0.0
    kills: int = 0
    deaths: int = 0
    shots: int = 0
    plans: int = 0  # that its squads have made


@saved_as("SideStates")
@dataclass(slots=True)
class SideStates:
    teams: list[SideState] = field(default_factory=list)


class Side:
    def __init__(self, arena: Arena, index: int) -> None:
        self._arena = arena
        self.index = index
        self.settings = arena.settings
        self.name = arena.settings.team_names[index]
        self.options = arena.settings.team(self.name)
        self.skill = named(arena.settings.difficulties, self.options.difficulty)
        self.has_radio = self.options.teamwork and self.may("radio")
        self.hostile_to: list[bool] = arena.hostility[index].tolist()  # by team index
        self.bots: list[Bot] = []  # living and dead, in order of id; not extras, nor those who sit out
        self.extras: list[Bot] = []
        self.spent: dict[str, int] = {}  # in this tick, by kind of work
        self._roster: tuple[Any, ...] = (None,)  # `bots`, with their rows and their ids

    @property
    def state(self) -> SideState:
        states = self._arena.world.resource(SideStates).teams
        while len(states) <= self.index:
            states.append(SideState())
        return states[self.index]

    @property
    def blackboard(self) -> Blackboard:
        return self.state.blackboard

    @property
    def living(self) -> list[Bot]:
        return [bot for bot in self.bots if bot.health.alive]

    @property
    def enemies_left(self) -> list[int]:
        """The ids of living enemies, which any scoreboard shows."""
        left: list[int] = []
        for side in compress(self._arena.sides, self.hostile_to):
            left += side._living_ids()
        return left

    def _living_ids(self) -> list[int]:
        if self._roster[0] is not self.bots:
            self._roster = (
                self.bots,
                *np.array([(bot.row, bot.id) for bot in self.bots], int).reshape(-1, 2).T,
            )
        _, rows, ids = self._roster
        return ids[self._arena.bodies.alive[rows]].tolist()  # type: ignore[no-any-return]

    def alive_in(self, team: str) -> int:
        """How many of that team are alive, which any scoreboard shows."""
        return len(self._arena.sides[self.settings.team_names.index(team)]._living_ids())

    @property
    def now(self) -> float:
        return self._arena.world.time

    @property
    def level(self) -> Level:
        return self._arena.level

    @property
    def sight(self) -> LineOfSight:
        """The level, with only the smoke that the team's living bots know of."""
        smokes = dict.fromkeys(smoke for bot in self.living for smoke in bot.known_smokes())
        return self._arena.clear_sight.through(list(smokes))

    @property
    def random(self) -> Stream:
        return self._arena.world.random(f"team/{self.name}")

    def bot(self, entity: int) -> Bot | None:
        """One of this team's bots, living or dead."""
        bot = self._arena.bots.get(entity)
        return bot if bot and bot.side is self else None

    def claims(self, besides: Bot | None = None) -> tuple[Ints, Floats]:
        """The ids and positions of the cover that the rest of the team holds."""
        table = self._arena.table
        held = (table[CoverClaim.spot] != NO_SPOT) & (self._arena.bodies.team == self.index)
        if besides:
            held[besides.row] = False
        rows = held.nonzero()[0]
        return table[CoverClaim.spot][rows], table[CoverClaim.position].take(rows, axis=0)

    def may(self, behaviour: Behaviour) -> bool:
        return behaviour not in self.options.without

    def emit(self, signal: object) -> None:
        self._arena.world.emit(signal)

    def objective(self, kind: type[R]) -> R:
        """A public resource, as this team is told it: where the bomb is, for instance.

        One of your own is public. If it has a method `told_to(team)`, the team gets what that returns.
        """
        return self._told(kind, self._arena.world.resource)

    def briefing(self, kind: type[R]) -> R:
        """A public service: what the mode has worked out from the level alone."""
        return self._told(kind, self._arena.world.service)

    def _told(self, kind: type[R], fetch: Callable[[type[R]], Any]) -> R:
        """Defilade's own resources and services are private unless they say what a team is told."""
        has_its_say = hasattr(kind, "told_to")
        if not has_its_say and kind.__module__.startswith("defilade."):
            raise InputError(
                f"A brain cannot read {kind.__name__}, which holds what its team has not sensed. "
                "Use the bot's memory, or have a system put what all may know in a resource of your own."
            )
        told: R = fetch(kind).told_to(self.name) if has_its_say else fetch(kind)
        return told

    def afford(self, work: str, per_tick: int) -> bool:
        """Spend one of this tick's allowance. Budgets count work, and each team has its own."""
        self.spent[work] = self.spent.get(work, 0) + 1
        return self.spent[work] <= per_tick
