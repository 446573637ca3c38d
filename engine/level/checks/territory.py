"""All of a level's ground, split into zones. Within a zone a body can get anywhere, and back."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.importing import Marker
from defilade.engine.level import Level
from defilade.engine.level.islands import Islands
from defilade.engine.navigation.links.flight import RING, UP
from defilade.engine.navigation.mesh import REACH, RISE
from defilade.engine.physics import Layer

NOWHERE = -1  # the zone of a point with no ground near it

_MOST_SAMPLES = 150_000  # along the edges; a larger level is sampled more thinly
_STRIP, _LEDGE = 1.5, 0.4  # metres wide
_NEEDS_A_WAY = ("spawn", "site", "patrol", "patrol_area", "hold", "choke", "cover", "ammo")


@dataclass(frozen=True, slots=True, eq=False)
class Rim:
    """Points along the edges of the ground."""

    point: Floats  # (n, 3)
    outward: Floats  # (n, 3), level and of unit length
    zone: Ints
    polygon: Ints


@dataclass(frozen=True, slots=True)
class Stop:
    """A place that a marker asks bots to get to."""

    marker: Marker
    point: tuple[float, float, float]
    zone: int


def place(point: Floats | Vec3) -> tuple[Vec3, str]:
    """A point as a problem's position, and as its message gives it."""
    x, y, z = (np.round(point, 2) + 0.0).tolist()
    return (x, y, z), "({:.1f}, {:.1f}, {:.1f})".format(*np.round(point, 1) + 0.0)


class Territory:
    def __init__(self, level: Level, *, by_ledges: bool = True) -> None:
        """Without `by_ledges`, no way leads over a tread or a wall's top."""
        self.level = level
        self.body = level.settings.body
        self.waist = UP * self.body.waist  # from the feet
        # Metres up or down within which two points are on one floor.
        self.rise = max(self.body.step, 2 * level.settings.bake.cell_height)
        self.physics = level.physics.baked(level.locked)
        self.ground = level.all_ground
        self._islands = Islands(self.ground, self.ground.links)
        if not by_ledges:
            ledges = (self._islands.width < _LEDGE) & ~self._islands.marked
            self._islands = self._islands.without(np.asarray(ledges[self._islands.links].any(axis=1)))
        self._zone_of_island = self._islands.groups(np.ones(len(self._islands), np.bool_))
        self.zone_of_polygon = self._zone_of_island[self._islands.of_polygon]
        self._onward: dict[int, Flags] = {}
        self._paths = level.imported.scene.paths()
        self.size: Floats = np.bincount(self._zone_of_island, self._islands.size).astype(np.float64)  # m²

    def locate(self, points: ArrayLike, reach: float, rise: float) -> tuple[Floats, Ints]:
        """The nearest ground to each point, and its zone."""
        found, polygons = self.ground.locate(points, reach, rise)
        return found, np.where(polygons >= 0, self.zone_of_polygon[polygons], NOWHERE)

    def onward(self, zone: int) -> Flags:
        """The zones that can be reached from `zone`, itself included."""
        if zone not in self._onward:
            reached = self._islands.reached_from(int(np.argmax(self._zone_of_island == zone)))
            self._onward[zone] = np.bincount(self._zone_of_island[reached], minlength=len(self.size)) > 0
        return self._onward[zone]

    @cached_property
    def stops(self) -> list[Stop]:
        markers = [marker for marker in self.level.markers if marker.kind in _NEEDS_A_WAY]
        return [
            Stop(m, point, self._zone_under(m, point)) for m in markers for point in m.points or [m.position]
        ]

    @cached_property
    def played(self) -> Flags:
        """The zones that the play area has ground in."""
        _, zones = self.locate(self.level.navmesh.polygons.centre, self.body.radius, self.rise)
        return np.bincount(zones[zones != NOWHERE], minlength=len(self.size)) > 0

    @cached_property
    def main(self) -> int:
        """The zone of the play area that most spawns lead to."""
        homes = [stop.zone for stop in self.stops if stop.marker.kind == "spawn" and stop.zone != NOWHERE]
        arrivals = sum((self.onward(home) for home in homes), np.zeros(len(self.size)))
        return int(np.lexsort((self.size, arrivals, self.played))[-1])

    @cached_property
    def marked(self) -> Flags:
        """The zones that a marker stands in."""
        zones = [stop.zone for stop in self.stops if stop.zone != NOWHERE]
        return np.bincount(np.array(zones, np.int64), minlength=len(self.size)) > 0

    @cached_property
    def roomy(self) -> Floats:
        """Each zone's m² of ground, without the tops of walls and other strips."""
        broad = self._islands.width >= _STRIP
        return np.bincount(self._zone_of_island, self._islands.size * broad).astype(np.float64)

    def rim(self, zones: Flags, spacing: float) -> Rim:
        return self.rim_of(zones[self.zone_of_polygon], spacing)

    def rim_of(self, polygons: Flags, spacing: float) -> Rim:
        edges = self.ground.polygons.boundary
        edges = edges[polygons[edges.polygon]]
        spans = edges.end - edges.start
        lengths = np.linalg.norm(spans[:, :2], axis=1)
        counts = np.ceil(lengths / max(spacing, lengths.sum() / _MOST_SAMPLES)).astype(np.int64)
        edge = np.repeat(np.arange(len(counts)), counts)
        shares = (np.arange(len(edge)) - (np.cumsum(counts) - counts)[edge] + 0.5) / counts[edge]
        points = edges.start[edge] + spans[edge] * shares[:, None]
        # An edge's own height is only roughly that of the floor.
        points, _ = self.ground.nearest_many(points, self.body.radius, self.body.height / 2)
        outward = np.cross(spans[edge], UP) / lengths[edge, None]
        return Rim(points, outward, self.zone_of_polygon[edges.polygon[edge]], edges.polygon[edge])

    def path_of(self, part: int) -> str:
        return self._paths[self.level.imported.parts[part].node]

    def object_under(self, feet: Floats) -> str:
        """What a body there stands on, if only with the edge of its feet."""
        starts = feet + np.column_stack([RING * self.body.radius, np.full(len(RING), self.body.step)])
        hits = self.physics.cast(starts, starts - UP * self.body.height, Layer.MOVEMENT)
        part = int(hits.part[np.argmin(np.abs(hits.fraction * self.body.height - self.body.step).round(1))])
        if part < 0:  # it is caught in a cleft
            sides = self.physics.cast(starts[0], starts[0] + (starts[1:] - starts[0]) * 2, Layer.MOVEMENT)
            part = int(sides.part[sides.fraction.argmin()])
        return self.path_of(part) if part >= 0 else self.level.name

    def object_between(self, start: Floats, end: Floats) -> str:
        """What stands in the way from one place on the ground to another, if anything does."""
        knees = start + UP * self.body.step
        part = int(self.physics.cast([knees], [(*end[:2], knees[2])], Layer.MOVEMENT).part[0])
        return self.path_of(part) if part >= 0 else ""

    def describe(self, zone: int) -> str:
        """What is lost when `zone` cannot be reached."""
        inside = (stop.marker.path for stop in self.stops if stop.zone == zone)
        ground = f"{self.size[zone]:,.0f} m² of ground"
        return f'{ground} with "{name}" on it' if (name := next(inside, None)) else ground

    def _zone_under(self, marker: Marker, point: tuple[float, float, float]) -> int:
        """A marker with a size stands for the ground anywhere in its box, and the play area's by choice."""
        if marker.extent and marker.kind in ("site", "patrol_area"):
            reach, rise = max(REACH, *marker.extent[:2]), RISE + marker.extent[2]
            point = (
                self.level.navmesh.nearest(point, reach, rise)
                or self.ground.nearest(point, reach, rise)
                or point
            )
        else:
            point = self.level.navmesh.nearest(point, self.body.radius * 2) or point
        return int(self.locate([point], REACH, RISE)[1][0])
