"""Saved matches outlast the code that saved them."""

import gzip
import json
import re
from pathlib import Path

import pytest

from defilade.engine.behaviour import Key
from defilade.systems import Match
from defilade.systems.bomb.rotating import HOME
from defilade.systems.brains.membership import ROLE
from defilade.systems.modes.catalogue import MODES

FORMAT_1 = Path(__file__).parent / "recording" / "format_1"


def facts(bot):
    beliefs = sorted([enemy, list(contact.position)] for enemy, contact in bot.memory.contacts.items())
    weapon = bot.weapon
    return [
        bot.id,
        list(bot.position),
        bot.health.current,
        weapon.loaded,
        weapon.reserve,
        weapon.grenades,
        beliefs,
    ]


@pytest.mark.parametrize("mode", ["deathmatch", "assault", "retake"])
def test_a_match_saved_in_format_1_opens_whole_and_plays_on(mode):
    """The files were made once, in mid-fight, by code that has changed since. Never remake them."""
    stored = json.loads(gzip.decompress((FORMAT_1 / f"saved_{mode}.json.gz").read_bytes()))
    match, expected = Match.restore(stored["saved"], FORMAT_1 / "yard.glb"), stored["expected"]
    assert (match.time, match.result()["teams"]) == (expected["time"], expected["teams"])
    assert [facts(bot) for bot in match.bots] == expected["bots"]
    assert any(bot.memory.dealt for bot in match.bots)
    assert match.run(20, rounds=9)["teams"] != expected["teams"]


def test_an_entry_of_format_1_stays_the_users_though_a_built_in_key_has_since_taken_its_name():
    saved = json.loads(gzip.decompress((FORMAT_1 / "saved_deathmatch.json.gz").read_bytes()))["saved"]
    held = (each for _, components in saved["world"]["entities"] for each in components)
    for mind in (each for each in held if each["$"].endswith(":Mind")):
        mind["of"]["blackboard"]["of"]["values"]["of"] += [["home", "the shed"], ["role", "flanker"]]
    board = Match.restore(saved, FORMAT_1 / "yard.glb").bots[0].blackboard
    assert (board[Key("home", "")], board[HOME], board[ROLE]) == ("the shed", None, "flanker")


@pytest.mark.parametrize("mode", MODES)
def test_a_save_names_no_module_and_restating_a_setting_changes_nothing(mode):
    match = Match("courtyard", {"mode": mode})
    match.run(12, rounds=9)
    text = json.dumps(match.save())
    assert not re.findall(r'"defilade\.[\w.:]+', text)
    again = Match.restore(json.loads(text), match.level, {"mode": mode})
    for each in (match, again):
        each.run(3, rounds=9)
    assert again.records() == match.records()


@pytest.mark.parametrize("mode", MODES)
def test_a_match_plays_on_over_a_bake_whose_cells_are_numbered_otherwise(mode):
    match = Match("courtyard", {"mode": mode})
    match.run(10, rounds=9)
    again = Match.restore(match.save(), "courtyard", {"tactical.cell_size": 3})
    assert len(again.level.tactical) < len(match.level.tactical) / 2
    assert [facts(bot) for bot in again.bots] == [facts(bot) for bot in match.bots]
    assert again.run(15, rounds=9)["shots"] > match.result()["shots"]
