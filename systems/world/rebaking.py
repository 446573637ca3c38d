"""When the navmesh catches up with moved meshes, and the level that follows from it.

A bake costs as much as a hundred ticks. So rays follow a mesh on every tick, bodies steer round a box while
it moves, and it is baked where it comes to rest. What a chain of barrels destroys waits for the chain to end.
"""

import dataclasses
import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

from defilade.components.times import ROUNDING
from defilade.engine.affine import IN_PLACE, placed_point
from defilade.engine.importing.fixtures import Doorway
from defilade.engine.level import Level
from defilade.engine.navigation.crowd.props import box_of, fits_in_a_box
from defilade.engine.physics import Physics
from defilade.engine.physics.pose import Pose
from defilade.engine.tactical import CoverSpots
from defilade.systems.world.prop_state import Placements, Props
from defilade.systems.world.stage import Stage

T = TypeVar("T")

_REBAKE_INTERVAL = 0.4  # seconds, at least, between two bakes of meshes that have moved
_REST = 0.2  # seconds for which a mesh must stand still to be baked
_MOST_PATIENCE = 40.0  # seconds for which the navmesh may show a moving mesh where it set out from
_ON_THE_SPOT = 0.3  # metres within which a mesh has not left the place where it is baked
_COVER_INTERVAL = 0.2  # seconds between two moves of a moving mesh's cover spots


def plan_bake(stage: Stage, props: Props, *, at_once: bool = False) -> bool:
    """Bring `baked` and `covered` as far up to date as is due, and say whether anything changed."""
    world, moving, changed = stage.world, props.moving, False
    now = world.time + ROUNDING
    if props.rubble and (at_once or not props.is_mid_chain(now)):
        for node in props.rubble:
            if props.placed.get(node, IN_PLACE) is None:
                props.bake(node, None, world.time)
        props.rubble, changed = [], True
    if moving and (at_once or now - props.baked_at >= _REBAKE_INTERVAL):
        for node in [node for node, (_, last) in moving.items() if at_once or now - last >= _REST]:
            props.bake(node, props.placed.get(node, IN_PLACE), world.time)
            del moving[node]
            changed = True
        # The more meshes there are on the move, the more a bake costs, and the longer it is put off.
        patience = min(_REBAKE_INTERVAL * len(moving) ** 2, _MOST_PATIENCE)
        if moving and now - min(moving.values())[0] >= patience:
            for node in moving:
                changed |= _clear_its_place(stage, props, node)
    is_due = world.tick % max(round(_COVER_INTERVAL * world.tick_rate), 1) == 0
    if is_due or changed or moving.keys() != props.covered.keys():
        covered: Placements = {node: props.placed.get(node, IN_PLACE) for node in moving}
        changed |= covered != props.covered
        props.covered = covered
    return changed


def _clear_its_place(stage: Stage, props: Props, node: int) -> bool:
    """Take a moving mesh out of the navmesh. One that is too broad for a box is baked where it has got to."""
    now, was, placement = stage.world.time, props.in_bake(node), props.placed.get(node, IN_PLACE)
    physics, props.moving[node] = stage.level.physics, (now, props.moving[node][1])
    if placement is None or (box := box_of(physics, node)) is None:
        return False
    middle = box.at(0, 0, (box.bottom + box.top) / 2)
    if not fits_in_a_box(box.placed(placement)):
        props.bake(node, placement, now)
    elif was and math.dist(placed_point(was, middle), placed_point(placement, middle)) > _ON_THE_SPOT:
        props.bake(node, None, now)
    return was != props.in_bake(node)


class LevelMaker:
    """A service that derives the level from `Props` alone. What it remembers only saves time."""

    def __init__(self, built: Level) -> None:
        self._given = built
        self._made: dict[str, tuple[object, Any]] = {}

    def forget_copies(self) -> None:
        """In a match that has been loaded, a copy's number may stand for another mesh."""
        if "doors" in self._made:
            self._made.clear()

    def doorways(self, props: Props) -> tuple[Doorway, ...]:
        """The level's own and the instantiated ones, all as they were built."""
        own = self._given.imported.fixtures.doors
        return own + self._copied_doors(props) if props.copies else own

    def level(self, props: Props, poses: dict[int, Pose | None], locked: frozenset[int]) -> Level:
        given, built = self._given, self._given.as_built or self._given

        def bake() -> Level:
            copies = {node: copy for node, copy in props.copies.items() if node in props.baked}
            if not props.baked and locked == given.locked:
                return given
            level = given.changed(props.baked, locked, copies)
            return level if level is built else dataclasses.replace(level, in_play=True)

        level = self._kept("baked", bake, props.baked, locked)
        carried = [node for node in props.carried if props.placed.get(node)]
        loose = {node: props.placed.get(node, IN_PLACE) for node in (*props.moving, *carried)}
        if not (loose or props.copies or props.rubble):
            if poses == level.physics.poses:
                return level
            return level.posed(poses)

        def still() -> Physics:
            return built.physics.changed(
                props.placed | dict.fromkeys(loose), built.model.parts_for(props.copies)
            )

        def cover() -> CoverSpots:
            moved = {node: at for node, at in props.covered.items() if node in props.moving}
            return level.cover.in_motion(built.cover, level.tactical, {**level.cover.props, **moved})

        return dataclasses.replace(
            level,
            physics=self._kept("still", still, level, [*loose], props.copies, [*props.rubble]).in_motion(
                loose, carried, poses
            ),
            cover=self._kept("cover", cover, level, props.covered, [*props.moving]),
            as_built=built,
            in_play=True,
            copied_doors=self._copied_doors(props) if props.copies else (),
        )

    def _copied_doors(self, props: Props) -> tuple[Doorway, ...]:
        return self._kept("doors", lambda: self._given.model.doorways_for(props.copies), props.copies)

    def _kept(self, name: str, make: Callable[[], T], *key: object) -> T:
        made = self._made.get(name)
        if made is None or made[0] != key:
            made = self._made[name] = (
                tuple(dict(each) if isinstance(each, dict) else each for each in key),
                make(),
            )
        return cast(T, made[1])
