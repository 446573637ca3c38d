"""Puts the level's nodes into the scene tree, and puts them back as they were for a new round."""

from weakref import WeakKeyDictionary

from defilade.components import NEVER, Door, Prop, Transform
from defilade.engine.anchored import Anchored
from defilade.engine.animation import AnimationPlayer
from defilade.engine.errors import InputError
from defilade.engine.level.model import FromFile, Model
from defilade.engine.packed_scene import PackedNode
from defilade.engine.plain_data import fields_of
from defilade.engine.scene_tree import ChildOf, Groups, Hidden, Instantiated, Name
from defilade.engine.transform import TransformBatch
from defilade.engine.tween import Tween
from defilade.systems.world.fixtures import Doorways
from defilade.systems.world.placing import equip, equipment
from defilade.systems.world.prop_state import Props
from defilade.systems.world.props import settle_late_changes, settle_props_at_once
from defilade.systems.world.rebaking import LevelMaker
from defilade.systems.world.stage import Stage
from defilade.systems.world.usables import Usables

ROOT = "Level"
_THE_ROOT = -1  # in place of a node's index


class _Nodes:
    """What is the same for a level's nodes in every match."""

    def __init__(self, model: Model) -> None:
        scene = model.imported.scene
        self.paths = scene.paths()
        self.transforms = TransformBatch(model.transforms)
        self.names = [Name(packed.name) for packed in scene.nodes]
        self.ties = [tuple(model.components(node)) for node in range(len(scene.nodes))]
        # Those with components that can be changed in place, unseen by the world.
        self.marked = {node for node, packed in enumerate(scene.nodes) if packed.components or packed.groups}
        self.equipped = {*model.props, *model.doorways}


_known_nodes: WeakKeyDictionary[Model, _Nodes] = WeakKeyDictionary()


def _nodes_of(model: Model) -> _Nodes:
    return _known_nodes.get(model) or _known_nodes.setdefault(model, _Nodes(model))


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
    stage.world.provide(Usables())
    stage.world.after_load.append(maker.forget_copies)
    stage.world.after_tick.append(settle_late_changes)


def add_level(stage: Stage) -> None:
    tree, scene, props = stage.tree, stage.built.imported.scene, stage.world.resource(Props)
    model, root = stage.built.model, tree.add(ROOT, *_root_components(stage)).entity
    props.root, props.count = root, len(scene.nodes)
    nodes, entities = _nodes_of(model), []
    links = {parent: ChildOf(props.entity_of(parent)) for parent in {packed.parent for packed in scene.nodes}}
    for node, (packed, transform) in enumerate(zip(scene.nodes, nodes.transforms.make(), strict=True)):
        components: list[object] = [nodes.names[node], transform]
        if node in nodes.marked:
            components += tree.components_for(packed, nodes.paths[node])
            components += [Groups(set(packed.groups))] if packed.groups else []
        components += (links[packed.parent], *nodes.ties[node])
        if node in nodes.equipped:
            components += equipment(props, node, model, node)
        entities.append(components)
    made = stage.world.spawn_many(entities)
    tree.disturbed.difference_update((root, *made))
    stage.world.altered.difference_update(made)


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
    nodes, own = _nodes_of(stage.built.model), {props.entity_of(_THE_ROOT)}
    for node, entity in enumerate(map(props.entity_of, range(props.count))):
        if node in nodes.marked or entity in world.altered or not world.exists(entity):
            _restore(stage, props, node, scene.nodes[node], nodes.paths[node])
            entity = props.entity_of(node)
        elif node in nodes.equipped:
            _mend(stage, props, node)
        own.add(entity)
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
    _mend(stage, props, node)
    world.altered.discard(entity)


def _mend(stage: Stage, props: Props, node: int) -> None:
    """Its `Prop` or its `Door` goes back to how it was built."""
    entity, model = props.entity_of(node), stage.built.model
    if node in props.entities:
        _reset(stage, entity, Prop(node, props.entities[node].surface.health))
    if node in model.doorways:
        _reset(stage, entity, Door(node, locked=model.doorways[node].locked))


def _reset(stage: Stage, entity: int, blank: object) -> None:
    """In place, for those who hold the component."""
    if (held := stage.world.try_get(entity, type(blank))) is None:
        stage.world.add(entity, blank)
    for name, value in fields_of(blank).items() if held else ():
        setattr(held, name, value)
