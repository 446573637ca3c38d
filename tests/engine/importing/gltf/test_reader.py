import json
from pathlib import Path

import DracoPy
import meshopt
import numpy as np
import pytest
from pytest import approx

from defilade.engine.importing import import_scene

SHARED = Path(__file__).parents[5] / "shared"
SAMPLES = SHARED / "expected-geometry.json"
SQUARE = np.array([[0, 0, 0], [0, 0, 1], [1, 0, 1], [1, 0, 0]], np.float32)
QUARTER_TURN = [0, 0.5**0.5, 0, 0.5**0.5]


@pytest.mark.skipif(not SAMPLES.exists(), reason="the sample files are not beside the checkout")
def test_sample_files_match_an_independent_decoder():
    for name, expected in json.loads(SAMPLES.read_text(encoding="utf-8")).items():
        geometry = import_scene(SHARED / name).geometry
        assert geometry.triangles == expected["triangles"], name
        assert geometry.area == approx(expected["area"], rel=1e-4), name
        assert [*geometry.min, *geometry.max] == approx(expected["min"] + expected["max"], abs=1e-3), name


def test_transforms_nest_and_y_up_becomes_z_up(gltf):
    top = gltf.node("Top", translation=[10, 3, 0], rotation=QUARTER_TURN)
    gltf.node("Tile", gltf.square(), parent=top, matrix=[2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1])
    level = gltf.load(scale=2)
    assert level.scene.paths() == ["Top", "Top/Tile"]
    assert level.geometry.min == approx((20, 2, 6)) and level.geometry.max == approx((22, 6, 6))
    top, tile = level.scene.nodes
    assert (top.matrix @ tile.matrix)[:3, 3] == approx((20, 2, 6))


def test_repeated_and_odd_names_get_one_path_each(gltf):
    for name in ("Crate", "Crate", "Crate.001", "a/b", "", "..", "bell\a"):
        gltf.node(name)
    expected = ["Crate", "Crate.001", "Crate.001.001", "a_b", "Node", "Node.001", "bell"]
    assert gltf.load().scene.paths() == expected


@pytest.mark.parametrize("scale", [[1, 1, 1], [-1, 1, 1], [-2, 1, -1]])
def test_a_mirrored_floor_still_faces_up(gltf, normals_of, scale):
    primitive = gltf.square()
    primitive["attributes"]["NORMAL"] = gltf.accessor([[0, 1, 0]] * 4)
    gltf.node("Floor", primitive, scale=scale)
    (part,) = gltf.load().parts
    assert normals_of(part)[:, 2] == approx(1) and part.normals[:, 2] == approx(1)


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_strips_and_fans_keep_their_winding(gltf, normals_of, mode, order):
    gltf.node("Floor", {"attributes": {"POSITION": gltf.accessor(SQUARE[order])}, "mode": mode})
    gltf.node("Wire", gltf.square(mode=1))
    level = gltf.load()
    assert level.geometry.triangles == 2 and level.geometry.area == approx(1)
    assert normals_of(level.parts[0])[:, 2] == approx(1)


def test_quantized_interleaved_positions(gltf):
    padded = np.pad(SQUARE * 32767, ((0, 0), (0, 1)), constant_values=99).astype(np.int16)
    view = gltf.view(padded.tobytes(), byteStride=8)
    positions = gltf.add(
        "accessors", bufferView=view, componentType=5122, normalized=True, type="VEC3", count=4
    )
    gltf.node("Floor", gltf.square(attributes={"POSITION": positions}))
    assert gltf.load().geometry.area == approx(1)


def test_sparse_morph_targets_take_the_nodes_weights_over_the_meshs(gltf):
    sparse = {
        "count": 1,
        "indices": {"bufferView": gltf.view(bytes([2])), "componentType": 5121},
        "values": {"bufferView": gltf.view(np.float32([0, 4, 0]).tobytes())},
    }
    target = gltf.add("accessors", componentType=5126, type="VEC3", count=4, sparse=sparse)
    gltf.node("Default", gltf.square(targets=[{"POSITION": target}]))
    gltf["meshes"][0]["weights"] = [0.5]
    gltf.node("Own", mesh=0, weights=[0.25])
    assert [part.vertices[:, 2].max() for part in gltf.load().parts] == [2, 1]


def test_every_instance_is_placed(gltf, normals_of):
    attributes = {
        "TRANSLATION": gltf.accessor([[0, 0, 0], [5, 0, 0], [9, 0, 0]]),
        "SCALE": gltf.accessor([[1, 1, 1], [-1, 1, 1], [2, 1, 1]]),
    }
    gltf.node(
        "Tiles",
        gltf.square(),
        at=(0, 0, 1),
        extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}},
    )
    level = gltf.load()
    assert level.geometry.area == approx(4) and level.geometry.max == approx((11, 0, 1))
    assert normals_of(level.parts[0])[:, 2] == approx(1)

    gltf["nodes"][0]["extras"] = {"destructible": True}
    assert len({part.node for part in gltf.load().parts}) == 3


def test_vertices_that_no_face_uses_do_not_count(gltf):
    gltf.node("Floor", gltf.square(attributes={"POSITION": gltf.accessor([*SQUARE, [99, np.nan, 0]])}))
    assert gltf.load().geometry.max == (1, 0, 0)


def test_only_the_default_scene_is_read(gltf):
    gltf.node("First", gltf.square())
    gltf["scenes"].insert(0, {"nodes": []})
    gltf.node("Second", gltf.square())
    gltf["scene"] = 1
    assert gltf.load().scene.paths() == ["First"]


def test_meshopt_with_a_filter(gltf):
    packed = meshopt.encode_gltf_buffer(meshopt.encode_filter_exp(SQUARE * 3, 16), "ATTRIBUTES")
    gltf.view(packed)
    stored = gltf["bufferViews"][0]
    compression = stored | {"count": 4, "byteStride": 12, "mode": "ATTRIBUTES", "filter": "EXPONENTIAL"}
    stored.update(buffer=1, extensions={"EXT_meshopt_compression": compression})
    gltf.node("Floor", gltf.square(attributes={"POSITION": gltf.accessor(SQUARE, bufferView=0)}))
    assert gltf.load().geometry.area == approx(9)

    compression["count"] = 2**31
    assert "limit" in gltf.refusal()
    compression.update(count=4, byteLength=9)
    assert "damaged meshopt" in gltf.refusal()


def add_draco_square(gltf, data):
    compression = {"bufferView": gltf.view(data), "attributes": {"POSITION": 0}}
    gltf.node("Floor", gltf.square(extensions={"KHR_draco_mesh_compression": compression}))


@pytest.mark.parametrize("options", [{}, {"preserve_order": True}, {"create_metadata": True}])
def test_draco(gltf, options):
    add_draco_square(gltf, DracoPy.encode(SQUARE * 2, np.array([[0, 1, 2], [0, 2, 3]]), **options))
    assert gltf.load().geometry.area == approx(4, rel=1e-3)


def test_a_draco_stream_that_claims_a_billion_faces_is_not_decoded(gltf):
    data = DracoPy.encode(SQUARE, np.array([[0, 1, 2], [0, 2, 3]]))
    add_draco_square(gltf, data[:13] + b"\xff\xff\xff\xff\x03" + data[14:])
    assert "more data than its accessors declare" in gltf.refusal()


def test_colours_textures_and_their_transform(gltf):
    image = b"RIFF....WEBP"
    gltf.add("images", bufferView=gltf.view(image), mimeType="image/webp")
    gltf.add("textures", extensions={"EXT_texture_webp": {"source": 0}})
    transform = {"offset": [0.5, 0], "scale": [2, 2], "rotation": np.pi / 2, "texCoord": 1}
    texture = {"index": 0, "extensions": {"KHR_texture_transform": transform}}
    gltf.add("materials", pbrMetallicRoughness={"baseColorFactor": [1, 0, 0, 1], "baseColorTexture": texture})
    primitive = gltf.square(material=0)
    primitive["attributes"]["TEXCOORD_1"] = gltf.accessor([[1, 0]] * 4)
    primitive["attributes"]["COLOR_0"] = gltf.accessor([[255, 0, 51]] * 4, np.uint8, normalized=True)
    gltf.node("Floor", primitive)
    (part,) = gltf.load().parts
    assert part.material.texture == image and part.material.colour == (1, 0, 0, 1)
    assert part.uvs[0] == approx([0.5, -2]) and part.colours[0] == approx([1, 0, 0.2, 1])
