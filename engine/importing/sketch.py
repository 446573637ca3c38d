"""Levels built from boxes in code, for tests and examples."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from defilade.engine.arrays import Floats
from defilade.engine.errors import InputError
from defilade.engine.importing.assembly import assemble
from defilade.engine.importing.gltf.reader import read_gltf
from defilade.engine.importing.gltf.writer import GlbNode, encode_glb, write_glb
from defilade.engine.importing.model import ImportedScene
from defilade.engine.importing.placing import unit_box
from defilade.engine.triangles import face_normals

_FLOOR_THICKNESS = 0.5  # metres
_FLOOR_COLOUR = (0.3, 0.32, 0.3, 1.0)
_BOX_COLOUR = (0.55, 0.5, 0.42, 1.0)
_RISER = 0.2  # metres


class Sketch:
    """A level under construction. Names and keyword properties follow the same markup rules as a file's.

    `at` is the middle of a shape's underside, `size` is its (x, y, z) before `yaw` turns it.
    """

    def __init__(self, name: str = "sketch") -> None:
        self.name = name
        self._nodes: list[GlbNode] = []

    def floor(
        self,
        width: float,
        depth: float,
        at: Sequence[float] = (0, 0, 0),
        name: str = "Floor",
        **properties: Any,
    ) -> Self:
        """Add a slab whose top is centred on `at`."""
        slab = _block(name, (width, depth, _FLOOR_THICKNESS)) - (0, 0, _FLOOR_THICKNESS)
        return self._add(name, at, 0, [slab], properties, _FLOOR_COLOUR)

    def box(
        self, name: str, at: Sequence[float], size: Sequence[float], yaw: float = 0, **properties: Any
    ) -> Self:
        return self._add(name, at, yaw, [_block(name, size)], properties)

    def ramp(
        self, name: str, at: Sequence[float], size: Sequence[float], yaw: float = 0, **properties: Any
    ) -> Self:
        """Add a wedge that rises along +Y, before `yaw`."""
        corners = _block(name, size)
        corners[corners[:, 1] < 0, 2] = 0
        return self._add(name, at, yaw, [corners], properties)

    def stairs(
        self,
        name: str,
        at: Sequence[float],
        size: Sequence[float],
        yaw: float = 0,
        steps: int | None = None,
        **properties: Any,
    ) -> Self:
        """Add steps that rise along +Y, before `yaw`; each is about 0.2 m high unless `steps` is given."""
        width, run, rise = np.ptp(_block(name, size), axis=0)
        count = max(1, round(rise / _RISER) if steps is None else steps)
        treads = [
            _block(name, (width, run / count, rise * (i + 1) / count))
            + np.array([0, run * ((i + 0.5) / count - 0.5), 0])
            for i in range(count)
        ]
        return self._add(name, at, yaw, treads, properties)

    def marker(self, name: str, at: Sequence[float], yaw: float = 0, **properties: Any) -> Self:
        """Add an Empty: a marker if its name or properties say so, and otherwise a named place."""
        self._nodes.append(GlbNode(name, position=_point(name, at), yaw=yaw, properties=properties))
        return self

    def scene(self) -> ImportedScene:
        """The level, exactly as importing its saved file would give it."""
        return assemble(read_gltf(encode_glb(self._nodes), Path()), self.name)

    def save(self, path: Path | str) -> Path:
        write_glb(path, self._nodes)
        return Path(path)

    def _add(
        self,
        name: str,
        at: Sequence[float],
        yaw: float,
        blocks: list[Floats],
        properties: dict[str, Any],
        colour: tuple[float, float, float, float] = _BOX_COLOUR,
    ) -> Self:
        vertices, sides = np.concatenate(blocks), unit_box().faces
        faces = np.concatenate([sides + i * len(block) for i, block in enumerate(blocks)])
        faces = faces[face_normals(vertices[faces]).any(axis=1)]  # a wedge has collapsed sides
        self._nodes.append(GlbNode(name, vertices, faces, _point(name, at), yaw, colour, properties))
        return self


def _block(name: str, size: Sequence[float]) -> Floats:
    if len(size) != 3 or not all(length > 0 for length in size):
        raise InputError(f'"{name}" has the size {tuple(size)}. Give three lengths above 0.')
    corners: Floats = (unit_box().vertices + np.array([0, 0, 1])) * np.array(size) / 2
    return corners


def _point(name: str, at: Sequence[float]) -> tuple[float, float, float]:
    if len(at) not in (2, 3):
        raise InputError(f'"{name}" is at {tuple(at)}. Give (x, y, z), or (x, y) for a height of 0.')
    return float(at[0]), float(at[1]), float(at[2]) if len(at) == 3 else 0.0
