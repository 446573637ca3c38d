"""Wavefront OBJ, taken to be Y up. trimesh reads it, once what trimesh would misread is put right."""

import io
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from defilade.engine.errors import InputError
from defilade.engine.importing import ceilings
from defilade.engine.importing.level_files import printable, read_bytes
from defilade.engine.importing.model import Material
from defilade.engine.importing.mtl import NUMBER, MaterialLibrary, spellings
from defilade.engine.importing.polygons import fans_fold_over, triangulate
from defilade.engine.importing.source import Y_UP_TO_Z_UP, Primitive, SourceMesh, SourceNode, SourceScene
from defilade.engine.text import decode_text

_BAD_VERTEX = re.compile(rf"^v(?= |$)(?!(?: +{NUMBER}){{3,7}} *$)", re.MULTILINE)
_BAD_FACE = re.compile(r"^f(?= |$)(?!(?: +-?[1-9]\d{0,9}(?:/-?\d{0,10}){0,2}){3,}+ *$)", re.MULTILINE)
_VERTEX_LINE = re.compile(r"^v[tn]? .*", re.MULTILINE)
_FACE_LINE = re.compile(r"^f .*", re.MULTILINE)
_HEADING = re.compile(r"^(o|g|usemtl)(?: +(.*))?$", re.MULTILINE)
_RELATIVE_INDEX = re.compile(r"^f .*-", re.MULTILINE)
_INDENT = re.compile(r"^ +", re.MULTILINE)
_COMMENT = re.compile(r"^(?!(?:o|g|usemtl|mtllib) )([^#\n]*)#.*", re.MULTILINE)  # a name may hold a "#"
_POSITION = re.compile(r"^v +(\S+ +\S+ +\S+)", re.MULTILINE)
_POLYGON = re.compile(r"^f((?: +\S++){4,}+)", re.MULTILINE)


def read_obj(path: Path) -> SourceScene:
    text = _tidied(decode_text(read_bytes(path, ceilings.TEXT_BYTES)))
    _check(text)
    library = MaterialLibrary(path.parent, re.findall(r"^mtllib +(.*\S)", text, re.MULTILINE))
    text, sections = _numbered_sections(_without_concave_faces(_with_absolute_indices(text)), library)
    meshes = _load(text)
    objects: dict[str, list[Primitive]] = {}
    for (name, material), index in sections.items():
        if mesh := meshes.get(str(index)):
            objects.setdefault(name or path.stem, []).append(_primitive(mesh, material))
    nodes = tuple(SourceNode(name, mesh=SourceMesh(tuple(parts))) for name, parts in objects.items())
    return SourceScene(nodes, problems=tuple(library.problems), files=tuple(library.files))


def _tidied(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\\\n", " ").replace("\t", " ")
    ceilings.TRIANGLES.check(text.count("\nf "))
    ceilings.VERTICES.check(text.count("\nv "))
    ceilings.PARTS.check(text.count("\no ") + text.count("\ng ") + text.count("\nusemtl "))
    text = _COMMENT.sub(r"\1", _INDENT.sub("", text))
    if re.search(r"^v .*\d,\d", text, re.MULTILINE):  # written where the decimal mark is a comma
        text = _VERTEX_LINE.sub(lambda line: line[0].replace(",", "."), text)
    return text


def _check(text: str) -> None:
    ceilings.TRIANGLES.check(sum(line[0].rstrip().count(" ") - 2 for line in _FACE_LINE.finditer(text)))
    for pattern, wanted in (
        (_BAD_VERTEX, "three finite numbers"),
        (_BAD_FACE, "three or more indices from 1"),
    ):
        if bad := pattern.search(text):
            line = printable(text[bad.start() : bad.start() + 60].partition("\n")[0])
            number = text.count("\n", 0, bad.start()) + 1
            raise InputError(f'line {number} ("{line}") should have {wanted}. Export the level again.')
    if not _VERTEX_LINE.search(text):
        raise InputError("is not an OBJ file: it has no vertices. Export the level again.")


def _with_absolute_indices(text: str) -> str:
    """A negative index counts back from its own line, but trimesh counts back from the end of the file."""
    if not _RELATIVE_INDEX.search(text):
        return text
    seen = {"v": 0, "vt": 0, "vn": 0}

    def absolute(corner: str) -> Iterator[str]:
        for index, count in zip(corner.split("/"), seen.values(), strict=False):
            if index.startswith("-") and not 0 < int(index[1:] or 0) <= count:
                raise _index_error()
            yield str(count + 1 + int(index)) if index.startswith("-") else index

    lines = text.split("\n")
    for number, line in enumerate(lines):
        keyword, _, rest = line.partition(" ")
        if keyword in seen:
            seen[keyword] += 1
        elif keyword == "f":
            lines[number] = "f " + " ".join("/".join(absolute(corner)) for corner in rest.split())
    return "\n".join(lines)


def _without_concave_faces(text: str) -> str:
    """trimesh cuts each face into a fan, which would fill the doorway in a wall."""
    pieces = _POLYGON.split(text)  # every second one is the corners of a face
    if len(pieces) == 1:
        return text
    positions = np.fromstring(" ".join(_POSITION.findall(text)), sep=" ").reshape(-1, 3)
    by_size: dict[int, list[int]] = {}
    for place in range(1, len(pieces), 2):
        by_size.setdefault(len(pieces[place].split()), []).append(place)
    for size, places in by_size.items():
        listed = re.sub(r"/\S*", "", "".join(pieces[place] for place in places))
        indices = np.fromstring(listed, np.int64, sep=" ").reshape(-1, size) - 1
        if indices.max() >= len(positions):
            raise _index_error()
        faces = positions[indices]
        for row in np.flatnonzero(fans_fold_over(faces)):
            corners = np.array(pieces[places[row]].split())[triangulate(faces[row])]
            if len(corners):
                pieces[places[row]] = " " + "\nf ".join(map(" ".join, corners))
    pieces[1::2] = ["f" + corners for corners in pieces[1::2]]
    return "".join(pieces)


def _numbered_sections(text: str, library: MaterialLibrary) -> tuple[str, dict[tuple[str, Material], int]]:
    """Give each pair of an object and a material a number for a name, because trimesh alters names."""
    sections = {("", library.material("")): 0}
    current = {"o": "", "g": "", "usemtl": ""}

    def renamed(heading: re.Match[str]) -> str:
        current[heading[1]] = heading[2] or ""
        name = printable(spellings(current["o"] or current["g"])[-1])
        return f"o {sections.setdefault((name, library.material(current['usemtl'])), len(sections))}"

    return "o 0\n" + _HEADING.sub(renamed, text), sections


def _load(text: str) -> dict[str, dict[str, Any]]:
    from trimesh.exchange.obj import load_obj  # takes a second to import

    try:
        with warnings.catch_warnings(action="ignore"):
            loaded = load_obj(io.StringIO(text), skip_materials=True, split_objects=True)
    except IndexError as error:
        raise _index_error() from error
    except (ValueError, TypeError) as error:
        raise InputError(f"is not a valid OBJ file ({error}). Export the level again.") from error
    meshes: dict[str, dict[str, Any]] = loaded.get("geometry", {})
    return meshes


def _index_error() -> InputError:
    return InputError("has a face whose vertex index is out of range. Export the level again.")


def _primitive(mesh: dict[str, Any], material: Material) -> Primitive:
    polygons, turn = np.asarray(mesh["faces"], np.int32), Y_UP_TO_Z_UP[:3, :3].T
    fans = [polygons[:, [0, corner, corner + 1]] for corner in range(1, polygons.shape[1] - 1)]
    vertices = np.asarray(mesh["vertices"], np.float64)[:, :3] @ turn

    def per_vertex(rows: Any, width: int) -> Any:
        fits = np.ndim(rows) == 2 and len(rows) == len(vertices) and rows.shape[1] >= width
        return np.array(rows[:, :width], np.float32) if fits and np.isfinite(rows).all() else None

    normals = per_vertex(mesh.get("vertex_normals"), 3)
    uvs = per_vertex(getattr(mesh.get("visual"), "uv", None), 2)
    colours = per_vertex(mesh.get("vertex_colors"), 3)
    if uvs is not None:
        uvs[:, 1] = 1 - uvs[:, 1]
    return Primitive(
        vertices,
        np.concatenate(fans),
        material,
        normals=None if normals is None else normals @ turn.astype(np.float32),
        uvs=uvs,
        colours=None if colours is None else np.pad(colours.clip(0, 1), ((0, 0), (0, 1)), constant_values=1),
    )
