"""The extension, installed from its zip into real Blender, and what the importer makes of its exports."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from defilade.components.teams import USUAL_TEAMS
from defilade.engine.importing import import_scene
from defilade.engine.importing.markup.surfaces import PRESETS
from defilade.engine.importing.markup.triggers import TRIGGER_KEYS
from defilade.engine.importing.model import MarkerKind
from defilade.tools.blender import build_extension
from defilade.tools.playtest.findings import Finding

BPY_PYTHON = os.environ.get("DEFILADE_BPY_PYTHON", "")
pytestmark = pytest.mark.skipif(not BPY_PYTHON, reason="set DEFILADE_BPY_PYTHON to a Python that has bpy")


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    home = tmp_path_factory.mktemp("blender")
    command = [BPY_PYTHON, Path(__file__).with_name("in_blender.py"), build_extension(home)]
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(home), "DEFILADE_CACHE": str(home / "cache")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, encoding="utf-8", errors="replace", env=environment) as process:
        yield process
        process.kill()


@pytest.fixture
def blender(session, tmp_path):
    def run(scene):
        print(json.dumps([scene, str(tmp_path)]), file=session.stdin, flush=True)
        line = next((line for line in session.stdout if line.startswith("REPLY ")), None)
        assert line, "Blender stopped"
        reply = json.loads(line.removeprefix("REPLY "))
        assert "error" not in reply, reply["error"]
        return reply["facts"]

    return run


def parts_by_path(imported):
    paths = imported.scene.paths()
    return {paths[part.node]: part for part in imported.parts}


def bounds(part):
    return np.round([part.vertices.min(axis=0), part.vertices.max(axis=0)], 3).tolist()


def test_the_export_is_what_the_author_sees(blender, tmp_path):
    left_out = blender("traps")
    imported = import_scene(tmp_path / "level.glb")
    parts = parts_by_path(imported)

    assert left_out == [
        "Cutter: a boolean cutter",
        "Disabled: disabled in viewports",
        "Draft: in a collection that is excluded or disabled",
        "Hidden: hidden",
        "Hidden instance: hidden",
        "Reference: disabled in renders",
    ]
    assert set(parts) == {"Floor", "Row", "Wall", "Barrier-colonly", "Instance/Pillar", "Child"}
    assert bounds(parts["Row"]) == [[-1, 9, 0], [5, 11, 2]]
    assert bounds(parts["Wall"]) == [[-4, -0.5, 0], [2, 0.5, 2]]
    assert bounds(parts["Instance/Pillar"]) == [[-11, -11, 0], [-9, -9, 2]]
    assert bounds(parts["Child"]) == [[2, -7, 0], [4, -5, 2]]
    assert parts["Row"].surface.protection == 0.25
    markers = {marker.kind: marker for marker in imported.markers}
    assert markers["region"].extent == pytest.approx((4, 4, 4))
    assert np.allclose(markers["patrol"].points, [(10, 10, 0), (14, 10, 0), (14, 13, 0)])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["level.blend", "level.glb", "plain.glb"]


def test_a_plain_export_keeps_sizes_and_says_what_it_lost(blender, tmp_path):
    blender("traps")
    imported = import_scene(tmp_path / "plain.glb")
    warnings = " ".join(problem.message for problem in imported.problems)

    assert bounds(parts_by_path(imported)["Floor"]) == [[-20, -20, -1], [20, 20, 0]]  # though +Y Up was off
    assert next(m.extent for m in imported.markers if m.kind == "region") == pytest.approx((4, 4, 4))
    assert 'markup on "Row" is lost' in warnings
    assert 'shape of "Row", "Wall"' in warnings
    assert '"Cutter", "Disabled"' in warnings


def test_geometry_node_instances_follow_their_owner(blender, tmp_path):
    assert blender("scattered") == ["Hidden: hidden"]
    geometry = import_scene(tmp_path / "level.glb").geometry
    assert geometry.triangles == 8 * 12
    assert np.allclose([geometry.min, geometry.max], [(7.5, -2.5, -0.5), (12.5, 2.5, 4.5)])


def test_the_unit_scale_is_applied(blender, tmp_path):
    blender("centimetres")
    imported = import_scene(tmp_path / "level.glb")
    assert bounds(parts_by_path(imported)["Floor/Crate"]) == [[-0.5, 2.5, 0], [0.5, 3.5, 1]]
    assert np.allclose([imported.markers[0].position, imported.markers[0].extent], [(5, 0, 0), (5, 5, 2)])
    assert imported.problems == ()


def test_turned_children_of_unevenly_scaled_parents_land_exactly(blender, tmp_path):
    facts = blender("sheared")
    imported = import_scene(tmp_path / "level.glb")
    parts = {path.split("/")[-1]: part for path, part in parts_by_path(imported).items()}
    assert facts["unchanged"] and "Slab/Child/Grandchild" in imported.scene.paths()
    assert set(parts) == set(facts["corners"])
    for name, corners in facts["corners"].items():
        assert cdist(corners, parts[name].vertices).min(axis=1).max() < 1e-3, name
    markers = {marker.kind: marker for marker in imported.markers}
    assert np.allclose(
        [markers["spawn"].position, *markers["patrol"].points], [facts["spawn"], *facts["route"]], atol=1e-3
    )
    assert markers["spawn"].yaw == pytest.approx(np.degrees(1), abs=0.01)


def test_lifts_keep_their_animation_and_the_scene_is_left_alone(blender, tmp_path):
    assert blender("animated")
    imported = import_scene(tmp_path / "level.glb")
    assert [lift.path for lift in imported.fixtures.lifts] == ["Plain-lift", "Shaft/Turned-lift"]
    for lift in imported.fixtures.lifts:
        assert np.allclose(np.ptp(lift.offsets, axis=0), (0, 0, 3), atol=0.02)
        assert lift.times[1] == pytest.approx(2, abs=0.1)
    assert [problem.node for problem in imported.problems] == ["Fan"]


def test_a_hidden_collider_is_kept_wherever_its_suffix_is(blender, tmp_path):
    assert blender("hidden_colliders") == ["D-ladder: hidden"]
    assert [part.visible for part in import_scene(tmp_path / "level.glb").parts].count(True) == 1


def test_the_importer_understands_all_that_the_panel_writes(blender, tmp_path):
    blender("all_markup")
    imported = import_scene(tmp_path / "level.glb")
    parts, markers = parts_by_path(imported), {marker.kind: marker for marker in imported.markers}

    assert imported.problems == ()
    assert set(markers) == set(get_args(MarkerKind))
    assert {marker.team for marker in imported.markers if marker.kind == "spawn"} == {*USUAL_TEAMS, None}
    assert [marker.label for marker in imported.markers if marker.kind == "site"] == ["A", "B"]
    assert np.allclose(np.diff(markers["patrol"].points, axis=0), [(5, 0, 0), (0, 5, 0)])
    assert np.allclose(np.diff(markers["link"].points, axis=0), [(0, 2, 0)])
    assert set(parts) >= set(PRESETS) - {"wall"}  # which is "rock" by another name
    assert parts["barrel"].surface.explosive
    assert parts["Hedge"].surface == parts["bush"].surface != parts["rock"].surface
    assert parts["decoration"].surface.movable and not parts["decoration"].surface.explosive


def test_the_panel_writes_triggers_that_the_importer_understands(blender, tmp_path):
    assert set(blender("mission")) == set(TRIGGER_KEYS)
    imported = import_scene(tmp_path / "level.glb")
    triggers = {marker.label: marker for marker in imported.markers if marker.kind == "trigger"}

    assert imported.problems == ()
    assert triggers["Door"].options == {"open": (("Gate-door",),)}
    assert triggers["Wave"].options == {"spawn": (("spawn_blue.001",),)}
    assert triggers["Win"].options == {"win": True} and triggers["Win"].extent == (2, 2, 1.5)


def test_presets_make_doors_ladders_and_lifts_that_work(blender, tmp_path):
    written = blender("fixtures")
    fixtures = import_scene(tmp_path / "level.glb").fixtures

    doors = {door.path: (door.slide, door.locked) for door in fixtures.doors}
    assert doors == {"Swinging": (None, True), "Sliding": (pytest.approx((0, 0, 2)), False)}
    assert [ladder.path for ladder in fixtures.ladders] == ["Rungs"]
    ferry, hoist = sorted(fixtures.lifts, key=lambda lift: lift.path)
    assert np.allclose(ferry.stops, [(0, 0, 0), (0, -4, 0)], atol=0.02)
    assert np.allclose(hoist.stops, [(0, 0, 0), (0, 0, 3)])
    assert hoist.times == pytest.approx((0, 2.5, 4.5, 7, 9))
    assert set(written["Sliding"]) == {"surface", "slide", "locked"}


def test_saving_exports_when_asked_and_does_not_interrupt_modelling(blender, tmp_path):
    assert blender("saving") == {"exported_unasked": False, "mode": "EDIT_MESH"}
    assert bounds(parts_by_path(import_scene(tmp_path / "level.glb"))["Crate"]) == [[4, -1, 0], [6, 1, 2]]


def test_failures_name_their_cure(blender):
    unsaved, unwritable, no_program = blender("failures")
    assert "Save the .blend first" in unsaved
    assert "inside.glb: cannot be written" in unwritable
    assert "absent" in no_program and "Preferences" in no_program


@pytest.mark.skipif(os.name == "nt", reason="the stand-in viewer is a script")
def test_one_viewer_is_opened_to_watch_the_file(blender, tmp_path):
    viewer = tmp_path / "viewer"
    viewer.write_text(
        f"#!{sys.executable}\n"
        "import json, pathlib, sys, time\n"
        "here = pathlib.Path(__file__).parent\n"
        "print(json.dumps(sys.argv[1:]), file=(here / 'launches').open('a'), flush=True)\n"
        "while not (here / 'close').exists(): time.sleep(0.02)\n"
        "sys.exit('No screen.')\n"
    )
    viewer.chmod(0o755)
    assert blender("viewing") == "No screen."
    launches = [json.loads(line) for line in (tmp_path / "launches").read_text().splitlines()]
    assert launches == [["view", str(tmp_path / "a $(name); b.glb"), "--watch", "--mode", "deathmatch"]]


def test_a_click_on_a_problem_selects_its_object(blender):
    assert blender("checking") == ["spawn_red.001"]


def test_a_playtest_is_drawn_over_the_level_and_a_click_selects_the_object(blender, tmp_path):
    finding = Finding("unused_lane", "Empty.", "Fill it.", (5, 3, 0), 0.5, "Tower", ((0, 0, 0), (5, 3, 0)))
    heat = {
        "cell_size": 1.5,
        "presence": [[0, 0, 0, 1], [3, 0, 0, 50], [6, 0, 0, 50]],
        "deaths": [[1, 1, 0, 1]],
    }
    document = {"format": 1, "seeds": [0], "findings": [finding.as_json()], "heat": heat}
    (tmp_path / "playtest.json").write_text(json.dumps(document), encoding="utf-16")
    (tmp_path / "bad.json").write_text("[1]")
    facts = blender("playtesting")
    assert "bad.json does not hold a playtest" in facts["refusal"]
    assert facts["presence"] == {"Findings-noimp": 7, "Heat 1-noimp": 1, "Heat 5-noimp": 2}
    assert facts["deaths"] == facts["kept"] == {"Findings-noimp": 7, "Heat 3-noimp": 1}
    assert facts["selected"] == ["Tower"] and not facts["left"] and not facts["left_out"]
    assert import_scene(tmp_path / "level.glb").geometry.triangles == 3 * 12


def test_the_check_and_a_playtest_both_list_findings(blender):
    facts = blender("finding")
    assert "can shoot each other" in facts["checked"][0] and facts["checked"][0] in facts["played"]
    assert facts["heat"]


def test_the_bake_is_shown_but_never_exported(blender, tmp_path):
    facts = blender("baking")
    assert 300 < facts["areas"]["Navmesh-noimp"] < 400
    assert facts["areas"]["Cover-noimp"] > 0
    assert facts["left_out"] == [] and facts["restored"]
    for name in ("level.glb", "plain.glb"):
        assert import_scene(tmp_path / name).geometry.triangles == 2 * 12


def test_the_panels_draw(blender):
    seen = set(blender("drawing"))
    assert seen >= {"defilade.view", "defilade.go_to", "Spare: hidden", "It broke.", "Protection", "Weight"}
    assert seen >= {"defilade.playtest", "defilade.show_findings", "Nobody goes there."}


def test_it_can_be_turned_off_and_on(blender):
    assert blender("restarting")
