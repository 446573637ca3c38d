"""Typed settings of a plugin's own."""

import enum
import json
from dataclasses import dataclass, field
from typing import Annotated

import pytest
from typer.testing import CliRunner

from defilade.engine import InputError, Limits
from defilade.engine.importing import Sketch
from defilade.engine.level import load_level
from defilade.systems import Match, Mode, Settings, has_settings
from defilade.systems.recording import Timeline
from defilade.tools.cli.app import app
from defilade.tools.cli.options import build_settings

ALONE = {"red.bots": 1, "blue.bots": 0}


class Sky(enum.Enum):
    CLEAR = 1
    GREY = 2


@dataclass(frozen=True)
class Wind:
    speed: float = 1.0
    way: tuple[float, float] = (0.0, 1.0)


@dataclass(frozen=True)
class Weather:
    fog: Annotated[float, Limits(0, 1)] = 0.0
    sky: Sky = Sky.CLEAR
    motto: str = ""
    wind: Wind = field(default_factory=Wind)


@has_settings("weather", Weather)
def plugin(match):
    pass


GIVEN = {
    "plugin.Weather.fog": "0,5",
    "plugin": {"weather": {"sky": "grey", "wind": {"way": [1, 0]}}},
    "plugin.weather.motto": "wet: very",
    "plugin.weather.wind.speed": 3,
}
WET = Weather(0.5, Sky.GREY, "wet: very", Wind(3.0, (1.0, 0.0)))


@pytest.fixture(scope="module")
def level(tmp_path_factory):
    return load_level(Sketch().floor(12, 12).save(tmp_path_factory.mktemp("settings") / "floor.glb"))


def test_they_are_typed_saved_restored_and_changed(level):
    match = Match(level, ALONE | GIVEN, plugins=[plugin])
    assert match.world.service(Weather) == match.bots[0].side.briefing(Weather) == WET
    saved = json.loads(json.dumps(match.save()))
    assert Match.restore(saved, level, plugins=[plugin]).world.service(Weather) == WET
    changed = Match.restore(saved, level, {"plugin.weather.fog": 1, "rules": "competitive"}, plugins=[plugin])
    assert changed.world.service(Weather) == Weather(1.0, WET.sky, WET.motto, WET.wind)


def test_defaults_are_no_changes_and_a_mode_can_have_them(level):
    match = Match(level, ALONE, mode=has_settings("weather", Weather)(type("Wet", (Mode,), {})))
    assert match.settings.plugin["weather.fog"] == 0
    assert match.settings.changes() == ALONE


def test_a_recording_holds_them(level, tmp_path):
    timeline = Timeline.live(Match(level, ALONE | GIVEN, plugins=[plugin]), plugins=[plugin])
    timeline.step()
    timeline.save(tmp_path / "wet.dfr")
    assert Timeline.open(tmp_path / "wet.dfr").settings.plugin["weather.fog"] == 0.5
    assert Timeline.open(tmp_path / "wet.dfr", plugins=[plugin]).match_now().world.service(Weather) == WET


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"plugin.weather.fog": 2}, '"plugin.weather.fog" cannot be 2. Use from 0 to 1'),
        ({"plugin.weather.fgo": 1}, 'Did you mean "plugin.weather.fog"'),
        ({"plugin.wether.fog": 1}, 'Did you mean "plugin.weather.fog"'),
        ({"plugin.moon.size": 1}, "Name the plugin"),
        ({"plugin": "mine.py"}, 'set "plugins"'),
    ],
)
def test_mistakes_are_named(level, values, message):
    with pytest.raises(InputError, match=message):
        Match(level, ALONE | values, plugins=[plugin])


def test_the_command_line_lists_them_as_a_file_that_it_reads(tmp_path):
    listed = (
        CliRunner().invoke(app, ["settings", "--plugin", __file__, "--set", "plugin.weather.sky=grey"]).stdout
    )
    assert 'plugin.weather.sky = "GREY"' in listed and "plugin.weather.wind.way = [0.0, 1.0]" in listed
    (file := tmp_path / "wet.toml").write_text(listed)
    assert build_settings(file).plugin["weather.sky"] == "GREY"
    file.write_text("[plugin.weather]\nfog = 3")
    with pytest.raises(InputError, match=r'wet\.toml: "plugin.weather.fog"'):
        build_settings(file, plugins=[__file__])
    assert Settings().with_file(file).plugin == {"weather.fog": 3}


@pytest.mark.seeds(1)
@pytest.mark.control(plugins=())
def test_a_control_can_leave_the_plugin_out(scenario, level):
    assert scenario(level, {"plugin.weather.fog": 1}, plugins=[plugin]).match.settings.plugin
