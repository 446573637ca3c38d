import os
import subprocess
import sys

import pytest
from pytest import approx

from defilade.engine.errors import InputError
from defilade.engine.importing import Sketch, import_scene
from defilade.engine.importing.blend import _USUAL_PLACES
from defilade.engine.overwriting import Overwrite, guarding

BPY_PYTHON = os.environ.get("DEFILADE_BPY_PYTHON")

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for Blender is a script")

# Blender's command line, in so far as the importer uses it, in front of Blender as a Python module.
BPY_COMMAND_LINE = """
import runpy, sys, bpy
blend = next(argument for argument in sys.argv if argument.endswith(".blend"))
trusted = "--disable-autoexec" not in sys.argv[: sys.argv.index(blend)]
bpy.ops.wm.open_mainfile(filepath=blend, use_scripts=trusted)
runpy.run_path(sys.argv[sys.argv.index("--python") + 1], run_name="__main__")
"""
BUILD_BLEND = """
import sys, bpy
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.mesh.primitive_cube_add(size=2)
bpy.context.object.modifiers.new("Row", "ARRAY").count = 3
bpy.context.object["protection"] = 0.4
bpy.ops.mesh.primitive_cube_add(location=(0, 50, 0))
bpy.context.object.name = "Old"
bpy.context.object.hide_set(True)
bpy.ops.object.empty_add(type="CUBE", radius=3, location=(1, 2, 0))
bpy.context.object.name = "site_A"
script = bpy.data.texts.new("on_load.py")
script.write(f"open({sys.argv[1] + '.ran'!r}, 'w').close()")
script.use_module = True
image = bpy.data.images.new("wall", 1, 1)
image.source, image.filepath, image.use_fake_user = "FILE", "//wall.png", True
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1])
"""


def program(path, code, python=sys.executable):
    path.write_text(f"#!{python}\n{code}")
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def blend(tmp_path, monkeypatch):
    monkeypatch.setattr("defilade.engine.importing.blend._USUAL_PLACES", ("blender",))
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "yard.blend").write_bytes(b"BLENDER-v405")
    return tmp_path / "yard.blend"


def test_blender_on_the_path_exports_with_scripts_disabled(blend, tmp_path):
    glb = Sketch().floor(4, 4).save(tmp_path / "made.glb")
    check = f"assert sys.argv.index('--disable-autoexec') < sys.argv.index({str(blend)!r})"
    program(tmp_path / "blender", f"import shutil, sys\n{check}\nshutil.copy({str(glb)!r}, sys.argv[-1])")
    level = import_scene(blend)
    assert level.geometry.triangles == 12 and level.sources == (blend,)


def test_a_missing_or_failing_blender_is_explained(blend, tmp_path):
    with pytest.raises(InputError, match="none on the PATH"):
        import_scene(blend)
    failing = program(tmp_path / "old", "raise SystemExit('Error: File written by newer Blender')")
    with pytest.raises(InputError, match="newer Blender"):
        import_scene(blend, blender=failing)


@pytest.mark.parametrize(
    ("setting", "installed"),
    [
        ("./tool", ["tool"]),
        ("~/tool", ["tool"]),
        ("Mine.app", ["Mine.app/Contents/MacOS/Blender"]),
        (None, [f"Files [x]/Blender Foundation/Blender {v}/blender.exe" for v in ("4.10", "4.2", "3.6")]),
        (None, ["Applications/Blender.app/Contents/MacOS/Blender"]),
    ],
)
def test_blender_is_found_where_it_is_named_or_usually_installed(
    blend, tmp_path, monkeypatch, setting, installed
):
    within_reach = [place for place in _USUAL_PLACES if place[0] in "$~"]
    monkeypatch.setattr("defilade.engine.importing.blend._USUAL_PLACES", within_reach)
    monkeypatch.chdir(tmp_path)
    for name, value in {"PATH": "bin", "HOME": "", "ProgramFiles": "Files [x]"}.items():
        monkeypatch.setenv(name, str(tmp_path / value))
    for number, name in enumerate(installed):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        program(tmp_path / name, f"raise SystemExit('Error: this is number {number}')")
    with pytest.raises(InputError, match="this is number 0"):
        import_scene(blend, blender=setting)


@pytest.mark.skipif(not BPY_PYTHON, reason="set DEFILADE_BPY_PYTHON to a Python that has bpy")
def test_a_real_blend_arrives_as_blender_shows_it(tmp_path):
    blend = tmp_path / "yard.blend"
    subprocess.run([BPY_PYTHON, "-c", BUILD_BLEND, blend], check=True, capture_output=True, timeout=120)
    level = import_scene(blend, blender=program(tmp_path / "blender", BPY_COMMAND_LINE, BPY_PYTHON))
    assert level.geometry.max == approx((5, 1, 1)) and level.parts[0].surface.protection == 0.4
    assert level.markers[0].extent == (3, 3, 3) and '"Old"' in level.problems[0].message
    assert not list(tmp_path.glob("*.ran"))
    with pytest.raises(Overwrite), guarding({"--screenshot": tmp_path / "wall.png"}):
        import_scene(blend, blender=str(tmp_path / "blender"))
