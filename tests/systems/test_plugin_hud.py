"""A plugin's HUD and input actions."""

from dataclasses import dataclass

import pytest

from defilade.engine.errors import InputError
from defilade.engine.importing import Sketch
from defilade.engine.level import load_level
from defilade.systems import HudBar, HudMarker, HudText, Match
from defilade.systems.recording import Timeline
from defilade.systems.signals import ActionPressed

ALONE = {"red.bots": 1, "blue.bots": 0}


@dataclass
class Lamp:
    lit: bool = False


def lamp(match):
    def flip(pressed):
        match.world.resource(Lamp).lit ^= pressed.action == "lamp"

    def show(world):
        if world.resource(Lamp).lit:
            yield HudBar("Lamp", 0.5, colour="#ff0000")
            yield HudMarker((1, 2, 3), "{here}")

    match.add_action("wave", "y")
    match.add_action("lamp", "L")
    match.connect(ActionPressed, flip)
    match.add_hud(show)


@pytest.fixture(scope="module")
def floor(tmp_path_factory):
    Sketch().floor(12, 12).save(path := tmp_path_factory.mktemp("hud") / "floor.glb")
    return path


def test_a_press_is_signalled_once_even_for_the_dead(floor):
    match, pressed = Match(load_level(floor), ALONE, plugins=[lamp]), []
    match.connect(ActionPressed, pressed.append)
    bot = match.bots[0]
    match.hurt(bot, 1000)
    match.step()
    bot.drive(lamp=True, wave=False)
    match.run(seconds=0.2)
    assert pressed == [ActionPressed(bot.id, "lamp")]


def test_presses_and_the_hud_are_recorded_and_replayed(floor, tmp_path):
    timeline = Timeline.live(Match(load_level(floor), ALONE, plugins=[lamp]), plugins=[lamp])
    timeline.take_over(timeline.match.bots[0].id)
    for tick in range(1, 10):
        timeline.step({"lamp": tick in (3, 6)})
    timeline.save(tmp_path / "lamp.dfr")
    shown = [HudBar("Lamp", 0.5, colour=(1, 0, 0)), HudMarker((1, 2, 3), "{here}")]
    expected = [shown if 3 <= tick < 6 else [] for tick in range(10)]
    without_the_plugin = Timeline.open(tmp_path / "lamp.dfr")
    assert [without_the_plugin.frame(tick).hud for tick in range(10)] == expected
    replay = Timeline.open(tmp_path / "lamp.dfr", plugins=[lamp])
    for tick in (2, 4, 7):
        replay.seek(tick)
        assert replay.match_now().hud() == expected[tick]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda match: match.add_action("fire", "f"), 'cannot be called "fire"'),
        (lambda match: match.add_action("lamp", "f"), '"lamp" already'),
        (lambda match: match.add_action("sing", "left foot"), 'key of "sing" cannot be "left foot"'),
        (lambda match: match.bots[0].drive(lamb=True), 'Did you mean "lamp"'),
        (lambda match: HudText("x", "top_lfet"), "top_left"),
        (lambda match: HudText("x", colour="puce"), "HudText.colour cannot be 'puce'"),
        (lambda match: HudBar("x", float("nan")), "HudBar.fill cannot be nan"),
        (lambda match: (match.add_hud(lambda world: "text"), match.hud()), "gave 'text'"),
    ],
)
def test_mistakes_are_named(floor, mistake, message):
    with pytest.raises(InputError, match=message):
        mistake(Match(load_level(floor), ALONE, plugins=[lamp]))
