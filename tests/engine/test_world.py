import gc
import json
from dataclasses import dataclass, field

import esper
import pytest

from defilade.engine import Column, ColumnComponent, InputError, Stream, World
from defilade.engine.transform import Transform


@dataclass(slots=True)
class Fuel:
    litres: float = 0.0


@dataclass(slots=True)
class Cargo:
    items: list = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Leaked:
    entity: int


class Heat(ColumnComponent):
    __slots__ = ()
    degrees = Column(0.0)


def busy_world(seed):
    """It spawns, changes and frees entities by chance."""

    def churn(world):
        luck = world.random("churn")
        world.spawn(Fuel(luck.random()))
        entity, _ = luck.choice(world.query(Fuel))
        world.add(entity, Heat(luck.random()))
        for row, entity in enumerate(table.ids.tolist()):
            table[Heat.degrees][row] += luck.random()
            if luck.random() < 0.1:
                world.queue_free(entity)
                world.emit(Leaked(entity))

    world = World(seed)
    table = world.table(Heat)
    world.schedule.add(churn, "move")
    world.signals.connect(Leaked, lambda leak: world.resource(Cargo).items.append(leak))
    return world


def played(world, ticks):
    for _ in range(ticks):
        world.step()
    return world.save()


def test_worlds_that_take_turns_end_as_they_would_alone():
    a, b = busy_world(1), busy_world(2)
    for _ in range(40):
        a.step()
        b.step()
    assert a.save() == played(busy_world(1), 40) != b.save() == played(busy_world(2), 40)


def test_a_world_restored_from_json_goes_on_the_same():
    original, copy = busy_world(1), busy_world(9)
    played(copy, 60)
    copy.load(json.loads(json.dumps(played(original, 30))))
    assert copy.time == 1 and copy.resource(Cargo).items
    assert played(copy, 30) == played(original, 30)


def test_pending_signals_and_frees_are_saved():
    world, copy = World(), World()
    world.queue_free(world.spawn(Fuel()))
    world.emit(Leaked(1))
    copy.load(world.save())
    copy.step()
    assert copy.entities() == [] and copy.signals.delivered == [Leaked(1)] and copy.spawn() == 2


def test_a_program_can_use_esper_itself():
    own = esper.create_entity(Fuel(5))
    world = World()
    world.spawn(Fuel(1))
    assert esper.component_for_entity(own, Fuel) == Fuel(5)
    esper.delete_entity(own, immediate=True)
    assert world.query(Fuel) == [(1, Fuel(1))]


def test_a_dropped_world_leaves_nothing_in_esper():
    before = set(esper.list_worlds())
    world = World()
    world.watch([Transform], lambda *_, held=world: held)
    world.spawn(Transform())
    (name,) = set(esper.list_worlds()) - before
    del world
    gc.collect()
    World()
    assert name not in esper.list_worlds()


def test_queries_and_lookups_follow_changes():
    world = World()
    first, second = world.spawn(Fuel(1)), world.spawn(Fuel(2), Cargo())
    assert [row[0] for row in world.query(Fuel, Cargo)] == [second] and not world.has(first, Cargo)
    world.add(first, Cargo(["rope"]))
    assert [row[0] for row in world.query(Fuel, Cargo)] == [first, second]
    assert world.get(first, Cargo).items == ["rope"]
    world.remove(second, Cargo)
    assert [row[0] for row in world.query(Fuel, Cargo)] == [first] and world.try_get(second, Cargo) is None


def test_freeing_waits_for_the_listeners_and_may_be_asked_twice():
    world, seen = World(), []
    entity = world.spawn(Fuel(3))
    world.signals.connect(Leaked, lambda leak: seen.append(world.get(leak.entity, Fuel)))
    world.emit(Leaked(entity))
    for _ in range(2):
        world.queue_free(entity)
        world.queue_free(entity)
        world.step()
    assert seen == [Fuel(3)] and world.query(Fuel) == []
    with pytest.raises(KeyError, match="freed"):
        world.get(entity, Fuel)


def test_a_class_is_not_a_component():
    with pytest.raises(TypeError, match=r"Fuel\(\.\.\.\)"):
        World().spawn(Fuel)


def test_a_component_that_holds_itself_is_refused_in_words():
    world, cargo = World(), Cargo()
    cargo.items.append(cargo)
    world.spawn(cargo)
    with pytest.raises(InputError, match="ids"):
        world.save()


def test_systems_run_by_phase_and_then_as_added():
    world, order = World(), []
    for name, phase in [("c", "resolve"), ("a", "sense"), ("d", "resolve"), ("b", "sense")]:
        world.schedule.add(lambda _, name=name: order.append(name), phase, name)
    world.step()
    world.schedule.remove("c")
    world.step()
    assert "".join(order) == "abcdabd" and list(world.schedule.timings()) == ["a", "b", "d"]
    with pytest.raises(InputError, match='Did you mean "sense"'):
        world.schedule.add(print, "sence")


def test_signals_arrive_in_order_with_what_listeners_emit():
    world, heard = World(), []
    world.signals.connect(Leaked, lambda leak: leak.entity == 1 and world.emit(Leaked(3)))
    world.signals.connect(object, heard.append)
    world.schedule.add(lambda world: [world.emit(Leaked(n)) for n in (1, 2)], "fire")
    world.schedule.add(lambda world: heard.append(len(world.signals.this_tick(Leaked))), "flush")
    world.step()
    assert heard == [2, Leaked(1), Leaked(2), Leaked(3)] and world.signals.delivered == heard[1:]
    world.signals.disconnect(object, heard.append)
    world.step()
    assert heard[4:] == [2]


def test_one_stream_does_not_disturb_another():
    quiet, noisy = World(5), World(5)
    noisy.random("other").random()
    assert quiet.random("a").random() == noisy.random("a").random() != World(6).random("a").random()


def test_streams_are_spread_as_they_say():
    stream = Stream.named(1, "test")
    rolls = [stream.below(6) for _ in range(6000)]
    assert all(900 < rolls.count(face) < 1100 for face in range(6))
    offsets = [x for _ in range(3000) for x in stream.scatter(2.0)]
    assert sum(x * x for x in offsets) / len(offsets) == pytest.approx(4, rel=0.06)


def test_many_are_spawned_as_if_one_by_one():
    def filled(spawn):
        world, heard = World(), []
        table = world.table(Transform)
        world.watch([Transform], lambda entity, write: heard.append((entity, write)))
        assert not world.query(Transform) and not world.has(1, Transform)
        made = spawn(world, [(Transform(yaw=1), "a"), ("b",), (Transform(yaw=2),)])
        world.get(3, Transform).yaw = 5.0
        found = [entity for entity, _ in world.query(Transform)]
        return made, found, table[Transform.yaw].tolist(), heard, world.altered, world.save()

    together = filled(World.spawn_many)
    assert together == filled(lambda world, entities: [world.spawn(*each) for each in entities])
    assert together[:3] == ([1, 2, 3], [1, 3], [1, 5])
