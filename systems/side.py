"""One team, as its team tree sees it: its own bots and the map, never the enemy."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

from defilade.components import NO_SPOT, TEAMS, Contact, CoverClaim
from defilade.engine.arrays import Floats, Ints
from defilade.engine.behaviour import Blackboard, TreeState
from defilade.engine.level import Level
from defilade.engine.settings import named
from defilade.engine.streams import Stream
from defilade.systems.settings.behaviours import Behaviour

if TYPE_CHECKING:
    from defilade.systems.arena import Arena
    from defilade.systems.bot import Bot
    from defilade.systems.brains.brain import CompiledBrain

R = TypeVar("R")


@dataclass(slots=True)
class Report:
    """A sighting on its way over the radio."""

    arrives: float
    sender: int
    contact: Contact


@dataclass(slots=True)
class SideState:
    tree: TreeState = field(default_factory=TreeState)
    blackboard: Blackboard = field(default_factory=Blackboard)  # blank at each round's start
    workings: Blackboard = field(default_factory=Blackboard)  # the same, for arrays too large to inspect
    radio: list[Report] = field(default_factory=list)
    kills: int = 0
    deaths: int = 0
    shots: int = 0
    harm: dict[int, float] = field(
        default_factory=dict
    )  # enemy -> share of health taken, as the radio has it


@dataclass(slots=True)
class SideStates:
    teams: tuple[SideState, SideState] = field(default_factory=lambda: (SideState(), SideState()))


class Side:
    brain: CompiledBrain

    def __init__(self, arena: Arena, index: int) -> None:
        self._arena = arena
        self.index = index
        self.name = TEAMS[index]
        self.settings = arena.settings
        self.options = arena.settings.team(self.name)
        self.skill = named(arena.settings.difficulties, self.options.difficulty)
        self.bots: list[Bot] = []  # living and dead, in order of id
        self.spent: dict[str, int] = {}  # in this tick, by kind of work

    @property
    def state(self) -> SideState:
        return self._arena.world.resource(SideStates).teams[self.index]

    @property
    def blackboard(self) -> Blackboard:
        return self.state.blackboard

    @property
    def living(self) -> list[Bot]:
        return [bot for bot in self.bots if bot.health.alive]

    @property
    def enemies_left(self) -> list[int]:
        """The ids of living enemies, which any scoreboard shows."""
        return [bot.id for bot in self._arena.sides[1 - self.index].bots if bot.health.alive]

    @property
    def now(self) -> float:
        return self._arena.world.time

    @property
    def level(self) -> Level:
        return self._arena.level

    @property
    def random(self) -> Stream:
        return self._arena.world.random(f"team/{self.name}")

    def bot(self, entity: int) -> Bot | None:
        """One of this team's bots, living or dead."""
        bot = self._arena.bots.get(entity)
        return bot if bot and bot.side is self else None

    def claims(self, besides: Bot) -> tuple[Ints, Floats]:
        """The ids and positions of the cover that the rest of the team holds."""
        table = self._arena.table
        held = (table[CoverClaim.spot] != NO_SPOT) & (self._arena.bodies.team == self.index)
        held[besides.row] = False
        rows = held.nonzero()[0]
        return table[CoverClaim.spot][rows], table[CoverClaim.position].take(rows, axis=0)

    def may(self, behaviour: Behaviour) -> bool:
        return behaviour not in self.options.without

    def emit(self, signal: object) -> None:
        self._arena.world.emit(signal)

    def objective(self, kind: type[R]) -> R:
        """A resource in which the mode says what both teams are told, such as where the bomb is."""
        return self._arena.world.resource(kind)

    def briefing(self, kind: type[R]) -> R:
        """What the mode has worked out from the level alone, and provides to both teams."""
        return self._arena.world.service(kind)

    def afford(self, work: str, per_tick: int) -> bool:
        """Spend one of this tick's allowance. Budgets count work, and each team has its own."""
        self.spent[work] = self.spent.get(work, 0) + 1
        return self.spent[work] <= per_tick
