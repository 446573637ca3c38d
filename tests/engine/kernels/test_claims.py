"""The loops that tell a bot of its body and its cover agree with the same rules in plain NumPy."""

import numpy as np
import pytest

from defilade.engine.kernels import check_claims, news_codes

ROWS = 80


def behind_a_slope(starts, ends):
    return ends[:, 2] < starts[:, 0]


@pytest.mark.parametrize("seed", range(8))
def test_a_code_holds_each_kind_of_news(seed):
    chance = np.random.default_rng(seed)
    hurt, shot, suppression = chance.random((3, ROWS))
    (reloading, in_view), progress = chance.random((2, ROWS)) < 0.5, chance.integers(0, 4, ROWS)
    rows = np.flatnonzero(chance.random(ROWS) < 0.5)
    flags = np.packbits([shot > 0.4, suppression >= 0.6, reloading, in_view], axis=0)[0]
    codes = news_codes(rows, 7, hurt, 0.5, shot, 0.4, suppression, 0.6, reloading, in_view, progress)
    assert codes == (flags + progress + (hurt > 0.5) * 7 * 256)[rows].tolist()
    with pytest.raises(IndexError):
        news_codes(np.array([ROWS]), 7, hurt, 0.5, shot, 0.4, suppression, 0.6, reloading, in_view, progress)


@pytest.mark.parametrize("seed", range(8))
def test_claims_that_are_due_are_checked_against_their_threats(seed):
    chance = np.random.default_rng(seed)
    (place, threat), eye = (
        chance.random((2, ROWS, 3)) * np.reshape([1, 4], (2, 1, 1)),
        chance.random(ROWS) + 1,
    )
    feet, crowns = place + chance.normal(0, 0.1, (ROWS, 3)), np.array([0.9, 1.4])
    arrived, still, crouched, due = chance.random((4, ROWS)) < 0.85
    spot, shape = chance.integers(-1, 4, ROWS), chance.integers(0, 2, ROWS)
    hidden, in_view = before = chance.random((2, ROWS)) < 0.5
    checked, before = due & (spot >= 0), before.copy()
    given = (
        spot,
        place,
        threat,
        arrived,
        ~still,
        feet,
        eye,
        crouched,
        shape,
        crowns,
        0.7,
        0.2,
        behind_a_slope,
    )
    check_claims(np.flatnonzero(due), *given, hidden, in_view)

    def unseen(points, heights):
        return behind_a_slope(threat, points + np.outer(heights, (0, 0, 1)))

    is_down = arrived & still & crouched & (np.linalg.norm((feet - place)[:, :2], axis=1) < 0.2)
    assert (
        hidden == np.where(checked, is_down & unseen(feet, eye) & unseen(feet, 0.7 * eye), before[0])
    ).all()
    assert (in_view == np.where(checked, ~unseen(place, crowns[shape]), before[1])).all()
    assert hidden[checked].any()
    with pytest.raises(IndexError):
        check_claims(np.array([-1]), *given, hidden, in_view)
