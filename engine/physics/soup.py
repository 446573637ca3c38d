"""Many parts' triangles as one mesh, which is what both ray libraries trace fastest."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from defilade.engine.affine import Placement, is_mirror, placed_points
from defilade.engine.importing.model import Part
from defilade.engine.physics.hits import Singles
from defilade.engine.physics.pose import Pose

__all__ = ["PlacedPart", "Soup"]

PlacedPart: TypeAlias = tuple[int, Pose, Placement]  # a part's index; it is posed, and then placed


@dataclass(frozen=True, slots=True)
class Soup:
    vertices: Singles
    faces: NDArray[np.int32]
    part_of: NDArray[np.int32]  # one a face

    @classmethod
    def of(cls, parts: Sequence[Part], placements: Iterable[PlacedPart]) -> "Soup":
        vertices, faces, owners, first = [], [], [], 0
        for index, pose, placement in placements:
            part = parts[index]
            if part.faces.min() < 0 or part.faces.max() >= len(part.vertices):
                raise ValueError(f"Part {index} has a face that names a vertex it does not have.")
            vertices.append(placed_points(placement, pose.of_points(part.vertices)).astype(np.float32))
            wound = part.faces[:, ::-1] if is_mirror(placement) else part.faces
            faces.append(wound.astype(np.int32, order="C") + np.int32(first))
            owners.append(np.full(len(part.faces), index, np.int32))
            first += len(part.vertices)
        return cls(np.concatenate(vertices), np.concatenate(faces), np.concatenate(owners))
