"""The rules are a preset: other settings override it, whatever their order or source."""

import itertools
import json
from dataclasses import replace

import pytest

from defilade.engine import InputError
from defilade.systems import Settings
from defilade.systems.recording.code import harmless_settings
from defilade.tools.cli.options import build_settings

# The first is arcade's own value, which must not be taken for an unset one.
OWN = [{"combat.heal_rate": 12}, {"weapons": {"Pistol": {"damage": 7}}}, {"blue.kinds": "scout"}]


def test_unset_they_follow_the_mode():
    assert Settings().rules == "arcade"
    assert Settings(mode="bomb").rules == "competitive"
    assert (
        Settings(mode="bomb") == Settings().with_values({"mode": "Bomb"}) == replace(Settings(), mode="bomb")
    )
    assert Settings(mode="bomb").with_values({"mode": "deathmatch"}) == Settings()
    assert Settings(mode="bomb").changes() == {"mode": "bomb"}
    assert Settings().with_values({"rules": "arcade"}).with_values({"mode": "bomb"}).combat.heal_rate
    assert Settings(mode="bomb", rules="arcade").weapons == Settings().weapons


@pytest.mark.parametrize("choice", [{"rules": "Competitive"}, {"mode": "bomb"}])
def test_other_settings_override_them_in_any_order_and_through_a_round_trip(choice):
    for steps in itertools.permutations([choice, OWN[0], OWN[2]]):
        settings = Settings()
        for values in (OWN[1], *steps):
            settings = settings.with_values(values)
        stored = json.loads(json.dumps(settings.changes()))
        assert harmless_settings(stored)[0] == settings
        assert (settings.combat.heal_rate, settings.blue.kinds) == (12, ("scout",))
        assert settings.weapons["pistol"] == replace(Settings(mode="bomb").weapons["pistol"], damage=7)
        assert "sniper" in settings.red.kinds


def test_a_value_given_under_other_rules_is_still_given_after_a_round_trip():
    stored = Settings().with_values(OWN[0]).changes()
    assert Settings().with_values(stored).with_values({"rules": "competitive"}).combat.heal_rate == 12


def test_a_file_may_name_a_kind_of_the_rules_that_the_command_line_chooses(tmp_path):
    (file := tmp_path / "mine.toml").write_text('red.kinds = ["shotgunner"]\ncombat.heal_rate = 12')
    settings = build_settings(file, ["rules=competitive"])
    assert (settings.red.kinds, settings.combat.heal_rate) == (("shotgunner",), 12)


def test_unknown_rules_are_refused():
    with pytest.raises(InputError, match=r"rules.*competitive"):
        Settings().with_values({"rules": "competetive"})
