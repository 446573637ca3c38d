"""What systems share: the stage, the store of contacts, and handles on the teams and on every body.

It holds the whole truth, so a brain is never handed it. A system gets it with `world.service(Arena)`.
"""

from __future__ import annotations

import operator
from dataclasses import dataclass

import numpy as np

from defilade.components import (
    Body,
    Health,
    Inventory,
    Memory,
    Mind,
    Orders,
    Soldier,
    Team,
    Transform,
)
from defilade.components.memory import REPORTS
from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.debug_draw import DebugLayer
from defilade.engine.errors import InputError
from defilade.engine.level import Level
from defilade.engine.pool import UNSHELVED
from defilade.engine.world import World
from defilade.systems.bot import Bot
from defilade.systems.settings import Settings
from defilade.systems.side import Side
from defilade.systems.world.actions import GameActions
from defilade.systems.world.hud import Hud
from defilade.systems.world.native_tables import ContactPool, body_table
from defilade.systems.world.stage import Stage

# A team's bots look and think in turns, this many together: a batch costs much the same for one as for eight.
_TURN_SIZE = 8
_PLAIN = (Soldier, Memory, Mind, Orders, Inventory)  # a bot's components that are not in columns


@dataclass(frozen=True, slots=True)
class BodyColumns:
    """The table's most used columns."""

    alive: Flags
    team: Ints
    shape: Ints
    position: Floats
    velocity: Floats
    eye_height: Floats
    team_size: Ints  # of the row's own team

    def eyes(self, rows: Ints) -> Floats:
        eyes = self.position.take(rows, axis=0)
        eyes[:, 2] += self.eye_height[rows]
        return eyes


class Arena(Stage):
    bodies: BodyColumns

    def __init__(self, world: World, level: Level, settings: Settings) -> None:
        super().__init__(world, level, settings)
        names = settings.team_names
        self.hostility = np.array([[settings.is_hostile(team, other) for other in names] for team in names])
        self.sides = tuple(Side(self, index) for index in range(len(names)))
        self.contacts = ContactPool()  # a bot's are owned by its row, and a team's by its index
        self.bots: dict[int, Bot] = {}  # by entity: every row of the table, extras included
        self.rows: list[Bot] = []  # in the table's order
        self.layers: dict[str, DebugLayer] = {}
        self.huds: list[Hud] = []
        self.actions = GameActions(self.table)
        self.due_rows: Ints = np.zeros(0, np.int64)  # of the living bots that look and think in this tick
        self.is_due: Flags = np.zeros(0, np.bool_)  # the same, by row
        self.due: list[Bot] = []
        self.acting: list[Bot] = []  # those of them that have thought, or have an enemy to turn on
        self.tracking: list[Bot] = []  # and those that only keep their aim on one
        self.admitted: list[Bot] = []  # `rows`, when they were last given the components that they need
        self._version = self._world_version = -1
        self._queries: list[object] = []
        self._turns: list[Flags] = []
        world.provide(self)
        world.after_tick.append(self._drop_the_freed)
        world.provide(self.actions)
        self.refresh()

    def add_layer(self, layer: DebugLayer) -> None:
        self.layers[layer.name] = layer

    def refresh(self, *, always: bool = False) -> None:
        """Catch up with entities and components that were added, freed or restored."""
        table, world = self.table, self.world
        is_same = not always and table.version == self._version
        if is_same and world.version == self._world_version:
            return
        queries: list[object] = [world.query(kind) for kind in _PLAIN]
        if is_same and all(map(operator.is_, queries, self._queries)):
            self._world_version = world.version
            return
        for entity in table.ids[(table[Team.index] < 0) | (table[Team.index] >= len(self.sides))].tolist():
            teams = ", ".join(f"{side.index} for {side.name}" for side in self.sides)
            raise InputError(f"Entity {entity} has a Team.index that is no team's. Use {teams}.")
        self._version, self._queries = table.version, queries
        for freed in self.bots.keys() - table.row_of.keys():
            self.bots[freed].health.alive = False  # for whoever still holds the handle
        self.bots = {entity: self.bots.get(entity) or Bot(self, entity) for entity in table.ids.tolist()}
        self.rows = list(self.bots.values())
        self.contacts.shelf[:] = UNSHELVED
        for row, bot in enumerate(self.rows):
            bot.bind([*table.views(row), *filter(None, (world.try_get(bot.id, kind) for kind in _PLAIN))])
            bot.memory.keep_in(self.contacts, row)
        for side in self.sides:
            side.bots = [
                bot
                for bot in self.rows
                if bot.side is side and bot.soldier.enlisted and not bot.soldier.sits_out
            ]
            side.extras = [bot for bot in self.rows if bot.side is side and not bot.soldier.enlisted]
            side.state.memory.keep_in(self.contacts, side.index, {"contacts": REPORTS})
        # By each bot's number in its own team, so that the enemy's numbers change nothing for it.
        period = self.settings.think_period
        turn = np.array([bot.soldier.number for bot in self.rows], np.int64) // _TURN_SIZE % period
        self._turns = [turn == number for number in range(period)]
        columns = (Health.alive, Team.index, Body.shape, Transform.position, Body.velocity, Body.eye_height)
        sizes = np.array([len(side.bots) for side in self.sides])[table[Team.index]]
        self.bodies = BodyColumns(*(table[column] for column in columns), team_size=sizes)  # type: ignore[misc]
        self.body_table = body_table(table, self.hostility, sizes)

    def handle(self, entity: int | Bot) -> Bot:
        """The handle on an entity that a user has named."""
        self.refresh()
        number = entity.id if isinstance(entity, Bot) else entity
        if number not in self.bots:
            raise InputError(f"Entity {number} is not in the match. Give it a Transform, Health and a Team.")
        return self.bots[number]

    def _drop_the_freed(self, world: World) -> None:
        if self.table.version != self._version and not self.bots.keys() <= self.table.row_of.keys():
            self.refresh()


def take_turns(world: World) -> None:
    arena = world.service(Arena)
    for side in arena.sides:
        side.spent.clear()
    arena.is_due = arena._turns[(world.tick - 1) % len(arena._turns)] & arena.bodies.alive
    arena.due_rows = arena.is_due.nonzero()[0]
    arena.due = list(map(arena.rows.__getitem__, arena.due_rows.tolist()))
