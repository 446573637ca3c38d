import numpy as np
import pytest
from PIL import Image
from pytest import approx
from scipy.spatial.transform import Rotation

from defilade.engine.errors import InputError
from defilade.engine.importing import import_scene

TWO_SQUARES = """\
mtllib Paint.mtl
o Floor
v 0 0 0
v 0 0 1.5
v 2 0 1.5
v 2 0 0
usemtl red
f -4 -3 -2 -1
o Deck-colonly
v 0 3 0
v 0 3 1
v 1 3 1
v 1 3 0
f -4 -3 -2
usemtl blue
f 5 7 8
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "a.obj").write_bytes(text.encode(encoding))
        return import_scene(tmp_path / "a.obj")

    return load


def test_objects_keep_their_names_colours_and_own_vertices(load, tmp_path, normals_of):
    (tmp_path / "paint.mtl").write_text("newmtl red\nKd 1 0 0\nnewmtl blue\nmap_Kd gone.png\n")
    level = load(TWO_SQUARES)
    assert level.scene.paths() == ["Floor", "Deck-colonly"]
    assert level.geometry.area == approx(4) and level.geometry.min == (0, -1.5, 0)
    assert [(part.visible, part.vertices[0, 2]) for part in level.parts] == [
        (True, 0),
        (False, 3),
        (False, 3),
    ]
    assert level.parts[0].material.colour == (1, 0, 0, 1) and normals_of(level.parts[0])[:, 2] == approx(1)
    assert ["gone.png" in problem.message for problem in level.problems] == [True]


def test_tabs_decimal_commas_and_windows_text_change_nothing(load):
    resaved = TWO_SQUARES.replace("1.5", "1,5").replace(" ", "\t").replace("\n", " # note\r\n  ")
    assert load(resaved, "utf-16").digest == load(TWO_SQUARES).digest


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("f 1 2 99", "out of range"),
        ("f 1 2 -99", "out of range"),
        ("f 0 1 2", "line 17"),
        ("v 0 nan 0", "line 17"),
    ],
)
def test_a_bad_line_is_refused(load, line, cause):
    with pytest.raises(InputError, match=cause):
        load(TWO_SQUARES + line)


def test_other_text_is_not_an_empty_level(load):
    with pytest.raises(InputError, match="not an OBJ"):
        load("Dear all,")


OUTLINES = {
    "a doorway": ("0,0 2,0 2,2 3,2 3,0 5,0 5,3 0,3", 13),
    "a dart": ("0,0 2,1 4,0 2,3", 4),
    "corners in line": ("0,0 1,0 2,0 2,1 2,2 3,2 3,1 3,0 5,0 5,3 3,3 2,3 0,3 0,2", 13),
    "corners repeated": ("0,0 0,0 2,0 2,2 2,2 3,2 3,0 5,0 5,3 0,3 0,0", 13),
    "a window on a slit": ("0,0 5,0 5,3 0,3 0,0 1,1 1,2 2,2 2,1 1,1", 14),
    "two windows": ("0,0 5,0 4,1 3,1 3,2 4,2 4,1 5,0 5,3 0,3 0,0 1,1 1,2 2,2 2,1 1,1", 13),
    "a slit in line with a sill": ("0,0 5,0 5,3 0,3 0,1 1,1 1,2 2,2 2,1 1,1 0,1", 14),
}


@pytest.mark.parametrize(("outline", "area"), OUTLINES.values(), ids=OUTLINES)
def test_a_concave_face_covers_only_itself_however_it_is_turned(load, outline, area):
    flat = np.array([[*map(float, corner.split(",")), 0] for corner in outline.split()])
    turns = Rotation.concatenate(
        [Rotation.identity(), Rotation.random(40, np.random.default_rng(1))]
    ).as_matrix()
    cases = [(turn, start) for turn in turns for start in range(len(flat))]
    lines = ["vt 0 0"]
    for number, (turn, start) in enumerate(cases):
        corners = np.roll(flat, start, axis=0) @ turn.T + 30
        lines += [f"o {number}", *(f"v {x:f} {z:f} {-y:f}" for x, y, z in corners)]
        lines.append("f " + " ".join(f"{index}/1" for index in range(-len(flat), 0)))
    for part, (turn, _) in zip(load("\n".join(lines)).parts, cases, strict=True):
        a, b, c = part.vertices[part.faces.T]
        areas = np.cross(b - a, c - a) @ turn[:, 2] / 2
        assert (areas.sum(), np.abs(areas).sum()) == approx((area, area), abs=1e-3)


def painted(*names, libraries="mtllib a.mtl"):
    faces = (f"o Piece#{number}\nusemtl {name}\nf 1 2 3\n" for number, name in enumerate(names))
    return f"{libraries}\nv 0 0 0\nv 0 0 1\nv 1 0 0\n" + "".join(faces)


@pytest.mark.parametrize("comment", ["", " # as painted", " #old"])
def test_names_may_hold_hashes_and_spaces(load, tmp_path, comment):
    names = ["Mat", "Mat_#1", "Mat #1", "Mat #2", "#ff0000", "Mat #ff0000", "Old  brick"]
    (tmp_path / "a.mtl").write_text("".join(f"newmtl {n}\nKd 0.{i} 0 0\n" for i, n in enumerate(names)))
    level = load(painted(*(name + comment for name in names)))
    assert [(p.material.name, round(p.material.colour[0] * 10)) for p in level.parts] == [
        (name, number) for number, name in enumerate(names)
    ]
    assert level.scene.paths()[:2] == ["Piece#0", "Piece#1"]


@pytest.mark.parametrize(
    ("first", "second", "libraries"),
    [
        ("a.mtl", "b.mtl", "mtllib a.mtl b.mtl # both"),
        ("a.mtl", "b #2.mtl", "mtllib a.mtl\nmtllib b #2.mtl"),
        ("old town.mtl", "new town.MTL", "mtllib new town.MTL old town.mtl"),
        ("old town.mtl", "b.mtl", 'mtllib "old town.mtl" "b.mtl"'),
        ("a.lib", "b.lib", "mtllib a.lib b.lib"),
    ],
)
def test_every_material_file_is_read(load, tmp_path, first, second, libraries):
    (tmp_path / first).write_text("newmtl red\nKd 1 0 0")
    (tmp_path / second).write_text("newmtl blue\nKd 0 0 1")
    level = load(painted("red", "blue", libraries=libraries))
    assert [part.material.colour for part in level.parts] == [(1, 0, 0, 1), (0, 0, 1, 1)]
    assert level.problems == ()


@pytest.mark.parametrize(
    ("statements", "colour", "mode"),
    [
        ("Kd 0.25 # 1 of 4", (0.25, 0.25, 0.25, 1), "OPAQUE"),
        ("Kd 1 0 0\nd 0.25", (1, 0, 0, 0.25), "BLEND"),
        ("Kd 1 0 0\nTr 0,25", (1, 0, 0, 0.75), "BLEND"),
        ("Kd 1 0 0\nd 1\nTr 1", (1, 0, 0, 1), "OPAQUE"),
        ("map_Kd leaf#1.png\nmap_d leaf#1.png", (1, 1, 1, 1), "MASK"),
    ],
)
def test_greys_and_opacities(load, tmp_path, statements, colour, mode):
    Image.new("RGBA", (1, 1)).save(tmp_path / "leaf#1.png")
    (tmp_path / "a.mtl").write_text(f"newmtl paint\n{statements}")
    material = load(painted("paint")).parts[0].material
    assert (material.colour, material.alpha_mode) == (colour, mode)
