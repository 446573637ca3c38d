"""The one way to move a body or fire a weapon, for bots and players alike."""

from defilade.engine.columns import Column, ColumnComponent, VectorColumn


class Controls(ColumnComponent):
    __slots__ = ()
    move = VectorColumn[tuple[float, float]]((0.0, 0.0))  # world X and Y, as a share of the run speed
    look = VectorColumn[tuple[float, float]]((0.0, 0.0))  # yaw and pitch, degrees
    fire = Column(False)
    crouch = Column(False)
    jump = Column(False)
    use = Column(False)  # held to pick up ammunition or defuse
    reload = Column(False)  # cleared once acted on
    throw = Column(0.0)  # a grenade along `look`, as a share of the hardest throw; cleared once acted on


class Restraints(ColumnComponent):
    """Freezes parts of a bot, for tests and experiments."""

    __slots__ = ()
    movement = Column(False)
    aim = Column(False)
    trigger = Column(False)
    mind = Column(False)  # no brain runs, so a script can give the bot its orders
