"""A glTF file's container: its JSON, its tables, and the bytes that they point at."""

import base64
import json
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from defilade.engine.errors import InputError, Problem
from defilade.engine.importing import ceilings
from defilade.engine.importing.gltf.entry import Entry
from defilade.engine.importing.level_files import find_beside, note_beside, printable, read_bytes
from defilade.engine.text import decode_text

GLB_MAGIC = b"glTF"
JSON_CHUNK, BINARY_CHUNK = b"JSON", b"BIN\0"
GLB_HEADER = struct.Struct("<4sII")
CHUNK_HEADER = struct.Struct("<I4s")

_GEOMETRY_EXTENSIONS = (
    "KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression",
    "KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "KHR_node_visibility",
)  # fmt: skip
# Families that cannot move a triangle, so a file that requires one is still read truly.
_HARMLESS_EXTENSIONS = (
    "KHR_materials_", "EXT_materials_", "KHR_texture_", "EXT_texture_", "MSFT_texture_", "KHR_lights_",
    "EXT_lights_", "KHR_animation_", "KHR_audio", "KHR_xmp", "KHR_techniques_", "KHR_physics_",
    "KHR_implicit_shapes", "OMI_physics_", "GODOT_single_root",
)  # fmt: skip


class Document:
    def __init__(self, data: bytes, folder: Path) -> None:
        text, self._embedded = _split_glb(data) if data.startswith(GLB_MAGIC) else (data, None)
        self.root = _parse(text)
        self.files: dict[Path, memoryview] = {}  # the external files read so far
        self.problems: list[Problem] = []
        self._folder = folder
        self._tables: dict[str, list[Entry]] = {}
        self._buffers: dict[str, memoryview] = {}
        self._held_bytes = len(data)
        self._decoded_bytes = 0
        _check_readable(self.root)
        note_beside(folder, self._uris())

    def _uris(self) -> Iterator[str]:
        for name in ("buffers", "images"):
            with suppress(InputError):  # it is reported if the table is needed
                yield from (entry.text("uri") for entry in self.table(name) if "uri" in entry)

    def table(self, name: str) -> list[Entry]:
        if name not in self._tables:
            self._tables[name] = self.root.children(name)
        return self._tables[name]

    def follow(self, entry: Entry, key: str, table: str) -> Entry:
        """The row of `table` that `entry[key]` refers to."""
        index, rows = entry.count(key), self.table(table)
        if index >= len(rows):
            raise entry.error(f"refers to {table}[{index}], which is out of range: there are {len(rows)}")
        return rows[index]

    def reserve(self, size: int) -> None:
        """Account for bytes that are about to be unpacked."""
        self._decoded_bytes += size
        ceilings.DECODED_BYTES.check(self._decoded_bytes)

    def span(self, view: Entry) -> memoryview:
        """The stored bytes of a buffer view."""
        data = self._buffer(self.follow(view, "buffer", "buffers"))
        start = view.count("byteOffset", 0)
        end = start + view.count("byteLength")
        if end > len(data):
            raise view.error(f"ends at byte {end:,} of a buffer of {len(data):,}, which may be truncated")
        return data[start:end]

    def load(self, uri: str, what: str) -> memoryview:
        """The bytes at a URI: embedded, or in a local file."""
        if uri[:5].lower() == "data:":
            try:
                return memoryview(base64.b64decode(unquote(uri.partition(",")[2]) + "=="))
            except ValueError:
                raise InputError(f"an embedded {what} is not valid base64. Export it again.") from None
        try:
            path = find_beside(self._folder, uri)
            if path not in self.files:
                self.files[path] = memoryview(read_bytes(path, ceilings.FILE_BYTES.less(self._held_bytes)))
                self._held_bytes += len(self.files[path])
        except InputError as error:
            raise InputError(f'the {what} "{printable(unquote(uri))}" {error}') from error
        return self.files[path]

    def _buffer(self, buffer: Entry) -> memoryview:
        if buffer.where not in self._buffers:
            if "uri" in buffer:
                self._buffers[buffer.where] = self.load(buffer.text("uri"), "buffer")
            elif self._embedded is not None and buffer is self.table("buffers")[0]:
                self._buffers[buffer.where] = self._embedded
            else:
                raise buffer.error("is missing: it names no file, and none is embedded")
        return self._buffers[buffer.where]


def _split_glb(data: bytes) -> tuple[bytes, memoryview | None]:
    truncated = InputError("is truncated. Export or copy it again, and let that finish.")
    if len(data) < GLB_HEADER.size + CHUNK_HEADER.size:
        raise truncated
    _, version, length = GLB_HEADER.unpack_from(data)
    if version != 2:
        raise InputError(f"is glTF version {version}. Export it as glTF 2.0.")
    if length > len(data):
        raise truncated
    chunks: dict[bytes, memoryview] = {}
    offset = GLB_HEADER.size
    while offset + CHUNK_HEADER.size <= length and len(chunks) < 2:
        size, kind = CHUNK_HEADER.unpack_from(data, offset)
        offset += CHUNK_HEADER.size + size
        if offset > length:
            raise truncated
        if kind in chunks:
            break
        chunks[kind] = memoryview(data)[offset - size : offset]
    if JSON_CHUNK not in chunks:
        raise InputError("is damaged: it has no JSON chunk. Export it again.")
    return bytes(chunks[JSON_CHUNK]), chunks.get(BINARY_CHUNK)


def _parse(data: bytes) -> Entry:
    ceilings.TEXT_BYTES.check(len(data))
    text = decode_text(data).strip("\0\x1a\ufeff")
    if not text[:4096].lstrip().startswith("{"):
        raise InputError("is not a glTF file. Export it as glTF 2.0 (.glb or .gltf).")
    ceilings.JSON_VALUES.check(sum(map(text.count, ",[{")))
    try:
        return Entry(json.loads(text, strict=False))
    except json.JSONDecodeError as error:
        raise InputError(
            f"is truncated or is not valid JSON ({error.msg.removesuffix(' at')} at line {error.lineno}, "
            f"column {error.colno}). Mend it there, or export it again."
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError("has JSON nested too deeply, or too long a number. Export it again.") from error


def _check_readable(root: Entry) -> None:
    if "asset" not in root:
        raise InputError('is not a glTF file: it has no "asset". Export it as glTF 2.0.')
    version = str(root.child("asset").fields.get("version", "2.0"))
    if version.partition(".")[0] != "2":
        raise InputError(f"is glTF version {printable(version, 20)}. Export it as glTF 2.0.")
    for name in map(str, root.items("extensionsRequired")):
        if name not in _GEOMETRY_EXTENSIONS and not name.startswith(_HARMLESS_EXTENSIONS):
            raise InputError(
                f'requires the extension "{printable(name)}", which Defilade cannot read. '
                "Export the level without it."
            )
