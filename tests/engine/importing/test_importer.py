import os
import socket
import tracemalloc
import unicodedata

import numpy as np
import pytest

from defilade.engine.errors import InputError
from defilade.engine.importing import Sketch, import_scene


@pytest.fixture
def floor(gltf):
    gltf.node("Entrée", gltf.square())
    return gltf


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.glb", None, "does not exist"),
        ("a.glb", b"", "is empty"),
        ("a.glb", b"glTF\2\0\0\0", "truncated"),
        ("a.glb", b"glTF\1" + bytes(30), "version 1"),
        ("a.glb", b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("a.glb", b"<html>", "not a glTF file"),
        ("a.gltf", b'{"asset": {"version": "2.0"},\n"nodes": [', "line 2"),
        ("a.gltf", b'{"a":' + b"[" * 100_000, "nested too deeply"),
        ("a.fbx", b"Kaydara", ".glb"),
        ("a.blend", b"text", "not a Blender file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause) as raised:
        import_scene(tmp_path / name)
    assert name in str(raised.value)


def test_a_glb_cut_short_anywhere_is_refused(tmp_path):
    path = Sketch().floor(4, 4).save(tmp_path / "a.glb")
    whole = path.read_bytes()
    for length in range(4, len(whole), 37):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match="truncated"):
            import_scene(path)


@pytest.mark.parametrize("scale", [0, -1, np.nan, np.inf])
def test_a_scale_must_be_positive(floor, scale):
    with pytest.raises(InputError, match="scale"):
        floor.load(scale=scale)


@pytest.mark.parametrize(
    ("table", "change", "cause"),
    [
        ("nodes", {"children": [0]}, "cycle"),
        ("nodes", {"children": [7]}, "out of range"),
        ("nodes", {"mesh": 3}, "out of range"),
        ("nodes", {"mesh": -1}, "whole number"),
        ("nodes", {"translation": [0, np.nan, 0]}, "NaN"),
        ("nodes", {"scale": [1e30, 1, 1]}, "from the origin"),
        ("accessors", {"count": 600}, "more than its 12 bytes"),
        ("accessors", {"count": 3 * 10**9}, "the limit is 8,000,000"),
        ("bufferViews", {"byteLength": 10**12}, "truncated"),
    ],
)
def test_a_malformed_table_is_refused(floor, table, change, cause):
    floor[table][0].update(change)
    assert cause in floor.refusal()


def test_bad_vertices_name_their_mesh(gltf):
    gltf.node("A", gltf.square(indices=gltf.accessor([0, 1, 4], np.uint8)))
    gltf["meshes"][0]["name"] = "Roof"
    assert '"Roof"' in gltf.refusal() and "index out of range" in gltf.refusal()
    gltf["meshes"][0]["primitives"] = [{"attributes": {"POSITION": gltf.accessor([[0, 0, np.nan]] * 3)}}]
    assert '"Roof"' in gltf.refusal() and "NaN" in gltf.refusal()


def test_a_cycle_outside_the_scene_is_refused_too(floor):
    floor.add("nodes", children=[2])
    floor.add("nodes", children=[1])
    assert "cycle" in floor.refusal()


def test_depth_has_a_limit(floor):
    for parent in range(499):
        floor.node("n", parent=parent)
    assert len(floor.load().scene.nodes) == 500
    floor.node("n", parent=499)
    assert "the limit is 500" in floor.refusal()


def test_only_required_extensions_that_may_change_geometry_are_refused(floor):
    floor["extensionsRequired"] = ["KHR_materials_unlit", "KHR_texture_basisu"]
    assert floor.load().geometry.triangles == 2
    floor["extensionsRequired"].append("ACME_mesh_folding")
    assert "ACME_mesh_folding" in floor.refusal()


@pytest.mark.parametrize("claim", ["instances", "nodes", "vertices"])
def test_a_small_file_that_claims_too_much_takes_no_memory(floor, claim):
    if claim == "instances":
        zeros = floor.add("accessors", componentType=5126, type="VEC3", count=10**8)
        floor["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": zeros}}}
    elif claim == "nodes":
        floor["accessors"][0].update(count=3 * 10**6, bufferView=None)
        for _ in range(9):
            floor.node("Copy", mesh=0)
    else:
        floor["accessors"][1].update(count=10**9, bufferView=None)
    tracemalloc.start()
    message = floor.refusal()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "the limit is" in message and peak < 2_000_000


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_a_file_saved_by_a_windows_editor_is_the_same_level(floor, encoding):
    plain = floor.load()
    path = floor.path.with_name("LEVEL2.GLTF")
    path.write_bytes(floor.text().replace("\n", "\r\n").encode(encoding))
    assert import_scene(path).digest == plain.digest and plain.scene.paths() == ["Entrée"]


@pytest.mark.parametrize(
    "uri",
    ["Data/Caf%C3%A9%20A.bin", "Data/Café A.bin", "data\\CAFÉ a.BIN", "Data%2FCafé A.bin", "C:\\Me\\b.bin"],
)
def test_an_external_buffer_is_found_however_it_is_spelt(floor, tmp_path, uri):
    (tmp_path / "Data").mkdir()
    (tmp_path / "Data" / unicodedata.normalize("NFD", "Café A.bin")).write_bytes(floor.binary)
    (tmp_path / "b.bin").write_bytes(floor.binary)
    floor["buffers"] = [{"uri": uri, "byteLength": len(floor.binary)}]
    level = floor.load()
    assert level.geometry.triangles == 2 and [path.suffix for path in level.sources] == [".gltf", ".bin"]


def test_a_missing_buffer_is_an_error_and_a_missing_texture_a_warning(floor):
    floor.add("images", uri="brick.png")
    floor.add("textures", source=0)
    floor.add("materials", pbrMetallicRoughness={"baseColorTexture": {"index": 0}})
    floor["meshes"][0]["primitives"][0]["material"] = 0
    assert '"brick.png" is missing' in floor.warnings()
    floor["buffers"] = [{"uri": "gone.bin", "byteLength": 60}]
    assert '"gone.bin" is missing' in floor.refusal()


def test_a_url_is_never_fetched(floor):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        floor["buffers"] = [{"uri": f"http://127.0.0.1:{server.getsockname()[1]}/a.bin", "byteLength": 60}]
        assert "is a URL" in floor.refusal()
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_never_read(floor, tmp_path):
    os.mkfifo(tmp_path / "endless.bin")
    floor["buffers"] = [{"uri": "endless.bin", "byteLength": 60}]
    assert "a device or a pipe" in floor.refusal()


def test_the_extensions_stamp_rights_a_z_up_export_and_lists_its_losses(gltf):
    gltf.node("Wall", gltf.square(), translation=[0, 0, 5])
    stamp = {"y_up": False, "unit_scale": 0.01, "lost_properties": ["Wall"], "lost_modifiers": ["Arch"]}
    gltf["scenes"][0]["extras"] = {"defilade_export": stamp}
    level = gltf.load()
    assert level.geometry.max == (1, 0, 6) and level.problems[0].node == "Wall"
    assert all(words in gltf.warnings() for words in ("Custom Properties", '"Arch"', "--scale 0.01"))
