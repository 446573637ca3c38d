"""What is under the mouse."""

from dataclasses import dataclass

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.physics import Layer, Physics
from defilade.engine.vectors import as_vec3
from defilade.tools.viewer.camera import Camera
from defilade.tools.viewer.scene.figure_pose import BodyStates

__all__ = ["Spot", "body_at", "spot_at"]

_REACH = 20_000.0  # metres
_FORGIVENESS = 14.0  # pixels by which a click may miss a body
_MOST_INVISIBLE = 8  # colliders that a ray goes on through


@dataclass(frozen=True, slots=True)
class Spot:
    point: Vec3
    node: int  # in the level's packed scene


def spot_at(physics: Physics, camera: Camera, pixel: tuple[float, float], cut: float | None) -> Spot | None:
    """The nearest surface that is drawn at a pixel."""
    start, way = camera.ray(pixel)
    length = _REACH
    if cut is not None and start[2] > cut:
        if way[2] >= 0:
            return None
        start = start + way * (cut - start[2]) / way[2]
    elif cut is not None and way[2] > 0:
        length = min(length, (cut - start[2]) / way[2])
    found = [_first_visible(physics, start, way, length, layer) for layer in Layer]
    distance, part = min(found)
    return Spot(as_vec3(start + way * distance), physics.parts[part].node) if part >= 0 else None


def body_at(stances: BodyStates, camera: Camera, pixel: tuple[float, float]) -> int | None:
    """The id of the body drawn nearest to a pixel, if it is near enough."""
    if not len(stances):
        return None
    feet, heads = camera.project(stances.position), camera.project(stances.tops)
    spine = heads - feet
    along = np.clip(((pixel - feet) * spine).sum(1) / np.maximum((spine**2).sum(1), 1e-9), 0, 1)
    misses = np.linalg.norm(feet + spine * along[:, None] - pixel, axis=1)
    allowed = np.maximum(_FORGIVENESS, 0.4 / np.maximum(camera.pixel_sizes(stances.position), 1e-6))
    shares = np.nan_to_num(misses / allowed, nan=np.inf)
    return int(stances.ids[shares.argmin()]) if shares.min() <= 1 else None


def _first_visible(
    physics: Physics, start: Floats, way: Floats, length: float, layer: Layer
) -> tuple[float, int]:
    gone = 0.0
    for _ in range(_MOST_INVISIBLE):
        hits = physics.cast([start + way * gone], [start + way * length], layer, partial=True)
        part = int(hits.part[0])
        if part < 0:
            break
        gone += float(hits.fraction[0]) * (length - gone)
        if physics.parts[part].visible:
            return gone, part
        gone += 0.01
    return np.inf, -1
