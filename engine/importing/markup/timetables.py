"""A lift's round trip, from its two stops or from its animation."""

import math
from typing import TypeAlias

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.vectors import as_vec3

Timetable: TypeAlias = tuple[tuple[float, ...], tuple[Vec3, ...]]  # as `Lift.times` and `Lift.offsets`

SPEED = 2.0  # m/s
WAIT = 2.5  # seconds at a stop
SHORTEST_WAIT = 1.0  # seconds; in less, a body cannot safely step on
_STILL = 0.01  # metres
_PAUSE = 0.25  # seconds for which an animation must stand still to have a stop there


def shuttle_timetable(way: Vec3, speed: float | None, wait: float | None) -> Timetable:
    ride, start = max(math.hypot(*way) / (speed or SPEED), 1e-3), (0.0, 0.0, 0.0)
    wait = max(WAIT if wait is None else wait, SHORTEST_WAIT)
    return (0.0, wait, wait + ride, 2 * wait + ride, 2 * (wait + ride)), (start, start, way, way, start)


def animated_timetable(times: Floats, offsets: Floats, wait: float | None) -> Timetable:
    """One that ends away from its start is then played backwards. A stop is a pause or a turning back."""
    if math.dist(offsets[0], offsets[-1]) > _STILL:
        times = np.concatenate([times, 2 * times[-1] - times[-2::-1]])
        offsets = np.concatenate([offsets, offsets[-2::-1]])
    least = max(SHORTEST_WAIT if wait is None else wait, SHORTEST_WAIT)
    stops: list[Vec3] = []
    keys: list[tuple[float, Vec3]] = []
    first, delay = 0, -float(times[0])
    while first < len(times):
        last = first
        while last + 1 < len(times) and math.dist(offsets[last + 1], offsets[first]) <= _STILL:
            last += 1
        place, pause = as_vec3(offsets[first]), float(times[last] - times[first])
        at_an_end = first == 0 or last + 1 == len(times)
        if (
            at_an_end
            or pause >= _PAUSE
            or (offsets[first] - offsets[first - 1]) @ (offsets[last + 1] - place) < 0
        ):
            place = next((stop for stop in stops if math.dist(stop, place) <= 3 * _STILL), place)
            stops.append(place)
            keys.append((float(times[first]) + delay, place))
            # The wait at the end of a round trip runs on into the wait at its start.
            delay += max(least - pause, 0.0) if last + 1 < len(times) or first == 0 else 0.0
            keys.append((float(times[last]) + delay, place))
        else:
            keys.append((float(times[first]) + delay, place))
        first = last + 1
    return tuple(time for time, _ in keys), tuple(place for _, place in keys)
