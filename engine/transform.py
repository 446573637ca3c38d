"""Where a thing is, relative to its parent in the scene tree."""

import math
from collections.abc import Iterator, Mapping, Sequence
from math import cos, sin

import numpy as np

from defilade.engine.affine import IDENTITY, Affine, matrix_from
from defilade.engine.arrays import Floats, Vec3
from defilade.engine.columns import Column, ColumnComponent, VectorColumn
from defilade.engine.packed_scene import PackedScene
from defilade.engine.plain_data import saved_as

_ROUNDING = 1e-5


@saved_as("Transform")
class Transform(ColumnComponent, finite=True, watched=True):
    __slots__ = ()
    position = VectorColumn[Vec3]((0.0, 0.0, 0.0))  # metres, Z up; a body's is at its feet
    yaw = Column(0.0)  # degrees about Z, 0 along +Y, counter-clockwise from above
    pitch = Column(0.0)  # degrees, up is positive
    roll = Column(0.0)  # degrees about the forward axis
    scale = VectorColumn[Vec3]((1.0, 1.0, 1.0))


class TransformBatch:
    """Makes many transforms again and again, for far less than one at a time. `fields` are each one's."""

    def __init__(self, fields: Sequence[Mapping[str, object]]) -> None:
        self._arrays = [np.array([each[name] for each in fields], np.float64) for name in Transform.columns]

    def make(self) -> list[Transform]:
        """Each is a view over its own row of one fresh copy of the arrays."""
        columns = zip(Transform.columns.values(), self._arrays, strict=True)
        cells = [column.cells(array.copy()) for column, array in columns]
        made = [object.__new__(Transform) for _ in range(len(self._arrays[0]))]
        for row, each in enumerate(made):
            each._cells, each._row, each._watcher, each._is_in_table = cells, row, None, False
        return made


def affine_of(transform: Transform) -> Affine:
    (x, y, z), (a, b, c) = transform.position, transform.scale
    yaw, pitch, roll = transform.yaw, transform.pitch, transform.roll
    if not (pitch or roll):
        cy, sy = cos(yaw := math.radians(yaw)), sin(yaw)
        affine = cy * a, 0.0 - sy * b, 0.0, x, sy * a, cy * b, 0.0, y, 0.0, 0.0, c, z
        return IDENTITY if affine == IDENTITY else affine
    yaw, pitch, roll = math.radians(yaw), math.radians(pitch), math.radians(roll)
    cy, cp, cr, sy, sp, sr = cos(yaw), cos(pitch), cos(roll), sin(yaw), sin(pitch), sin(roll)
    return (
        (cy * cr - sy * sp * sr) * a, -sy * cp * b, (cy * sr + sy * sp * cr) * c, x,
        (sy * cr + cy * sp * sr) * a, cy * cp * b, (sy * sr - cy * sp * cr) * c, y,
        -cp * sr * a, sp * b, cp * cr * c, z,
    )  # fmt: skip


def matrix_of(transform: Transform) -> Floats:
    return matrix_from(affine_of(transform))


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
    return Transform(matrix[:3, 3], *angles_of(turn), np.array(scale))


def angles_of(turn: list[list[float]]) -> Vec3:
    """The yaw, pitch and roll of a 3x3 matrix that only turns."""
    level = math.hypot(turn[0][1], turn[1][1])
    if level > 1e-9:
        yaw, roll = math.atan2(-turn[0][1], turn[1][1]), math.atan2(-turn[2][0], turn[2][2])
    else:  # facing straight up or down, where yaw and roll are one turn
        yaw, roll = math.atan2(turn[1][0], turn[0][0]), 0.0
    return math.degrees(yaw), math.degrees(math.atan2(turn[2][1], level)), math.degrees(roll)
