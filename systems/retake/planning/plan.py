"""What both teams know of a level before a retake starts. None of it changes during a match."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.settings import named
from defilade.engine.vectors import as_vec3
from defilade.systems.retake.planning.overrides import SiteOverride

PLAN_FORMAT = 1
STRIDE = 3  # steps of a walk between the points that a bot heads for
_DECIMALS = 3


def _no_cells() -> Ints:
    return np.zeros(0, np.int64)


class _Steps:
    __slots__ = ()
    points: Floats
    remaining: Floats
    entry: int
    stops: tuple[int, ...]

    def point(self, step: int) -> Vec3:
        return as_vec3(self.points[step])

    def waypoint(self, step: int, stop: int) -> Vec3:
        """Where to head for from `step`: one or two strides on, and not past `stop`."""
        return self.point(min((step // STRIDE + 2) * STRIDE, stop))

    def stop_after(self, step: int) -> int:
        return next((stop for stop in self.stops if stop > step), self.stops[-1])

    @property
    def length(self) -> float:
        return float(self.remaining[0])

    @property
    def entrance(self) -> Vec3:
        return self.point(max(self.entry, 0))


@dataclass(frozen=True, slots=True, eq=False)
class Way(_Steps):
    """A walk from the attackers' start to the bomb, a cell a step."""

    cells: Ints
    points: Floats
    remaining: Floats  # metres to the bomb, from each step
    entry: int  # the step at which it enters the site
    step_near: Ints  # for every cell of the level, the step that is the shortest walk away
    metres_off: Floats  # and that walk
    stops: tuple[int, ...]  # the steps that a designer named, which are not cut short, and the last


@dataclass(frozen=True, slots=True, eq=False)
class Walk(_Steps):
    """The same from any other cell. It holds nothing for the cells off it, so every bot can have its own."""

    cells: Ints
    points: Floats
    remaining: Floats
    entry: int  # -1 if it begins in the site
    stops: tuple[int, ...]
    start: int = 0  # the step at which to wait, out of the site's sight


@dataclass(frozen=True, slots=True, eq=False)
class Approach:
    """One way into a site, and how to defend it. Markup and files call it an order."""

    name: str
    regions: tuple[str, ...]
    way: Way
    start: int  # the step at which first entries wait for each other, out of the site's sight
    metres_to_regions: Floats  # from every cell, to the nearest region that not every order has
    chokes: tuple[Vec3, ...]  # the nearest to the bomb first
    aggressive: Vec3
    passive: Vec3
    spares: tuple[Vec3, ...]  # holds on the same entrance, from other angles
    entrance_cells: Ints = field(default_factory=_no_cells)  # those of all a site's orders seal it
    entrance_points: tuple[Vec3, ...] = ()  # their positions
    onward: Ints = field(default_factory=_no_cells)  # from every cell, the next on the walk to join the way
    metres: Floats = field(default_factory=lambda: np.zeros(0))  # from every cell to the bomb, by this order
    marked: tuple[Vec3, ...] = ()  # those of its holds that the designer placed

    def as_data(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "regions": list(self.regions),
            "length": round(self.way.length, _DECIMALS),
            "path": [_plain(point) for point in self.way.points],
            "start": _plain(self.way.points[self.start]),
            "entrance": _plain(self.way.entrance),
            "entrance_cells": [_plain(point) for point in self.entrance_points],
            "chokes": [_plain(point) for point in self.chokes],
            "aggressive": _plain(self.aggressive),
            "passive": _plain(self.passive),
            "spares": [_plain(point) for point in self.spares],
        }


@dataclass(frozen=True, slots=True, eq=False)
class Site:
    name: str
    position: Vec3  # of the bomb
    marked: bool  # by the designer
    start: Vec3  # the middle of the attackers' spawn area
    metres_to_bomb: Floats  # from every cell
    orders: tuple[Approach, ...]
    posts: tuple[Vec3, ...]  # places to guard the bomb from, the best first
    inside: Flags = field(default_factory=lambda: np.zeros(0, np.bool_))  # of every cell
    exposure: Floats = field(default_factory=lambda: np.zeros(0))  # how much of the site sees each, up to 1

    def order_named(self, name: str) -> int:
        return named({order.name: index for index, order in enumerate(self.orders)}, name, "order")

    def as_data(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "position": _plain(self.position),
            "marked": self.marked,
            "attackers_start": _plain(self.start),
            "orders": [order.as_data() for order in self.orders],
        }


@dataclass(frozen=True, slots=True, eq=False)
class RetakePlan:
    sites: dict[str, Site]
    marks: dict[str, SiteOverride] = field(default_factory=dict)  # what the designer said of each
    elsewhere: dict[Vec3, Site] = field(default_factory=dict)  # the plans made so far round other places

    def as_data(self) -> dict[str, Any]:
        """For JSON."""
        return {"format": PLAN_FORMAT, "sites": [site.as_data() for site in self.sites.values()]}


def _plain(point: object) -> list[float]:
    return [round(value, _DECIMALS) + 0.0 for value in as_vec3(point)]
