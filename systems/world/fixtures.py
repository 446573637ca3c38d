"""Doors swing or slide as their components say, and lifts keep to their timetables."""

from dataclasses import dataclass

from defilade.components import Door
from defilade.engine.affine import IN_PLACE
from defilade.engine.arrays import Vec3
from defilade.engine.importing.fixtures import Doorway
from defilade.engine.level import Level
from defilade.engine.physics.pose import Pose
from defilade.engine.plain_data import saved_as
from defilade.engine.vectors import between
from defilade.engine.world import World
from defilade.systems.signals import DoorOpened, DoorShut
from defilade.systems.world.prop_state import Props
from defilade.systems.world.rebaking import LevelMaker
from defilade.systems.world.stage import Stage

_WIDE_OPEN = 90.0  # degrees
_BOARDING = 0.6  # seconds that a lift must have left at a stop for a body to step on
_STOREY = 1.5  # metres from a door's foot, up or down, within which a body is on its floor
_PAST_THE_JAMB = 2.0  # metres to the side of a doorway at which the line to a point beyond it may pass


@saved_as("Doors")
@dataclass(slots=True)
class Doors:
    """Only older saves hold it."""


def door_of(stage: Stage, doorway: Doorway) -> Door | None:
    """None once its node has been freed."""
    return stage.world.try_get(stage.world.resource(Props).entity_of(doorway.node), Door)


def path_of_mesh(stage: Stage, node: int) -> str:
    """Its path in the level's file; for one that was instantiated, in the scene tree."""
    props = stage.world.resource(Props)
    return (
        stage.built.imported.scene.paths()[node]
        if node < props.count
        else stage.path_of(props.entity_of(node))
    )


def foot_of(doorway: Doorway) -> Vec3:
    return doorway.leaf.at(0, 0, doorway.leaf.bottom)


def swing_doors(world: World) -> None:
    stage, props = world.service(Stage), world.resource(Props)
    for doorway in world.service(LevelMaker).doorways(props):
        if (door := world.try_get(props.entity_of(doorway.node), Door)) is None:
            continue
        door.open = door.open and not door.locked
        if door.open != door.opening:
            foot = foot_of(doorway.placed(props.placed.get(door.node) or IN_PLACE))
            world.emit(
                (DoorOpened if door.open else DoorShut)(door.used_by, path_of_mesh(stage, door.node), foot)
            )
            door.opening, door.used_by = door.open, None
        if door.ajar != door.open:
            step = world.dt / stage.settings.traversal.door_time
            door.ajar = min(max(door.ajar + (step if door.open else -step), 0.0), 1.0)


def fixture_state(stage: Stage) -> tuple[dict[int, Pose | None], frozenset[int]]:
    """The pose of each door and lift that is not as built, and the nodes of the doors locked shut."""
    fixtures, locked = stage.built.imported.fixtures, []
    poses: dict[int, Pose | None] = {}
    world, props = stage.world, stage.world.resource(Props)
    for doorway in world.service(LevelMaker).doorways(props):
        if (door := world.try_get(props.entity_of(doorway.node), Door)) is None:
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
    for doorway in level.doors:
        leaf, node = doorway.leaf, doorway.node
        if leaf.gap_to(feet) > reach or abs(feet[2] - leaf.bottom) > _STOREY:
            continue
        if node in physics.poses or node in level.locked:
            continue
        (along, side), (along_beyond, beyond) = leaf.local(feet), leaf.local(ahead)
        if side * beyond < 0:
            crossing = along + (along_beyond - along) * side / (side - beyond)
            if abs(crossing) < leaf.half_length + _PAST_THE_JAMB:
                return doorway
    return None
