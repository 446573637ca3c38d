"""Reads the bomb from what a mode says of its objective."""

from dataclasses import dataclass

from defilade.engine.arrays import Vec3
from defilade.engine.vectors import as_vec3
from defilade.systems.recording import Frame


@dataclass(frozen=True, slots=True)
class Bomb:
    position: Vec3
    site: str
    seconds_left: float
    defused: float  # 0 to 1


def bomb_of(frame: Frame) -> Bomb | None:
    status = frame.objective
    if not status.get("bomb"):
        return None
    left = status["explodes_at"] - frame.time if "explodes_at" in status else status.get("seconds_left", 0.0)
    return Bomb(
        as_vec3(status["bomb"]), str(status.get("site", "")), max(left, 0.0), status.get("defuse") or 0.0
    )
