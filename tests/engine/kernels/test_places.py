"""The loops over a query's candidates agree with the same rules in plain NumPy."""

import numpy as np
import pytest

from defilade.engine.kernels import (
    cosines_towards,
    distances_to,
    intrusions,
    nearest_points,
    points_near,
    rays_to_bodies,
)
from defilade.engine.tactical.point_index import PointIndex

seeds = pytest.mark.parametrize("seed", range(8))


def scattered(seed, *counts):
    chance = np.random.default_rng(seed)
    return [chance.normal(0, 8, (count, 3)) for count in counts]


@seeds
def test_the_points_near_a_place_are_those_within_the_radius_in_order(seed):
    points, (centre,) = scattered(seed, 300, 1)
    included = np.arange(300) % 5 > 0
    within = np.linalg.norm(points - centre, axis=1) <= 2 * seed
    assert (
        PointIndex(points, included).near(centre, 2 * seed).tolist()
        == np.flatnonzero(within & included).tolist()
    )


@seeds
@pytest.mark.parametrize("count", [0, 1, 9, 500])
def test_the_nearest_points_come_first_and_ties_go_to_the_lower_id(seed, count):
    points, centres = (each.round() for each in scattered(seed, 40 * seed, 6))
    included = np.arange(len(points)) % 5 > 0
    order = ((points[included] - centres[:, None]) ** 2).sum(axis=2).argsort(axis=1, kind="stable")
    found = PointIndex(points, included).nearest(centres, count)
    assert found.tolist() == np.flatnonzero(included)[order[:, :count]].tolist()


@seeds
@pytest.mark.parametrize("axes", [2, 3])
def test_distances_are_straight_or_seen_from_above(seed, axes):
    points, (to,) = scattered(seed, 5 * seed, 1)
    distances_to(points, to, axes == 2, metres := np.empty(len(points)))
    assert metres == pytest.approx(np.linalg.norm((points - to)[:, :axes], axis=1))


@seeds
def test_intrusions_add_up_for_each_point(seed):
    points, others = scattered(seed, 30, 3 * seed)
    intrusions(points, others, 9, metres := np.empty(30))
    assert metres == pytest.approx(
        np.maximum(9 - np.linalg.norm(points[:, None] - others, axis=2), 0).sum(axis=1)
    )


@seeds
def test_cosines_are_of_the_level_way_to_the_target(seed):
    points, normals, targets = scattered(seed, 30, 30, 1 + seed % 3)
    normals, ways = normals[:, :2].copy(), (targets.repeat(30 // len(targets), axis=0) - points)[:, :2]
    cosines_towards(points, normals, targets, cosines := np.empty(30))
    assert cosines == pytest.approx((ways * normals).sum(axis=1) / np.linalg.norm(ways, axis=1))


@seeds
def test_rays_end_across_each_eyes_view_of_each_body(seed):
    eyes, feet, (heights, sides) = scattered(seed, seed % 4, 5, 2)
    starts, ends = np.empty((2, len(eyes) * 15, 3))
    rays_to_bodies(eyes, feet, heights, sides, starts, ends)
    left = np.cross((0, 0, 1), feet - eyes[:, None])
    left /= np.linalg.norm(left, axis=2, keepdims=True)
    wanted = feet[:, None] + left[:, :, None] * sides[:, None] + np.outer(heights, (0, 0, 1))
    assert ends == pytest.approx(wanted.reshape(-1, 3))
    assert starts.tolist() == eyes.repeat(15, axis=0).tolist()


def test_too_little_room_for_the_answer_is_refused():
    (points,), short = scattered(0, 4), np.empty(3)
    x, y, z = points.T.copy()
    for call in (
        lambda: distances_to(points, (0, 0, 0), False, short),
        lambda: intrusions(points, points, 1, short),
        lambda: cosines_towards(points, np.ones((4, 2)), points, short),
        lambda: cosines_towards(points, np.ones((4, 2)), points[:3], x),
        lambda: cosines_towards(points, np.ones((4, 2)), points[:0], x),
        lambda: nearest_points(x, y, z, np.arange(4), points, np.zeros((3, 2), np.int64)),
        lambda: rays_to_bodies(points, points, short, short, points, points),
        lambda: points_near(x, y, z, np.arange(4), (0, 0, 0), 99, np.arange(3)),
    ):
        with pytest.raises(ValueError, match="differ in length"):
            call()


@pytest.mark.parametrize("odd", [np.nan, np.inf, -1.0])
def test_an_odd_radius_or_centre_finds_all_or_nothing(odd):
    index = PointIndex(*scattered(0, 20), np.ones(20, bool))
    assert len(index.near((0, 0, 0), odd)) == 20 * (odd == np.inf)
    assert not len(index.near((0, odd * 1e3, 0), 5))
    assert len(set(index.nearest(np.full((1, 3), odd), 3)[0])) == 3
