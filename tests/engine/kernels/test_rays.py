"""The loops over rays agree with the same rules in plain NumPy."""

from types import SimpleNamespace

import numpy as np
import pytest

from defilade.engine.kernels import Boxes, shares_left, stopped_by_clouds


def crossed(starts, ends, lows, highs):
    """For each ray, by slabs."""
    first, last = ((corners - starts[:, None]) / (ends - starts)[:, None] for corners in (lows, highs))
    enters, leaves = np.minimum(first, last).max(axis=2), np.maximum(first, last).min(axis=2)
    return (enters.clip(0) <= np.minimum(leaves, 1)).any(axis=1)


@pytest.mark.parametrize(("seed", "away"), [(0, 0), (1, 0), (2, 1000)])
def test_boxes_are_met_by_every_ray_that_crosses_one_and_by_few_others(seed, away):
    chance = np.random.default_rng(seed)
    lows = (chance.uniform(-20, 20, (13, 3)) + away).astype(np.float32)
    highs = lows + chance.uniform(0, 8, (13, 3)).astype(np.float32)
    starts, ends = (chance.uniform(-20, 20, (2, 400, 3)) + away).astype(np.float32)
    boxes, slack = Boxes(lows, highs), 0.05 + away / 2000
    for margin in (1.5, 0.0):
        met = np.array([boxes.meet(start, end, margin) for start, end in zip(starts, ends, strict=True)])
        least, most = (crossed(starts, ends, lows - by, highs + by) for by in (margin, margin + slack))
        assert least.any() and not most.all() and (least <= met).all() and (met <= most).all()
    assert boxes.meet_any(starts, ends - starts, None) and boxes.meet_any(starts, ends - starts, ~least)
    assert not boxes.meet_any(starts, ends - starts, most)


def test_a_flat_box_is_met_by_a_ray_along_an_axis():
    pane = Boxes(np.float32([(0, -1, 0)]), np.float32([(0, 1, 2)]))
    assert pane.meet((-5, 1, 2), (5, 1, 2), 0.0) and not pane.meet((-5, 1.1, 2), (5, 1.1, 2), 0.0)
    with pytest.raises(ValueError, match="differ in length"):
        pane.meet_any(np.zeros((2, 3), np.float32), np.zeros((2, 3), np.float32), np.zeros(1, bool))


def shielded(starts, ends):
    return (starts + 3 * ends) @ (13.7, 7.3, 5.1) % 1 < 0.3


@pytest.mark.parametrize(("seed", "eyes"), [(0, 200), (1, 200), (2, 1)])
def test_a_view_is_stopped_by_its_chords_through_clouds_less_what_is_shielded(seed, eyes):
    chance, along = np.random.default_rng(seed), (0.15, 0.5, 0.85)
    starts, ends = chance.uniform(0, 20, (eyes, 1, 3)), chance.uniform(0, 20, (200, 1, 3))
    middles, radii = chance.uniform(0, 20, (3, 3)), chance.uniform(3, 7, 3)
    lengths = np.linalg.norm(ends - starts, axis=2)
    ways = (ends - starts) / lengths[..., None]
    nearest = np.vecdot(middles - starts, ways)
    half = np.sqrt((radii**2 + nearest**2 - np.vecdot(middles - starts, middles - starts)).clip(0))
    enters = (nearest - half).clip(0)
    chords = (np.minimum(nearest + half, lengths) - enters).clip(0)
    kept_out = [shielded(middles, starts + ways * (enters + chords * share)[..., None]) for share in along]
    expected = (chords * (1 - np.mean(kept_out, axis=0))).sum(axis=1)
    found = stopped_by_clouds(starts[:, 0], ends[:, 0], np.c_[middles, radii].tolist(), 6, along, shielded)
    np.testing.assert_allclose(found, (expected / 6).clip(max=1), atol=1e-9)
    assert 0 < np.count_nonzero(found) < len(found)


@pytest.mark.parametrize("seed", range(3))
def test_each_part_that_a_ray_crosses_takes_its_share_once(seed):
    chance = np.random.default_rng(seed)
    planes, part_of, stops = np.arange(1.0, 10), chance.integers(0, 4, 9), chance.random(4)  # across x
    starts, ends = chance.uniform(0, 10, (2, 100, 3)).astype(np.float32)

    def fractions(origins, spans):
        along = (planes - origins[:, :1]) / spans[:, :1]
        return np.where((along > 0) & (along < 1), along, 1)

    def cast(origins, spans):
        first, plane = fractions(origins, spans).min(axis=1), fractions(origins, spans).argmin(axis=1)
        return SimpleNamespace(fraction=first, part=np.where(first < 1, part_of[plane], -1))

    parts = ((fractions(starts, ends - starts) < 1)[..., None] & (part_of[:, None] == range(4))).any(axis=1)
    found = shares_left(starts, ends - starts, stops, 2e-3, 20, cast)
    np.testing.assert_allclose(found, (1 - stops * parts).prod(axis=1))
    with pytest.raises(IndexError):
        shares_left(starts, ends - starts, stops[:0], 2e-3, 20, cast)
