"""Modelling: a mesh built up from boxes, turned profiles and lumps, textured at a constant scale."""

import math
import random
import zlib
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, Self, TypeAlias

import bmesh
import bpy
from mathutils import Matrix, Vector

from .palette import Paint, material

Point: TypeAlias = tuple[float, float, float]
Place: TypeAlias = tuple[float, float]
Span: TypeAlias = tuple[float, float]


class Shape:
    def __init__(self) -> None:
        self._faces: list[tuple[Paint, list[Any]]] = []

    def face(self, paint: Paint, corners: Iterable[Point]) -> Self:
        """Add one face. Seen from outside, its corners run counter-clockwise."""
        self._faces.append((paint, [Vector(corner) for corner in corners]))
        return self

    def add(self, other: "Shape", at: Point = (0, 0, 0), yaw: float = 0, tilt: float = 0) -> Self:
        """Add a copy of another shape, tilted about its X axis, then turned, then moved."""
        turn = Matrix.Rotation(math.radians(yaw), 4, "Z") @ Matrix.Rotation(math.radians(tilt), 4, "X")
        move = Matrix.Translation(at) @ turn
        self._faces += [(paint, [move @ corner for corner in corners]) for paint, corners in other._faces]
        return self

    def loft(self, paint: Paint, rings: Sequence[Sequence[Point]]) -> Self:
        """Add a closed solid through counter-clockwise rings, lowest first."""
        for low, high in pairwise(rings):
            for i in range(len(low)):
                self.face(paint, (low[i - 1], low[i], high[i], high[i - 1]))
        return self.face(paint, reversed(rings[0])).face(paint, rings[-1])

    def box(self, paint: Paint, x: Span, y: Span, z: Span) -> Self:
        return self.loft(paint, [rectangle(x, y, height) for height in z])

    def block(self, paint: Paint, width: float, depth: float, z: Span, at: Place = (0, 0)) -> Self:
        """Add a box by its centre."""
        return self.box(paint, around(at[0], width), around(at[1], depth), z)

    def beam(self, paint: Paint, start: Point, end: Point, thickness: float, sides: int = 4) -> Self:
        """Add a bar, or with more sides a pipe, between two points."""
        way = Vector(end) - Vector(start)
        radius = thickness / 2 / math.cos(math.pi / sides)
        bar = Shape().turned(paint, ((radius, 0), (radius, way.length)), sides)
        tilt = math.degrees(math.atan2(way.xy.length, way.z))
        return self.add(bar, start, math.degrees(math.atan2(way.x, -way.y)), tilt)

    def turned(self, paint: Paint, profile: Iterable[tuple[float, float]], sides: int = 12) -> Self:
        """Add a solid of revolution from (radius, height) pairs."""
        angles = [math.tau * (i + 0.5) / sides for i in range(sides)]
        return self.loft(paint, [[(r * math.cos(a), r * math.sin(a), z) for a in angles] for r, z in profile])

    def lump(self, paint: Paint, size: Point, seed: int, *, sides: int = 9) -> Self:
        """Add a rough mound, steep enough at the foot that a body can stand close behind it."""
        dice = random.Random(seed)
        angles = [math.tau * (i + dice.uniform(-0.25, 0.25)) / sides for i in range(sides)]
        rings = []
        for width, height in ((0.92, 0.0), (1.0, 0.36), (0.93, 0.74), (0.62, 0.96), (0.2, 1.0)):
            ring = []
            for angle in angles:
                reach = width * dice.uniform(0.92, 1.06) / 2
                z = height * size[2] * (dice.uniform(0.94, 1.04) if height < 1 else 1)
                ring.append((reach * size[0] * math.cos(angle), reach * size[1] * math.sin(angle), z))
            rings.append(ring)
        return self.loft(paint, rings)

    def to_mesh(self, name: str) -> Any:
        """Return a Blender mesh. Equal shapes share one, which halves the exported file."""
        content = [(paint.name, [tuple(corner) for corner in corners]) for paint, corners in self._faces]
        name = f"{name} {zlib.crc32(repr(content).encode()):08x}"
        if name in bpy.data.meshes:
            return bpy.data.meshes[name]
        paints = list(dict.fromkeys(paint for paint, _ in self._faces))
        built = bmesh.new()
        uvs = built.loops.layers.uv.new()
        for paint, corners in self._faces:
            face = built.faces.new([built.verts.new(corner) for corner in corners])
            face.material_index = paints.index(paint)
            face.normal_update()
            across, up = _texture_axes(face.normal)
            for loop in face.loops if paint.pattern else ():
                loop[uvs].uv = (loop.vert.co.dot(across) / paint.repeat, loop.vert.co.dot(up) / paint.repeat)
        bmesh.ops.remove_doubles(built, verts=built.verts, dist=1e-5)
        mesh = bpy.data.meshes.new(name)
        built.to_mesh(mesh)
        built.free()
        for paint in paints:
            mesh.materials.append(material(paint))
        return mesh


def around(centre: float, size: float) -> Span:
    return centre - size / 2, centre + size / 2


def heading(start: Place, end: Place) -> float:
    """The yaw that turns X to point from `start` to `end`."""
    return math.degrees(math.atan2(end[1] - start[1], end[0] - start[0]))


def grown(span: Span, margin: float) -> Span:
    return span[0] - margin, span[1] + margin


def rectangle(x: Span, y: Span, z: float) -> list[Point]:
    return [(x[0], y[0], z), (x[1], y[0], z), (x[1], y[1], z), (x[0], y[1], z)]


def _texture_axes(normal: Any) -> tuple[Any, Any]:
    """Keep courses of brick and tile level on every face."""
    if abs(normal.z) > 0.99:
        return Vector((1, 0, 0)), Vector((0, 1, 0))
    across = Vector((0, 0, 1)).cross(normal).normalized()
    return across, normal.cross(across)
