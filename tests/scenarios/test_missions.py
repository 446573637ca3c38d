import json
from dataclasses import dataclass

import pytest

from defilade.components import Awareness, Door
from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.engine.level.checks import level_problems
from defilade.engine.vectors import direction, yaw_towards
from defilade.systems import HudText, Match
from defilade.systems.recording import Recorder, Timeline
from defilade.systems.signals import CheckpointSaved, Retried, RoundEnded, RoundStarted, Triggered
from defilade.tools.testing import Scenario

MISSION = {"mode": "mission"}


def two_rooms(player=(0, -12)):
    """A wall with a locked door parts the south, where the player starts, from the north."""
    sketch = Sketch().floor(20, 40).marker("spawn_player", player)
    for x in (-5.4, 5.4):
        sketch.box("Wall", (x, 0), (9.2, 0.4, 4))
    return sketch.box("Lintel", (0, 0, 2.3), (1.6, 0.4, 1.7)).box(
        "Gate-door", (0, 0), (1.6, 0.1, 2.3), locked=True
    )


def trigger(sketch, name, at=(0, -18), size=2, **properties):
    return sketch.marker(f"trigger_{name}", (*at, 1), size=size, **properties)


def raid():
    sketch = two_rooms().marker("spawn_blue_Ambush", (-7, 17), 180).marker("spawn_green_Ambush", (7, 17), 180)
    trigger(sketch, "Start", by="none", objective="Open the gate", goal="Switch")
    trigger(sketch, "Switch", (4, -8), prompt="Pull the lever", open="Gate", checkpoint=True, text="It opens")
    trigger(sketch, "Hall", (0, 4), spawn="Ambush", lock="Gate", delay=0.2)
    return trigger(sketch, "Exit", (0, 10), after="Hall", win=True, text="Home")


def played(sketch, **options):
    s = Scenario(sketch, MISSION, **{"record": False} | options)
    s.match.take_over(s.match.mode.player)
    return s


def walk(s, to):
    player = s.match.mode.player
    for _ in range(300):
        if s.distance(player, to) < 0.3:
            break
        player.drive(move=direction(yaw_towards(player.position, s.place(to)), 0)[:2])
        s.step()
    player.drive(move=(0, 0))


def pull_the_lever(s):
    walk(s, (4, -8))
    s.match.mode.player.drive(use=True)
    s.step()
    s.match.mode.player.drive(use=False)
    s.run(0.7)


def fired(s):
    return [signal.node.removeprefix("Level/trigger_") for signal in s.events(Triggered)]


def texts(match):
    return [item.text for item in match.hud() if isinstance(item, HudText)]


def gate(s):
    return s.match.tree.get_node("Level/Gate-door").get(Door)


def test_triggers_run_a_mission_to_its_win():
    s = played(raid())
    s.match.mode.player.health.invulnerable = True
    s.step()
    assert [bot.team for bot in s.match.bots] == ["red"] and "Open the gate" in texts(s.match)
    walk(s, (4, -8))
    assert gate(s).locked and "Pull the lever" in texts(s.match)
    pull_the_lever(s)
    assert gate(s).ajar == 1 and "It opens" in texts(s.match) and s.events(CheckpointSaved)
    for place in ((0, -2), (0, 4)):
        walk(s, place)
    assert gate(s).locked and [bot.team for bot in s.match.bots] == ["red", "blue", "green"]
    s.match.mode.player.drive(move=(0, 1))
    s.eventually(lambda: s.events(RoundEnded), within=2)
    assert fired(s) == ["Start", "Switch", "Hall", "Exit"]
    assert s.match.result()["rounds"] == [{"winner": "red", "reason": "completed"}]
    assert texts(s.match)[:2] == ["Mission complete", "Home"]
    s.never(lambda: len(s.events(RoundStarted)) > 1, seconds=3)


def test_who_sets_a_trigger_off_and_how_often():
    sketch = two_rooms().marker("spawn_blue", (0, 10))
    trigger(sketch, "Once", (0, -8))
    trigger(sketch, "Again", (0, -8), repeat=True)
    trigger(sketch, "Theirs", (0, -8), by="blue")
    trigger(sketch, "Guarded", (0, 10), by="Blue")
    trigger(sketch, "Mine", (0, 10))
    s = played(sketch)
    for place in ((0, -8), (0, -12)) * 2:
        walk(s, place)
    assert fired(s) == ["Guarded", "Again", "Once", "Again"]


@pytest.mark.parametrize("in_time", [True, False])
def test_a_delay_is_a_time_limit_unless_it_is_called_off(in_time):
    sketch = trigger(two_rooms(), "Safe", (0, -8))
    s = played(trigger(sketch, "Bomb", by="none", delay=5, unless="Safe", lose=True, text="Too late"))
    trigger_at = (0, -8) if in_time else (0, -13)
    s.match.spawn("blue", (0, 10, 0))
    walk(s, trigger_at)
    s.run(2.5 - s.time)
    assert ("0:03" in texts(s.match)) != in_time
    s.run(2.7)
    assert s.times(RoundEnded, reason="failed") == ([] if in_time else [pytest.approx(5, abs=0.1)])
    assert ("Too late" in texts(s.match)) != in_time


def test_a_cleared_wave_fires_a_trigger_and_can_come_again():
    sketch = two_rooms().marker("spawn_blue_Wave_1", (-3, 10)).marker("spawn_blue_Wave_2", (3, 10))
    trigger(sketch, "First", by="none", spawn="wave", send="none")
    s = played(
        trigger(sketch, "Next", by="none", cleared="Wave", spawn="Wave", repeat=True, delay=0.5).marker(
            "trigger_Exit", (0, -18), win=True
        )
    )
    for number in range(2):
        s.run(0.2)
        one, other = (bot for bot in s.match.bots if bot.team == "blue")
        s.match.hurt(one, 1000)
        s.never(lambda number=number: fired(s).count("Next") > number, seconds=0.7)
        s.match.hurt(other, 1000)
        s.eventually(lambda number=number: fired(s).count("Next") > number, within=0.7)


@pytest.mark.control({"blue.without": "attacking_in_waves"})
def test_a_wave_attacks_the_place_that_it_is_sent_to(scenario):
    sketch = two_rooms().marker("spawn_blue_Wave", (-8, 18)).marker("spawn_blue_Wave.001", (-6, 18))
    s = scenario(
        trigger(sketch.marker("Corner", (7, 3)), "Go", by="none", spawn="Wave", send="Corner"), MISSION
    )
    s.match.take_over(s.match.mode.player)
    s.step()
    s.eventually(lambda: all(s.distance(bot, "Corner") < 5 for bot in s.match.bots[1:]), within=6)


@pytest.mark.control({"red.without": "playing_missions"})
def test_a_bot_in_the_players_place_plays_the_mission(scenario):
    s = scenario(raid(), MISSION)
    s.eventually(lambda: "Hall" in fired(s), within=8)


def test_a_mission_with_nobody_playing_ends_and_starts_again():
    sketch = trigger(two_rooms(), "Exit", (0, 10), win=True)
    match = Match(build_level(sketch.scene()), MISSION | {"mission.patience": 1, "round_break": 0.1})
    assert match.run(rounds=2)["rounds"] == [{"winner": "blue", "reason": "stuck"}] * 2


@dataclass
class Loot:
    coins: int = 0


def test_a_retry_goes_back_to_the_checkpoint_and_a_restart_to_the_start():
    s = played(raid())
    mission = s.match.mode
    s.world.resource(Loot).coins = 1
    pull_the_lever(s)
    s.world.resource(Loot).coins = 2
    for place in ((0, -2), (0, 4)):
        walk(s, place)
    s.match.hurt(mission.player, 1000)
    s.run(0.5)
    assert texts(s.match)[0] == "Mission failed" and s.events(RoundEnded) == [
        RoundEnded(None, "blue", "died")
    ]
    time = s.time
    mission.retry()
    s.run(0.7)
    assert s.time > time and s.events(Retried) == [Retried(mission.player.id, True)]
    assert (
        mission.player.alive and mission.player.soldier.player and s.distance(mission.player, (4, -8)) < 0.5
    )
    assert len(s.match.bots) == 1 and gate(s).ajar == 1 and s.world.resource(Loot).coins == 1
    for place in ((0, -2), (0, 4)):
        walk(s, place)
    assert len(s.match.bots) == 3
    mission.retry(from_the_start=True)
    s.step()
    assert gate(s).locked and s.distance(mission.player, "spawn_player") < 0.1 and len(s.match.bots) == 1
    assert [signal.number for signal in s.events(RoundStarted)] == [1, 2, 3] and len(
        s.events(RoundEnded)
    ) == 2


def test_a_mission_rewinds_and_replays_exactly_across_waves_and_retries(tmp_path):
    level = raid().save(tmp_path / "raid.glb")
    s = played(level)
    s.recorder, states = Recorder(s.match), {}

    def note(ticks):
        for _ in range(ticks):
            s.step()
            states[s.world.tick] = s.match.records()

    pull_the_lever(s)
    for _ in range(2):
        for place in ((0, -2), (0, 4)):
            walk(s, place)
        note(20)
        saved = json.dumps(s.match.save())
        s.match.mode.retry()
        note(25)
    s.recorder.save(tmp_path / "raid.dfr")
    timeline = Timeline.open(tmp_path / "raid.dfr")
    for tick in list(states)[::6]:
        timeline.seek(tick)
        assert (match := timeline.match_now()), timeline.notice
        assert match.records()[-1] == states[tick][-1] and match.hud() == timeline.frame().hud
    twin = Match.restore(json.loads(saved), level)
    twin.mode.retry()
    twin.run(seconds=25 / 30)
    assert twin.save() == s.match.save()


def test_changed_settings_reach_an_older_checkpoint_and_make_no_guard_of_a_wave():
    s = played(raid().marker("spawn_blue_Sentry", (-9, 19), 0))
    pull_the_lever(s)
    for place in ((0, -2), (0, 4)):
        walk(s, place)
    s.run(0.3)
    changes = {"kinds.rifleman.health": 150, "kinds.rifleman.weapon": "smg", "blue.unaware": True}
    match = Match.restore(s.match.save(), s.match.level, changes)
    assert sorted(bot.get(Awareness) is not None for bot in match.bots[1:]) == [False, False, True]
    match = Match.restore(json.loads(json.dumps(match.save())), match.level)
    for from_the_start in (False, True):
        match.mode.retry(from_the_start=from_the_start)
        match.step()
        kits = {(bot.health.maximum, bot.inventory.weapons[0].name) for bot in match.bots}
        assert len(match.bots) == 2 and kits == {(150, "smg")} and match.mode.player.health.current == 150


def problems(sketch):
    level = build_level(sketch.scene())
    return [f"{p.severity}: {p.message}" for p in (*level_problems(level), *Match(level).problems)]


def test_a_sound_mission_has_no_problems():
    assert problems(raid()) == []
    assert problems(trigger(trigger(raid(), "A", by="Anyone", text="a"), "B", by="Nobody", text="b")) == []


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        (
            {"open": "Gait"},
            '"trigger_Switch" has open = "Gait", but no door has that name. Did you mean "Gate"?',
        ),
        ({"open": "Lintel"}, '"trigger_Switch" has open = "Lintel", but that is not a door.'),
        ({"spawn": "Horde"}, 'has spawn = "Horde", but no spawn marker has that name'),
        ({"unlok": "Gate"}, 'has the unknown property "unlok". Did you mean "unlock"?'),
        ({"close": "Gate"}, 'has the unknown property "close". Did you mean "lock"?'),
        ({"remove": "player"}, 'cannot remove "spawn_player", which is a marker.'),
        ({"delay": "soon"}, 'has delay = "soon", which is ignored'),
        ({"by": "plyer"}, 'has by = "plyer", which is nobody. Did you mean "player"?'),
        ({}, 'error: sketch: the mission cannot be won: "trigger_Exit" is behind a locked door'),
        ({"open": "Gate", "after": "Exit"}, '"trigger_Switch" never fires: it waits for "trigger_Exit"'),
    ],
)
def test_a_mistake_in_a_trigger_is_named(properties, expected):
    found = problems(trigger(trigger(two_rooms(), "Switch", **properties), "Exit", (0, 10), win=True))
    assert any(expected in problem for problem in found), found
