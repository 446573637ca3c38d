"""Accessors as arrays: interleaved, sparse, quantized or compressed with meshopt."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from defilade.engine.importing import ceilings
from defilade.engine.importing.gltf.document import Document
from defilade.engine.importing.gltf.entry import Entry
from defilade.engine.wording import counted

COMPONENT_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}

# The decoder asserts these rather than checks them.
_MESHOPT_STRIDES = {"ATTRIBUTES": range(4, 257, 4), "TRIANGLES": (2, 4), "INDICES": (2, 4)}
_FILTER_STRIDES = {
    "NONE": range(257), "OCTAHEDRAL": (4, 8), "QUATERNION": (8,), "EXPONENTIAL": range(4, 257, 4),
    "COLOR": (4, 8),
}  # fmt: skip


class Accessors:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._unpacked: dict[str, memoryview] = {}
        self._arrays: dict[str, NDArray[Any]] = {}

    def read(self, owner: Entry, key: str, *widths: int) -> NDArray[Any]:
        """The rows of the accessor at `owner[key]`, which must be one of `widths` wide."""
        accessor = self._document.follow(owner, key, "accessors")
        width = WIDTHS.get(accessor.text("type"))
        if width not in widths:
            raise accessor.error(f'has the wrong "type" for {key}')
        if accessor.where not in self._arrays:
            self._arrays[accessor.where] = normalized(self._decode(accessor, width), accessor)
        return self._arrays[accessor.where]

    def view(self, view: Entry) -> memoryview:
        """A buffer view's bytes, decompressed."""
        for name in ("EXT_meshopt_compression", "KHR_meshopt_compression"):
            if (packed := view.extension(name)).fields:
                if view.where not in self._unpacked:
                    self._unpacked[view.where] = self._unpack(packed)
                return self._unpacked[view.where]
        return self._document.span(view)

    def _decode(self, accessor: Entry, width: int) -> NDArray[Any]:
        count, dtype = accessor.count("count"), _dtype(accessor)
        ceilings.VERTICES.check(count)
        self._document.reserve(count * width * np.float32().itemsize)
        if "bufferView" in accessor:
            rows = self._rows(accessor, count, width, dtype)
        else:
            rows = np.zeros((count, width), dtype)
        return self._with_sparse(rows, accessor.child("sparse")) if "sparse" in accessor else rows

    def _rows(self, source: Entry, count: int, width: int, dtype: np.dtype[Any]) -> NDArray[Any]:
        view = self._document.follow(source, "bufferView", "bufferViews")
        data, offset, row_size = self.view(view), source.count("byteOffset", 0), width * dtype.itemsize
        stride = view.count("byteStride", 0) or row_size
        if stride < row_size:
            raise view.error(f'has a "byteStride" of {stride}, too short for rows of {row_size} bytes')
        if count == 0:
            return np.zeros((0, width), dtype)
        if offset + stride * (count - 1) + row_size > len(data):
            raise source.error(
                f"claims {counted(count, 'element')}, more than its {counted(len(data), 'byte')} can hold"
            )
        return np.ndarray((count, width), dtype, data, offset, (stride, dtype.itemsize))

    def _with_sparse(self, rows: NDArray[Any], sparse: Entry) -> NDArray[Any]:
        count, places = sparse.count("count"), sparse.child("indices")
        indices = self._rows(places, count, 1, _dtype(places))[:, 0]
        if indices.dtype.kind != "u" or (count and indices.max() >= len(rows)):
            raise sparse.error("has an index out of range")
        rows = rows.copy()
        rows[indices] = self._rows(sparse.child("values"), count, rows.shape[1], rows.dtype)
        return rows

    def _unpack(self, packed: Entry) -> memoryview:
        import meshopt

        count, stride = packed.count("count"), packed.count("byteStride")
        mode, filter_name = packed.text("mode"), packed.text("filter", "NONE")
        fits = stride in _MESHOPT_STRIDES.get(mode, ()) and stride in _FILTER_STRIDES.get(filter_name, ())
        if not fits or count == 0 or (mode == "TRIANGLES" and count % 3):
            raise packed.error("has a mode, filter, stride and count that do not go together")
        self._document.reserve(count * stride)
        data = bytes(self._document.span(packed))
        try:
            rows = meshopt.decode_gltf_buffer(data, count, stride, mode, filter_name)
        except (ValueError, RuntimeError) as error:
            raise packed.error("holds damaged meshopt data") from error
        return np.ascontiguousarray(rows).reshape(-1).view(np.uint8).data


def normalized(rows: NDArray[Any], accessor: Entry) -> NDArray[Any]:
    """Turn integers that stand for fractions into those fractions."""
    if accessor.fields.get("normalized") is not True or rows.dtype.kind == "f":
        return rows
    fractions: NDArray[np.float32] = rows.astype(np.float32) / np.float32(np.iinfo(rows.dtype).max)
    return np.maximum(fractions, -1, out=fractions)


def _dtype(entry: Entry) -> np.dtype[Any]:
    code = entry.count("componentType")
    if code not in COMPONENT_TYPES:
        raise entry.error(f'has the unknown "componentType" {code}')
    return np.dtype(COMPONENT_TYPES[code])
