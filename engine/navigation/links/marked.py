"""Links that a level's author drew. They are not tested for clearance."""

import math
from collections.abc import Sequence

from defilade.engine.errors import Problem
from defilade.engine.importing.model import Marker
from defilade.engine.navigation.links.ends import ground_for
from defilade.engine.navigation.mesh import NavMesh
from defilade.engine.navigation.polygons import LinkKind, Links
from defilade.engine.physics import Physics

__all__ = ["LONGEST_LINK", "marked_links"]

LONGEST_LINK = 40.0  # metres across
END_REACH = 1.5  # metres, across and up or down, from a link's end to the ground that it joins


def marked_links(mesh: NavMesh, markers: Sequence[Marker], physics: Physics) -> tuple[Links, list[Problem]]:
    pairs, problems = [], []
    longest = mesh.tiles.voxels.tile_size
    for marker in markers:
        if marker.kind != "link" or len(marker.points) < 2:
            continue
        start, end = (ground_for(marker.points[i], END_REACH, mesh, physics) for i in (0, -1))
        if start is None or end is None:
            fault = f"has an end over {END_REACH:g} m from any walkable ground. Move both ends onto floors."
        elif math.dist(start[:2], end[:2]) > longest:
            fault = f"is too long. Shorten it to {LONGEST_LINK:g} m across, or less."
        else:
            pairs += [(start, end)] if marker.options.get("one_way") else [(start, end), (end, start)]
            continue
        problems.append(Problem("warning", f'The link "{marker.path}" {fault}', marker.path, marker.position))
    return Links.of(pairs, LinkKind.MARKED), problems
