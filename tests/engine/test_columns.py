import copy

import pytest

from defilade.engine import Column, ColumnComponent, InputError, Transform, VectorColumn, World


class Engine(ColumnComponent):
    __slots__ = ()
    heat = Column(20.0)
    running = Column(False)
    thrust = VectorColumn((0, 0))


class HotEngine(Engine):
    __slots__ = ()
    heat = Column(90.0)
    gears = Column(4)


def test_a_component_and_its_column_are_one_truth_as_the_table_grows():
    world = World()
    table, first = world.table(Engine), Engine(heat=1, thrust=(0.5, 1))
    world.spawn(first)
    for heat in range(2, 42):
        world.spawn(Engine(heat))
    table[Engine.heat][:] *= 2
    first.running = True
    assert first.values() == {"heat": 2.0, "running": True, "thrust": (0.5, 1.0)}
    assert table[Engine.running].tolist() == [True] + [False] * 40 and type(first.heat) is float
    assert [engine.heat for _, engine in world.query(Engine)] == list(range(2, 84, 2))


def test_rows_stay_in_order_of_id_and_leavers_keep_their_values():
    world = World()
    table = world.table(Engine, Transform)
    engines = [Engine(heat) for heat in range(4)]
    entities = [world.spawn(engine) for engine in engines]
    for entity in (4, 2, 1, 3):
        world.add(entity, Transform())
    assert table.ids.tolist() == entities and table[Engine.heat].tolist() == [0, 1, 2, 3]
    world.remove(2, Transform)
    table[Engine.heat][:] += 10
    assert [engine.heat for engine in engines] == [10, 1, 12, 13]


def test_a_replaced_component_and_a_copy_let_go_of_the_row():
    world = World()
    table, old = world.table(Engine), Engine(1)
    world.spawn(old)
    for twin in (copy.copy(old), copy.deepcopy(old)):
        twin.heat += 5
    assert old.heat == 1
    world.add(1, Engine(2))
    old.heat = 7
    assert table[Engine.heat].tolist() == [2]


def test_a_subclass_can_change_a_default():
    engine = HotEngine(gears=5)
    engine.heat += 1
    assert engine.values() == {"heat": 91, "running": False, "thrust": (0, 0), "gears": 5}
    engine.reset("heat")
    assert engine.heat == 90


def test_mistakes_are_named():
    with pytest.raises(TypeError, match='Did you mean "heat"'):
        Engine(haet=1)
    with pytest.raises(TypeError, match="3 fields"):
        Engine(1, True, (0, 0), 4)
    with pytest.raises(TypeError, match="dataclass"):
        Column("text")
    world = World()
    assert world.table(Engine) is world.table(Engine)
    with pytest.raises(InputError, match="another table"):
        world.table(Engine, Transform)


def test_an_optional_component_comes_and_goes_and_its_row_stays():
    world = World()
    table = world.table(Transform, optional=[Engine(heat=-1)])
    bare, powered = world.spawn(Transform()), world.spawn(Transform(), Engine(heat=50))
    assert (table[Engine.heat].tolist(), table.has(Engine).tolist()) == ([-1, 50], [False, True])
    world.add(bare, Engine(heat=30))
    world.remove(powered, Engine)
    assert (table[Engine.heat].tolist(), table.has(Engine).tolist()) == ([30, -1], [True, False])
