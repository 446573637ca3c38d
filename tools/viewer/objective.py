"""Reads the bomb from what a mode says of its objective."""

from collections.abc import Mapping
from dataclasses import dataclass

from defilade.engine.arrays import Vec3
from defilade.engine.vectors import as_vec3
from defilade.systems.recording import Frame


@dataclass(frozen=True, slots=True)
class BombStatus:
    position: Vec3
    site: str
    seconds_left: float
    defused: float  # 0 to 1
    defuser: int | None


def bomb_of(frame: Frame) -> BombStatus | None:
    status = frame.objective
    bomb = status.get("bomb")
    if not isinstance(bomb, Mapping) or not bomb.keys() >= {"position", "seconds_left"}:
        return None
    left, defused = max(bomb["seconds_left"], 0.0), bomb.get("defused_share", 0.0)
    return BombStatus(
        as_vec3(bomb["position"]), str(status.get("site", "")), left, defused, bomb.get("defuser")
    )
