"""Rays in bulk, through Embree."""

from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from defilade.engine.arrays import Flags
from defilade.engine.physics.hits import Hits, Singles
from defilade.engine.physics.soup import Soup

__all__ = ["EmbreeMesh", "embree_is_installed"]


def embree_is_installed() -> bool:
    """There is no wheel for Linux on Arm."""
    return find_spec("embreex") is not None


@cache
def _device() -> Any:
    from embreex.rtcore import EmbreeDevice

    return EmbreeDevice()


class EmbreeMesh:
    """Rays are left unnormalised and end at 1, so that a distance is already a fraction."""

    def __init__(self, soup: Soup) -> None:
        from embreex.mesh_construction import TriangleMesh
        from embreex.rtcore_scene import EmbreeScene

        # Without `robust`, rays slip between triangles that share an edge.
        self._scene = EmbreeScene(_device(), robust=True)
        TriangleMesh(self._scene, soup.vertices, soup.faces)
        self._part_of = np.append(soup.part_of, -1).astype(np.int64)  # a miss is triangle -1

    def blocked(self, starts: Singles, spans: Singles) -> Flags:
        found: Flags = self._scene.run(starts, spans, 1.0, "OCCLUDED") >= 0
        return found

    def cast(self, starts: Singles, spans: Singles) -> Hits:
        found = self._scene.run(starts, spans, 1.0, "INTERSECT", True)
        return Hits(found["tfar"].astype(np.float64), self._part_of[found["primID"]], found["Ng"], spans)
