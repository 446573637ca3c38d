"""Links that a level's author drew. They are taken at their word: a ladder, a window, a long leap."""

import math
from collections.abc import Sequence

import numpy as np

from defilade.engine.errors import Problem
from defilade.engine.importing.model import Marker
from defilade.engine.navigation.ground import LONGEST_LINK
from defilade.engine.navigation.mesh import NavMesh
from defilade.engine.navigation.polygons import LinkKind, Links

__all__ = ["marked_links"]

END_REACH = 1.5  # metres, across and up or down, from a link's end to the ground that it joins


def marked_links(mesh: NavMesh, markers: Sequence[Marker]) -> tuple[Links, list[Problem]]:
    pairs, problems = [], []
    longest = mesh.tiles.voxels.tile_size
    for marker in markers:
        if marker.kind != "link" or len(marker.points) < 2:
            continue
        start, end = (mesh.nearest(marker.points[i], END_REACH, END_REACH) for i in (0, -1))
        if start is None or end is None:
            fault = f"has an end over {END_REACH:g} m from any walkable ground. Move both ends onto floors."
        elif math.dist(start[:2], end[:2]) > longest:
            fault = f"is too long. Shorten it to {LONGEST_LINK:g} m across, or less."
        else:
            pairs += [(start, end)] if marker.options.get("one_way") else [(start, end), (end, start)]
            continue
        problems.append(Problem("warning", f'The link "{marker.path}" {fault}', marker.path, marker.position))
    ends = np.array(pairs, np.float64).reshape(-1, 2, 3)
    return Links(ends[:, 0], ends[:, 1], np.full(len(ends), LinkKind.MARKED, np.int64)), problems
