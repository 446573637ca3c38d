from dataclasses import dataclass, field

import numpy as np
import pytest
from pytest import approx

from defilade.engine import (
    Column,
    ColumnComponent,
    InputError,
    PackedNode,
    PackedScene,
    SceneTree,
    Transform,
    VectorColumn,
    World,
)
from defilade.engine.transform import matrix_of, transform_of


@dataclass(slots=True)
class Loot:
    value: int = 0
    tags: list = field(default_factory=list)


class Spin(ColumnComponent):
    __slots__ = ()
    rate = Column(0.0)
    axis = VectorColumn((0.0, 0.0, 1.0))


@pytest.fixture
def tree():
    tree = SceneTree(World())
    tree.register(Loot, Spin)
    truck = tree.add("Truck", Transform((10, 0, 0), yaw=90, scale=(2, 2, 2)), parent=tree.add("Level"))
    tree.add("Crate", Transform((0, 1, 0)), Loot(5, ["gold"]), parent=truck).add_to_group("cargo")
    tree.add("Wheel", Spin(3), parent=truck)
    return tree


def test_paths_lead_down_up_and_from_the_top(tree):
    crate = tree.get_node("Level/Truck/Crate")
    assert crate.get_node("../Wheel").path == "Level/Truck/Wheel" and crate.get_node("/Level").parent is None
    assert [node.name for node in tree.roots()[0].walk()] == ["Level", "Truck", "Crate", "Wheel"]
    with pytest.raises(InputError, match='Did you mean "Truck"'):
        tree.get_node("Level/truk")


def test_a_child_moves_with_its_parent_until_it_is_reparented(tree):
    crate, truck = tree.get_node("Level/Truck/Crate"), tree.get_node("Level/Truck")
    assert crate.global_position == approx((8, 0, 0))
    crate.move_to((1, 2, 3))
    truck.move_to((11, 0, 0))
    assert crate.global_position == approx((2, 2, 3))
    with pytest.raises(InputError, match="inside"):
        truck.reparent(crate)
    before = crate.global_matrix
    crate.reparent(tree.get_node("Level"))
    truck.move_to((0, 0, 0))
    assert crate.global_matrix == approx(before) and crate.path == "Level/Crate"


@pytest.mark.parametrize("pitch", [-90, 0, 35, 90])
@pytest.mark.parametrize("scale", [(1, 2, 3), (1, -1, 1)])
def test_a_matrix_survives_as_a_transform(pitch, scale):
    matrix = matrix_of(Transform((1, 2, 3), 130, pitch, -20, scale))
    assert matrix_of(transform_of(matrix)) == approx(matrix, abs=1e-7)


def test_freeing_takes_all_below_even_what_came_later(tree):
    truck = tree.get_node("Level/Truck")
    truck.queue_free()
    tree.add("Latecomer", parent=truck)
    assert len(tree.in_group("cargo")) == 1
    tree.world.step()
    assert tree.world.entities() == [tree.get_node("Level").entity] and tree.in_group("cargo") == []


def test_groups_can_be_left(tree):
    (crate,) = tree.in_group("cargo")
    crate.remove_from_group("cargo")
    assert tree.in_group("cargo") == [] and crate.groups == set()


def test_instances_of_a_packed_scene_share_nothing(tree):
    prefab = tree.pack(tree.get_node("Level/Truck"))
    tree.get_node("Level/Truck/Crate").get(Loot).tags.clear()
    (_, first, wheel), (_, second, _) = tree.instantiate(prefab), tree.instantiate(prefab)
    first.get(Loot).tags.append("opened")
    assert second.get(Loot) == Loot(5, ["gold"]) and second.global_position == approx((8, 0, 0))
    assert wheel.get(Spin).rate == 3 and len(tree.in_group("cargo")) == 3


def test_components_are_read_as_a_designer_types_them(tree):
    typed = {"loot": {"Value": "25"}, "SPIN": {"rate": "0,5", "axis": "1, 0, 0"}, "Unknown": {}}
    (node,) = tree.instantiate(PackedScene((PackedNode("Safe", components=typed),)))
    assert node.get(Loot).value == 25 and node.get(Spin).values() == {"rate": 0.5, "axis": (1, 0, 0)}
    with pytest.raises(InputError, match=r'"Safe".*Did you mean "Spin.rate"'):
        tree.instantiate(PackedScene((PackedNode("Safe", components={"Spin": {"rat": 1}}),)))


def test_the_children_of_a_sheared_node_stand_where_their_scene_puts_them():
    sheared = np.array([[2.0, 1, 0, 3], [0, 1, 0.5, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    scene = PackedScene(tuple(PackedNode("Link", parent, sheared) for parent in (-1, 0, 1)))
    last = SceneTree(World()).instantiate(scene)[-1]
    assert last.global_position == approx((sheared @ sheared @ sheared)[:3, 3])
