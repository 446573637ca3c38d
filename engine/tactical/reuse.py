"""Keeps a bake's answers about single places, so that an edited level is asked about only near the edits."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from defilade.engine.arrays import Flags, Floats, Ints, box_round
from defilade.engine.importing.model import Part
from defilade.engine.navigation import NavMesh
from defilade.engine.physics import Physics
from defilade.engine.physics.pose import AS_BUILT
from defilade.engine.tactical.batches import find, fingerprints

__all__ = ["Answers", "Reuse", "reuse_after_edit"]

Columns: TypeAlias = tuple[NDArray[Any], ...]
MOST_EDITS = 200  # changed meshes and tiles; past this, little is left to reuse
SLACK = 0.1  # metres round each of them
NO_BOXES = np.zeros((0, 2, 3))


class _Table(NamedTuple):
    questions: Ints  # the fingerprint of each row's inputs
    columns: Columns


Answers: TypeAlias = Mapping[str, _Table]


class Reuse:
    """`meshes` and `ground` are boxes, (n, 2, 3), round all that has changed since the `earlier` answers."""

    def __init__(
        self, earlier: Answers | None = None, meshes: Floats = NO_BOXES, ground: Floats = NO_BOXES
    ) -> None:
        self._earlier, self.meshes, self._ground = earlier or {}, meshes, ground
        self.answers: dict[str, _Table] = {}

    def near_edits(self, places: Floats, *, rays: float | Floats = 0.0, walks: float = 0.0) -> Flags:
        """Whether rays, or navmesh queries, that go so many metres across may meet something that changed."""
        near = np.zeros(len(places), np.bool_)
        for boxes, reach in ((self.meshes, rays), (self._ground, walks)):
            for (west, south, _), (east, north, _) in boxes.tolist():
                x, y = places[:, 0], places[:, 1]
                near |= (
                    (x >= west - reach) & (x <= east + reach) & (y >= south - reach) & (y <= north + reach)
                )
        return near

    def rows(self, name: str, ask: Callable[..., Columns], inputs: Columns, stale: Flags) -> Columns:
        """`ask(*inputs)`, each of whose rows must depend only on that row of the inputs and on the level.

        It is asked only about rows that are new or `stale`. Treat what it returns as read-only.
        """
        questions, earlier = fingerprints(np.column_stack(inputs)), self._earlier.get(name)
        if earlier is None or not len(earlier.questions):
            columns = ask(*inputs)
        else:
            order = np.argsort(earlier.questions)
            found = find(earlier.questions[order], questions)
            columns = tuple(column.take(order[found], axis=0) for column in earlier.columns)
            if len(asked := (stale | (found < 0)).nonzero()[0]):
                for column, fresh in zip(columns, ask(*(each[asked] for each in inputs)), strict=True):
                    column[asked] = fresh
        self.answers[name] = _Table(questions, columns)
        return columns


def reuse_after_edit(
    earlier: Answers, old_navmesh: NavMesh, old_physics: Physics, navmesh: NavMesh, physics: Physics
) -> Reuse:
    tiles, size = navmesh.tiles, navmesh.tiles.voxels.tile_size
    if not earlier or (tiles.grid, size) != (old_navmesh.tiles.grid, old_navmesh.tiles.voxels.tile_size):
        return Reuse()
    old, new = _by_content(old_physics), _by_content(physics)
    parts = dict(old + new)
    counts = Counter(content for content, _ in old)
    counts.subtract(content for content, _ in new)
    meshes = [box_round(parts[content].vertices) for content, count in counts.items() if count]
    places = navmesh.places_unlike(old_navmesh)
    if len(meshes) + len(places) > MOST_EDITS:
        return Reuse()
    ground = np.array([((x, y, 0), (x + 1, y + 1, 0)) for x, y in places]) * size + tiles.voxels.shift
    margin = np.array([[-SLACK], [SLACK]])
    return Reuse(earlier, *(np.reshape(boxes, (-1, 2, 3)) + margin for boxes in (meshes, ground)))


def _by_content(physics: Physics) -> list[tuple[object, Part]]:
    """The parts that are in the bake, each with all that a ray can tell of it."""
    present = (part for part in physics.parts if len(part.faces) and physics.poses.get(part.node, AS_BUILT))
    return [((part.surface, part.vertices.tobytes(), part.faces.tobytes()), part) for part in present]
