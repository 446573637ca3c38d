import json
import shutil
import subprocess

import numpy as np
import pytest
import trimesh
from pytest import approx

from defilade.engine.importing import Sketch
from defilade.engine.level import build_level, load_level
from defilade.engine.physics import Layer
from defilade.engine.vectors import raised
from defilade.levels import find_level
from defilade.systems import Settings
from defilade.systems.combat.flight import foresee, launch_velocity
from defilade.systems.retake.planning import plan_retake
from defilade.tools.export import describe_level, write_export

VALIDATE = """
const bytes = new Uint8Array(require("fs").readFileSync(process.argv[1]));
require("gltf-validator").validateBytes(bytes).then(report => console.log(JSON.stringify(report.issues)));
"""
TO_Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


@pytest.fixture(scope="module")
def level():
    sketch = Sketch().floor(30, 40).box("Block", (0, 0), (16, 6, 3)).box("Stage", (9, -12), (5, 5, 1))
    sketch.box("Sandbags", (-5, 10), (3, 0.5, 1.2), yaw=30).marker("region_Café", (-10, -10))
    sketch.box("Gate", (-11, 5), (1.4, 0.1, 2), yaw=90, surface="door", locked=True)
    sketch.box("Shutter", (11, 5), (2, 0.1, 2), surface="door", slide="up")
    sketch.box("Rungs", (-4, -3.05), (0.6, 0.1, 3), surface="ladder")
    sketch.box("Hoist", (4, -4), (2.4, 2, 0.1), surface="lift", to=[4, -4, 2.9], speed=2.9, wait=2)
    return build_level(sketch.marker("spawn_red", (0, -17)).marker("site_A", (0, 14)).scene())


@pytest.fixture(scope="module")
def document(level, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "bake.json"
    write_export(describe_level(level, plan_retake(level)), path)
    return json.loads(path.read_bytes())


def test_the_triangles_are_the_navmesh_and_face_up(level, document):
    navmesh = document["navmesh"]
    a, b, c = np.array(navmesh["vertices"])[np.array(navmesh["triangles"]).T]
    areas = np.cross(b - a, c - a)[:, 2] / 2
    assert document["format"] == 1 and len(navmesh["crouch"]) == len(navmesh["area"]) == len(areas)
    assert areas.min() > 0 and areas.sum() == approx(level.navmesh.polygons.size.sum(), rel=0.01)
    rises = {(link["kind"], round(link["end"][2] - link["start"][2], 1)) for link in navmesh["links"]}
    assert rises >= {("jump_up", 1), ("drop", -1), ("ladder", 3), ("ladder", -3), ("lift", 3), ("lift", -3)}


def test_doors_ladders_and_lifts_are_listed(document):
    (gate, shutter), (ladder,), (lift,) = (document[key] for key in ("doors", "ladders", "lifts"))
    assert gate == {
        "node": "Gate", "position": [-11, 5, 0], "normal": [-1, 0, 0], "size": [1.4, 0.1, 2],
        "hinge": [-11, 4.3, 0], "slide": None, "locked": True,
    }  # fmt: skip
    assert (shutter["hinge"], shutter["slide"], shutter["locked"]) == (None, [0, 0, 2], False)
    assert (ladder["position"], ladder["size"]) == ([-4, -3.05, 0], [0.6, 0.1, 3])
    low, high = lift["stops"]
    assert (low, high) == ([4, -4, 0.1], [4, -4, 3])
    assert (lift["times"], lift["path"]) == ([0, 2, 3, 5, 6], [low, low, high, high, low])


def test_a_spots_normal_points_at_its_obstacle(level, document):
    spots = [spot for spot in document["cover_spots"] if spot["obstacle"] == "Sandbags"]
    chests = np.array([spot["position"] for spot in spots]) + np.array([0, 0, 0.7])
    assert level.physics.blocked(
        chests, chests + 1.5 * np.array([s["normal"] for s in spots]), Layer.SHOTS
    ).all()
    assert all("over" in spot["fire"] and not spot["high"] and spot["weight"] > 0.5 for spot in spots)


def test_orders_go_round_both_sides_through_named_regions(document):
    (site,), names = document["sites"], [region["name"] for region in document["regions"]]
    assert "Café" in names and all(set(order["regions"]) <= set(names) for order in site["orders"])
    sides = {min(order["path"], key=lambda point: abs(point[1]))[0] > 0 for order in site["orders"]}
    assert sides == {False, True}
    for first, second in (choke["regions"] for choke in document["chokes"]):
        assert second in document["regions"][first]["neighbours"]


def test_another_reader_finds_the_same_places_in_the_gltf(document, tmp_path):
    write_export(document, tmp_path / "bake.glb")
    graph = trimesh.load_scene(tmp_path / "bake.glb").graph

    def place(node):
        return TO_Z_UP @ graph[node][0][:3, 3]

    for spot in document["cover_spots"]:
        node = f"Spot{spot['id']}"
        assert place(node) == approx(spot["position"], abs=1e-3)
        assert TO_Z_UP @ -graph[node][0][:3, 2] == approx(spot["normal"], abs=2e-3)
        fire = [place(child) for child in graph.transforms.children.get(node, [])]
        assert len(fire) == len(spot["fire"])
        assert all(
            np.linalg.norm(np.subtract(fire, feet), axis=1).min() < 0.01 for feet in spot["fire"].values()
        )
    assert place("Hinge") == approx(document["doors"][0]["hinge"], abs=1e-3)
    assert place("Open") == approx((11, 5, 2), abs=1e-3)
    assert place("Stop1") == approx(document["lifts"][0]["stops"][1], abs=1e-3)
    assert place("Bomb") == approx(document["sites"][0]["position"], abs=1e-3)


@pytest.mark.parametrize("bare", [False, True])
def test_the_gltf_passes_the_khronos_validator(document, tmp_path, bare):
    node = shutil.which("node")
    if (
        not node
        or subprocess.run([node, "-e", "require.resolve('gltf-validator')"], capture_output=True).returncode
    ):
        pytest.skip("gltf-validator is not in NODE_PATH")
    exported = describe_level(build_level(Sketch().floor(8, 8).scene())) if bare else document
    write_export(exported, tmp_path / "bake.glb")
    issues = json.loads(subprocess.check_output([node, "-e", VALIDATE, tmp_path / "bake.glb"]))
    assert issues["numErrors"] == issues["numWarnings"] == 0, issues["messages"]


def test_a_listed_throw_bursts_where_it_is_said_to():
    level = load_level(find_level("three-lanes"))
    sites = describe_level(level, plan_retake(level))["sites"]
    throws = [throw for site in sites for order in site["orders"] for throw in order["throws"]]
    assert {throw["kind"] for throw in throws} == {"smoke", "flash", "fire"}
    for throw in throws:
        kind, eye = Settings().throwable(throw["kind"]), raised(throw["from"], level.settings.body.eye_height)
        velocity = launch_velocity(throw["yaw"], throw["pitch"], throw["strength"], kind)
        assert foresee(level.physics, eye, velocity, kind)[-1] == approx(throw["to"], abs=0.1)
        assert throw["purpose"]
