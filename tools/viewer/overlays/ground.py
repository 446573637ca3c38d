"""A level's cells as tiles that follow the floor."""

from functools import lru_cache

import numpy as np

from defilade.engine.arrays import Floats
from defilade.engine.level import Level
from defilade.tools.viewer.scene.shapes import lifted

_SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
_FILL = 0.92  # of a cell's side, which leaves a seam between tiles


@lru_cache(maxsize=1)
def cell_tiles(level: Level) -> Floats:
    """(cells, 4, 3)"""
    half = level.settings.tactical.cell_size / 2 * _FILL
    centres = level.tactical.positions[:, None]
    corners = centres + _SQUARE * half
    # Walking out to each corner stops at walls, where snapping would jump through thin ones.
    starts, ends = np.broadcast_to(centres, corners.shape).reshape(-1, 3), corners.reshape(-1, 3)
    reached = starts + (ends - starts) * np.maximum(level.navmesh.raycast_many(starts, ends), 0.5)[:, None]
    settled, found = level.navmesh.nearest_many(reached, half, 1.0)
    reached[:, 2] = np.where(found, settled[:, 2], reached[:, 2])
    return lifted(reached.reshape(-1, 4, 3), 0.08)
