"""The soak's rules hold on generated levels, and catch what they are meant to."""

import json
import math

import pytest
from typer.testing import CliRunner

from defilade.components import NO_SPOT, Health
from defilade.engine.level import build_level
from defilade.systems import Match
from defilade.systems.modes.catalogue import MODES
from defilade.systems.signals import Died
from defilade.tools.cli.app import app
from defilade.tools.soak.bouts import GENERATED, plan_bout, play_bout
from defilade.tools.soak.growth import growth
from defilade.tools.soak.rules import Inspector
from defilade.tools.soak.scrapyard import scrapyard
from defilade.tools.testing import Scenario, Sketch


@pytest.mark.parametrize("number", range(len(MODES) + 1))
def test_a_bout_in_each_mode_and_one_of_three_teams_end_with_no_fault(number):
    outcome = play_bout(plan_bout(number, [GENERATED], 20))
    assert ("green" in outcome.bout.settings) == (number == len(MODES))
    assert (outcome.faults, outcome.seconds) == ([], 20)
    assert outcome.exercised[outcome.bout.settings["mode"]] == 1


def test_ten_hours_play_every_level_in_every_mode_under_both_rules_with_two_teams_and_three():
    bouts = [plan_bout(number, "abcdef", 300) for number in range(120)]
    kinds = {(b.level, b.settings["mode"], b.settings["rules"], "green" in b.settings) for b in bouts}
    assert len(kinds) == 6 * len(MODES) * 2 * 2


def test_two_workers_share_a_soak_which_says_what_it_exercised():
    arguments = ["soak", GENERATED, "--first", "3", "--hours", "0.09", "--workers", "2", "--json"]
    report = json.loads(CliRunner().invoke(app, arguments).stdout)
    bouts, events = report["exercised"]["bouts"], report["exercised"]["events"]
    assert report["faults"] == []
    assert (bouts["bomb"], bouts["mission"], bouts["assault"], bouts["arcade"]) == (1, 1, 0, 2)
    assert events["doors opened"] and events["triggers"] and events["checkpoints"]
    assert events["ladders climbed"] + events["lifts boarded"]


def test_a_fall_is_a_fault():
    s = Scenario(Sketch().floor(20, 20))
    bot, inspector, found = s.spawn("red", at=(0, 0), frozen=True), Inspector(s.match), []
    bot.transform.position, bot.body.airborne = (0, 0, -2), True
    while bot.alive and s.time < 20:
        s.step()
        found += inspector.faults()
    assert "fell out of the world" in found[-1]


def test_a_death_on_the_tick_that_a_new_round_begins_is_no_fall():
    match = Match(build_level(Sketch().floor(30, 60).scene()), {"mode": "assault", "round_break": 0.1})
    inspector, deaths = Inspector(match), []
    match.connect(Died, deaths.append)
    for _ in match.play(1):
        assert not list(inspector.faults())
        if living := [bot for bot in match.bots if bot.alive]:
            match.hurt(min(living, key=lambda bot: bot.team), 1000)
    assert deaths


def test_a_body_that_never_comes_down_is_a_fault():
    s = Scenario(Sketch().floor(20, 20))
    bot, inspector, found = s.spawn("red", at=(0, 0), frozen=True), Inspector(s.match), []
    while not found and s.time < 40:
        s.step()
        bot.body.airborne = True
        found = list(inspector.faults())
    assert 30 < s.time < 33 and "stuck off the ground" in found[0]


@pytest.mark.parametrize("seed", range(3))
def test_on_generated_levels_claims_are_exclusive_cover_hides_and_walls_hold(seed):
    match = Match(build_level(scrapyard(seed, 32).scene()), {"seed": seed})
    inspector, hidden, exposed = Inspector(match), 0, 0
    for _ in match.play(20):
        assert not list(inspector.faults())
        for bot in match.bots:
            if bot.claim.hidden:
                hidden += 1
                exposed += bot.has_line(bot.claim.threat, bot.eye)
    assert hidden > 50 and exposed <= 0.02 * hidden


def leak(bot, _):
    bot.claim.spot, bot.restraints.mind = 3, False


def share(bot, mate):
    for each in (bot, mate):
        each.claim.spot, each.claim.used_at = 3, each.now


@pytest.mark.parametrize(
    ("sabotage", "fault"),
    [
        (lambda bot, _: bot._arena.table[Health.current].fill(math.nan), "not finite"),
        (lambda bot, _: setattr(bot.transform, "position", (0, -60, 0)), "out of the world"),
        (lambda bot, _: setattr(bot.transform, "position", (0, 3, 0)), "through a wall"),
        (leak, "leaked its claim"),
        (share, "claim one spot"),
    ],
)
def test_each_rule_catches_its_fault(sabotage, fault):
    s = Scenario(Sketch().floor(20, 20).box("Wall", (0, 0, 0), (6, 0.2, 2)))
    bot, mate = (s.spawn("red", at=(x, -3), frozen=True) for x in (0, 2))
    s.run(0.2)
    inspector = Inspector(s.match)
    assert bot.claim.spot == NO_SPOT and not list(inspector.faults())
    sabotage(bot, mate)
    assert [fault in found for found in inspector.faults()] == [True]


def test_growth_forgives_caches_filling_but_not_a_steady_rise():
    assert growth([10, 50, 90, 100, 100, 100, 100, 100, 100]) == 1
    assert growth(range(100, 190, 10)) > 1.2
