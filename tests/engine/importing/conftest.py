import base64
import json

import numpy as np
import pytest

from defilade.engine.errors import InputError
from defilade.engine.importing import import_scene

COMPONENT_TYPES = {
    "int8": 5120,
    "uint8": 5121,
    "int16": 5122,
    "uint16": 5123,
    "uint32": 5125,
    "float32": 5126,
}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
SQUARE = np.array([[0, 0, 0], [0, 0, 1], [1, 0, 1], [1, 0, 0]], np.float32)  # faces up, in glTF's axes


class Gltf(dict):
    """A .gltf under construction, written by hand so that it owes nothing to the reader or our writer."""

    def __init__(self, folder):
        super().__init__(asset={"version": "2.0"}, scene=0, scenes=[{"nodes": []}])
        self.path = folder / "level.gltf"
        self.binary = b""

    def add(self, table, **fields):
        self.setdefault(table, []).append(fields)
        return len(self[table]) - 1

    def view(self, data, **fields):
        start = len(self.binary)
        self.binary += bytes(data) + b"\0" * (-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **fields)

    def accessor(self, rows, dtype=np.float32, **fields):
        rows = np.asarray(rows, dtype).reshape(len(rows), -1)
        described = {"componentType": COMPONENT_TYPES[rows.dtype.name], "type": TYPES[rows.shape[1]]}
        fields = {"bufferView": self.view(rows.tobytes()), "count": len(rows)} | described | fields
        return self.add("accessors", **fields)

    def square(self, **fields):
        """A primitive of two triangles."""
        indices = self.accessor([0, 1, 2, 0, 2, 3], np.uint16)
        return {"attributes": {"POSITION": self.accessor(SQUARE)}, "indices": indices} | fields

    def node(self, name="", *primitives, parent=None, at=None, **fields):
        """`at` is Z up."""
        if primitives:
            fields["mesh"] = self.add("meshes", primitives=list(primitives))
        if at:
            fields["translation"] = [at[0], at[2], -at[1]]
        index = self.add("nodes", name=name, **fields)
        siblings = (
            self["scenes"][0]["nodes"] if parent is None else self["nodes"][parent].setdefault("children", [])
        )
        siblings.append(index)
        return index

    def text(self):
        uri = "data:application/octet-stream;base64," + base64.b64encode(self.binary).decode()
        return json.dumps(
            {"buffers": [{"uri": uri, "byteLength": len(self.binary)}]} | self, ensure_ascii=False, indent=1
        )

    def load(self, **options):
        self.path.write_text(self.text(), encoding="utf-8")
        return import_scene(self.path, **options)

    def refusal(self):
        with pytest.raises(InputError) as raised:
            self.load()
        assert "level.gltf" in str(raised.value)
        return str(raised.value)

    def warnings(self):
        return " ".join(problem.message for problem in self.load().problems)


@pytest.fixture
def gltf(tmp_path):
    return Gltf(tmp_path)


@pytest.fixture
def normals_of():
    def normals(part):
        a, b, c = part.vertices[part.faces.T]
        crossed = np.cross(b - a, c - a)
        return crossed / np.linalg.norm(crossed, axis=1, keepdims=True)

    return normals
