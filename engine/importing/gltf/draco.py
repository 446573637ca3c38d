"""Draco-compressed primitives. The stream's own counts are checked before the decoder believes them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from defilade.engine.importing.gltf.accessors import normalized
from defilade.engine.importing.gltf.document import Document
from defilade.engine.importing.gltf.entry import Entry

EXTENSION = "KHR_draco_mesh_compression"

_TRIANGLE_MESH = 1
_EDGEBREAKER = 1
_HAS_METADATA = 0x8000
_DECODER_BYTES_PER_FACE = 140  # its corner tables and attributes
_SPARE_FACES = 64  # exporters' accessors may disagree a little with the stream


def decode_draco(document: Document, primitive: Entry, claimed_faces: int) -> dict[str, NDArray[Any]]:
    """The primitive's compressed attributes by their glTF names, and its "indices"."""
    import DracoPy

    packed = primitive.extension(EXTENSION)
    data = bytes(document.span(document.follow(packed, "bufferView", "bufferViews")))
    try:
        faces, vertices = _stream_counts(data)
        most_faces = 2 * claimed_faces + _SPARE_FACES
        if faces > most_faces or vertices > 3 * most_faces:
            raise ValueError("more data than its accessors declare")
    except (ValueError, IndexError, RecursionError) as error:
        raise packed.error(f"holds damaged Draco data ({error})") from error
    document.reserve(max(faces, vertices // 3) * _DECODER_BYTES_PER_FACE)
    try:
        mesh = DracoPy.decode(data)
        streams = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
        arrays = {"indices": np.asarray(mesh.faces, np.uint32).reshape(-1, 1)}
    except Exception as error:  # DracoPy's exceptions share no narrower base
        raise packed.error("holds damaged Draco data") from error
    ids, attributes = packed.child("attributes"), primitive.child("attributes")
    for name in filter(attributes.__contains__, ids.fields):
        rows = streams.get(ids.count(name))
        if rows is None:
            raise ids.error("names an attribute that the Draco data lacks")
        arrays[name] = normalized(rows, document.follow(attributes, name, "accessors"))
    return arrays


class _Cursor:
    def __init__(self, data: bytes) -> None:
        self._data, self._offset = data, 0

    def take(self, size: int) -> bytes:
        self._offset += size
        if self._offset > len(self._data):
            raise ValueError("it ends early")
        return self._data[self._offset - size : self._offset]

    def fixed(self, size: int = 1) -> int:
        return int.from_bytes(self.take(size), "little")

    def varint(self) -> int:
        value = 0
        for shift in range(0, 35, 7):
            byte = self.fixed()
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value
        raise ValueError("a number is too long")

    def skip_metadata(self) -> None:
        for _ in range(self.varint()):
            self.take(self.fixed())
            self.take(self.varint())
        for _ in range(self.varint()):
            self.take(self.fixed())
            self.skip_metadata()


def _stream_counts(data: bytes) -> tuple[int, int]:
    """The faces and vertices that a Draco stream says it holds."""
    cursor = _Cursor(data)
    magic, version = cursor.take(5), tuple(cursor.take(2))
    geometry, method, flags = cursor.fixed(), cursor.fixed(), cursor.fixed(2)
    if magic != b"DRACO" or geometry != _TRIANGLE_MESH or version != (2, 2):
        raise ValueError("it is not a triangle mesh of bitstream 2.2, which glTF requires")
    if flags & _HAS_METADATA:
        for _ in range(cursor.varint()):
            cursor.varint()
            cursor.skip_metadata()
        cursor.skip_metadata()
    if method != _EDGEBREAKER:
        return cursor.varint(), cursor.varint()
    cursor.fixed()  # the kind of traversal
    vertices = cursor.varint()
    return cursor.varint(), vertices
