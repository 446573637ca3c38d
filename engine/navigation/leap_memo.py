"""What the search for jumps and drops found in each tile, kept so that an edit is searched only nearby."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from defilade.engine.arrays import Floats, Ints
from defilade.engine.importing.model import Part
from defilade.engine.navigation.tiles import Grid, Place, Tiles

__all__ = ["UNTESTED", "LeapMemo", "LinkCandidates", "lasting_ids", "surroundings"]

UNTESTED = -1
BLOCK = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]  # no link goes beyond the next tile


class LinkCandidates(NamedTuple):
    """The links that might leave one tile."""

    start: Floats
    end: Floats
    kind: Ints
    room: NDArray[np.int8]  # 1 if a body fits along it, 0 if not, or UNTESTED
    under: Ints  # (n, 2): the `lasting_ids` of the polygons at its start and its end


LeapMemo = Mapping[bytes, LinkCandidates]  # by the digest of the tile's surroundings


def lasting_ids(tiles: Tiles) -> Ints:
    """A rising number for each polygon, which an edit to other tiles leaves as it is."""
    (x0, y0, _, rows), counts = tiles.grid, [tile.polygon_count for tile in tiles.in_order()]
    slots = np.array([(x - x0) * rows + y - y0 for x, y in tiles.places()], np.int64)
    shifts = np.repeat((slots << 32) - (np.cumsum(counts) - counts), counts)
    return np.asarray(shifts + np.arange(len(shifts)))


def surroundings(tiles: Tiles, parts: Sequence[Part], cropped: bool) -> list[bytes | None]:
    """For each tile in order, a digest of all that its candidates depend on; None if that is not known."""
    # Tiles do not tell solid ground from ground that is only for navigation, but rays do.
    shared = hashlib.sha256(repr(tiles.grid).encode())
    for part in parts:
        if part.surface.navigation_only:
            shared.update(part.vertices[part.faces].tobytes())
    digests: list[bytes | None] = []
    for x, y in tiles.places():
        digest = shared.copy()
        for dx, dy in BLOCK:
            digest.update(tiles.baked.get((x + dx, y + dy), (b"none",))[0])
        digests.append(None if cropped and _on_rim((x, y), tiles.grid) else digest.digest())
    return digests


def _on_rim(place: Place, grid: Grid) -> bool:
    x, y, columns, rows = grid
    return place[0] in (x, x + columns - 1) or place[1] in (y, y + rows - 1)
