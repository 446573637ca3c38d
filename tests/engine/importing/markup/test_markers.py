import pytest
from pytest import approx

from defilade.engine.importing import Sketch


def markers_of(*names):
    sketch = Sketch()
    for x, name in enumerate(names):
        sketch.marker(name, (x, 0))
    return sketch.scene().markers


@pytest.mark.parametrize(
    ("name", "kind", "team", "label"),
    [
        ("spawn_red", "spawn", "red", ""),
        ("SPAWN-Blue.012", "spawn", "blue", ""),
        ("Spawn.Red", "spawn", "red", ""),
        ("spawn blue_001", "spawn", "blue", ""),
        ("SpawnRed2", "spawn", "red", "2"),
        ("Blue Spawn", "spawn", "blue", ""),
        ("cover.003", "cover", None, ""),
        ("site.a", "site", None, "A"),
        ("Bomb Site B.001", "site", None, "B"),
        ("region_Long", "region", None, "Long"),
        ("region_Red Room.001", "region", None, "Red Room"),
        ("patrol_area_blue_Yard", "patrol_area", "blue", "Yard"),
        ("hold_Window", "hold", None, "Window"),
        ("Choke Point", "choke", None, ""),
        ("ammo", "ammo", None, ""),
    ],
)
def test_a_name_alone_makes_a_marker(name, kind, team, label):
    (marker,) = markers_of(name)
    assert (marker.kind, marker.team, marker.label, marker.path) == (kind, team, label, name)


def test_other_names_do_not():
    assert markers_of("discover", "covering", "Sitemap", "Area.001", "holder", "far_end", "") == ()


def test_meshes_groups_of_meshes_cameras_and_folders_are_not_markers(gltf):
    gltf.node("cover", gltf.square())
    gltf.node("Crate", gltf.square(), parent=gltf.node("site_A"))
    gltf.node("spawn_red", camera=0)
    gltf.node("cover.001", parent=gltf.node("Cover", extras={"weight": "0,4"}))
    level = gltf.load()
    assert [(m.path, m.options) for m in level.markers] == [("Cover/cover.001", {"weight": 0.4})]
    assert [part.surface.solid for part in level.parts] == [True, True]


def test_properties_say_the_same_and_more(gltf):
    team = gltf.node("Attackers", extras={"Team": "RED", "kind": "sniper"}, at=(10, 0, 0))
    gltf.node("Empty", parent=team, at=(1, 2, 3), rotation=[0, 1, 0, 1], extras={"marker": "Spawn"})
    gltf.node("spawn_blue", parent=team)
    gltf.node("spawn_red", extras={"marker": "none"})
    gltf.node("hold", extras={"site": "b", "style": "Passive"})
    first, second, hold = gltf.load(scale=2).markers
    assert (first.team, first.position, first.yaw, first.options) == (
        "red",
        (22, 4, 6),
        90,
        {"kind": "sniper"},
    )
    assert second.team == "blue" and hold.options == {"site": "B", "style": "passive"}


def test_sizes(gltf):
    gltf.node("region_Plain")
    gltf.node("region_Scaled", scale=[4, 1, 3], rotation=[0, 0.3, 0, 1])
    gltf.node("region_Drawn", scale=[2, 1, 1], extras={"defilade_size": 3})
    gltf.node("region_Stated", scale=[9, 9, 9], extras={"size": "4 6 2,5"})
    gltf.node("Volume", gltf.square(), scale=[4, 1, 2], extras={"marker": "region"})
    level = gltf.load()
    assert [m.extent for m in level.markers] == [None, (4, 3, 1), (6, 3, 3), (2, 3, 1.25), (2, 1, 0)]
    assert level.markers[-1].position == (2, -1, 0) and level.parts == ()


def test_unlabelled_sites_take_the_free_letters():
    assert [m.label for m in markers_of("site", "site_A", "site.001")] == ["B", "A", "C"]


def test_numbered_empties_are_a_patrol():
    north, south = markers_of("patrol_North_10", "patrol_South.001", "patrol_north_2", "patrol_South")
    assert [x for x, _, _ in north.points] == [2, 0] and [x for x, _, _ in south.points] == [3, 1]


def test_children_and_curves_are_patrols(gltf):
    route = gltf.node("patrol_red_Wall", extras={"wait": 1})
    gltf.node("Stop 10", parent=route, at=(10, 0, 0), extras={"wait": "2,5 s"})
    gltf.node("Stop 9", parent=route, at=(9, 0, 0))
    gltf.node("patrol", at=(0, 0, 1), extras={"defilade_points": [[1, 2, 0], [3, 4, 0]], "waits": [5]})
    wall, curve = gltf.load().markers
    assert (wall.team, wall.points, wall.waits) == ("red", ((9, 0, 0), (10, 0, 0)), (1, 2.5))
    assert (curve.points, curve.waits) == (((1, 2, 1), (3, 4, 1)), (5, 0))


def test_the_ways_to_give_a_links_ends(gltf):
    gltf.node("Top", parent=gltf.node("link_Child", extras={"one way": "True"}), at=(0, 0, 3))
    gltf.node("link_Named", extras={"to": "top"})
    gltf.node("link_Point", extras={"to": [0, 0, 3]})
    gltf.node("link_Pair_end", at=(0, 0, 3))
    gltf.node("link_Pair_start")
    gltf.node("link_A")
    gltf.node("link_B")
    gltf.node("link_A.001", at=(0, 0, 3))
    gltf.node("link_B.001", at=(0, 0, 3))
    level = gltf.load()
    assert [link.points for link in level.markers] == [((0, 0, 0), approx((0, 0, 3)))] * 6
    assert level.markers[0].options == {"one_way": True} and level.problems == ()


@pytest.mark.parametrize(
    ("name", "extras", "words"),
    [
        ("spwan_red", {}, 'Did you mean "spawn"'),
        ("spawn_bleu", {}, 'Did you mean "blue"'),
        ("Empty", {"markr": "spawn"}, 'Did you mean "marker"'),
        ("Empty", {"marker": "covr"}, 'Did you mean "cover"'),
        ("cover", {"wieght": 2}, 'Did you mean "weight"'),
        ("cover", {"weight": "heavy"}, "should be a number"),
        ("link_Ladder", {}, "only one end"),
        ("link_Ladder", {"to": "Roof"}, "no object has that name"),
        ("patrol_Curve", {}, "one stop"),
        ("bounds", {}, "no size"),
        ("Empty.004", {}, "probably not exported"),
    ],
)
def test_a_slip_is_a_warning_that_names_the_object(gltf, name, extras, words):
    gltf.node(name, extras=extras, at=(1, 2, 3))
    (problem,) = [problem for problem in gltf.load().problems if words in problem.message]
    assert (problem.severity, problem.node, problem.position) == ("warning", name, (1, 2, 3))


def test_lost_properties_are_suspected_only_when_there_are_none(gltf):
    gltf["asset"]["generator"] = "Khronos glTF Blender I/O v4.5"
    gltf.node("spawn_red")
    gltf.node("Wall", gltf.square())
    assert gltf.warnings() == ""
    gltf.node("Bush.003", gltf.square())
    assert "Custom Properties" in gltf.warnings()
    gltf["nodes"][1]["extras"] = {"protection": 1}
    assert gltf.warnings() == ""
