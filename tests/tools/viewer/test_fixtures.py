"""Doors, ladders and lifts, as they are drawn, played and walked."""

from contextlib import contextmanager

import numpy as np
import pytest

from defilade.engine.importing import Sketch
from defilade.engine.level import load_level
from defilade.engine.physics.pose import Pose
from defilade.systems.recording import Timeline
from defilade.tools.testing import Scenario
from defilade.tools.viewer.app import Viewer
from defilade.tools.viewer.moment import Moments
from defilade.tools.viewer.walker import Walker

GATE, STORE, PANE, FOOT = (0, -1, 0), (4, -1, 0), (8, -1, 0), (-3, -6, 0)


@pytest.fixture(scope="module")
def level(tmp_path_factory):
    """Three openings in a wall along X, a ladder up the east side of a block, and a lift."""
    sketch = Sketch().floor(28, 28).box("Lintel", (4, 0, 2.1), (12, 0.3, 1))
    for x in (-2, 2, 6, 10):
        sketch.box("Wall", (x, 0), (2.6, 0.3, 2.1))
    sketch.box("Gate", (0, 0), (1.4, 0.06, 2.1), surface="door")
    sketch.box("Store", (4, 0), (1.4, 0.06, 2.1), surface="door", locked=True)
    sketch.box("Pane", (8, 0), (1.4, 0.06, 2.1), surface="glass")
    sketch.box("Block", (-7, -6), (6, 6, 3)).box("Rungs", (-3.95, -6), (0.1, 0.6, 3), surface="ladder")
    sketch.box("Hoist", (10, -8), (2.4, 2.4, 0.1), surface="lift", to=[10, -8, 3], wait=1)
    sketch.marker("spawn_red", (0, -10)).marker("spawn_blue", (-7, 10))
    path = tmp_path_factory.mktemp("viewer") / "works.glb"
    sketch.save(path)
    return load_level(path)


def playing(level, at, yaw=0.0):
    """A match of one body, which is the player's."""
    scenario = Scenario(level, record=False)
    player = scenario.spawn("red", at=at, facing=yaw)
    timeline = Timeline.live(scenario.match)
    timeline.take_over(player.id)
    play(timeline, 0.1)
    return timeline


def play(timeline, seconds, **controls):
    for _ in range(round(seconds * timeline.tick_rate)):
        timeline.step({"use": False, "move": (0.0, 0.0)} | controls)


def node_of(level, path):
    return level.imported.scene.paths().index(path)


@contextmanager
def looking(timeline):
    with Viewer(timeline, size=(320, 240), visible=False, quality="fast") as viewer:
        viewer.session.select(timeline.player)
        viewer.session.use_camera("eyes")
        viewer.session.playback.paused = True
        yield viewer


def words(viewer):
    viewer.pixels()
    return set(viewer.canvas.written)


def test_a_door_is_drawn_open_and_shut_again_in_the_past(level):
    timeline = playing(level, GATE)
    with looking(timeline) as viewer:
        shut, tick = viewer.pixels(), timeline.tick
        assert "E to open" in words(viewer)
        play(timeline, 0.1, use=True)
        assert Moments().at(timeline, 1.0, 0).stances.since_reach[0] < 0.2
        play(timeline, 1)
        assert np.abs(viewer.pixels().astype(int) - shut)[60:100, 140:180].mean() > 15
        assert "E to open" not in words(viewer)
        viewer.session.seek(tick)
        assert np.abs(viewer.pixels().astype(int) - shut)[60:100, 140:180].mean() < 1


@pytest.mark.parametrize(("at", "hint"), [(STORE, "Locked"), (PANE, "E to break the glass")])
def test_the_player_is_told_what_is_in_reach(level, at, hint):
    with looking(playing(level, at)) as viewer:
        assert hint in words(viewer)


def test_doors_and_lifts_move_smoothly_between_ticks(level):
    timeline = playing(level, GATE)
    play(timeline, 1.1)
    play(timeline, 0.2, use=True)
    before, now = timeline.frame(timeline.tick - 1).poses, timeline.frame().poses
    halfway, gate, hoist = (
        Moments().at(timeline, 0.5, 0).poses,
        node_of(level, "Gate"),
        node_of(level, "Hoist"),
    )
    assert abs(before[gate].yaw) < abs(halfway[gate].yaw) < abs(now[gate].yaw)
    assert halfway[gate].pivot == now[gate].pivot
    assert before[hoist].offset[2] < halfway[hoist].offset[2] < now[hoist].offset[2]


def test_a_climber_is_drawn_facing_the_ladder_wherever_it_looks(level):
    timeline = playing(level, FOOT, yaw=200)
    play(timeline, 0.8, move=(-1.0, 0.0))
    stances = Moments().at(timeline, 1.0, 0).stances
    assert stances.climb[0] == 1
    assert stances.ladder_yaw[0] == pytest.approx(90, abs=10)


def walked(level, start, way, seconds):
    walker = Walker(level, start)
    walker.meet({})
    walker.advance(seconds, way, jump=False, crouch=False)
    return walker.feet


def test_the_walker_passes_only_doors_that_are_not_locked(level):
    assert walked(level, GATE, (0, 1), 1)[1] > 2
    assert walked(level, STORE, (0, 1), 1)[1] < 0


def test_the_walker_climbs_a_ladder(level):
    assert walked(level, FOOT, (-1, 0), 2.3)[2] == pytest.approx(3, abs=0.1)


def test_the_walker_rides_a_lift(level):
    walker = Walker(level, (10, -10.5, 0))
    walker.meet({node_of(level, "Hoist"): Pose(ready=True)})
    walker.advance(0.5, (0, 1), jump=False, crouch=False)
    for height in np.linspace(0, 2, 30):
        walker.meet({node_of(level, "Hoist"): Pose((0, 0, height))})
        walker.advance(0.03, (0, 0), jump=False, crouch=False)
    assert walker.feet[2] == pytest.approx(2.1, abs=0.1)
