"""A world: entities and components on esper, with a clock, resources, signals and a schedule."""

from __future__ import annotations

import itertools
import threading
import weakref
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, TypeAlias, TypeVar, overload

import esper

from defilade.engine.columns import ColumnComponent, Table, Write
from defilade.engine.errors import InputError
from defilade.engine.plain_data import from_plain, to_plain
from defilade.engine.schedule import Schedule
from defilade.engine.signals import Signals
from defilade.engine.streams import Stream

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
Watcher: TypeAlias = Callable[[int, Write | None], object]


class _Context:
    """esper keeps one current world in its globals; this makes ours current for a block.

    The one before is then put back, for programs that use esper themselves.
    """

    _lock = threading.RLock()
    _numbers = itertools.count()
    _abandoned: list[str] = []  # noqa: RUF012

    def __init__(self) -> None:
        self._name = f"defilade-{next(self._numbers)}"
        self._before = ""
        with self:
            while self._abandoned:
                esper.delete_world(self._abandoned.pop())
        # The collector can run in the middle of another world's call, so the deletion waits.
        weakref.finalize(self, self._abandoned.append, self._name)

    def __enter__(self) -> None:
        self._lock.acquire()
        self._before = esper.current_world
        esper.switch_world(self._name)

    def __exit__(self, *_: object) -> None:
        esper.switch_world(self._before)
        self._lock.release()


def _check_instance(component: object) -> None:
    if isinstance(component, type):
        raise TypeError(f"{component.__name__} is a class. Pass a component: {component.__name__}(...).")


def _by_class(components: Iterable[object]) -> dict[type, Any]:
    return {type(component): component for component in components}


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
        self.after_tick: list[Callable[[World], object]] = []  # run last, once what was queued is freed
        self.after_load: list[Callable[[], object]] = []  # for services that remember what they have read
        self.version = 0  # rises whenever an entity or a component comes or goes, or is queued to
        self.written: set[int] = set()  # those whose watched components were written since the last tick
        # Those that have had such a write, or a component come or go, since a reader took them out of this.
        self.altered: set[int] = set()
        self._watchers: dict[type, list[Watcher]] = {}
        self._esper = _Context()
        self._last_entity = 0
        self._living: set[int] = set()  # asking esper would mean switching its world
        self._doomed: list[int] = []
        self._tables: list[Table] = []
        self._resources: dict[type, Any] = {}
        self._services: dict[type, Any] = {}
        self._streams: dict[str, Stream] = {}
        self._queries: dict[tuple[type, ...], list[Any]] = {}
        self._by_entity: dict[type, dict[int, Any]] = {}  # for each class that has been asked for
        self._dependants: Callable[[int], Iterable[int]] = lambda _: ()

    def step(self) -> None:
        """Run one tick, deliver its signals, then free what was queued."""
        self.tick += 1
        self.time = self.tick / self.tick_rate
        self.schedule.run(self)
        self.signals.deliver()
        if self._doomed:
            self._free_the_doomed()
        for system in self.after_tick:
            system(self)
        self.written.clear()

    def spawn(self, *components: object) -> int:
        for component in components:
            _check_instance(component)
        with self._esper:
            entity = self._last_entity = esper.create_entity(*components)
        self._living.add(entity)
        self._changed(entity, _by_class(components))
        return entity

    def spawn_many(self, entities: Sequence[Sequence[object]]) -> list[int]:
        """As `spawn` for each one's components, in order, for less work."""
        kinds = {type(component): component for components in entities for component in components}
        for component in kinds.values():
            _check_instance(component)
        with self._esper:
            made = [esper.create_entity(*components) for components in entities]
        self._last_entity = made[-1] if made else self._last_entity
        self._living.update(made)
        self._queries = {key: found for key, found in self._queries.items() if kinds.keys().isdisjoint(key)}
        self._by_entity = {kind: held for kind, held in self._by_entity.items() if kind not in kinds}
        for table in self._tables:
            for entity in made if kinds.keys() >= set(table.required) else ():
                self._update(table, entity)
        for entity, components in zip(made, entities, strict=True):
            self._tell_watchers(entity, _by_class(components))
        return made

    def queue_free(self, entity: int) -> None:
        """Free the entity at the end of the tick. Asking twice is harmless."""
        self._doomed.append(entity)
        self.version += 1

    def free_together(self, dependants: Callable[[int], Iterable[int]]) -> None:
        """Whenever an entity is freed, free those that `dependants` gives for it too."""
        self._dependants = dependants

    def watch(self, kinds: Iterable[type], watcher: Watcher) -> None:
        """Call `watcher(entity, None)` when a component of these kinds has come, gone or been loaded.

        Before a watched one is written to, call `watcher(entity, write)`, which may refuse by raising.
        """
        for kind in kinds:
            self._watchers.setdefault(kind, []).append(watcher)

    def is_in_table(self, entity: int, kind: type) -> bool:
        """Whether batch systems can write to that component of the entity, unseen by any watcher."""
        for table in self._tables:  # noqa: SIM110
            if entity in table.row_of and kind in table.kinds:
                return True
        return False

    def exists(self, entity: int) -> bool:
        return entity in self._living

    def entities(self) -> list[int]:
        with self._esper:
            return sorted(esper.get_entities())

    def add(self, entity: int, component: object) -> None:
        """Attach a component, in place of any other of its class."""
        self._require(entity)
        _check_instance(component)
        with self._esper:
            esper.add_component(entity, component)
        self._changed(entity, {type(component): component})

    def remove(self, entity: int, kind: type) -> None:
        self.get(entity, kind)
        with self._esper:
            esper.remove_component(entity, kind)
        self._changed(entity, {kind: None})

    def get(self, entity: int, kind: type[A]) -> A:
        component = self.try_get(entity, kind)
        if component is None:
            self._require(entity)
            raise KeyError(f"Entity {entity} has no {kind.__name__}.")
        return component

    def try_get(self, entity: int, kind: type[A]) -> A | None:
        # An index of our own costs less than switching esper's world.
        held = self._by_entity.get(kind)
        if held is None:
            with self._esper:
                held = self._by_entity[kind] = dict(esper.get_component(kind))
        return held.get(entity)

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
                matches: Any = (
                    esper.get_component(*kinds) if len(kinds) == 1 else esper.get_components(*kinds)
                )
            if len(kinds) != 1:
                matches = [(entity, *components) for entity, components in matches]
            found = self._queries[kinds] = sorted(matches, key=itemgetter(0))
        return found

    def table(self, *kinds: type[ColumnComponent], optional: Sequence[ColumnComponent] = ()) -> Table:
        """Keep these components of every entity that has them all in columns, for batch systems.

        The classes of the `optional` components get columns too, which hold those values where they lack.
        """
        for table in self._tables:
            if table.required == kinds:
                return table
            if shared := [kind.__name__ for kind in (*kinds, *map(type, optional)) if kind in table.kinds]:
                raise InputError(f"{shared[0]} is in another table already. Read it from that one.")
        table = Table(kinds, optional)
        self._tables.append(table)
        self._fill(table)
        return table

    def resource(self, kind: type[A]) -> A:
        """The world's one `kind`: state that belongs to no entity. It is made on first use, and saved."""
        try:
            return self._resources[kind]  # type: ignore[no-any-return]
        except KeyError:
            pass
        made = self._resources[kind] = kind()
        return made

    def set_resource(self, resource: object) -> None:
        self._resources[type(resource)] = resource

    def provide(self, service: object, kind: type | None = None) -> None:
        """Offer systems something that holds no state of its own, and so is not saved.

        They ask for it by `kind`, which is its own class unless another is given.
        """
        self._services[kind or type(service)] = service

    def service(self, kind: type[A]) -> A:
        try:
            return self._services[kind]  # type: ignore[no-any-return]
        except KeyError:
            raise KeyError(f"This world has no {kind.__name__}. Give it one with provide().") from None

    def random(self, name: str) -> Stream:
        if name not in self._streams:
            self._streams[name] = Stream.named(self.seed, name)
        return self._streams[name]

    def emit(self, signal: object) -> None:
        self.signals.emit(signal)

    def save(self, *, convert: Callable[[list[Any]], Any] = to_plain) -> dict[str, Any]:
        """All of the world's state between two ticks, as data that JSON can hold.

        `convert` makes that data of each entity's components, of the resources and of the pending signals.
        """
        with self._esper:
            held: list[tuple[int, Any]] = [
                (entity, esper.components_for_entity(entity)) for entity in sorted(esper.get_entities())
            ]
        try:
            return {
                "seed": self.seed,
                "tick": self.tick,
                "last_entity": self._last_entity,
                "entities": [[entity, convert(list(components))] for entity, components in held],
                "doomed": list(self._doomed),
                "resources": convert(list(self._resources.values())),
                "streams": {name: stream.state for name, stream in self._streams.items()},
                "signals": convert(self.signals.pending),
            }
        except RecursionError:
            raise InputError(
                "A component holds something that holds it in turn, and so cannot be saved. "
                "Refer to other entities by their ids."
            ) from None

    def load(self, saved: dict[str, Any]) -> None:
        """Replace all state with that of `save`. Systems, listeners and services stay."""
        entities = {entity: from_plain(components) for entity, components in saved["entities"]}
        resources, signals = from_plain(saved["resources"]), from_plain(saved["signals"])
        for table in self._tables:
            table.clear()
        self._queries.clear()
        self._by_entity.clear()
        self.altered.clear()
        self._last_entity = saved["last_entity"]
        self._living = {entity for entity in entities if 0 < entity <= self._last_entity}
        with self._esper:
            esper.clear_database()
            # esper numbers entities itself, so the gaps are made again.
            for entity in range(1, saved["last_entity"] + 1):
                esper.create_entity(*entities.get(entity, ()))
                if entity not in entities:
                    esper.delete_entity(entity, immediate=True)
        for table in self._tables:
            self._fill(table)
        self.seed, self.tick = saved["seed"], saved["tick"]
        self.time = self.tick / self.tick_rate
        self._doomed = list(saved["doomed"])
        self._resources = {type(resource): resource for resource in resources}
        self._streams = {name: Stream(state) for name, state in saved["streams"].items()}
        self.signals.pending, self.signals.delivered = signals, []
        for forget in self.after_load:
            forget()
        for entity, components in entities.items():
            self._tell_watchers(entity, _by_class(components))

    def _require(self, entity: int) -> None:
        if not self.exists(entity):
            raise KeyError(f"There is no entity {entity}; it may have been freed.")

    def _fill(self, table: Table) -> None:
        for entity, *_ in self.query(*table.required):
            self._update(table, entity)

    def _update(self, table: Table, entity: int) -> None:
        if all(self.has(entity, kind) for kind in table.required):
            held = (self.try_get(entity, kind) for kind in table.kinds)
            table.put(entity, [component for component in held if component is not None])
        elif entity in table.row_of:
            table.drop(entity)

    def _free_the_doomed(self) -> None:
        doomed: set[int] = set()
        while self._doomed:
            if (entity := self._doomed.pop()) not in doomed:
                doomed.add(entity)
                self._doomed.extend(self._dependants(entity))
        for entity in sorted(doomed):
            self._free(entity)

    def _free(self, entity: int) -> None:
        if self.exists(entity):
            kinds = [type(component) for component in self.components(entity)]
            with self._esper:
                esper.delete_entity(entity, immediate=True)
            self._living.remove(entity)
            self._changed(entity, dict.fromkeys(kinds))
            self.altered.discard(entity)

    def _changed(self, entity: int, held: dict[type, Any]) -> None:
        """`held` has the entity's new component of each class that has changed, or None."""
        touched = set(held)
        for key in [key for key in self._queries if not touched.isdisjoint(key)]:
            del self._queries[key]
        for kind in touched.intersection(self._by_entity):
            if held[kind] is None:
                self._by_entity[kind].pop(entity, None)
            else:
                self._by_entity[kind][entity] = held[kind]
        for table in self._tables:
            if not touched.isdisjoint(table.kinds):
                self._update(table, entity)
        self._tell_watchers(entity, held)

    def _tell_watchers(self, entity: int, held: dict[type, Any]) -> None:
        self.version += 1
        self.altered.add(entity)
        for kind, component in held.items():
            if isinstance(component, ColumnComponent) and component.watched:
                component._watcher = partial(_before_write, weakref.ref(self), entity, kind)
            for watcher in self._watchers.get(kind, ()):
                watcher(entity, None)


def _before_write(reference: weakref.ref[World], entity: int, kind: type, write: Write) -> None:
    """esper's globals hold every component, so one that held its world would keep that alive for ever."""
    if (world := reference()) is not None:
        for watcher in world._watchers.get(kind, ()):
            watcher(entity, write)
        world.written.add(entity)
        world.altered.add(entity)
