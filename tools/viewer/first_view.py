"""Finds a view in which the play area can be seen, even where it has a roof."""

import itertools

import numpy as np

from defilade.engine.arrays import Floats
from defilade.engine.level import Level
from defilade.engine.physics import Layer
from defilade.engine.vectors import direction
from defilade.tools.viewer.camera import Camera
from defilade.tools.viewer.scene.shapes import lifted

__all__ = ["best_cut", "best_view_of", "play_area_points"]

_SAMPLES = 1500
_HEADROOM = 2.0  # metres that a cut must leave above a floor for its bodies to count as seen
_WORTH_CUTTING = 0.22  # of the play area, brought into view
_NEARLY_BEST = 0.03  # a higher cut wins if it shows within this share of the best
_RAY = 500.0  # metres
_TURNS = (0, 180, 25, -25, 155, 205, 55, -55, 125, 235, 90, 270)  # degrees from side on, the best first
_PITCHES = (-50.0, -65.0, -78.0, -88.0)
_BETWEEN = np.array([[0.2], [0.4], [0.6], [0.8]])  # of the way to the furthest place, which should show too
_CUT_ABOVE = 2.3  # metres over the highest place that is looked at


def play_area_points(level: Level) -> Floats:
    if not level.has_floor:
        return np.array(list(itertools.product(*zip(*level.bounds, strict=True))))
    points: Floats = level.tactical.positions[level.tactical.usable]
    return points[:: len(points) // _SAMPLES + 1]


def best_cut(level: Level, camera: Camera) -> tuple[float, bool]:
    """The height at which a cut shows most of the play area, and whether the view needs one."""
    floors = play_area_points(level)
    starts = lifted(floors, 1.0)
    hidden_at = []
    for way in (np.array([0.0, 0.0, 1.0]), -np.array(direction(camera.yaw, min(camera.pitch, -30)))):
        hits = level.physics.cast(starts, starts + way * _RAY, Layer.SIGHT)
        hidden_at.append(np.where(hits.part < 0, np.inf, starts[:, 2] + way[2] * _RAY * hits.fraction))
    heights = np.linspace(floors[:, 2].min(), floors[:, 2].max() + 6, 160) + _HEADROOM
    kept = floors[:, 2] + _HEADROOM <= heights[:, None, None]
    shown = (kept & (heights[:, None, None] + 0.1 < np.array(hidden_at))).mean(axis=(1, 2))
    best = np.flatnonzero(shown >= shown.max() - _NEARLY_BEST)[-1]
    return round(float(heights[best]), 2), level.has_floor and bool(
        shown.max() - np.isinf(hidden_at).mean() > _WORTH_CUTTING
    )


def best_view_of(level: Level, places: Floats) -> tuple[float, float, float | None]:
    """A yaw and a pitch from which bodies at those places show, and the height of a cut if they need one."""
    along = places[np.linalg.norm(places - places[0], axis=1).argmax()] - places[0]
    side_on = (np.degrees(np.arctan2(along[1], along[0])) + 90) % 180 - 90  # facing north, not south
    places = np.concatenate([places, places[0] + along * _BETWEEN])
    views = [(float(side_on + turn) % 360, pitch) for pitch in _PITCHES for turn in _TURNS]
    ways = np.repeat([-np.array(direction(*view)) for view in views], len(places), axis=0)
    starts = np.tile(lifted(places, 0.5), (len(views), 1))
    hits = level.physics.cast(starts, starts + ways * _RAY, Layer.SIGHT)
    hidden_at = np.where(hits.part < 0, np.inf, starts[:, 2] + ways[:, 2] * _RAY * hits.fraction)
    hidden_at, cut = hidden_at.reshape(len(views), -1), float(places[:, 2].max()) + _CUT_ABOVE
    if (is_clear := np.asarray(np.isinf(hidden_at).all(axis=1)))[: 2 * len(_TURNS)].any():
        return *views[int(is_clear.argmax())], None
    return *views[int((hidden_at > cut).sum(axis=1).argmax())], cut
