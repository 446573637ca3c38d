"""The bomb of a retake or of a bomb round."""

from dataclasses import dataclass

from defilade.components.teams import ATTACKERS, DEFENDERS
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
    work_left: float = 0.0  # seconds of defusing; before the plant, of planting
    defuser: int = NOBODY
    live: bool = False  # planted, and neither defused nor exploded
    defuse_time: float = 0.0  # seconds, from untouched
    planters: str = DEFENDERS  # the team that wants it to explode
    planted: bool = True
    carrier: int = NOBODY

    @property
    def defusers(self) -> str:
        return ATTACKERS if self.planters == DEFENDERS else DEFENDERS

    def told_to(self, team: str) -> "Bomb":
        """All know the clock, and the place once it is planted. Only its own team knows of work on it."""
        if team == (self.defusers if self.planted else self.planters):
            return self
        if not self.planted:
            return Bomb(clock=self.clock, planters=self.planters, planted=False)
        untouched = self.defuse_time
        return Bomb(
            self.site, self.position, self.clock, untouched, NOBODY, self.live, untouched, self.planters
        )
