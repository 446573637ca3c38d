"""The level of the retake scenarios: two lanes from a yard, round a block, to a hall with the bomb."""

from dataclasses import replace

import pytest

from defilade.systems.settings.behaviours import HABITS
from defilade.tools.testing import Sketch

PLACES = {
    "yard_west": (-5, -23), "yard_east": (5, -23), "nook": (-11, -31),
    "west_mouth": (-11, -16), "west_lane": (-11, -3), "west_door": (-8, 13), "west_end": (-11, 22),
    "east_mouth": (11, -16), "east_lane": (11, -3), "east_door": (8, 13), "east_end": (11, 22),
    "bomb": (0, 19), "hall_south": (0, 11.5), "hall_west": (-6, 22), "hall_east": (6, 22),
}  # fmt: skip


def two_lanes():
    level = Sketch("two_lanes").floor(28, 58, (0, -5, 0)).box("Block", (0, -4, 0), (16, 28, 4))
    level.box("Screen", (-1.5, -28, 0), (25, 0.4, 4))
    for name, x in (("West", -1), ("East", 1)):
        level.box(f"{name}Jamb", (7.8 * x, 10.9, 0), (0.4, 1.8, 4))
        level.box(f"{name}Wall", (7.8 * x, 19.1, 0), (0.4, 9.8, 4))
        level.marker(f"region_{name}", (11 * x, 3, 1), size=(6, 42, 4))
    level.marker("region_Yard", (0, -26, 1), size=(28, 16, 4)).marker(
        "region_Hall", (0, 17, 1), size=(16, 14, 4)
    )
    level.marker("site_A", PLACES["bomb"]).marker("spawn_red", (0, -23))
    for name, place in PLACES.items():
        level.marker(name, place)
    return level


@pytest.fixture
def hall():
    """A fresh sketch of the level, for a test to add to."""
    return two_lanes()


@pytest.fixture
def retake(scenario, hall):
    """One round, with no bots yet. With `plain`, they keep to the plan and have none of a player's habits."""

    def make(settings=None, plain=False):
        s = scenario(hall, {"mode": "retake", "round_break": 1e6, **(settings or {})})
        for side in s.match.arena.sides if plain else ():
            side.options = replace(side.options, without=(*side.options.without, *HABITS))
        return s

    return make
