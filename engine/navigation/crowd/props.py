"""Boxes round what the navmesh does not show: doors, lifts, and props that have moved since it was baked."""

from enum import IntEnum
from functools import lru_cache

import numpy as np

from defilade.engine.affine import IN_PLACE, Placement
from defilade.engine.importing.fixtures import deck_height
from defilade.engine.importing.model import Part
from defilade.engine.physics import Layer, Physics
from defilade.engine.physics.layers import share_stopped
from defilade.engine.physics.pose import AS_BUILT, Pose
from defilade.engine.upright_box import UprightBox

__all__ = ["Obstacles", "box_of", "fits_in_a_box"]

_WIDEST = 6.0  # metres; what is broader is a floor or a building, which bodies may be on or in


class _Kind(IntEnum):
    """As `Box::Kind` in native/crowd_geometry.h."""

    SOLID = 0
    DOOR = 1
    LIFT = 2
    WAITING_LIFT = 3


_SOLID = int(_Kind.SOLID)
_KINDS = {"door": (_Kind.DOOR, _Kind.SOLID), "lift": (_Kind.LIFT, _Kind.WAITING_LIFT)}  # not ready, and ready


class Obstacles:
    """Gives the boxes of one physics after another. What it remembers only saves time."""

    def __init__(self) -> None:
        self._meshes: object = None  # of the last
        self._fixtures: dict[
            int, tuple[object, tuple[float, ...] | None]
        ] = {}  # each one's state, and its box

    def boxes(self, physics: Physics) -> list[tuple[float, ...]]:
        """Fixtures come first, so that a rider's index of its lift outlasts the moving of props."""
        boxes: list[tuple[float, ...]] = []
        props, meshes, fixtures, known = physics.props, physics.meshes, physics.fixtures, self._fixtures
        if meshes is not self._meshes:
            self._meshes = meshes
            known.clear()
        for node, kind in fixtures.items():
            pose, place, last = physics.poses.get(node, AS_BUILT), props.get(node, IN_PLACE), known.get(node)
            if last is None or last[0] != (pose, place):
                made = _fixture_box(meshes[node], kind, pose, props.get(node)) if pose and place else None
                last = known[node] = (pose, place), made
            if last[1]:
                boxes.append(last[1])
        for node in physics.unbaked:
            if (placement := props[node]) and node not in fixtures and (box := box_of(physics, node)):
                box = box.placed(placement)
                if fits_in_a_box(box):
                    boxes.append((*box, _SOLID))
        return boxes


def box_of(physics: Physics, node: int) -> UprightBox | None:
    """Round the solid parts of a mesh as it was built, if it has any."""
    return _as_built(physics.meshes.get(node, ()))


def fits_in_a_box(box: UprightBox) -> bool:
    """Whether the box can stand in for its mesh while that moves."""
    return 2 * box.half_width <= _WIDEST or 2 * box.half_length <= _WIDEST


def _fixture_box(
    parts: tuple[Part, ...], kind: str, pose: Pose, placement: Placement | None
) -> tuple[float, ...] | None:
    if (built := _as_built(parts)) is None:
        return None
    box = pose.of_box(built)
    return *(box.placed(placement) if placement else box), float(_KINDS[kind][pose.ready])


@lru_cache(maxsize=1024)
def _as_built(parts: tuple[Part, ...]) -> UprightBox | None:
    solid = [part for part in parts if len(part.faces) and share_stopped(part.surface, Layer.MOVEMENT)]
    if not solid:
        return None
    box = UprightBox.round(np.concatenate([part.vertices for part in solid]))
    if solid[0].surface.fixture == "lift":
        return box._replace(top=deck_height(np.concatenate([part.vertices[part.faces] for part in solid])))
    return box
