import pytest
import trimesh
from pytest import approx

from defilade.engine.errors import InputError
from defilade.engine.importing import GlbNode, Sketch, import_scene, write_glb


def test_another_reader_sees_what_was_written(tmp_path):
    tile = GlbNode("Tile", [[0, 0, 0], [2, 0, 0], [0, 1, 0]], [[0, 1, 2]], position=(0, 0, 1))
    write_glb(tmp_path / "a.glb", [GlbNode("Top", position=(5, 0, 0), yaw=90, children=[tile])])
    geometry = import_scene(tmp_path / "a.glb").geometry
    assert [*geometry.min, *geometry.max] == approx([4, 0, 1, 5, 2, 1])
    assert trimesh.load_scene(tmp_path / "a.glb").bounds.ravel() == approx([4, 1, -2, 5, 1, 0])


def test_a_sketch_is_the_same_level_as_its_file(tmp_path):
    sketch = Sketch().floor(9, 9).box("Bush", (1, 2), (1, 1, 1), surface="bush").marker("spawn_red", (3, 3))
    assert import_scene(sketch.save(tmp_path / "a.glb")).digest == sketch.scene().digest
    assert sketch.box("Crate", (0, 0), (1, 1, 1)).scene().digest != import_scene(tmp_path / "a.glb").digest


@pytest.mark.parametrize(("shape", "volume"), [("box", 8), ("ramp", 4), ("stairs", 4.8)])
def test_sketched_shapes_are_solids_that_rise_along_y(shape, volume):
    mesh = getattr(Sketch(), shape)("Shape", (0, 0, 1), (2, 4, 1)).scene().mesh()
    assert mesh.volume == approx(volume) and mesh.bounds.ravel() == approx([-1, -2, 1, 1, 2, 2])
    assert mesh.center_mass[1] > (-1e-6 if shape == "box" else 0.3)


def test_a_sketched_shape_needs_a_size():
    with pytest.raises(InputError, match="Wall"):
        Sketch().box("Wall", (0, 0, 0), (1, 0, 1))
