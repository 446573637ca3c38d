"""Boxes round the props that have moved, which keep bodies out of them until the navmesh catches up."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from defilade.engine.importing.model import Part
from defilade.engine.physics import Layer, Physics
from defilade.engine.physics.layers import share_stopped

__all__ = ["moved_prop_boxes"]

TURNS_TRIED = np.radians(np.arange(0, 90, 2.5))


class Box(NamedTuple):
    """Upright, with its own X along `axis`."""

    x: float
    y: float
    axis_x: float
    axis_y: float
    half_length: float
    half_width: float
    bottom: float
    top: float


def moved_prop_boxes(physics: Physics) -> list[Box]:
    boxes = []
    for node, offset in physics.props.items():
        parts = (physics.parts[index] for index in physics.parts_of(node))
        solid = tuple(
            part for part in parts if len(part.faces) and share_stopped(part.surface, Layer.MOVEMENT)
        )
        if offset and solid:
            box, (x, y, z) = _tightest_box(solid), offset
            boxes.append(box._replace(x=box.x + x, y=box.y + y, bottom=box.bottom + z, top=box.top + z))
    return boxes


@lru_cache(maxsize=256)
def _tightest_box(parts: tuple[Part, ...]) -> Box:
    x, y, z = np.concatenate([part.vertices for part in parts]).T

    def turned(angle: float) -> Box:
        cosine, sine = float(np.cos(angle)), float(np.sin(angle))
        along, across = x * cosine + y * sine, y * cosine - x * sine
        u, v = (along.min() + along.max()) / 2, (across.min() + across.max()) / 2
        centre = u * cosine - v * sine, u * sine + v * cosine
        return Box(*centre, cosine, sine, np.ptp(along) / 2, np.ptp(across) / 2, z.min(), z.max())

    return min(map(turned, TURNS_TRIED), key=lambda box: box.half_length * box.half_width)
