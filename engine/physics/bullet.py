"""Single rays and capsule sweeps, through Panda3D's Bullet."""

import itertools
from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from panda3d.bullet import (
    BulletCapsuleShape,
    BulletRigidBodyNode,
    BulletTriangleMesh,
    BulletTriangleMeshShape,
    BulletWorld,
)
from panda3d.core import BitMask32, LPoint3f, LVector3f, PTA_int, PTA_LVecBase3f, TransformState

from defilade.engine.arrays import Flags, Vec3
from defilade.engine.physics.hits import Hit, Hits, Singles
from defilade.engine.physics.soup import Soup
from defilade.engine.triangles import face_normals

__all__ = ["BulletMesh"]

PIECE_TRIANGLES = 30_000  # Bullet builds slowly, so a large level is built piece by piece, where it is used
LONGEST_EDGE = 12.0  # metres; sweeps against longer triangles lose their precision
MOST_EDGES_ACROSS = 100  # keeps a ground plane of several kilometres to a few thousand triangles
MOST_CUTS = 100_000  # in one piece
TOUCH_DEPTH = 0.02  # metres to either side of a contact, within which its triangle is sought
SWEEPS_BETWEEN_TIDYING = 200  # Panda3D keeps every pose until told, and only a window's loop tells it
EVERYTHING = BitMask32.all_on()

_sweeps = itertools.count()


class BulletMesh:
    def __init__(self, soup: Soup) -> None:
        x, y = np.ascontiguousarray(soup.vertices[:, :2].T)
        longest = max(LONGEST_EDGE, float(max(np.ptp(x), np.ptp(y))) / MOST_EDGES_ACROSS)
        first = soup.faces[:, 0]
        self._pieces = [
            _Piece(soup, faces, longest) for faces in _halve(x[first], y[first], np.arange(len(first)))
        ]

    def is_blocked(self, start: Vec3, end: Vec3) -> bool:
        for piece in self._pieces_near(start, end, 0.0):
            if piece.world.ray_test_closest(start, end).has_hit():
                return True
        return False

    def ray(self, start: Vec3, end: Vec3) -> Hit | None:
        nearest = None
        for piece in self._pieces_near(start, end, 0.0):
            hit = piece.ray(start, end)
            if hit and (nearest is None or hit.fraction < nearest.fraction):
                nearest = hit
        return nearest

    def sweep(self, start: Vec3, end: Vec3, radius: float, height: float) -> Hit | None:
        """`start` and `end` are the capsule's centre."""
        nearest = None
        for piece in self._pieces_near(start, end, max(radius, height)):
            hit = piece.sweep(start, end, _capsule(radius, height))
            if hit and (nearest is None or hit.fraction < nearest.fraction):
                nearest = hit
        return nearest

    def blocked(self, starts: Singles, spans: Singles) -> Flags:
        return self.cast(starts, spans).part >= 0

    def cast(self, starts: Singles, spans: Singles) -> Hits:
        hits, ends = Hits.misses(spans), starts + spans
        for row in np.flatnonzero(np.isfinite(ends).all(axis=1)).tolist():
            start, end = tuple(starts[row].tolist()), tuple(ends[row].tolist())
            for piece in self._pieces_near(start, end, 0.0):
                piece.cast_into(hits, row, start, end)
        return hits

    def _pieces_near(self, start: Vec3, end: Vec3, margin: float) -> list["_Piece"]:
        if len(self._pieces) == 1:
            return self._pieces
        west, east = min(start[0], end[0]) - margin, max(start[0], end[0]) + margin
        south, north = min(start[1], end[1]) - margin, max(start[1], end[1]) + margin
        return [
            piece
            for piece in self._pieces
            if piece.west <= east and west <= piece.east and piece.south <= north and south <= piece.north
        ]


class _Piece:
    """Has a world of its own, so that no answer depends on which other pieces have been built."""

    def __init__(self, soup: Soup, faces: NDArray[np.intp], longest_edge: float) -> None:
        self._soup, self._faces, self._longest_edge = soup, faces, longest_edge
        x, y, _ = soup.vertices.take(soup.faces.take(faces, axis=0).ravel(), axis=0).T
        self.west, self.east, self.south, self.north = map(float, (x.min(), x.max(), y.min(), y.max()))

    @cached_property
    def world(self) -> BulletWorld:
        soup, faces = self._soup, self._faces
        self._corners, self._part_of = _cut(
            soup.vertices[soup.faces[faces]], soup.part_of[faces], self._longest_edge
        )
        count = 3 * len(self._corners)
        points, indices = PTA_LVecBase3f(), PTA_int()
        points.set_data(self._corners.tobytes())
        indices.set_data(np.arange(count, dtype=np.int32).tobytes())
        mesh = BulletTriangleMesh()
        mesh.add_array(points, indices, False)
        shape = BulletTriangleMeshShape(mesh, dynamic=False)
        shape.set_margin(0.0)
        body = BulletRigidBodyNode("level")
        body.add_shape(shape)
        world = BulletWorld()
        world.attach(body)
        return world

    def ray(self, start: Vec3, end: Vec3) -> Hit | None:
        found = self.world.ray_test_closest(start, end, EVERYTHING)
        if not found.has_hit():
            return None
        point, normal, part = found.hit_pos, found.hit_normal, self._part_of.item(found.triangle_index)
        return Hit(found.hit_fraction, (point.x, point.y, point.z), (normal.x, normal.y, normal.z), part)

    def cast_into(self, hits: Hits, row: int, start: Vec3, end: Vec3) -> None:
        """Keeps the nearer of the row's hit and this piece's."""
        found = self.world.ray_test_closest(start, end, EVERYTHING)
        if found.has_hit() and found.hit_fraction < hits.fraction[row]:
            hits.fraction[row], hits.part[row] = found.hit_fraction, self._part_of[found.triangle_index]
            hits.across[row] = self._fronts[found.triangle_index]

    @cached_property
    def _fronts(self) -> Singles:
        return face_normals(self._corners)

    def sweep(self, start: Vec3, end: Vec3, capsule: BulletCapsuleShape) -> Hit | None:
        poses = TransformState.make_pos(start), TransformState.make_pos(end)
        found = self.world.sweep_test_closest(capsule, *poses, EVERYTHING, 0.0)
        if next(_sweeps) % SWEEPS_BETWEEN_TIDYING == 0:
            while TransformState.garbage_collect():  # one call may free as little as one pose
                pass
        if not found.has_hit():
            return None
        point, normal = found.hit_pos, found.hit_normal.normalized()
        at = (point.x, point.y, point.z)
        return Hit(found.hit_fraction, at, (normal.x, normal.y, normal.z), self._part_at(point, normal))

    def _part_at(self, point: LPoint3f, normal: LVector3f) -> int:
        """Bullet's sweeps do not say which triangle they touched."""
        depth = normal * TOUCH_DEPTH
        found = self.world.ray_test_closest(point + depth, point - depth, EVERYTHING)
        if found.has_hit():
            return int(self._part_of[found.triangle_index])
        return self._part_with_edge_near(np.array(point, np.float32))

    def _part_with_edge_near(self, point: Singles) -> int:
        lows, highs = self._boxes
        near = np.flatnonzero((lows[0] <= point[0]) & (point[0] <= highs[0]))
        near = near[((point >= lows[:, near].T) & (point <= highs[:, near].T)).all(axis=1)]
        if not len(near):
            return -1
        corners = self._corners[near]
        edges, to_point = np.roll(corners, 1, axis=1) - corners, point - corners
        along = (edges * to_point).sum(axis=2) / np.maximum((edges * edges).sum(axis=2), 1e-12)
        gaps = np.linalg.norm(to_point - edges * along.clip(0, 1)[..., None], axis=2).min(axis=1)
        return int(self._part_of[near[gaps.argmin()]])

    @cached_property
    def _boxes(self) -> tuple[Singles, Singles]:
        lows, highs = self._corners.min(axis=1) - TOUCH_DEPTH, self._corners.max(axis=1) + TOUCH_DEPTH
        return np.ascontiguousarray(lows.T), np.ascontiguousarray(highs.T)


@lru_cache(maxsize=64)
def _capsule(radius: float, height: float) -> BulletCapsuleShape:
    return BulletCapsuleShape(radius, max(height - 2 * radius, 1e-3))


def _halve(x: Singles, y: Singles, faces: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
    if len(faces) <= PIECE_TRIANGLES:
        yield faces
        return
    along = x if np.ptp(x) > np.ptp(y) else y
    lower = along < np.median(along)
    if not lower.any():  # they lie on top of each other
        lower[: len(lower) // 2] = True
    for half in (lower, ~lower):
        yield from _halve(x[half], y[half], faces[half])


def _cut(corners: Singles, part_of: NDArray[np.int32], limit: float) -> tuple[Singles, NDArray[np.int32]]:
    """Halve each triangle across its longest edge until none is longer than `limit`."""
    kept_corners, kept_parts, budget = [], [], MOST_CUTS
    while len(corners):
        edges = corners[:, [1, 2, 0]] - corners
        squares = np.einsum("ijk,ijk->ij", edges, edges)
        long = (squares > limit * limit).any(axis=1)
        budget -= int(long.sum())
        long &= budget >= 0
        kept_corners.append(corners[~long])
        kept_parts.append(part_of[~long])
        rows, first = np.flatnonzero(long), squares[long].argmax(axis=1)
        a, b, c = (corners[rows, (first + turn) % 3] for turn in range(3))
        middle = (a + b) / np.float32(2)
        corners = np.concatenate([np.stack([a, middle, c], axis=1), np.stack([middle, b, c], axis=1)])
        part_of = np.tile(part_of[long], 2)
    return np.concatenate(kept_corners), np.concatenate(kept_parts)
