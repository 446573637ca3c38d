"""A box that knows which bodies are in it."""

from dataclasses import dataclass, field

from defilade.engine.arrays import Vec3
from defilade.engine.plain_data import saved_as
from defilade.engine.settings import NOT_A_SETTING


@saved_as("Area")
@dataclass(slots=True)
class Area:
    """Emits `BodyEntered` and `BodyExited`. It is moved, turned and scaled with its node and its parents."""

    size: Vec3 = (2.0, 2.0, 2.0)  # metres, in its node's frame
    centre: Vec3 = (0.0, 0.0, 0.0)  # likewise
    monitoring: bool = True  # when off, it holds nobody
    bodies: tuple[int, ...] = field(default=(), metadata=NOT_A_SETTING)  # the living that touch it, by id
