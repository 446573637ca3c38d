"""What a bot can sense, and what others can sense of it."""

import numpy as np

from defilade.components.times import NEVER, NOBODY
from defilade.engine.arrays import Vec3
from defilade.engine.columns import ArrayColumn, Column, ColumnComponent, VectorColumn
from defilade.engine.plain_data import saved_as

NEAREST_TEAMMATES = 7


@saved_as("Vision")
class Vision(ColumnComponent, finite=True):
    __slots__ = ()
    range = Column(60.0)  # metres
    field_of_view = Column(110.0)  # degrees, edge to edge
    reaction_time = Column(0.3)  # seconds from first sight to acting on it
    blind_until = Column(NEVER)  # after a flash


@saved_as("Hearing")
class Hearing(ColumnComponent, finite=True):
    __slots__ = ()
    keenness = Column(1.0)  # multiplies the distance at which a sound is heard; 0 is deaf
    heard_at = Column(NEVER)


@saved_as("Noise")
class Noise(ColumnComponent, finite=True):
    """The loudest sound that the body has made lately."""

    __slots__ = ()
    reach = Column(0.0)  # metres, in the open
    made_at = Column(NEVER)
    position = VectorColumn[Vec3]((0.0, 0.0, 0.0))


@saved_as("Nerves")
class Nerves(ColumnComponent, finite=True):
    __slots__ = ()
    suppression = Column(0.0)  # 0 calm to 1 pinned down; near misses raise it
    shot_at = Column(NEVER)  # when a bullet last hit or came close


@saved_as("Company")
class Company(ColumnComponent):
    __slots__ = ()
    nearest = ArrayColumn(np.full(NEAREST_TEAMMATES, NOBODY))  # teammates' ids, nearest first
