"""Bots in the example's game, where Bullet's character controllers move them and its rays hurt them."""

import math
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from defilade.components import Controls, Move
from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.engine.loading import load_object
from defilade.systems import Settings

EXAMPLE = Path(__file__).parents[2] / "examples" / "hosted_game.py"
Game = load_object(f"{EXAMPLE}:Game")
LEVEL_SETTINGS = Settings().with_values({"bodies.soldier": {"jump_height": 0.8, "tuck": 0}}).for_level()


@pytest.fixture(scope="module")
def house():
    """The only way to the deck is through a door, up some stairs and over a step too high to walk up."""
    sketch = Sketch().floor(20, 24).box("Door", (0, 0, 0), (1.2, 0.1, 2.1), surface="door")
    sketch.box("West", (-5.3, 0, 0), (9.4, 0.3, 3)).box("East", (5.3, 0, 0), (9.4, 0.3, 3))
    sketch.stairs("Stairs", (-6, 4, 0), (2, 4, 2)).box("Landing", (-6, 8, 0), (4, 4, 2))
    return build_level(sketch.box("Deck", (0, 8, 0), (8, 4, 2.7)).scene(), LEVEL_SETTINGS)


@pytest.fixture(scope="module")
def one_wall():
    return build_level(Sketch().floor(40, 50).box("Wall", (4, 2, 0), (3, 0.5, 1.25)).scene(), LEVEL_SETTINGS)


@pytest.mark.parametrize("rate", [12, 30, 100])
def test_a_bot_finds_its_way_and_comes_to_rest_at_any_frame_rate(house, rate):
    game = Game(house)
    soldier = game.add("blue", (7, -8, 0))
    soldier.body.give_order(Move((2, 8, 2.7)))
    while game.time < 20 and not soldier.body.arrived:
        game.frame(1 / rate)
    assert soldier.body.arrived and math.dist(soldier.feet, (2, 8, 2.7)) < 0.3


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("cover", [True, False])
def test_a_wounded_bot_hides_from_the_players_rays_unless_cover_is_off(one_wall, seed, cover):
    game = Game(one_wall, {"seed": seed, "blue.cover": cover})
    player, soldier = game.add("red", (0, 20, 0), 180, player=True), game.add("blue", (0, 0, 0))
    soldier.health, player.health, hidden = 40, 1e6, 0
    while game.time < 3:
        game.frame(1 / 45)
        hit = game.physics.ray_test_closest(player.eye - (0, 0.5, 0), soldier.eye)
        hidden += hit.get_node() != soldier.path.node()
    assert (hidden > 30) == cover


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_bot_turns_on_a_player_who_shoots_behind_it_and_wins(one_wall, seed):
    game = Game(one_wall, {"seed": seed})
    player, soldier = game.add("red", (-10, -12, 0), player=True), game.add("blue", (-10, 0, 0))
    game.frame(1 / 60, {player: Controls(look=(0, 40), fire=True)})
    while game.time < 10 and not soldier.kills:
        game.frame(1 / 60)
    assert soldier.kills == 1 and not player.body.alive


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_two_teams_cross_a_real_level_and_fight_from_cover(seed):
    game = Game("courtyard", {"seed": seed})
    game.add_teams(4)
    farthest, covered = dict.fromkeys(game.soldiers, 0.0), set()
    while game.time < 45:
        game.frame(1 / 40)
        for soldier in game.living():
            farthest[soldier] = max(farthest[soldier], math.dist(soldier.feet, soldier.home))
            covered |= {soldier} if soldier.body.claim.hidden else set()
    assert min(farthest.values()) > 8 and len(covered) >= 6
    assert sum(soldier.kills for soldier in game.soldiers) >= 2


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="It needs Xvfb")
def test_the_window_draws_the_game():
    script = f"""
import runpy
example = runpy.run_path({str(EXAMPLE)!r})
game = example["Game"]()
game.add_teams(2, player=True)
window = example["Window"](game)
while game.time < 1:
    window.taskMgr.step()
print(len(set(window.win.get_screenshot().get_ram_image().get_data())), window.text.text)
"""
    command = ["xvfb-run", "-a", sys.executable, "-P", "-c", script]
    shades, text = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split(" ", 1)
    assert int(shades) > 20 and "Health 100, rounds 20" in text
