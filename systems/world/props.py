"""Makes physics, navigation and cover follow the scene tree: its meshes, props, doors and lifts."""

import numpy as np

from defilade.components import Drift, Prop, Transform
from defilade.engine.affine import IN_PLACE, placed_point
from defilade.engine.arrays import Vec3
from defilade.engine.vectors import as_vec3
from defilade.engine.world import World
from defilade.systems.signals import PropDestroyed
from defilade.systems.world.fixtures import fixture_state
from defilade.systems.world.placing import follow_tree
from defilade.systems.world.prop_state import Props
from defilade.systems.world.rebaking import LevelMaker, plan_bake
from defilade.systems.world.stage import Stage


def prop_centre(stage: Stage, node: int) -> Vec3:
    props = stage.world.resource(Props)
    return placed_point(props.placed.get(node) or IN_PLACE, props.entities[node].centre)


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
            if record.surface.explosive and props.placed.get(node, IN_PLACE):
                props.bursting.append((prop_centre(stage, node), by))


def drift(world: World) -> None:
    for _, motion, transform in world.query(Drift, Transform):
        if motion.seconds > 0:
            step = min(world.dt, motion.seconds)
            transform.position = as_vec3(np.add(transform.position, np.multiply(motion.velocity, step)))
            motion.seconds -= step


def settle_props(world: World) -> None:
    _settle(world, at_once=False)


def settle_props_at_once(world: World) -> None:
    """The navmesh does not wait for meshes to come to rest."""
    _settle(world, at_once=True)


def _settle(world: World, *, at_once: bool) -> None:
    stage, props = world.service(Stage), world.resource(Props)
    broken = [entity for entity, prop in world.query(Prop) if prop.health <= 0]
    if broken != props.broken:
        stage.tree.disturbed |= {*broken} ^ {*props.broken}
        props.broken = broken
    changed = follow_tree(stage, props)
    if props.moving or props.covered or props.rubble:
        changed |= plan_bake(stage, props, at_once=at_once)
    level = stage.level
    if changed or level.physics.fixtures:
        poses, locked = fixture_state(stage)
        if changed or locked != level.locked or (level.physics.poses and not poses):
            stage.use_level(world.service(LevelMaker).level(props, poses, locked))
        elif poses != level.physics.poses:
            stage.use_level(level.posed(poses))


def settle_late_changes(world: World) -> None:
    """So that what a tick has moved, made or freed shows in that tick's frame."""
    stage = world.service(Stage)
    if follow_tree(stage, world.resource(Props)):
        show_props(stage)


def show_props(stage: Stage) -> None:
    """Derive the level from the props' state alone, so that a restored match gets the same one."""
    world = stage.world
    stage.use_level(world.service(LevelMaker).level(world.resource(Props), *fixture_state(stage)))
