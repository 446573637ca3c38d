"""Doors, ladders and lifts: the parts of a level that bodies use to get about."""

import bisect
from dataclasses import dataclass, replace

import numpy as np

from defilade.engine.affine import Placement, placed_point
from defilade.engine.arrays import Floats, Vec3
from defilade.engine.triangles import face_normals
from defilade.engine.upright_box import UprightBox
from defilade.engine.vectors import between

__all__ = ["NO_FIXTURES", "Doorway", "Fixtures", "Ladder", "Lift", "deck_height"]

_FLAT = 0.95  # the upward part of a deck's normal


@dataclass(frozen=True, slots=True)
class Doorway:
    """A door as it was built, which is shut."""

    node: int
    path: str
    leaf: UprightBox
    hinge: Vec3
    slide: Vec3 | None  # how far it moves to open; None if it swings
    locked: bool

    def placed(self, placement: Placement) -> "Doorway":
        """Where it is once its node has been moved."""
        return replace(self, leaf=self.leaf.placed(placement), hinge=placed_point(placement, self.hinge))


@dataclass(frozen=True, slots=True)
class Ladder:
    path: str
    box: UprightBox
    lean: Vec3  # across, from the middle of its foot to that of its head


@dataclass(frozen=True, slots=True)
class Lift:
    """It goes round its timetable for ever. Offsets count from where it was built."""

    node: int
    path: str
    box: UprightBox
    deck: float  # the height of the floor that bodies stand on, as built
    times: tuple[float, ...]  # seconds, from 0 to the length of a round trip
    offsets: tuple[Vec3, ...]  # at those times; it waits wherever two in a row are equal

    @property
    def stops(self) -> list[Vec3]:
        return list(dict.fromkeys(a for a, b in zip(self.offsets, self.offsets[1:], strict=False) if a == b))

    def at(self, time: float) -> tuple[Vec3, float]:
        """Its offset, and the seconds for which it will stay there."""
        times = self.times
        time %= times[-1]
        leg = bisect.bisect_right(times, time, 0, len(times) - 1)
        start, end, since, until = self.offsets[leg - 1], self.offsets[leg], times[leg - 1], times[leg]
        if start == end:
            return start, until - time
        return between(start, end, (time - since) / (until - since)), 0.0


@dataclass(frozen=True, slots=True)
class Fixtures:
    doors: tuple[Doorway, ...] = ()
    ladders: tuple[Ladder, ...] = ()
    lifts: tuple[Lift, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.doors or self.ladders or self.lifts)

    @property
    def locked(self) -> frozenset[int]:
        """The nodes of the doors that start locked."""
        return frozenset(door.node for door in self.doors if door.locked)


NO_FIXTURES = Fixtures()


def deck_height(triangles: Floats) -> float:
    """The height of a lift's lowest broad floor: that of a cabin, and not its roof."""
    normals = face_normals(triangles)
    floors = normals[:, 2] > _FLAT * np.linalg.norm(normals, axis=1)
    if not floors.any():
        return float(triangles[:, :, 2].max())
    heights, level = np.unique(triangles[floors, :, 2].mean(axis=1).round(2), return_inverse=True)
    areas = np.bincount(level, normals[floors, 2])
    return float(heights[areas >= areas.max() / 2][0])
