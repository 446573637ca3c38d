"""How a finding says where it is."""

import math

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.level import Level
from defilade.engine.level.checks.territory import place
from defilade.engine.physics import Layer
from defilade.engine.vectors import raised
from defilade.tools.playtest.sightlines import AROUND

_MOST_POINTS = 300  # of an area
_BELOW = np.array([(0.0, 0.0, -6.0)])  # metres


def rounded(point: Floats | Vec3) -> Vec3:
    return place(point)[0]


def area_of(points: Floats) -> tuple[Vec3, ...]:
    return tuple(map(rounded, points[:: math.ceil(len(points) / _MOST_POINTS)]))


def region_at(level: Level, point: Floats | Vec3) -> str:
    tactical = level.tactical
    return tactical.regions[int(tactical.region_of[tactical.cell_at(point)])].name


def object_at(level: Level, point: Floats | Vec3) -> str | None:
    """The nearest object that stands beside a place, or else the one under it."""
    waist = np.array(raised(rounded(point), level.settings.body.crouched_eye_height))
    for ways in (AROUND, _BELOW):
        hits = level.physics.cast(waist, waist + ways, Layer.MOVEMENT)
        if (part := int(hits.part[hits.fraction.argmin()])) >= 0:
            return level.imported.scene.paths()[level.imported.parts[part].node]
    return None


def graded(value: float, mild: float, grave: float, severities: tuple[float, float]) -> float:
    """A severity, between the two given as `value` goes from `mild` to `grave`."""
    return round(float(np.interp(value, (mild, grave), severities)), 3)
