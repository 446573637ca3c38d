"""What a designer might want to change, and where."""

from dataclasses import asdict, dataclass
from typing import Any

from defilade.engine.arrays import Vec3

GRADES = {"serious": 0.7, "notable": 0.4, "minor": 0.0}  # by the least severity


@dataclass(frozen=True, slots=True)
class Example:
    """A moment of one match that shows a finding."""

    seed: int
    time: float  # seconds into the match
    look_at: Vec3


@dataclass(frozen=True, slots=True)
class Finding:
    """A judgement on how a level plays. A `Problem` is a fault in its file, and may stop a match."""

    kind: str
    message: str
    cure: str
    position: Vec3  # on the ground
    severity: float  # from 0 to 1, which is the worst
    node: str | None = None  # the path of the level's object that is to blame, or that is there
    line: tuple[Vec3, ...] = ()  # to draw, from point to point on the ground
    area: tuple[Vec3, ...] = ()  # points spread over the ground that it is about
    example: Example | None = None

    @property
    def title(self) -> str:
        return self.kind.replace("_", " ").capitalize()

    @property
    def grade(self) -> str:
        return next((name for name, least in GRADES.items() if self.severity >= least), "minor")

    def __str__(self) -> str:
        return f"{self.message} {self.cure}"

    def as_json(self) -> dict[str, Any]:
        return asdict(self)
