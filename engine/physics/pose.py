"""Where a door or a lift is now."""

import math
from typing import NamedTuple

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.upright_box import UprightBox

__all__ = ["AS_BUILT", "Pose"]


class Pose(NamedTuple):
    """The thing as built, turned about an upright line through `pivot`, and then moved by `offset`."""

    offset: Vec3 = (0.0, 0.0, 0.0)
    yaw: float = 0.0  # degrees
    pivot: Vec3 = (0.0, 0.0, 0.0)
    ready: bool = False  # for bodies to pass: a door is wide open, or a lift will wait for them to step on

    def of_points(self, points: Floats) -> Floats:
        if not self.yaw:
            return points + self.offset
        cosine, sine = math.cos(math.radians(self.yaw)), math.sin(math.radians(self.yaw))
        turn = np.array([(cosine, sine, 0), (-sine, cosine, 0), (0, 0, 1)])
        return np.asarray((points - self.pivot) @ turn + np.add(self.pivot, self.offset))

    def of_box(self, box: UprightBox) -> UprightBox:
        if self.yaw:
            ends = np.array([box.at(0, 0, 0), box.at(1, 0, 0)])
            (x, y, _), (tip_x, tip_y, _) = Pose(yaw=self.yaw, pivot=self.pivot).of_points(ends).tolist()
            box = box._replace(x=x, y=y, axis_x=tip_x - x, axis_y=tip_y - y)
        return box.moved(self.offset)


AS_BUILT = Pose()
