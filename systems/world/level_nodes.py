"""Puts the level's nodes into the scene tree, and puts them back as they were for a new round."""

from typing import Any

from defilade.components import NEVER, Door, Prop, Transform
from defilade.engine.anchored import Anchored
from defilade.engine.animation import AnimationPlayer
from defilade.engine.errors import InputError
from defilade.engine.level.model import FromFile
from defilade.engine.packed_scene import PackedNode
from defilade.engine.plain_data import fields_of
from defilade.engine.scene_tree import ChildOf, Groups, Hidden, Instantiated, Name
from defilade.engine.tween import Tween
from defilade.systems.world.fixtures import Doorways
from defilade.systems.world.placing import equip
from defilade.systems.world.prop_state import Props
from defilade.systems.world.props import settle_late_changes, settle_props_at_once
from defilade.systems.world.rebaking import LevelMaker
from defilade.systems.world.stage import Stage

ROOT = "Level"
_THE_ROOT = -1  # in place of a node's index


def follow_the_tree(stage: Stage) -> None:
    """Have the stage's level follow its scene tree."""

    def check_copy(component: object) -> None:
        if isinstance(component, FromFile):
            model = stage.built.model.source_of(component)
            if model is None or not 0 <= component.node < len(model.imported.scene.nodes):
                raise InputError(
                    f"That scene is not of {stage.built.name}. Pack it again, or use load_scene."
                )
            model.check_copy(component.node)

    stage.tree.register(FromFile)
    stage.tree.copy_checks.append(check_copy)
    stage.world.provide(maker := LevelMaker(stage.built))
    stage.world.provide(Doorways(stage))
    stage.world.after_load.append(maker.forget_copies)
    stage.world.after_tick.append(settle_late_changes)


def add_level(stage: Stage) -> None:
    tree, scene, props = stage.tree, stage.built.imported.scene, stage.world.resource(Props)
    model, root = stage.built.model, tree.add(ROOT, *_root_components(stage)).entity
    props.root, props.count = root, len(scene.nodes)
    for node, (packed, path) in enumerate(zip(scene.nodes, scene.paths(), strict=True)):
        stage.world.spawn(
            Name(packed.name),
            Transform(**model.transforms[node]),
            *tree.components_for(packed, path),
            *([Groups(set(packed.groups))] if packed.groups else ()),
            ChildOf(props.entity_of(packed.parent)),
            *model.components(node),
        )
        equip(stage, props, node, model, node)
    tree.disturbed.difference_update(range(root, root + props.count + 1))


def adopt_level(stage: Stage) -> None:
    """For a match that was saved before its nodes were tied to their meshes."""
    world, props = stage.world, stage.world.resource(Props)
    roots = [node.entity for node in stage.tree.roots() if node.name == ROOT] if not props.root else ()
    for props.root in roots[:1]:
        props.count, now = len(stage.built.imported.scene.nodes), world.time
        props.broken = [entity for entity, prop in world.query(Prop) if prop.health <= 0]
        props.moving = {n: (now, now) for n, at in props.placed.items() if at and at != props.in_bake(n)}
        for node in range(props.count):
            if world.exists(props.entity_of(node)):
                _tie(stage, props, node)


def restore_level(stage: Stage) -> None:
    """The level's nodes go back to how its file has them, and what was instantiated is freed."""
    world, props, scene = stage.world, stage.world.resource(Props), stage.built.imported.scene
    _restore(stage, props, _THE_ROOT, PackedNode(ROOT), ROOT)
    for node, (packed, path) in enumerate(zip(scene.nodes, scene.paths(), strict=True)):
        _restore(stage, props, node, packed, path)
    own = {props.entity_of(node) for node in range(_THE_ROOT, props.count)}
    for _, tween in world.query(Tween):
        if own.intersection((tween.owner, *(each.entity for step in tween.steps for each in step))):
            tween.kill()
    for entity, _ in world.query(Instantiated):
        if not any(stage.tree.standing(node.entity)[2] for node in stage.tree.node(entity).walk()):
            # It is freed only when the tick ends, and bots are placed before that.
            world.add(entity, Hidden())
            world.queue_free(entity)
    props.bursting = []
    settle_props_at_once(world)
    props.baked_at = NEVER


def _root_components(stage: Stage) -> list[object]:
    return [AnimationPlayer()] if stage.built.imported.channels else []


def _tie(stage: Stage, props: Props, node: int) -> None:
    for component in stage.built.model.components(node):
        stage.world.add(props.entity_of(node), component)


def _restore(stage: Stage, props: Props, node: int, packed: PackedNode, path: str) -> None:
    world, tree, model, entity = stage.world, stage.tree, stage.built.model, props.entity_of(node)
    if entity in stage.table.row_of:  # an extra, which returns to its post
        return
    place = Transform().values() if node == _THE_ROOT else model.transforms[node]
    if not world.exists(entity):
        entity = props.revived[node] = world.spawn(Transform(**place))
        _tie(stage, props, node)
        equip(stage, props, node, model, node)
    held = {type(each): each for each in world.components(entity)}
    is_marked = packed.components or packed.groups or node in props.entities or node in model.doorways
    if not is_marked and _is_as_built(held, packed, place, props):
        return
    wanted: list[object] = [Name(packed.name), *tree.components_for(packed, path)]
    wanted += _root_components(stage) if node == _THE_ROOT else [ChildOf(props.entity_of(packed.parent))]
    wanted += [Groups(set(packed.groups))] if packed.groups else []
    kinds = set(map(type, wanted))
    for kind in held:
        is_of_the_scene = kind in (ChildOf, Groups) or tree.knows(kind.__name__)
        if is_of_the_scene and kind not in (*kinds, Transform, FromFile, Anchored, Prop, Door):
            world.remove(entity, kind)
    for component in wanted:
        if type(component) not in held or repr(held[type(component)]) != repr(component):
            world.add(entity, component)
    if Transform not in held or held[Transform].values() != place:
        world.add(entity, Transform(**place))
    if node in props.entities:
        _reset(stage, entity, Prop(node, props.entities[node].surface.health))
    if node in model.doorways:
        _reset(stage, entity, Door(node, locked=model.doorways[node].locked))


def _is_as_built(held: dict[type, Any], packed: PackedNode, place: dict[str, object], props: Props) -> bool:
    """A quick test that most nodes pass."""
    return (
        held.keys() - {FromFile, Anchored} == {Name, ChildOf, Transform}
        and (held[Name].text, held[ChildOf].parent) == (packed.name, props.entity_of(packed.parent))
        and held[Transform].values() == place
    )


def _reset(stage: Stage, entity: int, blank: object) -> None:
    """In place, for those who hold the component."""
    if (held := stage.world.try_get(entity, type(blank))) is None:
        stage.world.add(entity, blank)
    for name, value in fields_of(blank).items() if held else ():
        setattr(held, name, value)
