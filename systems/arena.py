"""What the built-in systems share: the level as it stands, and handles on the bots.

Nothing here is saved, because all of it is derived from the world, the level and the settings.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from defilade.components import Body, Controls, Health, Steering, Team, Transform
from defilade.engine.arrays import Ints
from defilade.engine.debug_draw import DebugLayer
from defilade.engine.level import Level
from defilade.engine.navigation.crowd import Bodies, Crowd
from defilade.engine.scene_tree import SceneTree
from defilade.engine.world import World
from defilade.systems.bot import COLUMNS, COMPONENTS, Bot
from defilade.systems.settings import Settings
from defilade.systems.side import Side

if TYPE_CHECKING:
    from defilade.systems.modes.mode import Mode

# Bots look and think in turns, this many together: a batch costs much the same for one as for sixteen.
_TURN_SIZE = 16


class Arena:
    mode: Mode
    bodies: Bodies

    def __init__(self, world: World, level: Level, settings: Settings) -> None:
        self.world = world
        self.settings = settings
        self.built = level  # before anything was destroyed or moved
        self.baked: tuple[object, Level] = ({}, level)  # the last rebake, with the props that it shows
        self.tree = SceneTree(world)
        self.table = world.table(*COLUMNS)
        self.sides = (Side(self, 0), Side(self, 1))
        self.bots: dict[int, Bot] = {}
        self.rows: list[Bot] = []  # in the table's order
        self.layers: dict[str, DebugLayer] = {}
        self.think_period = max(1, round(settings.tick_rate / settings.senses.think_rate))  # ticks
        self.due_rows: Ints = np.zeros(0, np.int64)  # of the living bots that look and think in this tick
        self.due: list[Bot] = []
        self.acting: list[Bot] = []  # those of them that have thought, or have an enemy to turn on
        self.tracking: list[Bot] = []  # and those that only keep their aim on one
        self.paths_planned = 0  # for monitors
        self._roster: object = None
        self._turns: list[Ints] = []
        self.use_level(level)
        self.refresh()

    def use_level(self, level: Level) -> None:
        if hasattr(self, "level") and level.navmesh is self.level.navmesh:
            self.crowd.physics = level.physics
        else:
            costs = [kind.area_costs for kind in self.settings.kinds.values()]
            self.crowd: Crowd = Crowd(
                level.navmesh, level.physics, list(self.settings.bodies.values()), costs
            )
        self.level: Level = level

    def add_layer(self, layer: DebugLayer) -> None:
        self.layers[layer.name] = layer

    def refresh(self) -> None:
        """Catch up with bots that were added, freed or restored."""
        roster = self.world.query(*COMPONENTS)
        if roster is self._roster:
            return
        self._roster = roster
        self.bots = {entity: self.bots.get(entity) or Bot(self, entity) for entity, *_ in roster}
        for entity, *components in roster:
            self.bots[entity].bind(components)
        self.rows = [self.bots[entity] for entity in self.table.ids.tolist()]
        for side in self.sides:
            side.bots = [bot for bot in self.rows if bot.side is side]
        turn = np.arange(len(self.rows)) // _TURN_SIZE % self.think_period
        self._turns = [np.flatnonzero(turn == number) for number in range(self.think_period)]
        self.bodies = self._bodies()

    def _bodies(self) -> Bodies:
        table = self.table
        return Bodies(
            active=table[Health.alive],
            steered=table[Steering.active],
            free=table[Body.free],
            team=table[Team.index],
            shape=table[Body.shape],
            costs=table[Steering.costs],
            position=table[Transform.position],
            velocity=table[Body.velocity],
            crouched=table[Body.crouched],
            airborne=table[Body.airborne],
            pace=table[Steering.pace],
            wants_crouch=table[Steering.crouch],
            noticed=table[Steering.noticed],
            move=table[Controls.move],
            jump=table[Controls.jump],
            crouch=table[Controls.crouch],
            goal=table[Steering.goal],
            progress=table[Steering.progress],
            remaining=table[Steering.remaining],
            ahead=table[Steering.ahead],
            route=table[Steering.route],
        )


def take_turns(arena: Arena) -> None:
    arena.refresh()
    for side in arena.sides:
        side.spent.clear()
    rows = arena._turns[(arena.world.tick - 1) % arena.think_period]
    arena.due_rows = rows[arena.bodies.active[rows]]
    arena.due = [arena.rows[row] for row in arena.due_rows.tolist()]
