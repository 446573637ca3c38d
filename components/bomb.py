"""The bomb of a retake."""

from dataclasses import dataclass

from defilade.components.teams import ATTACKERS
from defilade.components.times import NOBODY
from defilade.engine.arrays import Vec3
from defilade.engine.plain_data import saved_as


@saved_as("Bomb")
@dataclass(slots=True)
class Bomb:
    """A resource."""

    site: str = ""
    position: Vec3 = (0.0, 0.0, 0.0)
    clock: float = 0.0  # seconds; it stops when the round ends
    work_left: float = 0.0  # seconds of defusing
    defuser: int = NOBODY
    live: bool = False  # neither defused nor exploded
    defuse_time: float = 0.0  # seconds, from untouched

    def told_to(self, team: str) -> "Bomb":
        """Everyone knows its place and its clock. Only the attackers know how the defuse is going."""
        if team == ATTACKERS:
            return self
        return Bomb(
            self.site, self.position, self.clock, self.defuse_time, NOBODY, self.live, self.defuse_time
        )
