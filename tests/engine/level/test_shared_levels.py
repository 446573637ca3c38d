"""Levels that other people made. They are not in the repository, so these tests skip without them."""

from pathlib import Path

import numpy as np
import pytest

from defilade.engine.importing import import_scene
from defilade.engine.level import build_level
from defilade.engine.navigation import PathStatus

LEVELS = Path(__file__).parents[4] / "shared" / "levels"
pytestmark = pytest.mark.skipif(not LEVELS.is_dir(), reason="needs ../shared/levels")


def navmesh_of(name):
    return build_level(import_scene(LEVELS / name), cache=False).navmesh


def test_recasts_own_path_cases_resolve():
    lines = (LEVELS / "recast-nav-test/nav_mesh_test.txt").read_text().splitlines()
    y_up = np.array([line.split()[1:7] for line in lines if line.startswith("pf")], float).reshape(-1, 2, 3)
    cases = y_up[:, :, [0, 2, 1]] * (1, -1, 1)
    paths = navmesh_of("recast-nav-test/nav_test.obj").paths(cases[:, 0], cases[:, 1])
    assert paths.status.tolist() == [PathStatus.COMPLETE] * 21


def test_our_navmesh_covers_the_one_that_the_arenas_authors_drew():
    theirs = import_scene(LEVELS / "dive-arena/navmesh.glb").parts
    centres = np.concatenate([part.vertices[part.faces].mean(axis=1) for part in theirs])
    paths = navmesh_of("dive-arena/level.glb").paths(centres, np.roll(centres, 50, axis=0))
    assert (paths.status == PathStatus.COMPLETE).all()
    assert np.abs(paths.points[paths.offsets[:-1]] - centres).max() < 0.25


def test_the_roof_of_an_indoor_level_is_not_played_on():
    polygons = navmesh_of("liblast-dm1/DM1.glb").polygons
    assert polygons.centre[:, 2].max() < 9
    assert polygons.size.sum() > 1500


def test_plateaus_are_crossed_by_a_bridge_a_jump_and_a_drop():
    low, high = (3, -7, 3.3), (6, 18, 8.2)
    paths = navmesh_of("gdquest-terrain/terrain.glb").paths([low, high], [high, low])
    assert paths.status.tolist() == [PathStatus.COMPLETE] * 2
    assert paths.length[1] < paths.length[0] - 10


def test_a_level_that_bakes_flat_slivers_is_still_read_from_the_cache():
    (path,) = (LEVELS / "warkarma-dungeon").glob("*.glb")
    scene, stages = import_scene(path, scale=0.01), []
    build_level(scene)
    build_level(scene, progress=lambda stage, share: stages.append(stage))
    assert not stages
