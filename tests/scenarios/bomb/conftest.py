"""The level of the bomb scenarios: three lanes from red's yard, and a walled site either side of blue's."""

import pytest

from defilade.tools.testing import Sketch

PLACES = {
    "site_A": (-22, 20), "site_B": (22, 20), "spawn_red": (0, -31), "spawn_blue": (0, 31),
    "west_lane": (-23, -6), "east_lane": (23, -6), "mid_lane": (0, -6), "nook": (-26, -34),
}  # fmt: skip


@pytest.fixture
def town():
    level = Sketch("two_sites").floor(56, 70)
    for x in (-1, 1):
        level.box("Block", (11 * x, -6, 0), (14, 32, 4)).box("Wall", (12 * x, 22, 0), (1, 16, 4))
        level.box("Crate", (18 * x, 24, 0), (2, 2, 1.2)).box("Shed", (25 * x, 13, 0), (6, 2, 4))
    level.box("Screen", (0, -26, 0), (14, 0.5, 4)).box("Screen", (0, 25, 0), (10, 0.5, 4))
    for name, place in PLACES.items():
        level.marker(name, place)
    return level


@pytest.fixture
def bomb_round(scenario, town):
    """One round, with nothing to throw."""
    empty_handed = {
        f"kinds.{kind}.{name}": 0
        for kind in ("rifleman", "sniper")
        for name in ("grenades", "throwables.smoke", "throwables.flash", "throwables.fire")
    }

    def make(red=0, blue=0, settings=None, **options):
        teams = {"mode": "bomb", "round_break": 1e6, "red.bots": red, "blue.bots": blue}
        return scenario(town, {**teams, **empty_handed, **(settings or {})}, **options)

    return make
