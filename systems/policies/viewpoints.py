"""Turns places, distances and times into numbers from -1 to 1, as each of several bots has them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from defilade.components import Transform
from defilade.engine.arrays import Floats, Ints
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.policies.layout import Records

HALF_WAY = 10.0  # metres, or seconds, that are observed as one half
_STOREY = 3.0  # metres of height that are observed as one half
_FASTEST = 10.0  # m/s, observed as 1


def squashed(values: Any, half: float = HALF_WAY) -> Any:
    return values / (abs(values) + half)


def flat(points: Floats) -> NDArray[np.complex128]:
    """X and Y as one complex number, which a product turns and `abs` measures."""
    return points[..., :2].view(np.complex128)[..., 0]


class Viewpoints:
    """Living bots, as they stand now. `who` below is an index into them, for each of the values."""

    def __init__(self, arena: Arena, bots: list[Bot]) -> None:
        self.arena, self.bots, self.now = arena, bots, arena.world.time
        self.rows = np.array([bot.row for bot in bots])
        self.each = np.arange(len(bots))
        self.feet: Floats = arena.bodies.position.take(self.rows, axis=0)
        self.yaw: Floats = self.own(Transform.yaw)
        self.facing = np.exp(1j * np.radians(self.yaw + 90))
        self._undo_facing = self.facing.conj()

    def own(self, column: Any) -> NDArray[Any]:
        return self.arena.table[column].take(self.rows, axis=0)

    def lately(self, times: Floats) -> Floats:
        """1 for what has just happened, a half after a second, and next to nothing for what never has."""
        return 1 / (1 + self.now - times)

    def locate(self, into: Records, points: Floats, who: Ints) -> Floats:
        """Write where the points are, and return their distances in metres over the ground."""
        offsets = points - self.feet.take(who, axis=0)
        ways = flat(offsets) * self._undo_facing[who]
        metres: Floats = np.abs(ways)
        ways /= metres + 1e-6
        into["present"], into["ahead"], into["left"] = 1, ways.real, ways.imag
        into["distance"], into["height"] = squashed(metres), squashed(offsets[..., 2], _STOREY)
        return metres

    def speeds(self, into: Records, velocities: Floats, who: Ints) -> None:
        speeds = flat(velocities) * self._undo_facing[who] / _FASTEST
        into["speed_ahead"], into["speed_left"] = speeds.real, speeds.imag
