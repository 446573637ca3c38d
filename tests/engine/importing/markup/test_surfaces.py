import numpy as np
import pytest
from pytest import approx

from defilade.engine.importing import Sketch, Surface


def box(name="Box", **properties):
    return Sketch().box(name, (0, 0), (1, 1, 1), **properties).scene()


@pytest.mark.parametrize(
    ("name", "visible", "surface"),
    [
        ("Wall", True, Surface()),
        ("Wall-col", True, Surface()),
        ("Protocolonly", True, Surface()),
        ("Wall-COLONLY.001", False, Surface(concealment=0)),
        ("Wall_convcolonly", False, Surface(concealment=0)),
        ("Deck-NavMesh", False, Surface(solid=False, concealment=0, protection=0, navigation_only=True)),
        ("Sky-nocol", True, Surface(solid=False, concealment=0, protection=0)),
        ("Drum-col-explosive.002", True, Surface(destructible=True, explosive=True)),
    ],
)
def test_suffixes(name, visible, surface):
    (part,) = box(name).parts
    assert (part.visible, part.surface) == (visible, surface)


def test_a_convex_collider_is_the_hull_of_what_is_drawn():
    drawn, hull = Sketch().stairs("Steps-convcol", (0, 0), (1, 2, 2), steps=2).scene().parts
    assert drawn.visible and not hull.visible and hull.surface == Surface(concealment=0)
    a, b, c = hull.vertices[hull.faces.T]
    assert np.einsum("ij,ij", a, np.cross(b, c)) / 6 == approx(3.5)


def test_noimp_drops_a_whole_branch_but_the_geometry_summary_keeps_it(gltf):
    sketches = gltf.node("Sketches-noimp")
    gltf.node("Old", gltf.square(), parent=sketches)
    gltf.node("spawn_red", parent=sketches)
    gltf.node("Floor", gltf.square())
    level = gltf.load()
    assert level.scene.paths() == ["Floor"] and level.markers == () and level.geometry.triangles == 4
    assert [part.node for part in level.parts] == [0]


def test_an_empty_collider_is_a_box(gltf):
    gltf.node("Clip-colonly", scale=[2, 3, 1])
    (part,) = gltf.load().parts
    assert not part.visible and part.vertices.max(axis=0) == approx([2, 1, 3])


@pytest.mark.parametrize("written", [0.4, 0.4000000059604645, "0.4", "0,4", " ,4 ", "40%", "40 %", "'0.4'"])
def test_numbers_as_people_write_them(written):
    assert box(Concealment=written).parts[0].surface.concealment == 0.4


@pytest.mark.parametrize(
    ("written", "meant"), [("True", True), (1, True), ("1,0", True), ("FALSE", False), ("0", False)]
)
def test_truth_as_people_write_it(written, meant):
    assert box(movable=written).parts[0].surface.movable is meant


@pytest.mark.parametrize(
    ("properties", "words"),
    [
        ({"protecton": 0.5}, 'Did you mean "protection"'),
        ({"destructable": 1}, 'Did you mean "destructible"'),
        ({"protection": 40}, "from 0 to 1"),
        ({"health": "1,000"}, "could mean 1000 or 1"),
        ({"surface": "fense"}, 'Did you mean "fence"'),
        ({"solid": "perhaps"}, "true or false"),
    ],
)
def test_a_slip_is_ignored_with_a_warning(properties, words):
    level = box(**properties)
    assert level.parts[0].surface == Surface() and words in level.problems[0].message


def test_other_tools_properties_pass_in_silence():
    theirs = {"height": 3, "style": "gothic", "title": "x", "cycles": {"samples": 1}, "type": "wall"}
    level = box(**theirs)
    assert level.problems == () and level.scene.nodes[0].properties == theirs


def test_the_nearer_word_wins(gltf):
    yard = gltf.node("Yard", extras={"surface": "fence", "area": "mud", "cost": 3})
    gltf.add("materials", name="Leaves", extras={"surface": "bush"})
    gltf.node("Inherits", gltf.square(), parent=yard)
    gltf.node("Material", gltf.square(material=0), parent=yard)
    gltf.node("Mesh", gltf.square(material=0), parent=yard)
    gltf["meshes"][-1]["extras"] = {"protection": 0.2}
    gltf.node("Own", mesh=2, parent=yard, extras={"protection": 0.3})
    level = gltf.load()
    shares = [(part.surface.concealment, part.surface.protection) for part in level.parts]
    assert shares == [(0.4, 0.5), (1, 0), (1, 0.2), (1, 0.3)] and level.area_costs == {"mud": 3}


def test_what_breaks_or_moves_as_one(gltf):
    gltf.add("materials", name="Pane", extras={"surface": "glass"})
    gltf.node("House", gltf.square(), gltf.square(material=0))
    truck, crates = gltf.node("Truck", extras={"movable": 1}), gltf.node("Crates-destructible")
    for x in (0, 1):
        gltf.node("Piece", gltf.square(), parent=truck, at=(x, 0, 0))
        gltf.node("Crate", gltf.square(), parent=crates, at=(x * 5, 0, 0))
    level = gltf.load()
    owners = [level.scene.paths()[part.node] for part in level.parts]
    group = "Crates-destructible"
    assert owners == ["House", "House/Pane", "Truck", "Truck", f"{group}/Crate", f"{group}/Crate.001"]


def test_groups_and_components():
    (node,) = box(groups="loot; loud", components="Alarm", **{"Loot.value": "2,5"}).scene.nodes
    assert node.groups == {"loot", "loud"} and node.components == {"Alarm": {}, "Loot": {"value": "2,5"}}
