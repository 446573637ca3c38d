"""Whatever the player's mover crosses, a bot crosses."""

import math
import subprocess
import sys

import numpy as np
import pytest

from defilade.engine.level import build_level
from defilade.engine.physics import Layer
from defilade.systems import Match

from .courses import KINDS, Course, player_crosses

SECONDS = 14
WAIST = np.array([0, 0, 0.8])
# Within these of the limit, a jump must be perfect to the tick or a body to the centimetre. Bots do not try.
MARGINS = {"gap": 0.35, "ledge": 0.35, "barrier": 0.03, "window": 0.03, "vent": 0.03, "doorway": 0.02}


def sent_along(course, level, **settings):
    match = Match(level, {"red.bots": 1, "blue.bots": 0, "round_break": 99, **settings})
    bot = match.bots[0]
    bot.restraints.mind = True
    match.mover.place(bot.id, course.start)
    bot.walk_to(course.end)
    return match, bot


def is_marginal(seed, kinds):
    """The player fails once the obstacles are a little harder."""
    harder = Course(seed, kinds, MARGINS)
    return not player_crosses(harder, build_level(harder.sketch.scene(), cache=False))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", KINDS)
def test_a_bot_crosses_what_the_player_does(kind, seed):
    seed += 100 * KINDS.index(kind)
    course = Course(seed, [kind])
    level = build_level(course.sketch.scene(), cache=False)
    match, bot = sent_along(course, level)
    trail = [bot.position]
    for _ in match.play(SECONDS):
        trail.append(bot.position)
        if bot.arrived or bot.blocked:
            break
    assert bot.alive
    assert not level.physics.blocked(
        np.array(trail[:-1]) + WAIST, np.array(trail[1:]) + WAIST, Layer.MOVEMENT
    ).any()
    if math.dist(bot.position, course.end) > 0.3:
        assert not player_crosses(course, level) or is_marginal(seed, [kind]), course.notes


def test_a_bot_that_may_not_vault_stops_at_a_barrier_that_the_player_hops():
    course = Course(116, ["barrier"])  # it has one vault each way, which starts on the border of two tiles
    level = build_level(course.sketch.scene(), cache=False)
    match, bot = sent_along(course, level, **{"kinds.rifleman.area_costs.vault": 1e6})
    match.run(1)
    assert bot.blocked and player_crosses(course, level)
    match, bot = sent_along(course, level)
    match.run(5)
    assert bot.arrived


@pytest.mark.parametrize("seed", range(2))
def test_the_referee_holds_along_a_whole_course(shared, tmp_path, seed):
    kinds = np.random.default_rng(seed).permutation(
        ["barrier", "railing", "doorway", "vent", "window", "gap"]
    )
    courses = (Course(attempt, kinds) for attempt in range(1000 * seed, 1000 * seed + 100))
    course, level = next(
        (course, level)
        for course in courses
        if (level := build_level(course.sketch.scene(), cache=False))
        .navmesh.path(course.start, course.end)
        .status
        == 2
    )
    match, bot = sent_along(course, level)
    match.run(25, trace_to=tmp_path / "trace")
    assert math.dist(bot.position, course.end) < 0.3
    files = shared / "tools/referee.py", course.sketch.save(tmp_path / "course.glb"), tmp_path / "trace"
    verdict = subprocess.run([sys.executable, *files], capture_output=True, text=True)
    assert verdict.returncode == 0, verdict.stdout
