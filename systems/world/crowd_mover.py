"""The built-in mover: the engine's crowd, on the navmesh and the level's triangles."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from defilade.components import Body, Controls, Health, Steering, Team, Transform
from defilade.engine.arrays import Vec3
from defilade.engine.level import Level
from defilade.engine.navigation.crowd import Bodies, Crowd
from defilade.engine.world import World
from defilade.systems.settings import Kind
from defilade.systems.world.stage import Stage


class CrowdMover:
    """A `Mover`. Subclass it and override `move` to keep its steering and move the bodies yourself."""

    _crowd: Crowd
    _bodies: Bodies

    def __init__(self, world: World) -> None:
        self.world = world
        self._stage = world.service(Stage)
        self._table = self._stage.table
        self._level: Level | None = None
        self._version = -1

    def place(self, entity: int, point: Vec3) -> None:
        self._ready().place(self._bodies, self._table.row_of[entity], point)

    def walk(self, entity: int, goal: Vec3, via: Sequence[Vec3]) -> None:
        self._ready().walk(self._bodies, self._table.row_of[entity], goal, via)

    def halt(self, entity: int) -> None:
        self._ready().halt(self._bodies, self._table.row_of[entity])

    def steer(self) -> None:
        self._stage.paths_planned += self._ready().steer(self._bodies, self.world.dt)

    def move(self) -> list[int]:
        lost = self._ready().move(self._bodies, self.world.dt)
        self._table[Body.using][:] = self._bodies.route["using"]
        return lost and [self._table.ids.item(row) for row in lost]

    def _ready(self) -> Crowd:
        """Catch up with the level and the table."""
        level, table = self._stage.level, self._table
        if level is not self._level:
            if self._level and level.navmesh is self._level.navmesh:
                self._crowd.physics = level.physics
            else:
                settings = self._stage.settings
                costs = [self._costs(kind) for kind in settings.kinds.values()]
                self._crowd = Crowd(level.navmesh, level.physics, list(settings.bodies.values()), costs)
            self._level = level
        if table.version != self._version:
            self._version, self._bodies = table.version, self._columns()
            self._all_have_legs = self._bodies.active is table[Health.alive]
        if not self._all_have_legs:
            np.logical_and(table[Health.alive], table.has(Steering), out=self._bodies.active)
        return self._crowd

    def _costs(self, kind: Kind) -> Mapping[str, float]:
        return kind.area_costs

    def _columns(self) -> Bodies:
        table = self._table
        return Bodies(
            active=table[Health.alive] if table.has(Steering).all() else np.zeros(len(table), np.bool_),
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
