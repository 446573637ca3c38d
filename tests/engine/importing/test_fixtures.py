"""Doors, ladders and lifts as files mark them."""

import base64
import json
import struct

import numpy as np
import pytest

from defilade.engine.importing import GlbNode, Sketch, import_scene, write_glb
from defilade.engine.importing.placing import unit_box


def block(size, middle=(0, 0, 0)):
    return unit_box().vertices * np.array(size) / 2 + middle, unit_box().faces


def animated(path, node, times, keys, path_name="translation"):
    """Adds one channel to a .glb. The keys are in glTF's own axes."""
    glb = path.read_bytes()
    (length,) = struct.unpack_from("<I", glb, 12)
    document = json.loads(glb[20 : 20 + length])
    first = len(document["accessors"])
    for values, kind in ((times, "SCALAR"), (keys, "VEC3")):
        data = np.array(values, "<f4").tobytes()
        uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
        document["buffers"].append({"uri": uri, "byteLength": len(data)})
        document["bufferViews"].append({"buffer": len(document["buffers"]) - 1, "byteLength": len(data)})
        view = len(document["bufferViews"]) - 1
        document["accessors"].append(
            {"bufferView": view, "componentType": 5126, "count": len(times), "type": kind}
        )
    index = [each["name"] for each in document["nodes"]].index(node)
    channel = {"sampler": 0, "target": {"node": index, "path": path_name}}
    document["animations"] = [{"samplers": [{"input": first, "output": first + 1}], "channels": [channel]}]
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + glb[20 + length :]
    path.write_bytes(glb[:8] + struct.pack("<I", 12 + len(chunks)) + chunks)
    return path


@pytest.mark.parametrize("yaw", [0, 37, 200])
def test_a_door_hangs_on_its_origin_if_that_is_at_an_edge(tmp_path, yaw):
    window = GlbNode("Window", *block((0.3, 0.02, 0.3), (0.5, 0, 1.5)), properties={"surface": "glass"})
    leaf = GlbNode(
        "Leaf-door", *block((1, 0.05, 2), (0.5, 0, 1)), position=(3, 4, 0), yaw=yaw, children=[window]
    )
    write_glb(tmp_path / "door.glb", [leaf])
    scene = import_scene(tmp_path / "door.glb")
    (door,) = scene.fixtures.doors
    assert door.hinge == pytest.approx((3, 4, 0)) and door.slide is None
    assert (door.leaf.half_length, door.leaf.half_width) == pytest.approx((0.5, 0.025), abs=1e-4)
    assert {part.node for part in scene.parts} == {door.node}
    assert not any(part.surface.destructible for part in scene.parts)


@pytest.mark.parametrize(
    ("slide", "way"), [(True, (1.2, 0, 0)), ("yes", (1.2, 0, 0)), ("Up", (0, 0, 2)), (0, None)]
)
def test_a_door_slides_its_own_width_or_height(slide, way):
    (door,) = Sketch().box("Door", (0, 0), (1.2, 0.1, 2), surface="door", slide=slide).scene().fixtures.doors
    assert door.slide is None if way is None else np.abs(door.slide) == pytest.approx(way)


def test_rungs_and_rails_are_one_ladder_and_two_ladders_are_two():
    sketch = Sketch()
    for x in (0, 5):
        for rung in range(10):
            sketch.box("Rung-ladder", (x, 0, 0.3 + 0.3 * rung), (0.5, 0.04, 0.04))
        sketch.box("Rail-ladder", (x - 0.28, 0), (0.05, 0.05, 4)).box(
            "Rail-ladder", (x + 0.28, 0), (0.05, 0.05, 4)
        )
    boxes = [ladder.box for ladder in sketch.scene().fixtures.ladders]
    assert [(round(box.x, 2), box.bottom, box.top) for box in boxes] == [(0, 0, 4), (5, 0, 4)]


def test_a_lift_shuttles_to_an_empty_at_its_speed():
    sketch = (
        Sketch()
        .marker("Top", (1, 2, 6))
        .box("Car", (1, 2), (2, 2, 0.2), surface="lift", to="top", speed=3, wait=4)
    )
    (lift,) = sketch.scene().fixtures.lifts
    assert lift.stops == [(0, 0, 0), (0, 0, 6)] and lift.deck == pytest.approx(0.2)
    assert [lift.at(time) for time in (1, 5, 7, 13)] == [
        ((0, 0, 0), 3),
        ((0, 0, 3), 0),
        ((0, 0, 6), 3),
        ((0, 0, 0), 3),
    ]


@pytest.mark.parametrize(
    ("times", "heights", "stops"),
    [([0, 2], [0, 4], [0, 4]), ([0, 2, 4], [0, 4, 0], [0, 4]), ([0, 1, 3, 4], [0, 2, 2, 4], [0, 2, 4])],
    ids=["one way", "there and back", "a pause on the way"],
)
def test_an_animated_lift_stops_where_it_pauses_or_turns_back(tmp_path, times, heights, stops):
    file = Sketch().box("Car-lift", (0, 0), (2, 2, 0.2)).save(tmp_path / "lift.glb")
    scene = import_scene(animated(file, "Car-lift", times, [(0, height, 0) for height in heights]), scale=2)
    (lift,) = scene.fixtures.lifts
    assert [z for _, _, z in lift.stops] == [2 * height for height in stops]
    waits = {lift.at(time)[0] for time in np.arange(0, 30, 0.01) if lift.at(time)[1] > 0.9}
    assert waits == set(lift.stops) and not [p for p in scene.problems if "animated" in p.message]


def test_an_animated_mesh_that_is_treated_as_still_is_named(tmp_path):
    file = (
        Sketch()
        .box("Crane", (0, 0), (2, 2, 2))
        .box("Flag", (5, 0), (1, 1, 1), solid=False)
        .save(tmp_path / "a.glb")
    )
    (problem,) = import_scene(animated(file, "Crane", [0, 1], [(1, 1, 1), (2, 2, 2)], "scale")).problems
    assert problem.node == "Crane" and "surface = lift" in problem.message
    assert not import_scene(animated(file, "Flag", [0, 1], [(0, 0, 0), (1, 0, 0)])).problems


@pytest.mark.parametrize(
    ("size", "marks", "complaint"),
    [
        ((2, 2, 0.1), {"surface": "door"}, "lies flat"),
        ((2, 2, 0.1), {"surface": "lift"}, "goes nowhere"),
        ((2, 2, 0.1), {"surface": "lift", "to": "Roof"}, "no object has that name"),
    ],
)
def test_one_that_cannot_work_is_named_and_is_an_ordinary_mesh(size, marks, complaint):
    scene = Sketch().box("Thing", (0, 0), size, **marks).scene()
    assert [complaint in problem.message for problem in scene.problems] == [True]
    assert not scene.fixtures and not scene.parts[0].surface.moves
