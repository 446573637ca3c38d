"""Each example runs, and shows what it says."""

import json
import re
from pathlib import Path

import pytest

from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.engine.loading import load_object
from defilade.systems import Match

EXAMPLES = Path(__file__).parents[1] / "examples"
PRINTS = {
    "ambush": r"fired from 1[012] m",
    "cover_term": r"Without the term: the Crate .*\nWith it: the Wall .*room_to_stand 3",
    "extras": r"^[\d.]+ s: Decoy is down\n(?!.*Civilian)",
    "guard_dog": r"^6\.\d s: suspicious of a smell\n9\.\d s: alerted by smell\n$",
    "king_of_the_hill": r"'reason': 'held'",
    "medkit": r"^[\d.]+ s: healed to 90\n$",
    "no_bots": r"Spot \d+ of \d+ nearby is the best",
}


@pytest.mark.parametrize("name", PRINTS)
def test_an_example_runs(name, capsys):
    load_object(f"{EXAMPLES / name}.py:main")()
    assert re.search(PRINTS[name], capsys.readouterr().out)


def test_every_example_is_run_by_a_test():
    tests = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parent.rglob("test_*.py"))
    assert [path.name for path in EXAMPLES.glob("*.py") if path.stem not in tests] == []


def test_a_match_with_a_users_component_and_mode_is_restored_exactly():
    level = build_level(Sketch().floor(24, 24).marker("Cabinet", (0, 0), **{"Medkit.reach": "30"}).scene())
    settings = {
        "plugins": [f"{EXAMPLES / 'medkit.py'}"],
        "mode": f"{EXAMPLES / 'king_of_the_hill.py'}:KingOfTheHill",
        "red.bots": 2,
        "blue.bots": 2,
    }
    match = Match(level, settings)
    match.bots[0].health.current = 50
    match.run(seconds=2)
    copy = Match.restore(json.loads(json.dumps(match.save())), level)
    assert copy.tree.get_node("Level/Cabinet").get(load_object(f"{EXAMPLES / 'medkit.py'}:Medkit")).used
    assert [copy.records() for _ in copy.play(3)] == [match.records() for _ in match.play(3)]
