"""Rays and paths in bulk, beside the libraries that answer them."""

from collections.abc import Iterator

import numpy as np

from defilade.engine.arrays import Floats
from defilade.engine.level import Level
from defilade.engine.navigation.yardsticks import bare_paths
from defilade.engine.physics import Layer
from defilade.engine.physics.embree import embree_is_installed
from defilade.engine.tactical import visibility_error
from defilade.tools.bench.figure import Figure, seconds_of
from defilade.tools.bench.town import Sizes

_REPEATS = 7
_RAYS_PER_BOT, _PATHS_PER_BOT = 10, 2
_REACH = 40.0  # metres along each axis between the two ends of a ray or a path
_EYE = np.array([0, 0, 1.65])


def _pairs(level: Level, count: int) -> tuple[Floats, Floats]:
    random, tactical = np.random.default_rng(0), level.tactical
    starts = random.choice(tactical.positions[tactical.usable], count)
    near = starts + random.uniform(-_REACH, _REACH, (count, 3)) * (1, 1, 0)
    return starts, tactical.positions[tactical.cells_at(near)]


def rays(sizes: Sizes) -> Iterator[Figure]:
    level, count = sizes.town.level, sizes.bots * _RAYS_PER_BOT
    starts, ends = (points + _EYE for points in _pairs(level, count))
    ours = seconds_of(lambda: level.physics.blocked(starts, ends, Layer.SIGHT), _REPEATS) * 1e6 / count
    if not embree_is_installed():
        yield Figure("A sight ray in bulk", ours, "µs", note="by Bullet, as Embree is not installed")
        return
    from embreex.mesh_construction import TriangleMesh
    from embreex.rtcore_scene import EmbreeScene

    scene = EmbreeScene()
    for part in level.imported.parts:
        TriangleMesh(scene, part.vertices.astype(np.float32), part.faces)
    origins, spans = starts.astype(np.float32), (ends - starts).astype(np.float32)
    bare = seconds_of(lambda: scene.run(origins, spans, 1.0, "OCCLUDED"), _REPEATS) * 1e6 / count
    yield Figure("A sight ray in bulk", ours, "µs", "bare Embree", bare, at_most=2)


def paths(sizes: Sizes) -> Iterator[Figure]:
    navmesh, count = sizes.town.level.navmesh, sizes.bots * _PATHS_PER_BOT
    starts, ends = _pairs(sizes.town.level, count)
    ours = seconds_of(lambda: navmesh.paths(starts, ends), _REPEATS) * 1e6 / count
    bare = seconds_of(lambda: bare_paths(navmesh, starts, ends), _REPEATS) * 1e6 / count
    yield Figure("A path in a batch", ours, "µs", "bare Detour", bare, at_most=1.5)


def visibility(sizes: Sizes) -> Iterator[Figure]:
    error = visibility_error(sizes.town.level.tactical, pairs=sizes.bots * 20)
    yield Figure('Clear views that "some ray" misses', error.some_missed * 100, "%")
    yield Figure('Blocked views among those that "every ray" passes', error.every_wrong * 100, "%")
    lost = f"{error.wrongly_ruled_out:.2%} of clear views lost"
    yield Figure("Sight tests that the map saves", error.ruled_out * 100, "%", note=lost)
