"""Where a bot wants to walk. Steering turns it into `Controls`."""

import numpy as np

from defilade.engine.arrays import Vec3
from defilade.engine.columns import ArrayColumn, Column, ColumnComponent, DerivedColumn, VectorColumn
from defilade.engine.navigation.crowd import ROUTE_DTYPE
from defilade.engine.plain_data import saved_as


@saved_as("Steering")
class Steering(ColumnComponent, finite=True):
    """An entity that has it has legs."""

    __slots__ = ()
    active = Column(True)  # false while something else writes move, jump and crouch
    goal = VectorColumn[Vec3]((0.0, 0.0, 0.0))
    wished_pace = Column(1.0)  # a share of the run speed
    pace = Column(1.0)  # the same, or 0 while the bot stands to shoot
    crouch = Column(False)
    costs = DerivedColumn(0, "Set Soldier.kind")  # whose area costs apply: an index into the settings' kinds
    progress = Column(0)  # an engine.navigation.crowd.Progress
    remaining = Column(0.0)  # metres of path
    ahead = VectorColumn[Vec3]((0.0, 0.0, 0.0))  # a little way along the path
    noticed = ArrayColumn(np.full((2, 3), np.nan))  # where enemies to walk round were seen
    route = ArrayColumn(np.zeros((), ROUTE_DTYPE))
    veer = Column(0.0)  # degrees to the left of its path that the bot heads, to keep a line of its own
