"""Places to hide and to fire from, found from the level's geometry."""

from defilade.engine.tactical.cover.bake import find_cover
from defilade.engine.tactical.cover.probe import FireSide
from defilade.engine.tactical.cover.spots import CoverSpots

__all__ = ["CoverSpots", "FireSide", "find_cover"]
