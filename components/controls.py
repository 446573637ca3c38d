"""The one way to move a body or fire a weapon, for bots and players alike."""

from defilade.engine.columns import Column, ColumnComponent, VectorColumn
from defilade.engine.plain_data import saved_as

NO_CHANGE = -1


@saved_as("Controls")
class Controls(ColumnComponent, finite=True):
    __slots__ = ()
    move = VectorColumn[tuple[float, float]]((0.0, 0.0))  # world X and Y, as a share of the run speed
    look = VectorColumn[tuple[float, float]]((0.0, 0.0))  # yaw and pitch, degrees
    fire = Column(False)
    crouch = Column(False)
    jump = Column(False)
    use = Column(False)  # pressed at a door or a pane; held to pick up ammunition or defuse
    reload = Column(False)  # cleared once acted on
    throw = Column(0.0)  # a grenade along `look`, as a share of the hardest throw; cleared once acted on
    weapon = Column(NO_CHANGE)  # draw the inventory's weapon of this index; cleared once acted on
    throwable = Column(NO_CHANGE)  # ready the inventory's throwable of this index; cleared once acted on
    drop = Column(False)  # put the bomb down; cleared once acted on
    actions = Column(0)  # a bit for each of the match's own actions; cleared once acted on
    sights = Column(False)  # aim down the weapon's sights; it changes the view, and no rule


@saved_as("Restraints")
class Restraints(ColumnComponent):
    """Freezes parts of a bot, for tests and experiments."""

    __slots__ = ()
    movement = Column(False)
    aim = Column(False)
    trigger = Column(False)
    mind = Column(False)  # no brain runs, so a script can give the bot its orders
