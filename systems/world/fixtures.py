"""Doors swing or slide as their components say, and lifts keep to their timetables."""

from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from defilade.components import Door, Transform
from defilade.engine.affine import IN_PLACE
from defilade.engine.arrays import Floats, Vec3
from defilade.engine.importing.fixtures import Doorway
from defilade.engine.kernels import rows_near_boxes
from defilade.engine.level import Level
from defilade.engine.physics.pose import AS_BUILT, Pose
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

_stance = attrgetter("ajar", "swing", "locked")


@saved_as("Doors")
@dataclass(slots=True)
class Doors:
    """Only older saves hold it."""


class Doorways:
    """A service that works out what follows from the doors. What it remembers only saves time."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._version = -1
        self._doorways: tuple[Doorway, ...] = ()
        self._held: list[tuple[Doorway, Door]] = []
        self._doors: list[Door] = []
        self._stances: object = None
        self._state: tuple[dict[int, Pose | None], frozenset[int]] = {}, frozenset()
        self._known: object = None  # what the leaves were worked out from
        self._leaves: Floats = np.zeros((0, 8))

    def with_doors(self) -> list[tuple[Doorway, Door]]:
        """Each whose node has not been freed, as it was built, with its component."""
        world = self._stage.world
        doorways = world.service(LevelMaker).doorways(world.resource(Props))
        if world.version != self._version or doorways != self._doorways:
            self._version, self._doorways, self._stances = world.version, doorways, None
            self._held = [(each, door) for each in doorways if (door := door_of(self._stage, each))]
            self._doors = [door for _, door in self._held]
        return self._held

    def state(self) -> tuple[dict[int, Pose | None], frozenset[int]]:
        """The pose of each door that is not as built, and the nodes of those locked shut."""
        held = self.with_doors()
        if (stances := list(map(_stance, self._doors))) != self._stances:
            poses: dict[int, Pose | None] = dict.fromkeys(doorway.node for doorway in self._doorways)
            for doorway, door in held:
                if door.ajar:
                    poses[doorway.node] = _pose(doorway, door)
                else:
                    del poses[doorway.node]
            locked = frozenset(door.node for door in self._doors if door.locked and not door.ajar)
            self._stances, self._state = stances, (poses, locked)
        return self._state

    def rows_near_shut(self, reach: float) -> list[int]:
        """Of the bodies that are within `reach` of a door that is shut and unlocked, on its floor."""
        level = self._stage.level
        if not level.doors:
            return []
        if (known := (level.doors, level.locked, level.physics.poses.keys())) != self._known:
            self._known, self._leaves = known, np.array([d.leaf for d in _shut_doors(level)]).reshape(-1, 8)
        return rows_near_boxes(self._stage.table[Transform.position], self._leaves, reach, _STOREY)


def _pose(doorway: Doorway, door: Door) -> Pose:
    if doorway.slide:
        return Pose(between((0.0, 0.0, 0.0), doorway.slide, door.ajar), ready=door.ajar == 1)
    return Pose(yaw=_WIDE_OPEN * door.swing * door.ajar, pivot=doorway.hinge, ready=door.ajar == 1)


def _shut_doors(level: Level) -> list[Doorway]:
    """Those that are not locked."""
    poses, locked = level.physics.poses, level.locked
    return [door for door in level.doors if door.node not in poses and door.node not in locked]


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
    for doorway, door in world.service(Doorways).with_doors():
        door.open = door.open and not door.locked
        if door.open == door.opening == door.ajar:
            continue
        stage, props = world.service(Stage), world.resource(Props)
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
    poses, locked = stage.world.service(Doorways).state()
    poses = poses.copy()
    for lift in stage.built.imported.fixtures.lifts:
        offset, stays = lift.at(stage.world.time)
        poses[lift.node] = Pose(offset, 0.0, AS_BUILT.pivot, stays > _BOARDING)
    return poses, locked


def shut_door_between(level: Level, feet: Vec3, ahead: Vec3, reach: float) -> Doorway | None:
    """An unlocked, shut door within `reach` that lies between a body and a point further along its path."""
    for doorway in _shut_doors(level):
        leaf = doorway.leaf
        if abs(feet[2] - leaf.bottom) > _STOREY:
            continue
        (along, side), (along_beyond, beyond) = leaf.local(feet), leaf.local(ahead)
        if side * beyond < 0 and leaf.gap_to(feet) <= reach:
            crossing = along + (along_beyond - along) * side / (side - beyond)
            if abs(crossing) < leaf.half_length + _PAST_THE_JAMB:
                return doorway
    return None
