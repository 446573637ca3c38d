"""What a player, a script or a test writes into the bots' columns, or a node's place, between two ticks."""

from collections.abc import Callable
from dataclasses import fields
from functools import cache
from operator import attrgetter
from typing import Any, TypeAlias

import numpy as np

from defilade.components import (
    Area,
    AudioStreamPlayer3D,
    Awareness,
    Body,
    Door,
    Drift,
    Prop,
    Soldier,
    Timer,
    Transform,
)
from defilade.engine.animation import AnimationPlayer
from defilade.engine.camera import Camera3D
from defilade.engine.columns import ArrayColumn, Column, Table
from defilade.engine.tween import Tween
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.combat.bullets import Bullets
from defilade.systems.combat.damage import Wounds
from defilade.systems.perception.evidence import Evidence

Input: TypeAlias = tuple[int, str, Any]  # a bot, a field such as "Controls.move", and its new value
# A change to one of these takes a snapshot.
_WATCHED = (Door, Prop, Drift, Tween, AnimationPlayer, Area, Timer, AudioStreamPlayer3D, Camera3D, Awareness)


def _columns(table: Table) -> dict[str, Column[Any]]:
    return {f"{kind.__name__}.{name}": col for kind in table.kinds for name, col in kind.columns.items()}


class InputWatch:
    def __init__(self, arena: Arena) -> None:
        self._arena, self._table = arena, arena.table
        self._columns = _columns(arena.table)
        self._others: object = None
        self._version = -1
        self._arrays: list[Any] = []
        self._memory: list[memoryview] = []  # of those arrays
        self._seen = b""
        self._world_version = -1
        self._watched: list[tuple[Callable[[Any], object], list[Any]]] = []  # a way to read each list's items
        self._stamp: object = None
        self._soldiers: list[object] = []

    def remember(self) -> None:
        if self._version != self._table.version:
            self._version = self._table.version
            self._arrays = [self._table[column] for column in self._columns.values()]
            self._memory = [array.reshape(-1).view(np.uint8).data for array in self._arrays]
        self._seen, self._others = b"".join(self._memory), self._other_state()

    def changes(self) -> list[Input] | None:
        """Since `remember`; None if they are more than inputs can repeat, such as a new bot or route."""
        if self._version != self._table.version or self._others != self._other_state():
            return None
        inputs = self._moved_nodes() if self._arena.world.written else []
        now, end = b"".join(self._memory), 0
        if now == self._seen:
            return inputs
        for (name, column), array in zip(self._columns.items(), self._arrays, strict=True):
            span = slice(end, end := end + array.nbytes)
            if (old := self._seen[span]) == (new := now[span]):
                continue
            if isinstance(column, ArrayColumn) or column is Body.free:
                return None
            differing = np.frombuffer(old, np.uint8) != np.frombuffer(new, np.uint8)
            rows = np.flatnonzero(differing.reshape(len(array), -1).any(axis=1))
            inputs += [(int(self._table.ids[row]), name, array[row].tolist()) for row in rows]
        return inputs

    def _moved_nodes(self) -> list[Input]:
        world = self._arena.world
        return [
            (entity, f"Transform.{name}", value)
            for entity in sorted(world.written.difference(self._table.row_of))
            if (transform := world.try_get(entity, Transform))
            for name, value in transform.values().items()
        ]

    def _other_state(self) -> object:
        world = self._arena.world
        if world.version != self._world_version:
            self._world_version, self._stamp = world.version, object()
            readers = [*((kind, _fields_of(kind)) for kind in _WATCHED), (Tween, _count_steps)]
            held = ((read, [each for _, each in world.query(kind)]) for kind, read in readers)
            self._watched = [(read, components) for read, components in held if components]
        if Soldier.stamp[0] is not self._stamp:
            self._stamp = Soldier.stamp[0]
            self._soldiers = [(soldier.kind, soldier.player) for _, soldier in world.query(Soldier)]
        return (
            world.version,
            len(world.signals.pending) + len(world.resource(Wounds).pending),
            len(world.resource(Evidence).clues) + len(world.resource(Bullets).fired),
            self._soldiers,
            [list(map(read, components)) for read, components in self._watched],
        )


def _count_steps(tween: Tween) -> int:
    return sum(map(len, tween.steps))


@cache
def _fields_of(kind: type) -> Callable[[object], object]:
    return attrgetter(*(field.name for field in fields(kind)))


def repeat_inputs(table: Table, inputs: list[Input], world: World) -> None:
    columns = _columns(table) if inputs else {}
    for entity, name, value in inputs:
        if entity in table.row_of:
            table[columns[name]][table.row_of[entity]] = value
        else:
            setattr(world.get(entity, Transform), columns[name].name, value)
