import math

import pytest

from defilade.components import Move, Throw
from defilade.engine.errors import InputError
from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.systems.hosting import Host
from defilade.systems.recording import Timeline
from defilade.systems.signals import Exploded, Heard

NO_GRENADES = {"kinds.rifleman.grenades": 0}


@pytest.fixture(scope="module")
def sketch():
    return Sketch().floor(30, 40).box("Wall", (10, 4, 0), (8, 0.5, 3))


@pytest.fixture(scope="module")
def yard(sketch):
    return build_level(sketch.scene())


def play(host, seconds, rate=30):
    """The commands of each frame, none of which is carried out."""
    return [host.update(1 / rate) for _ in range(round(seconds * rate))]


def face_off(level, settings=NO_GRENADES):
    host = Host(level, settings)
    return host, host.add("blue", (0, -5, 0)), host.add("red", (0, 5, 0), player=True)


def test_nothing_moves_fires_hurts_heals_or_respawns_unless_the_host_says_so(yard):
    host, bot, player = face_off(yard)
    host.report_damage(bot, 30)
    host.report_throw(player, (0, 0, 1), (0, -2, 0))
    frames = play(host, 5)
    assert any(frame[bot].controls.fire for frame in frames) and any(
        any(f[bot].controls.move) for f in frames
    )
    assert player not in frames[0]
    assert (bot.position, bot.health.current, player.health.current) == ((0, -5, 0), 70, 100)
    assert host.match.result()["shots"] == 0
    host.report_damage(bot, 500, by=player)
    assert bot in host.update(0.1)
    host.report_death(bot, by=player)
    assert play(host, 5)[-1] == {} and host.match.result()["teams"]["red"]["kills"] == 1
    host.report_respawn(bot, (5, -5, 0), yaw=90)
    assert host.update(0)[bot].controls.look == (90, 0) and bot.health.current == 100


@pytest.mark.parametrize("rate", [12, 50, 144])
def test_each_shot_and_callout_is_given_once_at_any_frame_rate(yard, rate):
    def tally(rate):
        host, bot, _ = face_off(yard)
        host.add("blue", (-3, -5, 0))
        frames = [frame[bot] for frame in play(host, 3, rate)]
        said = [call.text for frame in frames for call in frame.callouts]
        return host.match.world.tick, sum(frame.controls.fire for frame in frames), said

    ticks, shots, said = tally(30)
    assert ticks == 90 and shots > 3 and said
    assert tally(rate) == (ticks, shots, said)


@pytest.mark.parametrize(("speed", "audible"), [(5, True), (2.5, False)])
def test_a_player_behind_a_wall_is_heard_running_but_not_walking(yard, speed, audible):
    host, heard = Host(yard), []
    host.match.connect(Heard, heard.append)
    host.add("blue", (10, 2, 0))
    player = host.add("red", (8, 6, 0), player=True)
    for frame in range(80):
        host.report_pose(player, (8 + speed * frame / 100, 6, 0))
        host.update(1 / 100)
    assert bool(heard) == audible


def test_a_near_miss_from_behind_turns_a_bot_round_and_a_noise_gives_it_a_lead(yard):
    host = Host(yard, NO_GRENADES | {"weapons.rifle.loudness": 0})
    bot, player = host.add("blue", (0, 0, 0)), host.add("red", (0, -15, 0), player=True)
    host.report_noise((5, 0, 1), 10)
    host.update(0.1)
    assert bot.memory.leads and not bot.under_fire
    host.report_shot(player, player.eye, (0.8, 15, 1.6))
    assert bot.under_fire
    assert any(frame[bot].controls.fire for frame in play(host, 2))


def test_a_bot_reloads_when_the_hosts_gun_is_empty_and_waits_for_it(yard):
    host, bot, _ = face_off(yard)
    host.report_weapon(bot, loaded=0, reserve=30)
    assert sum(frame[bot].controls.reload for frame in play(host, 1)) == 1
    host.report_weapon(bot, loaded=0, reserve=30, reloading=True)
    assert not any(frame[bot].controls.fire for frame in play(host, 5))
    host.report_weapon(bot, loaded=20, reserve=10)
    assert any(frame[bot].controls.fire for frame in play(host, 3))


def test_a_bot_asks_for_one_throw_which_lands_where_it_meant(yard):
    host = Host(yard)
    bot = host.add("blue", (0, -10, 0))
    bot.give_order(Throw((0, 5, 0)))
    (throw,) = [frame[bot].throw for frame in play(host, 4, rate=100) if frame[bot].throw]
    host.report_throw(bot, throw.start, throw.velocity, throw.kind)
    bursts = []
    host.match.connect(Exploded, bursts.append)
    play(host, 3)
    assert len(bursts) == 1 and math.dist(bursts[0].pos, (0, 5, 0)) < 2


def test_bodies_come_and_go_in_the_middle_of_a_fight(yard):
    host, bot, player = face_off(yard)
    mate = host.add("blue", (-3, -5, 0))
    play(host, 1)
    host.remove(player)
    host.remove(mate)
    frames = play(host, 4)
    assert list(frames[-1]) == [bot] == host.match.bots
    assert not any(frame[bot].controls.fire for frame in frames[15:])
    host.add("red", (0, -4, 0), player=True)
    assert any(frame[bot].controls.fire for frame in play(host, 2))


def test_a_bot_plans_no_way_up_a_ladder():
    deck = Sketch().floor(20, 20).box("Deck", (0, 5, 0), (6, 6, 3))
    host = Host(build_level(deck.box("Ladder", (0, 1.95, 0), (0.6, 0.1, 3), surface="ladder").scene()))
    assert len(host.match.level.navmesh.links)
    bot = host.add("blue", (0, 0, 0))
    bot.give_order(Move((0, 5, 3)))
    assert any(bot.blocked for _ in range(30) if host.update(1 / 30))


@pytest.mark.parametrize(
    ("report", "message"),
    [
        (lambda host, bot: host.report_pose(bot, (1, math.nan, 0)), "Blue 1's position"),
        (lambda host, bot: host.report_pose(bot, (1, 1, 0), look=(0, 120)), "Blue 1's pitch is 120"),
        (lambda host, bot: host.report_pose(bot, (1, 1, 0), look=90), "Blue 1's look"),
        (lambda host, bot: host.report_pose(bot, (1, 1, 0), velocity=(1, 2)), "Blue 1's velocity"),
        (lambda host, bot: host.report_pose("guard", (1, 1, 0)), "'guard' is not a body"),
        (lambda host, bot: host.report_damage(bot, -5), "damage to Blue 1 is -5"),
        (lambda host, bot: host.report_health(bot, "full"), "Blue 1's health"),
        (lambda host, bot: host.report_shot(bot, (0, 0, 1), None), "shot's end"),
        (lambda host, bot: host.report_weapon(bot, -1, 0), "Blue 1's rounds"),
        (lambda host, bot: host.report_throw(bot, (0, 0, 1), (0, 1, 0), "smok"), "smoke"),
        (lambda host, bot: host.report_noise((0, 0, 0), math.inf), "reach of a noise"),
        (lambda host, bot: host.add("bleu", (0, 0, 0)), "blue"),
        (lambda host, bot: host.add("blue", (0, 0, 80)), "not near any walkable ground"),
        (lambda host, bot: host.update(-1), "length of a frame"),
        (lambda host, bot: Host(host.match.level).report_death(bot), "another host's"),
        (lambda host, bot: Host(host.match.level, {"mode": "bomb"}), "its own rules"),
    ],
)
def test_a_bad_report_is_refused_by_name_and_changes_nothing(yard, report, message):
    host, bot, _ = face_off(yard)
    before = host.match.save()
    with pytest.raises(InputError, match=message):
        report(host, bot)
    assert host.match.save() == before


def test_the_dead_cannot_die_and_the_removed_cannot_be_reported(yard):
    host, bot, player = face_off(yard)
    host.report_death(bot)
    with pytest.raises(InputError, match="Blue 1 is dead already"):
        host.report_death(bot)
    host.remove(player)
    for _ in range(2):
        with pytest.raises(InputError, match="has been removed"):
            host.report_pose(player, (0, 0, 0))
        host.update(0.1)


def test_a_hosted_game_is_recorded_with_its_reasons(sketch, tmp_path):
    sketch.save(tmp_path / "yard.glb")
    host, bot, player = face_off(tmp_path / "yard.glb")
    with host.record(tmp_path / "game.dfr"):
        for frame in range(60):
            host.report_pose(player, (frame / 30, 5, 0))
            if host.update(1 / 30)[bot].controls.fire:
                host.report_shot(bot, bot.eye, player.eye)
    timeline = Timeline.open(tmp_path / "game.dfr")
    timeline.seek(60)
    assert timeline.frame().position[1] == pytest.approx((59 / 30, 5, 0), abs=1e-3)
    assert any(event.name == "shot" for event in timeline.events_between(0, 60))
    assert timeline.explain(bot.id).trees
