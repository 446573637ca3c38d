"""Makes physics, navigation and cover follow props that are destroyed or moved, and doors and lifts."""

import dataclasses
import math
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from defilade.components import NEVER, Drift, Prop, Transform
from defilade.engine.arrays import Vec3
from defilade.engine.importing.model import Surface
from defilade.engine.plain_data import saved_as
from defilade.engine.scene_tree import Node
from defilade.engine.vectors import as_vec3
from defilade.engine.world import World
from defilade.systems.signals import PropDestroyed
from defilade.systems.world.fixtures import fixture_state, restore_doors
from defilade.systems.world.stage import Stage

Offsets: TypeAlias = dict[int, Vec3 | None]  # by node: metres from where it was built, or None if destroyed

_REBAKE_INTERVAL = 0.4  # seconds; rays follow a moving prop on every tick, the navmesh only this often
_STILL = 1e-4  # metres


@saved_as("PropRecord")
@dataclass(frozen=True, slots=True)
class PropRecord:
    """A prop as it was built."""

    entity: int
    surface: Surface
    origin: Vec3  # of its node
    centre: Vec3  # of its triangles


@saved_as("Props")
@dataclass(slots=True)
class Props:
    entities: dict[int, PropRecord] = field(default_factory=dict)  # by node
    carriers: dict[int, Vec3] = field(default_factory=dict)  # movable props and their parents, as built
    noted: list[object] = field(default_factory=list)  # their state when `placed` was last worked out
    placed: Offsets = field(default_factory=dict)
    baked: Offsets = field(default_factory=dict)  # what the navmesh shows
    baked_at: float = NEVER
    bursting: list[tuple[Vec3, int | None]] = field(default_factory=list)  # barrels, and who set them off


def add_props(stage: Stage, nodes: list[Node]) -> None:
    props = stage.world.resource(Props)
    changeable = set(stage.built.props)
    corners: dict[int, list[np.ndarray]] = {}
    surfaces: dict[int, Surface] = {}
    for part in stage.built.imported.parts:
        if part.node in changeable and len(part.vertices):
            corners.setdefault(part.node, []).extend((part.vertices.min(axis=0), part.vertices.max(axis=0)))
            if part.node not in surfaces or part.surface.destructible or part.surface.explosive:
                surfaces[part.node] = part.surface
    for index, surface in surfaces.items():
        node: Node | None = nodes[index]
        centre = as_vec3((np.min(corners[index], axis=0) + np.max(corners[index], axis=0)) / 2)
        props.entities[index] = PropRecord(nodes[index].entity, surface, nodes[index].global_position, centre)
        stage.world.add(nodes[index].entity, Prop(index, surface.health))
        while node and surface.movable:
            props.carriers[node.entity] = node.get(Transform).position
            node = node.parent


def prop_centre(stage: Stage, node: int) -> Vec3:
    props = stage.world.resource(Props)
    (x, y, z), (dx, dy, dz) = props.entities[node].centre, props.placed.get(node) or (0, 0, 0)
    return x + dx, y + dy, z + dz


def damage_prop(stage: Stage, node: int, damage: float, by: int | None = None) -> None:
    props = stage.world.resource(Props)
    record = props.entities.get(node)
    if record is None or not (record.surface.destructible or record.surface.explosive):
        return
    prop = stage.world.try_get(record.entity, Prop)
    if prop and prop.health > 0:
        prop.health -= damage
        if prop.health <= 0:
            stage.world.emit(PropDestroyed(by, stage.tree.node(record.entity).path))
            if record.surface.explosive:
                props.bursting.append((prop_centre(stage, node), by))


def restore_props(stage: Stage) -> None:
    """Put everything back, for a new round."""
    props = stage.world.resource(Props)
    for _, prop in stage.world.query(Prop):
        prop.health = props.entities[prop.node].surface.health
    for entity, position in props.carriers.items():
        if transform := stage.world.try_get(entity, Transform):
            transform.position = position
    props.bursting, props.baked_at = [], NEVER
    restore_doors(stage)
    settle_props(stage.world)


def drift(world: World) -> None:
    for _, motion, transform in world.query(Drift, Transform):
        if motion.seconds > 0:
            step = min(world.dt, motion.seconds)
            transform.position = as_vec3(np.add(transform.position, np.multiply(motion.velocity, step)))
            motion.seconds -= step


def settle_props(world: World) -> None:
    stage = world.service(Stage)
    props, fixtures = world.resource(Props), stage.built.imported.fixtures
    changed = bool(props.entities) and _note_props(world, stage, props)
    if changed or ((fixtures.doors or fixtures.lifts) and fixture_state(stage) != _shown(stage)):
        show_props(stage)


def _shown(stage: Stage) -> object:
    return stage.level.physics.poses, stage.level.locked


def _note_props(world: World, stage: Stage, props: Props) -> bool:
    """Whether any has changed, or is due to be baked where it is."""
    standing = [prop.node for _, prop in world.query(Prop) if prop.health > 0]
    carriers = (world.try_get(entity, Transform) for entity in props.carriers)
    noted: list[object] = [standing, *(carrier.position if carrier else None for carrier in carriers)]
    changed = False
    if noted != props.noted:
        placed = _offsets(stage, props, set(standing))
        changed = placed != props.placed
        props.noted, props.placed = noted, placed
    if props.placed != props.baked:
        destroyed = any(
            at is None and props.baked.get(node, ()) is not None for node, at in props.placed.items()
        )
        if destroyed or world.time - props.baked_at >= _REBAKE_INTERVAL:
            props.baked, props.baked_at = dict(props.placed), world.time
            return True
    return changed


def show_props(stage: Stage) -> None:
    """Derive the level from the props' state alone, so that a restored match gets the same one."""
    props = stage.world.resource(Props)
    poses, locked = fixture_state(stage)
    if stage.baked[0] != (props.baked, locked):
        as_given = not props.baked and locked == stage.built.locked
        stage.baked = (
            (dict(props.baked), locked),
            stage.built if as_given else stage.built.changed(props.baked, locked),
        )
    level = stage.baked[1]
    physics, cover = level.physics, level.cover
    if props.placed != props.baked:
        physics, cover = stage.built.physics.changed(props.placed), level.cover.shifted(props.placed)
    if poses != physics.poses or props.placed != props.baked:
        built = stage.built.as_built or stage.built
        level = dataclasses.replace(level, physics=physics.posed(poses), cover=cover, as_built=built)
    stage.use_level(level)


def _offsets(stage: Stage, props: Props, standing: set[int]) -> Offsets:
    placed: Offsets = {}
    for node, record in props.entities.items():
        if node not in standing:
            placed[node] = None
        elif record.surface.movable:
            position = stage.tree.node(record.entity).global_position
            if math.dist(position, record.origin) > _STILL:
                placed[node] = as_vec3(np.subtract(position, record.origin))
    return placed
