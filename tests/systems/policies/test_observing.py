"""An observation says what its fields are documented to say, as the bot has it."""

import re
from pathlib import Path

import numpy as np
import pytest

from defilade.components import Move
from defilade.systems import make_noise
from defilade.systems.policies import columns, named_fields
from defilade.systems.policies.layout import COVER, LAYOUTS, PLACES, SIZES, TACTICAL_SHAPE, THROWS
from defilade.systems.policies.observing import observe
from defilade.tools.testing import Sketch

pytestmark = pytest.mark.seeds(1)
YARD = Sketch().floor(50, 50).box("Wall", (4, 2), (3, 0.5, 1.25))


def seen_by(s, bot):
    seen = observe(s.match.arena, [bot])
    return named_fields(seen.values[0]), seen.masks[0].reshape(TACTICAL_SHAPE), seen


@pytest.mark.parametrize(("yaw", "ahead", "left"), [(0, 1, 0), (40, 0.766, -0.643), (-40, 0.766, 0.643)])
def test_places_are_relative_to_where_the_bot_stands_and_faces(scenario, yaw, ahead, left):
    s = scenario(YARD)
    bot = s.spawn("red", at=(-10, -5), facing=yaw, health=25, frozen=True, order=Move((-10, 15, 0), 0.5))
    s.spawn("red", at=(-10, -10), frozen=True)
    s.spawn("blue", at=(-10, 5), frozen=True)
    s.run(0.8)
    fields = seen_by(s, bot)[0]
    enemy, mate = fields["enemies"][0], fields["teammates"][0]
    where = ["present", "ahead", "left", "distance"]
    assert enemy[where].tolist() == pytest.approx((1, ahead, left, 10 / 20), abs=0.01)
    assert mate[where].tolist() == pytest.approx((1, -ahead, -left, 5 / 15), abs=0.01)
    assert fields["order"][[*where, "pace"]].tolist() == pytest.approx((1, ahead, left, 2 / 3, 0.5), abs=0.01)
    assert (enemy["visible"], fields["self"]["health"]) == (1, 0.25)
    assert not fields["enemies"][1:].view(np.float32).any()


def test_the_ground_is_measured_from_ahead_round_to_the_left(scenario):
    s = scenario(Sketch().floor(40, 40).box("Wall", (-5.25, 0), (0.5, 6, 3)))
    fields = seen_by(s, s.spawn("red", at=(0, 0), facing=0))[0]
    assert fields["sightlines"][::4] == pytest.approx([6 / 7, 5 / 15, 6 / 7, 6 / 7], abs=0.01)
    assert fields["room"][::2] == pytest.approx([1, 4.6 / 8, 1, 1], abs=0.02)


def test_an_enemy_is_observed_where_it_is_believed_to_be_and_only_once_the_bot_has_reacted(scenario):
    s = scenario(YARD)
    bot = s.spawn("red", at=(0, 0), facing=0, frozen=True)
    enemy = s.spawn("blue", at=(0, -20), frozen=True)
    s.run(0.5)
    make_noise(s.world, None, 60, enemy)
    s.eventually(lambda: bot.memory.contacts, within=0.3)
    assert not seen_by(s, bot)[0]["enemies"]["present"].any()
    s.run(0.5)
    s.teleport(enemy, (20, -20))
    fields, _, seen = seen_by(s, bot)
    assert fields["enemies"][0]["error"] > 0 == fields["enemies"][0]["visible"]
    assert tuple(seen.places[0, PLACES.index("the enemy")]) == bot.threat.position


def test_the_cover_on_offer_is_what_the_bots_own_query_would_take(scenario):
    s = scenario(YARD)
    bot = s.spawn("red", at=(0, 0), facing=0, health=40, frozen=True, invulnerable=True)
    s.spawn("blue", at=(0, 20), frozen=True, invulnerable=True)
    s.run(0.8)
    fields, masks, seen = seen_by(s, bot)
    s.unfreeze(bot)
    s.eventually(lambda: bot.claim.spot >= 0, within=1)
    slot = seen.spots[0].tolist().index(bot.claim.spot)
    assert masks[slot, 0, 0]
    assert fields["places"][slot][["hides", "shot", "protection"]].tolist() == (1, 1, 1)
    assert fields["places"][0]["hides"] == 0


def test_masks_rule_out_what_is_not_there(scenario):
    s = scenario(Sketch().floor(40, 40))
    bot = s.spawn("red", at=(0, 19.5), facing=0, frozen=True)
    s.step()
    masks = seen_by(s, bot)[1]
    offered = {PLACES[slot] for slot in masks.any(axis=(1, 2)).nonzero()[0]}
    assert {"here", "back"} <= offered
    assert not offered & {"ahead", "the enemy", "a teammate", "its order", *PLACES[COVER]}
    assert not masks[..., 1:].any()
    s.spawn("blue", at=(0, 4), frozen=True)
    s.face(bot, (0, 4))
    s.run(0.8)
    assert seen_by(s, bot)[1][0, 0].tolist() == [throw in (None, "blast") for throw in THROWS]
    bot.weapon.grenades = 0
    assert not seen_by(s, bot)[1][..., 1:].any()


@pytest.mark.parametrize("size", [2.5, 30])
def test_a_level_with_no_cover_and_hardly_any_ground_is_observed(scenario, size):
    s = scenario(Sketch().floor(size, size * 2))
    bot = s.spawn("red", at=(0, 0), facing=0, health=30, frozen=True)
    make_noise(s.world, None, 60, s.spawn("blue", at=(0, -size * 0.7), frozen=True))
    s.run(0.8)
    fields, masks, _ = seen_by(s, bot)
    assert fields["enemies"][0]["present"] and not masks[COVER].any()


def test_the_dead_observe_nothing_and_a_row_does_not_depend_on_the_rest_of_its_batch(scenario):
    s = scenario("courtyard")
    bots = [s.spawn(team) for team in ("red", "blue") * 4]
    s.match.hurt(bots[0], 1000)
    for _ in range(6):
        s.run(1.5)
        together = observe(s.match.arena, bots)
        for row, bot in enumerate(bots):
            alone = observe(s.match.arena, [bot])
            assert np.allclose(alone.values[0], together.values[row], atol=1e-6)
            assert (alone.masks[0] == together.masks[row]).all()
        assert not together.values[0].any() and together.masks[0].nonzero()[0].tolist() == [0]
    assert named_fields(together.values)["enemies"]["present"].any()


def test_the_layout_of_version_1_has_not_changed():
    """If this fails, raise OBSERVATION_VERSION and train the shipped policies again."""
    assert (SIZES, TACTICAL_SHAPE) == ({"tactical": 628, "controls": 189}, (25, 4, 5))
    assert (columns("enemies").shape, columns("enemies")[0, 0], columns("places")[0, 0]) == ((5, 15), 51, 203)


def test_the_manual_lists_every_field_in_order():
    page = (Path(__file__).parents[3] / "docs" / "observations.md").read_text(encoding="utf-8")
    for group in LAYOUTS["tactical"].names:
        section = re.search(rf"^### [^\n]*`{group}`.*?(?=^##|\Z)", page, re.M | re.S)[0]
        cells = [line.split("|")[1] for line in section.splitlines() if line.startswith("| ")]
        listed = re.findall(r"`(\w+)`", " ".join(cells))
        assert listed == list(LAYOUTS["tactical"][group].base.names or ()), group
