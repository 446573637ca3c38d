"""Steering and moving many bodies at once."""

from defilade.engine.navigation.crowd.bodies import MOST_WAYPOINTS, ROUTE_DTYPE, Bodies, Progress, Using
from defilade.engine.navigation.crowd.crowd import Crowd

__all__ = ["MOST_WAYPOINTS", "ROUTE_DTYPE", "Bodies", "Crowd", "Progress", "Using"]
