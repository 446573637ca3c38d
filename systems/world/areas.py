"""Finds the bodies in each area, and says who has come and gone."""

import numpy as np

from defilade.components import Area, Body, Health, Transform
from defilade.engine.affine import Affine, matrix_from
from defilade.engine.arrays import Flags, Floats
from defilade.engine.world import World
from defilade.systems.signals import BodyEntered, BodyExited
from defilade.systems.world.stage import Stage

_FLAT = 1e-12  # the determinant under which a node's frame has no volume


class AreaFrames:
    """A service that takes the world into each area's frame. What it remembers only saves time."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._frames: list[Affine] = []
        self._inverses: Floats = np.zeros((0, 4, 4))

    def inverses(self) -> Floats:
        """One matrix for each area, in order of id. That of a node with a scale of 0 is not a number."""
        frames = [self._stage.tree.standing(entity)[0] for entity, _ in self._stage.world.query(Area)]
        if frames != self._frames:
            matrices = np.array([matrix_from(frame) for frame in frames])
            has_volume = np.abs(np.linalg.det(matrices)) > _FLAT
            self._frames, self._inverses = frames, np.full(matrices.shape, np.nan)
            self._inverses[has_volume] = np.linalg.inv(matrices[has_volume])
        return self._inverses


def watch_areas(world: World) -> None:
    areas = world.query(Area)
    if not areas:
        return
    stage = world.service(Stage)
    touching = _touching(stage, world.service(AreaFrames).inverses(), [area for _, area in areas])
    used = set(touching.nonzero()[0].tolist())
    for index, (entity, area) in enumerate(areas):
        inside = tuple(stage.table.ids[touching[index]].tolist()) if index in used and area.monitoring else ()
        if entity in inside:
            inside = tuple(body for body in inside if body != entity)
        if inside != area.bodies:
            path = stage.path_of(entity)
            for body in sorted(set(area.bodies).difference(inside)):
                world.emit(BodyExited(body, path, entity))
            for body in sorted(set(inside).difference(area.bodies)):
                world.emit(BodyEntered(body, path, entity))
            area.bodies = inside


def _touching(stage: Stage, inverses: Floats, areas: list[Area]) -> Flags:
    """By area and row: whether the line from a body's feet to its crown comes within its radius of it."""
    table = stage.table
    sizes = np.array([(shape.radius, shape.eye_depth) for shape in stage.settings.bodies.values()])
    radius, above_eyes = sizes[table[Body.shape]].T
    boxes = np.array([(area.centre, area.size) for area in areas], np.float64)[..., None]
    feet = inverses[:, :3, :3] @ table[Transform.position].T + inverses[:, :3, 3:] - boxes[:, 0]
    half = np.abs(boxes[:, 1]) / 2 + np.hypot(inverses[:, :3, :1], inverses[:, :3, 1:2]) * radius
    # The heights above the feet between which the line is within each pair of the box's faces.
    up = np.where(np.abs(inverses[:, :3, 2:3]) < _FLAT, _FLAT, inverses[:, :3, 2:3])
    middle, reach = -feet / up, half / np.abs(up)
    lowest = np.maximum((middle - reach).max(axis=1), 0.0)
    highest = np.minimum((middle + reach).min(axis=1), table[Body.eye_height] + above_eyes)
    return np.asarray((lowest <= highest) & table[Health.alive])
