"""Makes physics, navigation and cover follow props that are destroyed or moved."""

import dataclasses
import math
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from defilade.components import NEVER, Drift, Prop, Transform
from defilade.engine.arrays import Vec3
from defilade.engine.importing.model import Surface
from defilade.engine.scene_tree import Node
from defilade.engine.vectors import as_vec3
from defilade.systems.arena import Arena
from defilade.systems.signals import PropDestroyed

Offsets: TypeAlias = dict[int, Vec3 | None]  # by node: metres from where it was built, or None if destroyed

_REBAKE_INTERVAL = 0.4  # seconds; rays follow a moving prop on every tick, the navmesh only this often
_STILL = 1e-4  # metres


@dataclass(frozen=True, slots=True)
class PropRecord:
    """A prop as it was built."""

    entity: int
    surface: Surface
    origin: Vec3  # of its node
    centre: Vec3  # of its triangles


@dataclass(slots=True)
class Props:
    entities: dict[int, PropRecord] = field(default_factory=dict)  # by node
    carriers: dict[int, Vec3] = field(default_factory=dict)  # movable props and their parents, as built
    noted: list[object] = field(default_factory=list)  # their state when `placed` was last worked out
    placed: Offsets = field(default_factory=dict)
    baked: Offsets = field(default_factory=dict)  # what the navmesh shows
    baked_at: float = NEVER
    bursting: list[tuple[Vec3, int | None]] = field(default_factory=list)  # barrels, and who set them off


def add_props(arena: Arena, nodes: list[Node]) -> None:
    props = arena.world.resource(Props)
    changeable = set(arena.built.props)
    corners: dict[int, list[np.ndarray]] = {}
    surfaces: dict[int, Surface] = {}
    for part in arena.built.imported.parts:
        if part.node in changeable and len(part.vertices):
            corners.setdefault(part.node, []).extend((part.vertices.min(axis=0), part.vertices.max(axis=0)))
            if part.node not in surfaces or part.surface.destructible or part.surface.explosive:
                surfaces[part.node] = part.surface
    for index, surface in surfaces.items():
        node: Node | None = nodes[index]
        centre = as_vec3((np.min(corners[index], axis=0) + np.max(corners[index], axis=0)) / 2)
        props.entities[index] = PropRecord(nodes[index].entity, surface, nodes[index].global_position, centre)
        arena.world.add(nodes[index].entity, Prop(index, surface.health))
        while node and surface.movable:
            props.carriers[node.entity] = node.get(Transform).position
            node = node.parent


def prop_centre(arena: Arena, node: int) -> Vec3:
    props = arena.world.resource(Props)
    (x, y, z), (dx, dy, dz) = props.entities[node].centre, props.placed.get(node) or (0, 0, 0)
    return x + dx, y + dy, z + dz


def damage_prop(arena: Arena, node: int, damage: float, by: int | None = None) -> None:
    props = arena.world.resource(Props)
    record = props.entities.get(node)
    if record is None or not (record.surface.destructible or record.surface.explosive):
        return
    prop = arena.world.try_get(record.entity, Prop)
    if prop and prop.health > 0:
        prop.health -= damage
        if prop.health <= 0:
            arena.world.emit(PropDestroyed(by, arena.tree.node(record.entity).path))
            if record.surface.explosive:
                props.bursting.append((prop_centre(arena, node), by))


def restore_props(arena: Arena) -> None:
    """Put everything back, for a new round."""
    props = arena.world.resource(Props)
    for _, prop in arena.world.query(Prop):
        prop.health = props.entities[prop.node].surface.health
    for entity, position in props.carriers.items():
        if transform := arena.world.try_get(entity, Transform):
            transform.position = position
    props.bursting, props.baked_at = [], NEVER
    settle_props(arena)


def drift(arena: Arena) -> None:
    for _, motion, transform in arena.world.query(Drift, Transform):
        if motion.seconds > 0:
            step = min(arena.world.dt, motion.seconds)
            transform.position = as_vec3(np.add(transform.position, np.multiply(motion.velocity, step)))
            motion.seconds -= step


def settle_props(arena: Arena) -> None:
    world = arena.world
    props = world.resource(Props)
    if not props.entities:
        return
    standing = [prop.node for _, prop in world.query(Prop) if prop.health > 0]
    carriers = (world.try_get(entity, Transform) for entity in props.carriers)
    noted: list[object] = [standing, *(carrier.position if carrier else None for carrier in carriers)]
    changed = False
    if noted != props.noted:
        placed = _offsets(arena, props, set(standing))
        changed = placed != props.placed
        props.noted, props.placed = noted, placed
    if props.placed != props.baked:
        destroyed = any(
            at is None and props.baked.get(node, ()) is not None for node, at in props.placed.items()
        )
        if destroyed or world.time - props.baked_at >= _REBAKE_INTERVAL:
            props.baked, props.baked_at = dict(props.placed), world.time
            show_props(arena)
            return
    if changed:
        show_props(arena)


def show_props(arena: Arena) -> None:
    """Derive the level from the props' state alone, so that a restored match gets the same one."""
    props = arena.world.resource(Props)
    if arena.baked[0] != props.baked:
        arena.baked = (dict(props.baked), arena.built.changed(props.baked) if props.baked else arena.built)
    level = arena.baked[1]
    if props.placed != props.baked:
        physics = arena.built.physics.changed(props.placed)
        level = dataclasses.replace(level, physics=physics, cover=level.cover.shifted(props.placed))
    arena.use_level(level)


def _offsets(arena: Arena, props: Props, standing: set[int]) -> Offsets:
    placed: Offsets = {}
    for node, record in props.entities.items():
        if node not in standing:
            placed[node] = None
        elif record.surface.movable:
            position = arena.tree.node(record.entity).global_position
            if math.dist(position, record.origin) > _STILL:
                placed[node] = as_vec3(np.subtract(position, record.origin))
    return placed
