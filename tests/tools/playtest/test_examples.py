import json
import shlex
import shutil
import subprocess

import pytest
from typer.main import get_command

from defilade.engine.command_line import command_line
from defilade.engine.level import load_level
from defilade.engine.settings import flattened
from defilade.levels import find_level
from defilade.systems import Match, Settings
from defilade.systems.recording import Timeline
from defilade.systems.signals import Died
from defilade.tools.cli.app import app
from defilade.tools.cli.options import build_settings, open_level, parse_assignments
from defilade.tools.playtest import Results, Variant
from defilade.tools.playtest.examples import _text, death_command, view_command
from defilade.tools.playtest.findings.gathering import LEAD_IN
from defilade.tools.playtest.observing import observe
from defilade.tools.playtest.variant import settings_of_match

ODD = "-it's $(touch x) `y` & é;.glb"


def opened(command):
    """The options as `view` reads them, and the settings that it builds."""
    _, name, *words = shlex.split(command)
    given = get_command(app).commands[name].make_context(name, words).params
    names = ("settings_file", "assignments", "mode", "bots", "seed", "plugins", "starts")
    return given, build_settings(*(given[name] for name in names))


def test_a_death_s_command_plays_that_very_death(yard, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    values = {"red.bots": 2, "blue.bots": 3, "green.bots": 1, "blue.difficulty": "hard"}
    settings = Settings().with_values(values)
    variant = Variant(load_level(yard().save(tmp_path / ODD), settings.for_level(), scale=1.25), settings, 12)
    seen = observe(Match(variant.level, settings_of_match(settings, 7, None)), 12, None)
    death = Results(variant, True, {7: seen}, []).deaths[-1]

    given, again = opened(death_command(variant, death))
    assert given["at"] == pytest.approx(death.time - LEAD_IN, abs=0.01)
    assert json.loads(f"[{given['look_at'][0]}]") == pytest.approx(death.position, abs=0.06)
    match = Match(open_level(given["level"], again, given["scale"]), again)
    timeline = Timeline.live(match)
    while timeline.tick < round(death.time * timeline.tick_rate):
        timeline.step()
    died = [match.arena.bots[s.bot].position for s in match.world.signals.delivered if isinstance(s, Died)]
    assert pytest.approx(death.position, abs=0.01) in died


@pytest.mark.parametrize(
    "values",
    [
        {"mode": "bomb", "rules": "arcade", "bomb.site": "'B' \"x\"", "bomb.control": (1.5, 2.25)},
        {"mode": "bomb", "green.bots": 2, "red.kinds": ("sniper", "rifleman"), "red.cover": False},
        {"teams.wolves.bots": 0, "teams.wolves.enemies": ("red",), "weapons.odd.damage": 1234.567},
        {
            "kinds.rifleman.hidden_meshes": ("a, b",),
            "starts": {"starts": [{"bots": [{"team": "red", "pos": [0, 0, 0]}]}] * 3},
        },
    ],
)
def test_a_command_carries_every_setting(variant, values):
    made = variant()
    made = Variant(made.level, Settings().with_values(values), rounds=2)
    assert opened(view_command(made, 5, 0, [(0, 0, 0)]))[1] == settings_of_match(made.settings, 5, 2)


def test_many_settings_from_a_file_go_by_its_name(yard, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yard().save("yard.glb")
    (tmp_path / "my.toml").write_text("".join(f"weapons.odd{n}.damage = 11\n" for n in range(3)))
    variants = []
    monkeypatch.setattr(
        "defilade.tools.playtest.playtest", lambda given, *_, **__: variants.extend(given) or 1 / 0
    )
    words = "playtest yard.glb --settings my.toml --bots 2v3 --set seed=4 --against-set blue.bots=1"
    with pytest.raises(ZeroDivisionError):
        get_command(app).main(words.split(), standalone_mode=False)
    assert len(variants) == 2
    for variant in variants:
        command = view_command(variant, 5, 0, [])
        assert "my.toml" in command and opened(command)[1] == settings_of_match(variant.settings, 5, None)


def test_every_setting_can_be_written_for_the_command_line():
    settings = Settings(mode="bomb")
    written = [f"{key}={_text(value)}" for key, value in flattened(settings)]
    assert Settings().with_values(parse_assignments(written)) == settings


def test_a_shipped_level_and_a_file_of_starts_go_by_name(tmp_path):
    (file := tmp_path / "s.json").write_text('{"starts": [{"bots": [{"team": "red", "pos": [0, 0, 0]}]}]}')
    settings = Settings(starts=str(file))
    variant = Variant(load_level(find_level("courtyard")), settings, starts_file=str(file))
    assert shlex.split(view_command(variant, 1, 0, []))[2:5] == ["courtyard", "--starts", str(file)]


@pytest.mark.skipif(not shutil.which("sh"), reason="there is no POSIX shell")
def test_a_shell_takes_odd_names_as_they_are(tmp_path):
    line = command_line(["printf", "%s|", ODD, "a\nb"], windows=False)
    assert (
        subprocess.run(["sh", "-c", line], capture_output=True, cwd=tmp_path).stdout.decode()
        == f"{ODD}|a\nb|"
    )


def test_on_windows_plain_names_suit_both_shells_and_odd_ones_powershell():
    words = ["view", r"maps\my yard.glb", "--look-at", "-1,2,0", "it's $x’"]
    assert command_line(words, windows=True) == r"""view "maps\my yard.glb" --look-at "-1,2,0" 'it''s $x’’'"""
