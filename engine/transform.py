"""Where a thing is, relative to its parent in the scene tree."""

import math
from collections.abc import Iterator

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.columns import Column, ColumnComponent, VectorColumn
from defilade.engine.packed_scene import PackedScene
from defilade.engine.plain_data import saved_as

_ROUNDING = 1e-5


@saved_as("Transform")
class Transform(ColumnComponent):
    __slots__ = ()
    position = VectorColumn[Vec3]((0.0, 0.0, 0.0))  # metres, Z up; a body's is at its feet
    yaw = Column(0.0)  # degrees about Z, 0 along +Y, counter-clockwise from above
    pitch = Column(0.0)  # degrees, up is positive
    roll = Column(0.0)  # degrees about the forward axis
    scale = VectorColumn[Vec3]((1.0, 1.0, 1.0))


def matrix_of(transform: Transform) -> Floats:
    angles = [math.radians(angle) for angle in (transform.yaw, transform.pitch, transform.roll)]
    (cy, cp, cr), (sy, sp, sr) = map(math.cos, angles), map(math.sin, angles)
    matrix = np.eye(4)
    matrix[:3, :3] = [
        [cy * cr - sy * sp * sr, -sy * cp, cy * sr + sy * sp * cr],
        [sy * cr + cy * sp * sr, cy * cp, sy * sr - cy * sp * cr],
        [-cp * sr, sp, cp * cr],
    ]
    matrix[:3, :3] *= transform.scale
    matrix[:3, 3] = transform.position
    return matrix


def transforms_of(scene: PackedScene) -> Iterator[Transform]:
    """Each node's. The shear that a parent loses is passed on, so that its children keep their places."""
    parents = {node.parent for node in scene.nodes}
    lost: dict[int, Floats] = {}
    for index, node in enumerate(scene.nodes):
        matrix = lost[node.parent] @ node.matrix if node.parent in lost else node.matrix
        transform = transform_of(matrix)
        if index in parents:
            kept = matrix_of(transform)
            if np.abs(kept - matrix).max() > _ROUNDING * np.abs(matrix[:3, :3]).max():
                lost[index] = np.linalg.pinv(kept) @ matrix
        yield transform


def transform_of(matrix: Floats) -> Transform:
    """The transform nearest to a 4x4 matrix. Shear is lost."""
    (a, b, c), (d, e, f), (g, h, i) = rows = matrix[:3, :3].tolist()  # a level has thousands
    scale = [math.hypot(*column) for column in zip(*rows, strict=True)]
    if a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g) < 0:
        scale[0] *= -1
    turn = [[value / (size or 1) for value, size in zip(row, scale, strict=True)] for row in rows]
    level = math.hypot(turn[0][1], turn[1][1])
    if level > 1e-9:
        yaw, roll = math.atan2(-turn[0][1], turn[1][1]), math.atan2(-turn[2][0], turn[2][2])
    else:  # facing straight up or down, where yaw and roll are one turn
        yaw, roll = math.atan2(turn[1][0], turn[0][0]), 0.0
    angles = map(math.degrees, (yaw, math.atan2(turn[2][1], level), roll))
    return Transform(matrix[:3, 3], *angles, np.array(scale))
