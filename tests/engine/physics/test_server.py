import math
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from panda3d.core import TransformState

from defilade.engine.importing.model import Part, Surface
from defilade.engine.physics import Layer, Physics, bullet, colliders, loose

WEST, EAST = (-10.0, 0.1, 1.0), (10.0, 0.1, 1.0)


def box(node, at, size=(2, 2, 2), splits=0, **surface):
    mesh = trimesh.creation.box(size)
    for _ in range(splits):
        mesh = mesh.subdivide()
    vertices = mesh.vertices + at + (0, 0, size[2] / 2)
    return Part(node, np.array(vertices), mesh.faces.astype(np.int32), Surface(**surface))


def clutter(seed):
    rng = np.random.default_rng(seed)
    boxes = [
        box(i, (*rng.uniform(-20, 20, 2), rng.uniform(0, 1)), rng.uniform(0.5, 4, 3)) for i in range(1, 60)
    ]
    starts, ends = rng.uniform((-20, -20, -0.5), (20, 20, 4), (2, 600, 3))
    return [box(0, (0, 0, -1), (300, 300, 1)), *boxes], starts, ends


@pytest.fixture(params=["auto", "bullet"])
def backend(request):
    return request.param


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("piece_triangles", [30_000, 100])
def test_embree_and_bullet_agree(seed, piece_triangles, monkeypatch):
    pytest.importorskip("embreex")
    monkeypatch.setattr(bullet, "PIECE_TRIANGLES", piece_triangles)
    parts, starts, ends = clutter(seed)
    physics = Physics(parts)
    bulk = physics.cast(starts, ends, Layer.SIGHT)
    fallback = Physics(parts, backend="bullet").cast(starts, ends, Layer.SIGHT)
    singles = [physics.ray(tuple(a), tuple(b), Layer.SIGHT) for a, b in zip(starts, ends, strict=True)]
    assert 0.2 < np.mean(bulk.part >= 0) < 0.9
    assert bulk.part.tolist() == fallback.part.tolist() == [hit.part if hit else -1 for hit in singles]
    assert bulk.fraction == pytest.approx(fallback.fraction, abs=1e-4)
    assert bulk.normal == pytest.approx(fallback.normal, abs=1e-3)
    assert (physics.blocked(starts, ends, Layer.SIGHT) == (bulk.part >= 0)).all()
    stopped = [physics.is_blocked(tuple(a), tuple(b), Layer.SIGHT) for a, b in zip(starts, ends, strict=True)]
    assert stopped == (bulk.part >= 0).tolist()


def test_passing_by_the_boxes_round_meshes_changes_no_answer(monkeypatch):
    parts, starts, ends = clutter(4)
    parts[1:30] = [replace(part, surface=Surface(movable=True)) for part in parts[1:30]]
    parts[30:40] = [replace(part, surface=Surface(concealment=0.5)) for part in parts[30:40]]

    def answers():
        physics = Physics(parts).changed({1: (3, 0, 0), 2: None}).in_motion({2: (0, 2, 1)}, (), {})
        return [
            (
                physics.ray(a, b, Layer.SIGHT),
                physics.is_blocked(a, b, Layer.SIGHT),
                physics.sweep(a, b, 0.35, 1.8),
                physics.clearness(a, b, Layer.SIGHT).tolist(),
                physics.cast(a, b, Layer.SIGHT, partial=True).part.tolist(),
            )
            for a, b in zip(map(tuple, starts[:200]), map(tuple, ends[:200]), strict=True)
        ]

    boxed = answers()
    monkeypatch.setattr(colliders, "MOST_BOXES", 0)
    monkeypatch.setattr(loose.LooseMeshes, "boxes", None)
    assert boxed == answers()


@pytest.mark.parametrize(
    ("surface", "stopped"),
    [
        ({}, set(Layer)),
        ({"concealment": 0.0}, {Layer.MOVEMENT, Layer.SHOTS}),
        ({"solid": False, "protection": 0.0}, {Layer.SIGHT}),
        ({"concealment": 0.5, "protection": 0.5}, {Layer.MOVEMENT}),
        ({"navigation_only": True}, set()),
    ],
)
def test_each_layer_has_its_own_parts(backend, surface, stopped):
    physics = Physics([box(0, (0, 0, 0), **surface)], backend=backend)
    assert {layer for layer in Layer if physics.blocked([WEST], [EAST], layer)[0]} == stopped
    assert {layer for layer in Layer if physics.ray(WEST, EAST, layer)} == stopped
    assert bool(physics.sweep(WEST, EAST, 0.3, 1.8)) == (Layer.MOVEMENT in stopped)


def test_each_screen_takes_its_share_once(backend):
    parts = [box(0, (-4, 0, 0), concealment=0.5), box(1, (0, 0, 0), concealment=0.2), box(2, (4, 0, 0))]
    physics = Physics(parts, backend=backend)
    ends = [(x, 0.1, 1) for x in (-6, -4, -2, 2, 10)]
    assert physics.clearness(WEST, ends, Layer.SIGHT) == pytest.approx([1, 0.5, 0.5, 0.4, 0])
    assert physics.cast(WEST, EAST, Layer.SIGHT).part.tolist() == [2]
    assert physics.cast(WEST, EAST, Layer.SIGHT, partial=True).part.tolist() == [0]


def test_triangles_stop_rays_from_behind(backend):
    hits = Physics([box(0, (0, 0, 0))], backend=backend).cast((0, 0.1, 1), EAST, Layer.SHOTS)
    assert hits.fraction == pytest.approx([0.1])
    assert hits.normal[0] == pytest.approx([-1, 0, 0])


@pytest.mark.parametrize("splits", [0, 3])
@pytest.mark.parametrize("movable", [True, False])
def test_props_move_and_vanish_and_the_original_stays(backend, splits, movable):
    built = Physics([box(3, (0, 0, 0), splits=splits, movable=movable), box(4, (6, 0, 0))], backend=backend)
    moved = built.changed({3: (2, 0, 0)})
    gone = moved.changed({3: None})
    for physics, x, part in [(moved, 1, 0), (gone, 5, 1), (built, -1, 0), (gone.changed({}), -1, 0)]:
        assert physics.cast(WEST, EAST, Layer.SHOTS).fraction == pytest.approx([(x + 10) / 20])
        assert physics.ray(WEST, EAST, Layer.SIGHT).point[0] == pytest.approx(x, abs=1e-4)
        touch = physics.sweep(WEST, EAST, 0.3, 1.8)
        assert (touch.point[0], touch.part) == (pytest.approx(x, abs=0.01), part)


@pytest.mark.parametrize("side", [10, 300, 2000])
def test_a_capsule_comes_to_rest_on_a_floor_of_any_size(side):
    physics = Physics([box(0, (0, 0, -1), (side, side, 1))])
    for x, y in np.random.default_rng(side).uniform(-0.45 * side, 0.45 * side, (100, 2)):
        hit = physics.sweep((x, y, 0.2), (x + 0.1, y, -0.2), 0.35, 1.8)
        assert hit.fraction == pytest.approx(0.5, abs=0.02)
        assert hit.normal[2] > 0.99


def test_a_capsule_that_clips_an_edge_knows_whose_it_is():
    physics = Physics([box(0, (20, 0, 0)), box(1, (0, 0, 0))])
    for height in np.linspace(1.7, 1.95, 30):
        assert physics.sweep((-3, 1.1, height - 0.1), (3, 1.1, height - 0.1), 0.35, 1.8).part == 1


def test_sweeps_leave_no_poses_behind():
    physics = Physics([box(0, (0, 0, 0))])
    before = TransformState.get_num_states()
    for step in range(2000):
        physics.sweep((-5, step / 1000, 0), (5, step / 1000, 0), 0.3, 1.8)
    assert TransformState.get_num_states() < before + 1000


def test_rays_that_go_nowhere_meet_nothing(backend):
    physics = Physics([box(0, (0, 0, 0))], backend=backend)
    for end in (WEST, (math.nan, 0, 0), (math.inf, 0, 0)):
        assert not physics.blocked(WEST, end, Layer.SIGHT)[0]
        assert physics.ray(WEST, end, Layer.SIGHT) is None
        assert not physics.is_blocked(WEST, end, Layer.SIGHT)
        assert physics.sweep(WEST, end, 0.3, 1.8) is None
    assert physics.cast([], [], Layer.SIGHT).normal.shape == (0, 3)
    assert Physics([], backend=backend).clearness(WEST, EAST, Layer.SIGHT).tolist() == [1]
    with pytest.raises(ValueError, match="shape"):
        physics.blocked(np.zeros((2, 3)), np.zeros((3, 3)), Layer.SIGHT)


def test_rays_are_counted_across_changes():
    physics = Physics([box(0, (0, 0, 0))])
    physics.blocked(WEST, [EAST] * 4, Layer.SIGHT)
    changed = physics.changed({0: None})
    changed.ray(WEST, EAST, Layer.SIGHT)
    assert changed.rays_cast == 5
