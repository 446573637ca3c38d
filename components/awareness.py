"""How far a guard has got with noticing an enemy."""

from dataclasses import dataclass

from defilade.components.times import NEVER, NOBODY
from defilade.engine.arrays import Vec3
from defilade.engine.plain_data import saved_as


@saved_as("Awareness")
@dataclass(slots=True)
class Awareness:
    """A body that has it notices gradually until it is alerted. Blank at each spawn."""

    level: float = 0.0  # the meter, from 0 to 1
    alerted: bool = False  # it senses and fights as any bot does
    suspected_at: float = NEVER  # when it became suspicious of `place`, for as long as it is
    place: Vec3 | None = None  # of the last evidence
    of: int = NOBODY  # who gave that evidence
    cause: str = ""  # and what it was: "sight", "sound", "shot" and so on
    evidence_at: float = NEVER
    alerted_at: float = NEVER
    must_call: bool = False  # it has yet to raise the alarm
    post: tuple[Vec3, float] | None = None  # where it stands and faces; unset, as at its next think
    bodies_found: tuple[int, ...] = ()

    @property
    def suspicious(self) -> bool:
        return self.suspected_at != NEVER

    @property
    def state(self) -> str:
        return "alerted" if self.alerted else "suspicious" if self.suspicious else "unaware"
