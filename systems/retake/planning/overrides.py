"""What a designer says about sites and orders, whether by markers or in a file."""

import math
from dataclasses import dataclass, field

import numpy as np

from defilade.components.teams import ATTACKERS
from defilade.engine.arrays import Vec3
from defilade.engine.importing.model import Marker
from defilade.engine.level import Level
from defilade.engine.vectors import as_vec3
from defilade.systems.world.ground import GROUND_REACH, GROUND_RISE, ground_at


@dataclass(slots=True)
class OrderOverride:
    """Whatever is left empty is derived."""

    name: str
    source: str  # for messages
    stops: list[int] = field(
        default_factory=list
    )  # cells to pass; with none, it amends the order of that name
    aggressive: Vec3 | None = None
    passive: Vec3 | None = None
    chokes: list[Vec3] = field(default_factory=list)


@dataclass(slots=True)
class SiteOverride:
    name: str
    position: Vec3
    marked: bool = True
    keep_derived: bool = False  # beside the designer's own ways
    orders: list[OrderOverride] = field(default_factory=list)
    holds: list[tuple[Vec3, str]] = field(default_factory=list)  # with a style, or none; of no order yet
    chokes: list[Vec3] = field(default_factory=list)


def usable_ground(level: Level, point: Vec3) -> Vec3 | None:
    """The ground at a point, if bots can walk to it and back."""
    ground = ground_at(level, point)
    return ground if ground and level.tactical.usable[level.tactical.cell_at(ground)] else None


def nearest_usable_ground(level: Level, point: Vec3) -> Vec3:
    places = level.tactical.positions[level.tactical.usable]
    return usable_ground(level, point) or as_vec3(places[np.linalg.norm(places - point, axis=1).argmin()])


def marked_sites(level: Level) -> list[SiteOverride]:
    """A marker that is off the ground, of which `defilade check` warns, counts at the nearest ground."""
    sites: dict[str, SiteOverride] = {}
    for marker in sorted((m for m in level.markers if m.kind == "site"), key=lambda m: m.label):
        name, copies = marker.label, 1
        while name.casefold() in sites:
            copies += 1
            name = f"{marker.label}{copies}"
        sites[name.casefold()] = SiteOverride(name, nearest_usable_ground(level, _floor_of(level, marker)))
    return list(sites.values())


def add_markers(level: Level, sites: list[SiteOverride]) -> None:
    """Give each order, hold and choke marker to the site that it names, or else to the nearest."""
    for marker in level.markers:
        if marker.kind not in ("order", "hold", "choke") or (
            marker.kind == "hold" and marker.team == ATTACKERS
        ):
            continue
        places = [nearest_usable_ground(level, point) for point in marker.points or [marker.position]]
        wanted = str(marker.options.get("site", "")).casefold()
        choices = [site for site in sites if site.name.casefold() == wanted] or sites
        site = min(choices, key=lambda each: math.dist(each.position, places[-1]))
        if marker.kind == "order":
            stops = [level.tactical.cell_at(place) for place in places]
            site.orders.append(OrderOverride(marker.label or "Order", marker.path, stops))
        elif marker.kind == "hold":
            site.holds.append((places[0], str(marker.options.get("style", ""))))
        else:
            site.chokes.append(places[0])


def _floor_of(level: Level, marker: Marker) -> Vec3:
    """A site with a size is a box, whose middle may be well above its floor."""
    rise = max(marker.extent[2] if marker.extent else 0.0, GROUND_RISE)
    return level.navmesh.nearest(marker.position, GROUND_REACH, rise) or marker.position
