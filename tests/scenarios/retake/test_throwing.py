"""Both sides of a retake throw, by the planner that squads use."""

import pytest

from defilade.systems.signals import GrenadeThrown, Hurt
from defilade.tools.testing import Sketch


@pytest.mark.parametrize(("team", "other"), [("red", "blue"), ("blue", "red")])
@pytest.mark.control({"red.without": "flushing", "blue.without": "flushing"})
def test_a_bot_flushes_out_a_camper_that_its_teammate_has_pinned(scenario, team, other):
    level = Sketch().floor(40, 50).box("Wall", (6, -8, 0), (5, 0.5, 2)).marker("site_A", (0, 12))
    s = scenario(level, {"mode": "retake", "weapons.rifle.damage": 0})
    camper = s.spawn(other, at=(0, 6), frozen=True)
    s.spawn(team, at=(-6, -12), facing=camper, frozen="movement")
    thrower = s.spawn(team, at=(7, -11), frozen="movement")
    s.eventually(lambda: s.events(GrenadeThrown, bot=thrower), within=12)
    s.eventually(lambda: any(hurt.damage for hurt in s.events(Hurt, bot=camper)), within=4)
