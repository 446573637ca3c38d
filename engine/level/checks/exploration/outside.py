"""What counts as outside the level."""

import numpy as np

from defilade.engine.arrays import Flags, Floats
from defilade.engine.level.checks.territory import Territory
from defilade.engine.level.extent import find_extent
from defilade.engine.level.outline import Outline
from defilade.engine.navigation.links.flight import UP
from defilade.engine.physics import Layer

_SURROUNDED = 0.9  # share of the play area within an island's outline that makes it the land round the level
_DEEPEST_HOLLOW = 3.0  # metres below all of the navmesh
_ROOM = 25.0  # metres within which a ceiling or a wall is looked for
_MARGIN = 0.01  # metres


class Outside:
    """All that is beyond the `bounds` marker or the crop, and ground out of play that spans the play area.

    Such ground is the land round the level, the top of its boundary wall, or its roof, if it is in the open.
    """

    def __init__(self, territory: Territory, in_play: Flags) -> None:
        """`in_play` has a flag for each island."""
        self._territory = territory
        level, polygons = territory.level, territory.ground.polygons
        bounds, _ = find_extent(level.imported, level.settings)
        self._box = None if bounds is None else np.array(bounds)
        # Below this height there is nothing left to land on but a sea, or other ground that was not baked.
        self.abyss = float(polygons.corners[:, :, 2].min()) - _DEEPEST_HOLLOW
        played = level.navmesh.polygons
        self.outline = Outline(played.corners).length  # metres round the play area
        self.islands: Flags = np.zeros(len(in_play), np.bool_)
        low, high = np.full((len(in_play), 2), np.inf), np.full((len(in_play), 2), -np.inf)
        np.minimum.at(low, polygons.island, polygons.corners[:, :, :2].min(axis=1))
        np.maximum.at(high, polygons.island, polygons.corners[:, :, :2].max(axis=1))
        wanted = _SURROUNDED * played.size.sum()
        for island in np.flatnonzero(~in_play & ((high - low).prod(axis=1) > wanted / 2)).tolist():
            within = Outline(polygons.corners[polygons.island == island]).holds(played.centre)
            self.islands[island] = played.size[within].sum() > wanted and _is_in_the_open(territory, island)

    def beyond_bounds(self, points: Floats) -> Flags:
        """Whether each point is on ground beyond the box, and not just leaning over the edge of the world."""
        if self._box is None:
            return np.zeros(len(points), np.bool_)
        beyond: Flags = ((points < self._box[0] - _MARGIN) | (points > self._box[1] + _MARGIN)).any(axis=1)
        rise = UP * self._territory.rise
        beyond[beyond] = self._territory.physics.blocked(
            points[beyond] + rise, points[beyond] - rise, Layer.MOVEMENT
        )
        return beyond


def _is_in_the_open(territory: Territory, island: int) -> bool:
    """Another storey has a ceiling, and a gallery is raised and has a wall behind it."""
    polygons, played = territory.ground.polygons, territory.level.navmesh.polygons
    own = polygons.island == island
    heads = polygons.centre[own] + UP * territory.body.height
    middle = np.average(played.centre, axis=0, weights=played.size)
    away = (heads - middle) * (1, 1, 0)
    away /= np.maximum(np.linalg.norm(away, axis=1, keepdims=True), _MARGIN)
    roofed, walled = (
        territory.physics.blocked(heads, heads + way * _ROOM, Layer.MOVEMENT) for way in (UP, away)
    )
    is_raised = polygons.centre[own, 2] > middle[2] + territory.rise
    return bool(np.average(roofed | (walled & is_raised), weights=polygons.size[own] + _MARGIN) < 0.5)
