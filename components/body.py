"""A soldier's body, side and health."""

from typing import Literal, TypeAlias

from defilade.components.times import NEVER
from defilade.engine.arrays import Vec3
from defilade.engine.columns import Column, ColumnComponent, VectorColumn

TeamName: TypeAlias = Literal["red", "blue"]
TEAMS: tuple[TeamName, TeamName] = ("red", "blue")


class Team(ColumnComponent):
    __slots__ = ()
    index = Column(0)  # into TEAMS

    @property
    def name(self) -> TeamName:
        return TEAMS[self.index]


class Body(ColumnComponent):
    """Only the mover writes it."""

    __slots__ = ()
    shape = Column(0)  # an index into the settings' bodies
    velocity = VectorColumn[Vec3]((0.0, 0.0, 0.0))  # m/s
    crouched = Column(False)
    airborne = Column(False)
    free = Column(False)  # a player's capsule, which is not tied to the navmesh
    eye_height = Column(1.65)  # metres above the feet, in the present stance


class Health(ColumnComponent):
    __slots__ = ()
    current = Column(100.0)
    maximum = Column(100.0)
    alive = Column(True)
    invulnerable = Column(False)  # for tests: hits are felt, but do no damage
    hurt_at = Column(NEVER)
    died_at = Column(NEVER)
