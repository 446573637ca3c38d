"""Joins to the play area what a player gets to only by a jump that is aimed, such as the top of a pillar."""

import numpy as np

from defilade.engine.arrays import Flags
from defilade.engine.body_shape import BodyShape
from defilade.engine.level.islands import Islands
from defilade.engine.level.play_area import amid
from defilade.engine.navigation import Links
from defilade.engine.navigation.links.aimed import Rims
from defilade.engine.navigation.links.ends import is_buried
from defilade.engine.physics import Physics

__all__ = ["links_to_outliers"]

MOST_HOPS = 6  # aimed jumps in a row


def links_to_outliers(islands: Islands, kept: Flags, physics: Physics, body: BodyShape) -> Links:
    """Only ground amid the play area is tried, so that none of these leads out of the level."""
    mesh, found = islands.mesh, list[Links]()
    others = amid(islands, kept) & ~kept
    _, samples = np.unique(islands.of_polygon, return_index=True)
    others[others] = ~is_buried(mesh.polygons.centre[samples[others]], physics)
    if not others.any():
        return Links.joined()
    rims, tried = Rims(mesh, kept | others, physics, body), np.zeros(len(islands), np.bool_)
    for _ in range(MOST_HOPS):
        reached, leads_back = (
            islands.reached_from_any(kept, kept | others, backwards=way) for way in (False, True)
        )
        fresh = reached & ~tried
        if not fresh.any():
            break
        tried |= fresh
        onward = rims.jumps(fresh[rims.island], ~reached[rims.island])
        back = rims.jumps((fresh & ~leads_back)[rims.island], leads_back[rims.island])
        found.append(Links.joined([onward, back]))
        islands = islands.with_more(found[-1])
    return Links.joined(found)
