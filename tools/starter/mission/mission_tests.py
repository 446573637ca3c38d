"""Each test runs over three seeds. A control runs it again with something switched off, and must fail."""

import tomllib
from collections.abc import Callable
from pathlib import Path

import pytest
from pilot import Pilot

from defilade.components import Door
from defilade.systems import Bot
from defilade.systems.signals import Alerted, Hurt, Retried, RoundEnded, Shot, Triggered
from defilade.tools.testing import Scenario

SETTINGS = tomllib.loads((Path(__file__).parent.parent / "settings.toml").read_text(encoding="utf-8"))
del SETTINGS["format"]

Start = Callable[..., Scenario]


def fired(s: Scenario, trigger: str) -> bool:
    return bool(s.events(Triggered, node=f"Level/Markers/trigger_{trigger}"))


def team(s: Scenario, name: str) -> list[Bot]:
    return [bot for bot in s.match.bots if bot.team == name and bot.alive]


def door(s: Scenario, name: str) -> Door:
    return s.match.tree.get_node(f"Level/Doors/{name}").get(Door)


def sneak_in(s: Scenario) -> Pilot:
    """Along the west wall, and round the container while the patrol is on the far side of the yard."""
    pilot, patrol = Pilot(s), min(team(s, "blue"), key=lambda bot: s.distance(bot, "spawn_blue_Rounds"))
    pilot.walk((-23, -34), (-21.4, -24), crouch=True)
    s.eventually(lambda: s.distance(patrol, (-8, -27)) < 2, within=40)
    pilot.walk((-21.4, -16), "Way in", crouch=True)
    return pilot


def steal_the_drive(s: Scenario) -> Pilot:
    """Skip to the middle of the mission."""
    pilot = Pilot(s)
    for guard in team(s, "blue"):
        s.match.hurt(guard, 1000)
    for bot, place in zip(team(s, "red"), ((-10, 0), (-12, 1)), strict=True):
        s.teleport(bot, place)
    pilot.player.drive(use=True)
    s.eventually(lambda: fired(s, "Theft"), within=1)
    return pilot


@pytest.mark.control({"blue.unaware": False})
def test_a_crouching_player_slips_past_the_guards(scenario: Start) -> None:
    s = scenario("relay", SETTINGS)
    sneak_in(s)
    assert fired(s, "Inside") and not s.events(Alerted) and not s.events(Shot)


@pytest.mark.control({"difficulties.soldier.sight_range": 0, "blue.without": "hearing"})
def test_one_who_runs_across_the_yard_is_shot_at(scenario: Start) -> None:
    s = scenario("relay", SETTINGS)
    Pilot(s).walk((-23, -28), (-13, -24))
    s.eventually(lambda: any(s.events(Shot, bot=guard) for guard in team(s, "blue")), within=5)


@pytest.mark.control({"red.companions": False, "red.without": "playing_missions"})
def test_the_companion_follows_and_then_holds(scenario: Start) -> None:
    s = scenario("relay", SETTINGS)
    pilot, companion = Pilot(s), team(s, "red")[1]
    pilot.walk((-23, -36), crouch=True)
    s.eventually(lambda: s.distance(companion, pilot.player) < 4.5, within=4)
    pilot.player.drive(order_hold=True)
    pilot.walk((-23, -26), crouch=True)
    assert s.distance(companion, pilot.player) > 8


def test_taking_the_drive_opens_the_way_to_an_ambush(scenario: Start) -> None:
    s = scenario("relay", SETTINGS)
    assert door(s, "Hall shutter").locked
    pilot = steal_the_drive(s)
    pilot.walk((3.5, 6))
    s.eventually(lambda: len(team(s, "blue")) == 4, within=2)
    assert door(s, "Hall shutter").locked
    ambushers = team(s, "blue")
    s.eventually(lambda: sum(bool(s.events(Shot, bot=bot)) for bot in ambushers) >= 2, within=20)


def test_a_retry_goes_back_to_before_the_ambush(scenario: Start) -> None:
    s = scenario("relay", SETTINGS)
    pilot = steal_the_drive(s)
    pilot.walk((3.5, 6))
    s.eventually(lambda: team(s, "blue"), within=2)
    s.match.hurt(pilot.player, 1000)
    s.eventually(lambda: s.events(RoundEnded, reason="died"), within=1)
    pilot.mission.retry()
    s.step()
    assert s.events(Retried, checkpoint=True) and not team(s, "blue")
    assert pilot.player.alive and s.distance(pilot.player, (-10, 0)) < 1


@pytest.mark.seeds(1)
def test_the_mission_can_be_played_to_the_win(scenario: Start) -> None:
    """With keys and the mouse only. If it dies, it retries from the last checkpoint, as a person would."""
    s = scenario("relay", SETTINGS)
    pilot = sneak_in(s)
    teams: dict[int, str] = {}
    while not fired(s, "Exit"):
        assert s.time < 480, f"Still not won, at: {pilot.mission.objective}"
        pilot.play()
        teams |= {bot.id: bot.team for bot in s.match.bots}
    s.step()
    assert s.match.result()["rounds"][-1] == {"winner": "red", "reason": "completed"}
    wounds = {(teams.get(hurt.attacker or 0), teams.get(hurt.bot or 0)) for hurt in s.events(Hurt)}
    assert {("green", "blue"), ("blue", "green")} & wounds, "The raiders and the garrison never fought."
