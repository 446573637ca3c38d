"""Reads from the scene tree where each mesh is. It looks only at the nodes that have been disturbed."""

from collections.abc import Iterator

from defilade.components import Door, Prop
from defilade.engine.affine import IN_PLACE, Placement
from defilade.engine.level.model import FromFile, Model
from defilade.systems.world.prop_state import PropRecord, Props
from defilade.systems.world.stage import Stage


def follow_tree(stage: Stage, props: Props) -> bool:
    """Bring `props.placed` up to date, and say whether it changed."""
    tree, changed = stage.tree, False
    if not (tree.disturbed or props.carried):
        return False
    entities = tree.with_descendants([*tree.disturbed, *map(props.entity_of, props.carried)])
    tree.disturbed.clear()
    level = stage.built.model
    for entity in sorted(entities):
        changed |= _follow(stage, props, level, entity)
    return changed


def equip(stage: Stage, props: Props, node: int, model: Model, source: int) -> None:
    """Give a new node the `Prop` or the `Door` that its mesh, `source` in the model, is marked for."""
    for component in equipment(props, node, model, source):
        stage.world.add(props.entity_of(node), component)


def equipment(props: Props, node: int, model: Model, source: int) -> Iterator[object]:
    """The components that `equip` gives. A prop is entered in `props`."""
    if found := model.props.get(source):
        record = props.entities[node] = PropRecord(props.entity_of(node), *found)
        yield Prop(node, record.surface.health)
    if doorway := model.doorways.get(source):
        yield Door(node, locked=doorway.locked)


def _follow(stage: Stage, props: Props, level: Model, entity: int) -> bool:
    node = props.node_of(entity)
    source, is_own = stage.world.try_get(entity, FromFile), node < props.count
    if is_own and (node not in level.meshes or props.revived.get(node, entity) != entity):
        return False
    if source is None:  # it has been freed, or is no mesh
        return _place(stage, props, node, None, False) if is_own else _forget(stage, props, node)
    model = level if is_own else level.source_of(source)
    if model is None or source.node not in model.meshes:
        return False
    if not is_own and node not in props.copies:
        props.copies[node] = source
        equip(stage, props, node, model, source.node)
    frame, visible, carried = stage.tree.standing(entity)
    is_there = visible and entity not in props.broken
    return _place(stage, props, node, model.placement(source.node, frame) if is_there else None, carried)


def _place(stage: Stage, props: Props, node: int, placement: Placement | None, carried: bool) -> bool:
    now, at_home = stage.world.time, IN_PLACE if node < props.count else ()
    was_carried = node in props.carried
    if carried != was_carried:
        props.carried = sorted({*props.carried} ^ {node})
    elif props.placed.get(node, at_home) == placement:
        return False
    props.placed[node] = placement
    if placement == at_home:
        del props.placed[node]
    if placement is None or (carried and placement != at_home):
        props.moving.pop(node, None)
        if placement is None and (props.bursting or props.rubble):
            props.rubble.append(node)
        else:
            props.bake(node, None, now)
    else:
        props.moving[node] = props.moving.get(node, (now,))[0], now
    return True


def _forget(stage: Stage, props: Props, node: int) -> bool:
    if node not in props.copies:
        return False
    _place(stage, props, node, None, False)
    props.bake(node, None, stage.world.time)  # even in a chain, since nothing is left to bake it from
    del props.copies[node], props.placed[node]
    props.entities.pop(node, None)
    return True
