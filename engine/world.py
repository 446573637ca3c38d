"""A world: entities and components on esper, with a clock, resources, signals and a schedule."""

from __future__ import annotations

import itertools
import threading
import weakref
from typing import Any, TypeVar, overload

import esper

from defilade.engine.columns import ColumnComponent, Table
from defilade.engine.errors import InputError
from defilade.engine.plain_data import from_plain, to_plain
from defilade.engine.schedule import Schedule
from defilade.engine.signals import Signals
from defilade.engine.streams import Stream

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")


class _Context:
    """esper keeps one current world in its globals; this makes ours current for a block."""

    _lock = threading.RLock()
    _numbers = itertools.count()
    _abandoned: list[str] = []  # noqa: RUF012

    def __init__(self) -> None:
        self._name = f"defilade-{next(self._numbers)}"
        with self:
            while self._abandoned:
                esper.delete_world(self._abandoned.pop())
        # The collector can run in the middle of another world's call, so the deletion waits.
        weakref.finalize(self, self._abandoned.append, self._name)

    def __enter__(self) -> None:
        self._lock.acquire()
        if esper.current_world != self._name:
            esper.switch_world(self._name)

    def __exit__(self, *_: object) -> None:
        self._lock.release()


class World:
    """Any number of worlds can take turns in one process."""

    def __init__(self, seed: int = 0, tick_rate: int = 30) -> None:
        self.seed = seed
        self.tick_rate = tick_rate
        self.dt = 1 / tick_rate
        self.tick = 0
        self.time = 0.0  # seconds, at the end of the tick being run or last run
        self.signals = Signals()
        self.schedule: Schedule[World] = Schedule()
        self.frame_schedule: Schedule[World] = Schedule(("frame",))  # run by a viewer, once a frame
        self._esper = _Context()
        self._last_entity = 0
        self._doomed: list[int] = []
        self._tables: list[Table] = []
        self._resources: dict[type, Any] = {}
        self._services: dict[type, Any] = {}
        self._streams: dict[str, Stream] = {}
        self._queries: dict[tuple[type, ...], list[Any]] = {}

    def step(self) -> None:
        """Run one tick, deliver its signals, then free what was queued."""
        self.tick += 1
        self.time = self.tick / self.tick_rate
        self.schedule.run(self)
        self.signals.deliver()
        while self._doomed:
            self._free(self._doomed.pop())

    def spawn(self, *components: object) -> int:
        with self._esper:
            entity = self._last_entity = esper.create_entity(*components)
        self._changed(entity, [type(component) for component in components])
        return entity

    def queue_free(self, entity: int) -> None:
        """Free the entity at the end of the tick. Asking twice is harmless."""
        self._doomed.append(entity)

    def exists(self, entity: int) -> bool:
        with self._esper:
            return esper.entity_exists(entity)

    def entities(self) -> list[int]:
        with self._esper:
            return sorted(esper.get_entities())

    def add(self, entity: int, component: object) -> None:
        """Attach a component, in place of any other of its class."""
        self._require(entity)
        with self._esper:
            esper.add_component(entity, component)
        self._changed(entity, [type(component)])

    def remove(self, entity: int, kind: type) -> None:
        self.get(entity, kind)
        with self._esper:
            esper.remove_component(entity, kind)
        self._changed(entity, [kind])

    def get(self, entity: int, kind: type[A]) -> A:
        component = self.try_get(entity, kind)
        if component is None:
            self._require(entity)
            raise KeyError(f"Entity {entity} has no {kind.__name__}.")
        return component

    def try_get(self, entity: int, kind: type[A]) -> A | None:
        with self._esper:
            return esper.try_component(entity, kind)

    def has(self, entity: int, kind: type) -> bool:
        return self.try_get(entity, kind) is not None

    def components(self, entity: int) -> tuple[Any, ...]:
        self._require(entity)
        with self._esper:
            return esper.components_for_entity(entity)

    @overload
    def query(self, a: type[A], /) -> list[tuple[int, A]]: ...
    @overload
    def query(self, a: type[A], b: type[B], /) -> list[tuple[int, A, B]]: ...
    @overload
    def query(self, a: type[A], b: type[B], c: type[C], /) -> list[tuple[int, A, B, C]]: ...
    @overload
    def query(self, *kinds: type) -> list[Any]: ...
    def query(self, *kinds: type) -> list[Any]:
        """`(entity, *components)` for each entity that has them all, in order of id."""
        found = self._queries.get(kinds)
        if found is None:
            with self._esper:
                matches: Any = esper.get_components(*kinds)
            found = [(entity, *components) for entity, components in matches]
            found.sort(key=lambda match: match[0])
            self._queries[kinds] = found
        return found

    def table(self, *kinds: type[ColumnComponent]) -> Table:
        """Keep these components of every entity that has them all in columns, for batch systems."""
        for table in self._tables:
            if table.kinds == kinds:
                return table
            if shared := [kind.__name__ for kind in kinds if kind in table.kinds]:
                raise InputError(f"{shared[0]} is in another table already. Read it from that one.")
        table = Table(kinds)
        self._tables.append(table)
        for entity, *components in self.query(*kinds):
            table.put(entity, components)
        return table

    def resource(self, kind: type[A]) -> A:
        """The world's one `kind`: state that belongs to no entity. It is made on first use, and saved."""
        if kind not in self._resources:
            self._resources[kind] = kind()
        return self._resources[kind]  # type: ignore[no-any-return]

    def set_resource(self, resource: object) -> None:
        self._resources[type(resource)] = resource

    def provide(self, service: object) -> None:
        """Offer systems something that holds no state of its own, and so is not saved."""
        self._services[type(service)] = service

    def service(self, kind: type[A]) -> A:
        return self._services[kind]  # type: ignore[no-any-return]

    def random(self, name: str) -> Stream:
        if name not in self._streams:
            self._streams[name] = Stream.named(self.seed, name)
        return self._streams[name]

    def emit(self, signal: object) -> None:
        self.signals.emit(signal)

    def save(self) -> dict[str, Any]:
        """All of the world's state between two ticks, as data that JSON can hold."""
        return {
            "seed": self.seed,
            "tick": self.tick,
            "last_entity": self._last_entity,
            "entities": [[entity, to_plain(list(self.components(entity)))] for entity in self.entities()],
            "doomed": list(self._doomed),
            "resources": to_plain(list(self._resources.values())),
            "streams": {name: stream.state for name, stream in self._streams.items()},
            "signals": to_plain(self.signals.pending),
        }

    def load(self, saved: dict[str, Any]) -> None:
        """Replace all state with that of `save`. Systems, listeners and services stay."""
        entities = {entity: from_plain(components) for entity, components in saved["entities"]}
        resources = from_plain(saved["resources"])
        for table in self._tables:
            table.clear()
        self._queries.clear()
        self._last_entity = 0
        with self._esper:
            esper.clear_database()
            # esper numbers entities itself, so the gaps are made again.
            for entity in range(1, saved["last_entity"] + 1):
                self.spawn(*entities.get(entity, ()))
                if entity not in entities:
                    esper.delete_entity(entity, immediate=True)
        self.seed, self.tick = saved["seed"], saved["tick"]
        self.time = self.tick / self.tick_rate
        self._doomed = list(saved["doomed"])
        self._resources = {type(resource): resource for resource in resources}
        self._streams = {name: Stream(state) for name, state in saved["streams"].items()}
        self.signals.pending, self.signals.delivered = from_plain(saved["signals"]), []

    def _require(self, entity: int) -> None:
        if not self.exists(entity):
            raise KeyError(f"There is no entity {entity}; it may have been freed.")

    def _free(self, entity: int) -> None:
        if self.exists(entity):
            kinds = [type(component) for component in self.components(entity)]
            with self._esper:
                esper.delete_entity(entity, immediate=True)
            self._changed(entity, kinds)

    def _changed(self, entity: int, kinds: list[type]) -> None:
        touched = set(kinds)
        for key in [key for key in self._queries if not touched.isdisjoint(key)]:
            del self._queries[key]
        for table in self._tables:
            if touched.isdisjoint(table.kinds):
                continue
            members = [member for kind in table.kinds if (member := self.try_get(entity, kind)) is not None]
            if len(members) == len(table.kinds):
                table.put(entity, members)
            elif entity in table.row_of:
                table.drop(entity)
