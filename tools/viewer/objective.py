"""Reads the bomb and the mission from what a mode says of its objective."""

from collections.abc import Mapping
from dataclasses import dataclass

from defilade.components.teams import ATTACKERS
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
    defusers: str = ATTACKERS  # the team


def bomb_of(frame: Frame) -> BombStatus | None:
    status = frame.objective
    bomb = status.get("bomb")
    if not isinstance(bomb, Mapping) or not bomb.keys() >= {"position", "seconds_left"}:
        return None
    left, defused = max(bomb["seconds_left"], 0.0), bomb.get("defused_share", 0.0)
    site, team = str(status.get("site", "")), str(bomb.get("defusers", ATTACKERS))
    return BombStatus(as_vec3(bomb["position"]), site, left, defused, bomb.get("defuser"), team)


@dataclass(frozen=True, slots=True)
class UnplantedBomb:
    position: Vec3
    carrier: int | None
    planted: float  # 0 to 1


def unplanted_bomb(frame: Frame) -> UnplantedBomb | None:
    bomb = frame.objective.get("unplanted")
    if not isinstance(bomb, Mapping) or "position" not in bomb:
        return None
    return UnplantedBomb(as_vec3(bomb["position"]), bomb.get("carrier"), bomb.get("planted_share", 0.0))


def mission_ending(frame: Frame) -> str | None:
    """Why the mission has ended: "" while it runs, and None in any other mode."""
    mission = frame.objective.get("mission")
    return str(mission.get("ending", "")) if isinstance(mission, Mapping) else None


def plant_zones(frame: Frame) -> dict[str, tuple[Vec3, float]]:
    """Each site's middle and radius, until the bomb is planted."""
    sites = frame.objective.get("sites") if unplanted_bomb(frame) else None
    return {name: (as_vec3(site["position"]), site["radius"]) for name, site in (sites or {}).items()}
