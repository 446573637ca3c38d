"""What can be known of a map: cells, visibility, cover spots, regions and routes."""

from defilade.engine.tactical.accuracy import VisibilityError, visibility_error
from defilade.engine.tactical.bake import build_tactical
from defilade.engine.tactical.cover import CoverSpots, FireSide
from defilade.engine.tactical.regions import Choke, Region
from defilade.engine.tactical.routes import Route
from defilade.engine.tactical.settings import TacticalSettings
from defilade.engine.tactical.tactical_map import TacticalMap
from defilade.engine.tactical.visibility import Visibility

__all__ = [
    "Choke",
    "CoverSpots",
    "FireSide",
    "Region",
    "Route",
    "TacticalMap",
    "TacticalSettings",
    "Visibility",
    "VisibilityError",
    "build_tactical",
    "visibility_error",
]
