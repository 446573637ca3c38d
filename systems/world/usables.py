"""Rules out the bodies that are too far from every door and pane to use one, before any ray is cast."""

import itertools

import numpy as np

from defilade.engine.affine import IN_PLACE, placed_points
from defilade.engine.arrays import Floats, Vec3, box_round
from defilade.engine.importing.model import Part
from defilade.engine.kernels import Boxes
from defilade.engine.physics import Physics
from defilade.engine.physics.pose import AS_BUILT


def is_usable(part: Part) -> bool:
    return part.surface.is_pane or part.surface.fixture == "door"


class Usables:
    """A service. What it remembers only saves time."""

    _boxes: Boxes

    def __init__(self) -> None:
        self._meshes: object = None  # that the corners were worked out from
        self._corners: dict[int, Floats] = {}  # of the box round each, as it was built
        self._places: object = None  # that the boxes were worked out from

    def may_be_near(self, physics: Physics, start: Vec3, end: Vec3, reach: float) -> bool:
        """False only if no door or pane comes within `reach` of the line."""
        if physics.meshes is not self._meshes:
            self._meshes, self._places = physics.meshes, None
            usable = {node: list(filter(is_usable, parts)) for node, parts in physics.meshes.items()}
            self._corners = {node: _corners(parts) for node, parts in usable.items() if parts}
        doors = [physics.poses.get(node) for node, kind in physics.fixtures.items() if kind == "door"]
        if (places := (physics.props, doors)) != self._places:
            boxes = [
                box_round(placed_points(placement, (physics.poses.get(node) or AS_BUILT).of_points(corners)))
                for node, corners in self._corners.items()
                if (placement := physics.props.get(node, IN_PLACE))
            ]
            lows, highs = np.array(boxes, np.float32).reshape(-1, 2, 3).swapaxes(0, 1).copy()
            self._places, self._boxes = places, Boxes(lows, highs)
        return self._boxes.meet(start, end, reach)


def _corners(parts: list[Part]) -> Floats:
    ranges = box_round(np.concatenate([part.vertices for part in parts])).T
    return np.array(list(itertools.product(*ranges)))
