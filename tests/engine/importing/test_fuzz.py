"""Whatever is done to a file, the reader gives a sound level or a message."""

import copy
import json
from contextlib import suppress

import DracoPy
import meshopt
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from defilade.engine.errors import InputError
from defilade.engine.importing import Sketch, import_scene
from defilade.engine.importing.markup.names import MARKER_KINDS
from defilade.engine.importing.markup.properties import MARKER_KEYS, SURFACE_KEYS
from defilade.engine.importing.proportions import proportion_problems

seeded = settings(
    max_examples=150, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
scalars = st.one_of(
    st.sampled_from([None, True, -1, 2**31, 2**64, 10**400, 1e308, 5121, 5126, "VEC3", "0,4", "\ud800"]),
    st.integers(0, 12),
    st.floats(),
    st.text(max_size=4),
)
values = scalars | st.lists(scalars, max_size=4) | st.dictionaries(st.text(max_size=2), scalars, max_size=2)
byte_edits = st.lists(st.tuples(st.integers(0, 10**4), st.integers(0, 255)), min_size=1, max_size=4)

CORNERS = np.float32([[0, 0, 0], [0, 0, 1], [1, 0, 1], [1, 0, 0]])
OBJ = b"o A\nv 0 0 0\nv 0 0 1\nv 1 0 1\nv 1 0 0\nvt 0 1\nvn 0 1 0\nf 1/1/1 2/1/1 3/1/1\ng a\nf -1 2 3 1\n"


def assert_sound_or_refused(path):
    with suppress(InputError):
        level = import_scene(path)
        proportion_problems(level)
        for part in level.parts:
            assert np.isfinite(part.vertices).all() and part.node < len(level.scene.nodes)
            assert 0 <= part.faces.min() <= part.faces.max() < len(part.vertices)
        for marker in level.markers:
            assert np.isfinite([marker.position, marker.extent or (0, 0, 0), *marker.points]).all()
        " ".join([*level.scene.paths(), *(problem.message for problem in level.problems)]).encode()


def edited(data, edits):
    data = bytearray(data)
    for place, byte in edits:
        data[place % len(data)] = byte
    return bytes(data)


def slots(tree):
    for key in list(tree) if isinstance(tree, dict) else range(len(tree)):
        yield tree, key
        if isinstance(tree[key], dict | list):
            yield from slots(tree[key])


@pytest.fixture
def rich(gltf):
    """A file that uses most of what the reader knows."""
    draco = {"bufferView": gltf.view(DracoPy.encode(CORNERS, np.array([[0, 1, 2], [0, 2, 3]])))}
    gltf.node(
        "Draco",
        gltf.square(extensions={"KHR_draco_mesh_compression": draco | {"attributes": {"POSITION": 0}}}),
    )
    view = gltf.view(meshopt.encode_gltf_buffer(CORNERS, "ATTRIBUTES"))
    packed = gltf["bufferViews"][view] | {"count": 4, "byteStride": 12, "mode": "ATTRIBUTES"}
    gltf["bufferViews"][view]["extensions"] = {"EXT_meshopt_compression": packed}
    sparse = {
        "count": 1,
        "indices": {"bufferView": gltf.view(b"\1"), "componentType": 5121},
        "values": {"bufferView": view},
    }
    points = gltf.accessor(CORNERS, bufferView=view, sparse=sparse)
    gltf.add("images", bufferView=gltf.view(b"\x89PNG"))
    gltf.add("textures", source=0)
    gltf.add(
        "materials", pbrMetallicRoughness={"baseColorTexture": {"index": 0}}, extras={"surface": "glass"}
    )
    attributes = {"POSITION": points, "NORMAL": points, "COLOR_0": points}
    strip = {"attributes": attributes, "mode": 5, "material": 0, "targets": [{"POSITION": points}]}
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": points}}}
    gltf.node("Strip", strip, parent=0, weights=[0.5], rotation=[0, 0, 0, 1], extensions=instancing)
    gltf.node("patrol_A", extras={"defilade_points": [[0, 0, 0], [1, 1, 1]]}, scale=[2, 2, 2])
    gltf["scenes"][0]["extras"] = {"defilade_export": {"y_up": True, "unit_scale": 1, "hidden": ["A"]}}
    assert gltf.load().geometry.triangles == 10
    return gltf


@seeded
@given(edits=st.lists(st.tuples(st.integers(0, 10**4), values), min_size=1, max_size=2))
def test_any_json_value_may_be_anything(rich, edits):
    document = json.loads(rich.text())
    for place, value in edits:
        holder, key = (every := list(slots(document)))[place % len(every)]
        holder[key] = copy.deepcopy(value)
    rich.path.write_text(json.dumps(document))
    assert_sound_or_refused(rich.path)


@seeded
@given(edits=byte_edits)
def test_any_byte_of_the_buffers_may_be_anything(rich, edits):
    damaged = copy.copy(rich)
    damaged.binary = edited(rich.binary, edits)
    rich.path.write_text(damaged.text())
    assert_sound_or_refused(rich.path)


@seeded
@given(edits=byte_edits)
def test_any_byte_of_a_glb_may_be_anything(tmp_path, edits):
    path = Sketch().floor(2, 2).marker("spawn_red", (0, 0)).save(tmp_path / "a.glb")
    path.write_bytes(edited(path.read_bytes(), edits))
    assert_sound_or_refused(path)


@seeded
@given(
    edits=st.lists(st.tuples(st.integers(0, len(OBJ)), st.sampled_from(b" \n/-019.efvnt#\\\xff")), max_size=4)
)
def test_any_letter_of_an_obj_may_be_anything(tmp_path, edits):
    (tmp_path / "a.obj").write_bytes(edited(OBJ, edits))
    assert_sound_or_refused(tmp_path / "a.obj")


@seeded
@given(
    name=st.sampled_from([*MARKER_KINDS, "Box-colonly", "Box-navmesh"]),
    is_mesh=st.booleans(),
    extras=st.dictionaries(
        st.sampled_from([*SURFACE_KEYS, *MARKER_KEYS, "groups", "components", "Loot.value"]),
        values | st.sampled_from(MARKER_KINDS),
        max_size=4,
    ),
)
def test_any_property_may_be_anything(gltf, name, is_mesh, extras):
    if not gltf.binary:
        gltf.node("Floor", gltf.square())
    document = json.loads(gltf.text())
    document["nodes"] = [{"name": name, "extras": extras, "mesh": 0 if is_mesh else None}]
    gltf.path.write_text(json.dumps(document))
    import_scene(gltf.path)  # markup is never a reason to refuse a file
    assert_sound_or_refused(gltf.path)
