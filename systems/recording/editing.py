"""Reads and changes an entity's components by name, for an inspector."""

import dataclasses
from typing import Any

from defilade.components import Health, Transform
from defilade.engine.columns import ArrayColumn, ColumnComponent
from defilade.engine.errors import InputError
from defilade.engine.plain_data import fields_of
from defilade.engine.settings import named
from defilade.systems.match.match import Match
from defilade.systems.recording.readable import readable
from defilade.systems.world.ground import GROUND_REACH

_DECIMALS = 4
_LARGEST = 1e9
# Other state is worked out from these, and would not follow.
_FIXED = frozenset(
    ("Team.index", "Body.shape", "Body.free", "Steering.costs", "Steering.progress", "Health.alive",
     "Soldier.kind", "Soldier.number", "Soldier.player", "CoverClaim.spot", "Prop.node", "Inventory.weapon",
     "Inventory.throwable")
)  # fmt: skip


def components_of(match: Match, entity: int) -> dict[str, dict[str, Any]]:
    """Each component's fields, by name. Numbers, flags, text and lists of numbers can be edited."""
    if not match.world.exists(entity):
        return {}
    shown = {type(component).__name__: _fields(component) for component in match.world.components(entity)}
    return {name: readable(shown[name], _DECIMALS) for name in sorted(shown)}


def edit(match: Match, entity: int, component: str, field: str, value: Any) -> None:
    if not match.world.exists(entity):
        raise InputError(f"There is no entity {entity}. Select another.")
    held = named({type(c).__name__: c for c in match.world.components(entity)}, component, "component")
    name = f"{type(held).__name__}.{field}"
    if name in _FIXED:
        raise InputError(f"{name} cannot be edited, as other state depends on it.")
    value = _like(named(_fields(held), field, name), value, name)
    bot = match.arena.bots.get(entity)
    if bot and bot.has_legs and isinstance(held, Transform) and field == "position":
        ground = match.level.navmesh.nearest(value, GROUND_REACH)
        if ground is None:
            raise InputError(f"{value} is not near any walkable ground. Choose a point on it.")
        bot.stop()
        match.mover.place(entity, ground)
    elif bot and isinstance(held, Health) and field == "current" and value <= 0:
        match.hurt(bot, held.current)
    else:
        try:
            setattr(held, field, value)
        except dataclasses.FrozenInstanceError:
            raise InputError(f"{name} cannot be edited, as its component is frozen.") from None


def _fields(component: Any) -> dict[str, Any]:
    if isinstance(component, ColumnComponent):
        columns = component.columns.items()
        return {name: getattr(component, name) for name, c in columns if not isinstance(c, ArrayColumn)}
    return fields_of(component) if dataclasses.is_dataclass(component) else {}


def _like(current: Any, value: Any, name: str) -> Any:
    """`value` as the type that the field has now."""
    try:
        if type(current) is tuple and len(value) == len(current):
            return tuple(_like(old, new, name) for old, new in zip(current, value, strict=True))
        if type(current) in (bool, str):
            return type(current)(value)
        if type(current) in (int, float) and abs(float(value)) <= _LARGEST:
            return type(current)(value)
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name} cannot be {value!r}. Give a value like {readable(current)!r}.")
