"""Wavefront OBJ, taken to be Y up. trimesh reads it, once what trimesh would misread is put right."""

import io
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from defilade.engine.errors import InputError, Problem
from defilade.engine.importing import ceilings
from defilade.engine.importing.level_files import decode_text, find_beside, printable, read_bytes
from defilade.engine.importing.model import Material
from defilade.engine.importing.source import Y_UP_TO_Z_UP, Primitive, SourceMesh, SourceNode, SourceScene

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_BAD_VERTEX = re.compile(rf"^v(?= |$)(?!(?: +{_NUMBER}){{3,7}} *$)", re.MULTILINE)
_BAD_FACE = re.compile(r"^f(?= |$)(?!(?: +-?[1-9]\d{0,9}(?:/-?\d{0,10}){0,2}){3,}+ *$)", re.MULTILINE)
_VERTEX_LINE = re.compile(r"^v[tn]? .*", re.MULTILINE)
_FACE_LINE = re.compile(r"^f .*", re.MULTILINE)
_HEADING = re.compile(r"^(o|g|usemtl)(?: +(.*))?$", re.MULTILINE)
_RELATIVE_INDEX = re.compile(r"^f .*-", re.MULTILINE)
_ODD_SPACE = re.compile(r"^ +|#.*", re.MULTILINE)


def read_obj(path: Path) -> SourceScene:
    text = _tidied(decode_text(read_bytes(path, ceilings.TEXT_BYTES)))
    _check(text)
    library = _Library(path.parent, re.findall(r"^mtllib +(.*\S)", text, re.MULTILINE))
    text, sections = _numbered_sections(_with_absolute_indices(text))
    meshes = _load(text)
    objects: dict[str, list[Primitive]] = {}
    for (name, material), index in sections.items():
        if mesh := meshes.get(str(index)):
            objects.setdefault(name or path.stem, []).append(_primitive(mesh, library.material(material)))
    nodes = tuple(SourceNode(name, mesh=SourceMesh(tuple(parts))) for name, parts in objects.items())
    return SourceScene(nodes, problems=tuple(library.problems), files=tuple(library.files))


def _tidied(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\\\n", " ").replace("\t", " ")
    ceilings.TRIANGLES.check(text.count("\nf "))
    ceilings.VERTICES.check(text.count("\nv "))
    ceilings.PARTS.check(text.count("\no ") + text.count("\ng ") + text.count("\nusemtl "))
    text = _ODD_SPACE.sub("", text)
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


def _numbered_sections(text: str) -> tuple[str, dict[tuple[str, str], int]]:
    """Give each pair of an object and a material a number for a name, because trimesh alters names."""
    sections = {("", ""): 0}
    current = {"o": "", "g": "", "usemtl": ""}

    def renamed(heading: re.Match[str]) -> str:
        current[heading[1]] = printable((heading[2] or "").strip())
        return f"o {sections.setdefault((current['o'] or current['g'], current['usemtl']), len(sections))}"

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


class _Library:
    """The colours and textures in an OBJ's .mtl files."""

    def __init__(self, folder: Path, names: list[str]) -> None:
        self.problems: list[Problem] = []
        self.files: dict[Path, bytes] = {}
        self._folder = folder
        self._statements: dict[str, dict[str, str]] = {}
        self._materials: dict[str, Material] = {}
        for name in dict.fromkeys(names):
            statements: dict[str, str] = {}
            for line in decode_text(self._read(name, "material file") or b"").splitlines():
                keyword, _, rest = line.replace("\t", " ").strip().partition(" ")
                if keyword.lower() == "newmtl":
                    statements = self._statements.setdefault(printable(rest.strip()), {})
                statements[keyword.lower()] = rest.strip()

    def material(self, name: str) -> Material:
        if name not in self._materials:
            statements = self._statements.get(name, {})
            image = statements.get("map_kd", "")
            texture = (
                self._read(image.split()[-1] if image[0] == "-" else image, "texture") if image else None
            )
            levels = re.findall(_NUMBER, statements.get("kd", "").replace(",", "."))
            plain = [1.0 if texture else Material().colour[0]] * 3
            red, green, blue = np.clip([*map(float, levels), *plain][:3], 0, 1).tolist()
            self._materials[name] = Material(name, (red, green, blue, 1.0), texture)
        return self._materials[name]

    def _read(self, reference: str, what: str) -> bytes | None:
        try:
            path = find_beside(self._folder, reference)
            if path not in self.files:
                room = ceilings.FILE_BYTES.less(sum(map(len, self.files.values())))
                self.files[path] = read_bytes(path, room)
        except InputError as error:
            self.problems.append(Problem("warning", f'The {what} "{printable(reference)}" {error}'))
            return None
        return self.files[path]
