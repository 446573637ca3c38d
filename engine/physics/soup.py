"""Many parts' triangles as one mesh, which is what both ray libraries trace fastest."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from defilade.engine.importing.model import Part
from defilade.engine.physics.hits import Singles
from defilade.engine.physics.pose import Pose

__all__ = ["Placement", "Soup"]

Placement: TypeAlias = tuple[int, Pose]  # a part's index, and where it is


@dataclass(frozen=True, slots=True)
class Soup:
    vertices: Singles
    faces: NDArray[np.int32]
    part_of: NDArray[np.int32]  # one a face

    @classmethod
    def of(cls, parts: Sequence[Part], placements: Iterable[Placement]) -> "Soup":
        vertices, faces, owners, first = [], [], [], 0
        for index, pose in placements:
            part = parts[index]
            if part.faces.min() < 0 or part.faces.max() >= len(part.vertices):
                raise ValueError(f"Part {index} has a face that names a vertex it does not have.")
            vertices.append(pose.of_points(part.vertices).astype(np.float32))
            faces.append(part.faces.astype(np.int32) + np.int32(first))
            owners.append(np.full(len(part.faces), index, np.int32))
            first += len(part.vertices)
        return cls(np.concatenate(vertices), np.concatenate(faces), np.concatenate(owners))
