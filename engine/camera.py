"""The node that a viewer looks through, as in a cutscene."""

from dataclasses import dataclass, field
from typing import Annotated

from defilade.engine.limits import Limits
from defilade.engine.plain_data import saved_as
from defilade.engine.settings import NOT_A_SETTING
from defilade.engine.world import World

FIELDS_OF_VIEW = (1.0, 179.0)  # degrees


@saved_as("Camera3D")
@dataclass(slots=True)
class Camera3D:
    """Looks along its node's +Y, with +Z up. Making one current ends the turn of any other."""

    current: bool = False
    fov: Annotated[float, Limits(*FIELDS_OF_VIEW)] = 75.0  # degrees, top to bottom
    was_current: bool = field(default=False, repr=False, metadata=NOT_A_SETTING)  # when the last tick ended


def current_camera(world: World) -> int | None:
    """The entity whose camera was made current last."""
    current = [(camera.was_current, entity) for entity, camera in world.query(Camera3D) if camera.current]
    return min(current)[1] if current else None


def switch_cameras(world: World) -> None:
    if cameras := world.query(Camera3D):
        chosen = current_camera(world)
        for entity, camera in cameras:
            camera.current = camera.was_current = entity == chosen
