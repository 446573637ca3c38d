"""An entity's size, stance and health."""

from defilade.components.times import NEVER
from defilade.engine.arrays import Vec3
from defilade.engine.columns import ChoiceColumn, Column, ColumnComponent, DerivedColumn, VectorColumn
from defilade.engine.plain_data import saved_as

USES = (None, "ladder", "vault", "lift")  # in the order of engine.navigation.crowd.Using


@saved_as("Body")
class Body(ColumnComponent, finite=True):
    """The mover writes it for a body that has legs."""

    __slots__ = ()
    shape = DerivedColumn(0, "Set Soldier.kind to a kind with that body")  # of the settings' bodies
    velocity = VectorColumn[Vec3]((0.0, 0.0, 0.0))  # m/s
    crouched = Column(False)
    airborne = Column(False)
    free = DerivedColumn(False, "Use match.take_over")  # a player's capsule, not tied to the navmesh
    eye_height = Column(1.65)  # metres above the feet, in the present stance
    using = ChoiceColumn[str | None](*USES)  # what holds it up, in place of the ground


@saved_as("Health")
class Health(ColumnComponent, finite=True):
    __slots__ = ()
    current = Column(100.0)
    maximum = Column(100.0)
    alive = Column(True)
    invulnerable = Column(False)  # for tests: hits are felt, but do no damage
    hurt_at = Column(NEVER)
    died_at = Column(NEVER)
