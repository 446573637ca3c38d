"""Whatever Python hands the native module, it answers or raises."""

import math
from contextlib import suppress

import numpy as np
import pytest

from defilade.engine.body_shape import BodyShape
from defilade.engine.importing import Sketch
from defilade.engine.navigation import BakeSettings, _native, bake
from defilade.engine.navigation.settings import voxels_for

VOXELS = voxels_for(BodyShape(), BakeSettings(tile_size=4))
NO_VOLUMES, NO_ENDS, NO_KINDS = np.empty((0, 8)), np.empty((0, 2, 3)), np.empty(0, np.int64)
FLOOR = np.array([[(-9, -9, 0), (30, -9, 0), (-9, 30, 0)]], np.float32)
PLAIN = np.ones(1, np.uint8)


@pytest.fixture(scope="module")
def navmesh():
    return bake(Sketch().floor(12, 12, at=(7, 7, 0)).ramp("Ramp", (4, 4, 0), (2, 3, 1.2)).scene().parts)


def exercise(mesh, random, side):
    starts, ends = random.uniform((0, 0, 0), (side, side, 2), (2, 12, 3))
    mesh.nearest_many(starts, 2, 2, 2)
    mesh.paths(starts, ends, _native.Filter([1.0] * 64, 0), 2, 2)
    mesh.raycast_many(starts, ends, 2, 2)
    mesh.polygons(), mesh.edges(), mesh.triangles(), mesh.links()


@pytest.mark.parametrize("bad", [math.nan, math.inf, -1e30])
def test_numbers_that_are_not_positions_are_refused(navmesh, bad):
    good, point = (2, 2, 0), (2, bad, 0)
    for call in (
        lambda: navmesh.nearest(point),
        lambda: navmesh.nearest(good, reach=bad),
        lambda: navmesh.nearest_many([good, point]),
        lambda: navmesh.path(good, point),
        lambda: navmesh.raycast(good, point),
        lambda: _native.bake_tile(VOXELS, 0, 0, FLOOR + np.float32(bad), PLAIN, NO_VOLUMES),
        lambda: _native.bake_tile(VOXELS, 0, 0, FLOOR, PLAIN, np.full((1, 8), bad)),
        lambda: _native.Filter([bad] * 64, 0),
        lambda: _native.Mesh(VOXELS, (0, 0, 1, 1), [], np.full((1, 2, 3), bad), np.zeros(1, np.int64), None),
    ):
        with pytest.raises(ValueError):
            call()


def test_shapes_and_indices_that_do_not_fit_are_refused(navmesh):
    tile = _native.bake_tile(VOXELS, 0, 0, FLOOR, PLAIN, NO_VOLUMES)
    for call in (
        lambda: navmesh.nearest((1, 2)),
        lambda: navmesh.nearest_many(np.zeros((3, 2))),
        lambda: navmesh.paths(np.zeros((3, 3)), np.zeros((2, 3))),
        lambda: navmesh.native.paths(np.zeros((1, 3)), np.zeros((1, 3)), None, 1, 1),
        lambda: _native.bake_tile(VOXELS, 0, 0, FLOOR, np.ones(2, np.uint8), NO_VOLUMES),
        lambda: _native.bake_tile(VOXELS, 0, 0, FLOOR, PLAIN * 200, NO_VOLUMES),
        lambda: _native.bake_tile(VOXELS, 2**31 - 1, 0, FLOOR, PLAIN, NO_VOLUMES),
        lambda: _native.Mesh(VOXELS, (0, 0, 0, 0), [], NO_ENDS, NO_KINDS, None),
        lambda: _native.Mesh(VOXELS, (0, 0, 2**16, 2**16), [], NO_ENDS, NO_KINDS, None),
        lambda: _native.Mesh(VOXELS, (5, 5, 1, 1), [tile], NO_ENDS, NO_KINDS, None),
        lambda: _native.Mesh(VOXELS, (0, 0, 1, 1), [tile, tile], NO_ENDS, NO_KINDS, None),
        lambda: _native.Mesh(VOXELS, (0, 0, 1, 1), [None], NO_ENDS, NO_KINDS, None),
        lambda: _native.Mesh(VOXELS, (0, 0, 1, 1), [tile], NO_ENDS, NO_KINDS, np.ones(99, bool)),
        lambda: _native.Mesh(VOXELS, (0, 0, 1, 1), [tile], np.zeros((1, 2, 3)), np.array([9]), None),
    ):
        with pytest.raises((TypeError, ValueError)):
            call()


def test_a_vast_reach_finds_the_mesh(navmesh):
    assert navmesh.nearest((9e5, 6, 0), reach=1e6) is not None


def test_a_damaged_tile_is_refused_or_harmless(navmesh):
    random, tiles = np.random.default_rng(0), navmesh.tiles
    blob, refused = tiles.in_order()[0].to_bytes(), 0
    assert _native.Tile.from_bytes(blob).to_bytes() == blob
    for _ in range(1500):
        damaged = np.frombuffer(blob, np.uint8).copy()
        damaged[random.integers(len(blob), size=3)] = random.choice([0, 1, 7, 128, 255], 3)
        refused += 1
        with suppress(ValueError):
            tile = _native.Tile.from_bytes(damaged.tobytes())
            exercise(_native.Mesh(tiles.voxels, tiles.grid, [tile], NO_ENDS, NO_KINDS, None), random, 12)
            refused -= 1
    assert 100 < refused < 1400
    for length in range(0, len(blob), 37):
        with pytest.raises(ValueError, match="damaged"):
            _native.Tile.from_bytes(blob[:length])


def test_heaps_of_triangles_and_links_bake_into_sound_tiles():
    random, polygons = np.random.default_rng(0), 0
    for _ in range(120):
        spread = random.choice([0, 0.5, 3, 1e5]) * np.array([1, 1, random.choice([0, 0.1, 1])])
        heap = random.uniform(0, (4, 4, random.choice([0.5, 9])), (20, 1, 3)) + random.normal(
            0, spread, (20, 3, 3)
        )
        triangles = np.concatenate([FLOOR, heap.astype(np.float32)])
        tile = _native.bake_tile(VOXELS, 0, 0, triangles, random.integers(1, 4, 21, np.uint8), NO_VOLUMES)
        tile = _native.Tile.from_bytes(tile.to_bytes())
        ends, keep = random.uniform(0, (4, 4, 0.5), (9, 2, 3)), random.random(tile.polygon_count) < 0.9
        exercise(_native.Mesh(VOXELS, (0, 0, 1, 1), [tile], ends, random.integers(0, 4, 9), keep), random, 4)
        polygons += tile.polygon_count
    assert polygons > 500
