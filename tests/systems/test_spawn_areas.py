import numpy as np
import pytest

from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.systems import Match


def starts(sketch, bots=5):
    match = Match(build_level(sketch.scene()), {"red.bots": bots, "blue.bots": bots})
    return [np.array([bot.position for bot in side.bots]) for side in match.arena.sides]


@pytest.mark.parametrize(("length", "width"), [(150, 30), (230, 64)])
def test_unmarked_teams_start_at_the_ends_even_if_all_the_cover_is_at_one(length, width):
    sketch = Sketch().floor(length, width)
    for y in (-8, 0, 8):
        sketch.box("Crate", (length / 2 - 15, y, 0), (2, 2, 2))
    west, east = sorted(team[:, 0].mean() for team in starts(sketch))
    assert west < -0.4 * length and east > 0.4 * length


@pytest.mark.parametrize("size", [(170, 170), (600, 12)])
def test_on_a_vast_level_they_start_near_enough_to_meet(size):
    red, blue = starts(Sketch().floor(*size))
    assert 60 < np.linalg.norm(red.mean(axis=0) - blue.mean(axis=0)) < 140


def gated(depth, width):
    """Red's room lies west of a gate at x = 0."""
    return (
        Sketch()
        .floor(30, 20, at=(15, 0, 0))
        .floor(depth, width, at=(-depth / 2, 0, 0))
        .box("Gate", (0, 0, 0), (0.4, 20, 4), movable=True)
        .marker("spawn_red", (-depth / 2, 0, 0))
        .marker("spawn_blue", (25, 0, 0))
    )


@pytest.mark.parametrize(("side", "bots"), [(8, 12), (4, 5)])
def test_a_whole_team_starts_in_its_shut_room(side, bots):
    red, blue = starts(gated(side, side), bots)
    assert (red[:, 0] < 0).all() and (blue[:, 0] > 0).all()


def test_those_whom_the_room_cannot_hold_start_just_outside():
    red, _ = starts(gated(3, 3), bots=10)
    assert 1 < (red[:, 0] < 0).sum() < 10 and red[:, 0].max() < 12
