"""Doors swing or slide as their components say, and lifts keep to their timetables."""

from dataclasses import dataclass, field

from defilade.components import Door
from defilade.engine.arrays import Vec3
from defilade.engine.importing.fixtures import Doorway
from defilade.engine.level import Level
from defilade.engine.physics.pose import Pose
from defilade.engine.plain_data import saved_as
from defilade.engine.scene_tree import Node
from defilade.engine.vectors import between
from defilade.engine.world import World
from defilade.systems.signals import DoorOpened, DoorShut
from defilade.systems.world.stage import Stage

_WIDE_OPEN = 90.0  # degrees
_BOARDING = 0.6  # seconds that a lift must have left at a stop for a body to step on
_STOREY = 1.5  # metres from a door's foot, up or down, within which a body is on its floor
_PAST_THE_JAMB = 2.0  # metres to the side of a doorway at which the line to a point beyond it may pass


@saved_as("Doors")
@dataclass(slots=True)
class Doors:
    entities: dict[int, int] = field(default_factory=dict)  # by node


def add_doors(stage: Stage, nodes: list[Node]) -> None:
    for doorway in stage.built.imported.fixtures.doors:
        stage.world.resource(Doors).entities[doorway.node] = nodes[doorway.node].entity
    restore_doors(stage)


def restore_doors(stage: Stage) -> None:
    for doorway in stage.built.imported.fixtures.doors:
        entity, built = (
            stage.world.resource(Doors).entities[doorway.node],
            Door(doorway.node, locked=doorway.locked),
        )
        if door := door_of(stage, doorway):
            door.open, door.locked, door.ajar, door.opening = False, built.locked, 0.0, False
        elif stage.world.exists(entity):
            stage.world.add(entity, built)


def door_of(stage: Stage, doorway: Doorway) -> Door | None:
    """None once its node has been freed."""
    return stage.world.try_get(stage.world.resource(Doors).entities[doorway.node], Door)


def foot_of(doorway: Doorway) -> Vec3:
    return doorway.leaf.at(0, 0, doorway.leaf.bottom)


def swing_doors(world: World) -> None:
    stage = world.service(Stage)
    for doorway in stage.built.imported.fixtures.doors:
        if (door := door_of(stage, doorway)) is None:
            continue
        door.open = door.open and not door.locked
        if door.open != door.opening:
            world.emit((DoorOpened if door.open else DoorShut)(door.used_by, doorway.path, foot_of(doorway)))
            door.opening, door.used_by = door.open, None
        if door.ajar != door.open:
            step = world.dt / stage.settings.traversal.door_time
            door.ajar = min(max(door.ajar + (step if door.open else -step), 0.0), 1.0)


def fixture_state(stage: Stage) -> tuple[dict[int, Pose | None], frozenset[int]]:
    """The pose of each door and lift that is not as built, and the nodes of the doors locked shut."""
    fixtures, locked = stage.built.imported.fixtures, []
    poses: dict[int, Pose | None] = {}
    for doorway in fixtures.doors:
        if (door := door_of(stage, doorway)) is None:
            poses[doorway.node] = None
        elif door.ajar and doorway.slide:
            poses[door.node] = Pose(between((0.0, 0.0, 0.0), doorway.slide, door.ajar), ready=door.ajar == 1)
        elif door.ajar:
            poses[door.node] = Pose(
                yaw=_WIDE_OPEN * door.swing * door.ajar, pivot=doorway.hinge, ready=door.ajar == 1
            )
        elif door.locked:
            locked.append(door.node)
    for lift in fixtures.lifts:
        offset, stays = lift.at(stage.world.time)
        poses[lift.node] = Pose(offset, ready=stays > _BOARDING)
    return poses, frozenset(locked)


def shut_door_between(level: Level, feet: Vec3, ahead: Vec3, reach: float) -> Doorway | None:
    """An unlocked, shut door within `reach` that lies between a body and a point further along its path."""
    physics = level.physics
    for doorway in level.imported.fixtures.doors:
        leaf, node = doorway.leaf, doorway.node
        if leaf.gap_to(feet) > reach or abs(feet[2] - leaf.bottom) > _STOREY:
            continue
        if node in physics.poses or node in level.locked or physics.props.get(node, ()) is None:
            continue
        (along, side), (along_beyond, beyond) = leaf.local(feet), leaf.local(ahead)
        if side * beyond < 0:
            crossing = along + (along_beyond - along) * side / (side - beyond)
            if abs(crossing) < leaf.half_length + _PAST_THE_JAMB:
                return doorway
    return None
