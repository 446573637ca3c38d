"""A bot's claim on a piece of cover. It is stored here and nowhere else."""

from defilade.components.times import NEVER
from defilade.engine.arrays import Vec3
from defilade.engine.columns import Column, ColumnComponent, VectorColumn
from defilade.engine.plain_data import saved_as

NO_SPOT = -1


@saved_as("CoverClaim")
class CoverClaim(ColumnComponent):
    __slots__ = ()
    spot = Column(NO_SPOT)  # a cover spot's id; for cover found by sight, their count plus a cell's id
    position = VectorColumn[Vec3]((0.0, 0.0, 0.0))  # where to hide
    fire_from = VectorColumn[Vec3]((0.0, 0.0, 0.0))  # where to stand to shoot
    threat = VectorColumn[Vec3]((0.0, 0.0, 0.0))  # where the main enemy's eyes are believed to be
    weight = Column(0.0)  # how safe the bot takes it to be, 0 to 1
    arrived = Column(False)
    peeking = Column(False)
    hidden = Column(False)  # arrived, and out of the threat's sight
    in_view = Column(False)  # nothing wholly hides the spot from the threat; a fence may still screen it
    has_shot = Column(False)  # `fire_from` has a line to the threat
    claimed_at = Column(NEVER)
    used_at = Column(NEVER)  # a claim that a think does not use is released
    threatened_at = Column(NEVER)  # when the bot last saw an enemy or was shot at
    changed_at = Column(NEVER)  # when the present peek or spell of hiding began
    change_at = Column(NEVER)  # and when it should end
    next_search = Column(NEVER)
    next_review = Column(NEVER)  # when to look for better cover
    kneeling = Column(False)  # the present peek is made crouching, round the side
