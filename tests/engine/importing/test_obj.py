import pytest
from pytest import approx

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
