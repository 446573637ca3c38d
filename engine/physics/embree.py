"""Rays in bulk, through Embree."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from typing import Any, TypeVar

import numpy as np

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.cores import usable_cores
from defilade.engine.physics.hits import Hits, Singles
from defilade.engine.physics.soup import Soup

__all__ = ["EmbreeMesh", "embree_is_installed"]

T = TypeVar("T")
RAYS_A_THREAD = 6000  # at least; a match's batches are smaller, and stay on its own core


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
        if len(starts) >= 2 * RAYS_A_THREAD:
            return np.concatenate(_shared_out(self._blocked, starts, spans))
        return self._blocked(starts, spans)

    def cast(self, starts: Singles, spans: Singles) -> Hits:
        if len(starts) >= 2 * RAYS_A_THREAD:
            fraction, part, across = map(
                np.concatenate, zip(*_shared_out(self._cast, starts, spans), strict=True)
            )
            return Hits(fraction, part, across, spans)
        return Hits(*self._cast(starts, spans), spans)

    def _blocked(self, starts: Singles, spans: Singles) -> Flags:
        found: Flags = self._scene.run(starts, spans, 1.0, "OCCLUDED") >= 0
        return found

    def _cast(self, starts: Singles, spans: Singles) -> tuple[Floats, Ints, Singles]:
        found = self._scene.run(starts, spans, 1.0, "INTERSECT", True)
        return found["tfar"].astype(np.float64), self._part_of[found["primID"]], found["Ng"]


def _shared_out(trace: Callable[[Singles, Singles], T], starts: Singles, spans: Singles) -> list[T]:
    """A bake's batches are traced on every core. The first ray goes alone, since it builds the scene."""
    threads = min(usable_cores(), len(starts) // RAYS_A_THREAD)
    first = trace(starts[:1], spans[:1])
    with ThreadPoolExecutor(threads) as pool:
        return [
            first,
            *pool.map(trace, np.array_split(starts[1:], threads), np.array_split(spans[1:], threads)),
        ]
