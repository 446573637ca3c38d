"""Each test runs over three seeds. A control runs it again with something switched off, and must fail."""

from collections.abc import Callable

import pytest

from defilade.tools.testing import Scenario

SENTRY = {"blue.brain": "sentry:brain", "blue.teamwork": False}


@pytest.mark.control({"blue.brain": "tree"})
def test_a_sentry_takes_its_post_and_stays(scenario: Callable[..., Scenario]) -> None:
    s = scenario("yard", SENTRY)
    sentry = s.spawn("blue")
    s.eventually(lambda: s.distance(sentry, "lookout") < 0.5, within=8)
    s.always(lambda: s.distance(sentry, "lookout") < 0.5, seconds=6)


@pytest.mark.control({"difficulties.normal.sight_range": 0})
def test_it_shoots_whoever_comes_through_the_gate(scenario: Callable[..., Scenario]) -> None:
    s = scenario("yard", SENTRY)
    s.spawn("blue", at="lookout", facing="gate")
    intruder = s.spawn("red", at=(6, -2), frozen=True)
    s.never(lambda: intruder.health.current < 100, seconds=1)
    s.send(intruder, to="gate", pace=0.5)
    s.eventually(lambda: not intruder.alive, within=7)
