"""The crowd's steering, for bodies that the host moves."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from defilade.components import Body, Controls, Steering, Transform
from defilade.engine.arrays import Vec3
from defilade.engine.navigation.areas import FORBIDDEN
from defilade.engine.navigation.crowd import Bodies, Progress
from defilade.engine.navigation.crowd.capsule import Capsule
from defilade.engine.vectors import as_vec3
from defilade.systems.settings import Kind
from defilade.systems.world.crowd_mover import CrowdMover

_CLIMBS = ("vault", "ladder", "lift", "link", "glass")  # links that need more than running and jumping
_NEAR_ENOUGH = 0.12  # metres from its goal at which a body has arrived
_WEDGED = 0.1  # of the speed asked for


class HostMover(CrowdMover):
    def place(self, entity: int, point: Vec3) -> None:
        super().place(entity, point)
        self._table[Transform.position][self._table.row_of[entity]] = point

    def steer(self) -> None:
        """A host cannot stop a body on the centimetre, so one that is near enough is steered as if there."""
        table = self._table
        position, velocity, ahead = table[Transform.position], table[Body.velocity], table[Steering.ahead]
        is_ending = (table[Steering.progress] == Progress.ARRIVED) | (table[Steering.remaining] < 1)
        there = is_ending & (table[Steering.progress] != Progress.IDLE) & ~table[Body.airborne]
        there &= np.hypot(*(ahead - position).T[:2]) < _NEAR_ENOUGH
        reported = position[there], velocity[there]
        position[there, :2], velocity[there] = ahead[there, :2], 0
        super().steer()
        position[there], velocity[there] = reported

    def move(self) -> list[int]:
        """Moves nobody. It works out from the host's reports what steering needs to know of the footing."""
        self._ready()
        bodies, dt, shapes = self._bodies, self.world.dt, list(self._stage.settings.bodies.values())
        for row in np.flatnonzero(bodies.active & bodies.steered).tolist():
            route, shape, (x, y) = (
                bodies.route[row],
                shapes[bodies.shape[row]],
                self._table[Controls.move][row].tolist(),
            )
            feet, velocity = as_vec3(bodies.position[row]), as_vec3(bodies.velocity[row])
            pushes = bool(x or y) and not bodies.airborne[row]
            is_wedged = pushes and math.hypot(*velocity[:2]) < _WEDGED * math.hypot(x, y) * shape.run_speed
            route["wedged"] = route["wedged"] + dt if is_wedged else 0
            capsule = Capsule(
                self._stage.level.physics, shape, shape.radius, feet, velocity, False, False, 0.0
            )
            route["at_brink"] = pushes and capsule.is_at_a_brink(
                (x, y), 2 * dt
            )  # the host answers a tick late
        return []

    def _columns(self) -> Bodies:
        """No body is tied to the navmesh."""
        return replace(super()._columns(), free=np.ones(len(self._table), np.bool_))

    def _costs(self, kind: Kind) -> Mapping[str, float]:
        return dict.fromkeys(_CLIMBS, FORBIDDEN) | kind.area_costs
