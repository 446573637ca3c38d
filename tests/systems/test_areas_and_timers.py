import json

import pytest

from defilade.components import Area, Timer, Transform
from defilade.engine import InputError
from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.engine.physics import Layer
from defilade.systems import Match
from defilade.systems.signals import BodyEntered, BodyExited, TimedOut
from defilade.tools.testing import Scenario

YARD = Sketch().floor(30, 30)


def test_a_runner_enters_and_leaves_a_thin_area_once():
    s = Scenario(YARD, record=False)
    gate = s.match.tree.add("Gate", Transform(position=(0, 0, 1)), Area((4, 0.01, 2)))
    runner, bystander = s.spawn("red", at=(0, -4)), s.spawn("red", at=(3, 0), frozen=True)
    s.send(runner, to=(0, 4))
    s.eventually(lambda: gate.get(Area).bodies == (runner.id,), within=2)
    assert runner.position[1] == pytest.approx(-runner.shape.radius, abs=0.2)
    s.run(1.5)
    assert s.events(BodyEntered) == [BodyEntered(runner.id, "Gate", gate.entity)]
    assert s.events(BodyExited) == [BodyExited(runner.id, "Gate", gate.entity)]
    assert not s.events(BodyEntered, bot=bystander)


def test_an_area_follows_its_parents():
    s = Scenario(YARD, record=False)
    arm = s.match.tree.add("Arm")
    hand = s.match.tree.add("Hand", Transform(position=(0, 5, 1)), Area((1, 1, 1)), parent=arm).get(Area)
    north, west, far = (s.spawn("red", at=at, frozen=True) for at in ((0, 5), (-5, 0), (-10, 0)))
    for change, inside in (({}, [north]), ({"yaw": 90}, [west]), ({"scale": (2, 2, 1)}, [far])):
        for name, value in change.items():
            setattr(arm.get(Transform), name, value)
        s.step()
        assert hand.bodies == tuple(bot.id for bot in inside)
    arm.get(Transform).scale = (0, 0, 0)
    s.step()
    assert hand.bodies == ()


def test_a_body_can_duck_under_an_area_and_leaves_one_by_dying():
    s = Scenario(YARD, record=False)
    beam = s.match.tree.add("Beam", Transform(position=(0, 0, 1.7)), Area((5, 5, 0.1))).get(Area)
    bot = s.spawn("red", at=(0, 0))
    s.match.take_over(bot)
    for crouch in (False, True, False):
        bot.drive(crouch=crouch)
        s.run(0.6)
        assert bool(beam.bodies) != crouch
    s.match.hurt(bot, 1000)
    s.step()
    assert len(s.events(BodyExited, bot=bot)) == 2


@pytest.mark.parametrize("shape", ["empty", "mesh"])
def test_a_trigger_is_an_area_that_stops_nothing_in_any_mode(shape):
    sketch = Sketch().floor(30, 30)
    if shape == "mesh":
        sketch.box("trigger_Hall", (0, 0, 0), (6, 1, 2), yaw=90)
    else:
        sketch.marker("trigger_Hall", (0, 0, 1), yaw=90, size=(6, 1, 2))
    s = Scenario(sketch, record=False)
    inside, _ = s.spawn("red", at=(0, 2.5), frozen=True), s.spawn("red", at=(2.5, 0), frozen=True)
    s.step()
    entered = [record for record in s.match.records() if record.get("name") == "body_entered"]
    assert [(record["bot"], record["node"]) for record in entered] == [(inside.id, "Level/trigger_Hall")]
    assert not any(
        s.level.physics.ray((-3, 0, 1), (3, 0, 1), layer) for layer in (Layer.SIGHT, Layer.MOVEMENT)
    )
    assert sum(part.visible for part in s.level.imported.parts) == 1 and not s.level.problems


def test_a_timer_keeps_time_and_can_be_paused_and_stopped():
    s = Scenario(YARD, record=False)
    bell = s.match.tree.add("Bell", Timer(0.25, autostart=True)).get(Timer)
    fuse = s.match.tree.add("Fuse", Timer(0.5, one_shot=True)).get(Timer)
    s.run(1)
    assert len(s.events(TimedOut, node="Bell")) == 4 and fuse.is_stopped
    fuse.start()
    bell.paused = True
    s.run(2)
    assert s.times(TimedOut, since=1.01) == [pytest.approx(1.5)] and fuse.is_stopped
    with pytest.raises(InputError, match="above 0"):
        fuse.start(0)


def test_both_come_from_a_level_and_survive_a_save():
    sketch = Sketch().floor(30, 30).marker("trigger_All", (0, 0, 1), size=40)
    level = build_level(
        sketch.marker("Clock", (0, 0), **{"Timer.wait_time": 1, "Timer.autostart": "yes"}).scene()
    )
    match = Match(level, {"red.bots": 1, "blue.bots": 0})
    match.run(seconds=0.5)
    twin, heard = Match.restore(json.loads(json.dumps(match.save())), level), []
    for signal in (BodyEntered, TimedOut):
        twin.connect(signal, lambda signal: heard.append((twin.time, signal.node)))
    twin.run(seconds=1)
    assert heard == [(1.0, "Level/Clock")]
