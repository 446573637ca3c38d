"""Boxes round what the navmesh does not show: doors, lifts, and props that have moved since it was baked."""

from enum import IntEnum
from functools import lru_cache

import numpy as np

from defilade.engine.importing.fixtures import deck_height
from defilade.engine.importing.model import Part
from defilade.engine.physics import Layer, Physics
from defilade.engine.physics.layers import share_stopped
from defilade.engine.physics.pose import AS_BUILT, Pose
from defilade.engine.upright_box import UprightBox

__all__ = ["obstacle_boxes"]


class _Kind(IntEnum):
    """As `Box::Kind` in native/crowd_geometry.h."""

    SOLID = 0
    DOOR = 1
    LIFT = 2
    WAITING_LIFT = 3


def obstacle_boxes(physics: Physics) -> list[tuple[float, ...]]:
    """Fixtures come first, so that a rider's index of its lift outlasts the moving of props."""
    poses = {node: physics.poses.get(node, AS_BUILT) for node in physics.fixtures}
    poses |= {
        node: offset and Pose(offset)
        for node, offset in physics.props.items()
        if not (offset and node in poses)
    }
    boxes = (
        _box(tuple(physics.parts[i] for i in physics.parts_of(node)), pose)
        for node, pose in poses.items()
        if pose
    )
    return [box for box in boxes if box]


@lru_cache(maxsize=1024)
def _box(parts: tuple[Part, ...], pose: Pose) -> tuple[float, ...]:
    if (built := _as_built(parts)) is None:
        return ()
    kinds = {"door": (_Kind.DOOR, _Kind.SOLID), "lift": (_Kind.LIFT, _Kind.WAITING_LIFT)}
    fixture = parts[0].surface.fixture
    return *pose.of_box(built), kinds[fixture][pose.ready] if fixture in kinds else _Kind.SOLID


@lru_cache(maxsize=256)
def _as_built(parts: tuple[Part, ...]) -> UprightBox | None:
    solid = [part for part in parts if len(part.faces) and share_stopped(part.surface, Layer.MOVEMENT)]
    if not solid:
        return None
    box = UprightBox.round(np.concatenate([part.vertices for part in solid]))
    if solid[0].surface.fixture == "lift":
        return box._replace(top=deck_height(np.concatenate([part.vertices[part.faces] for part in solid])))
    return box
