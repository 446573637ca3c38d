"""Where nodes, rounds, retries and recordings meet."""

import pytest

from defilade.components import Area, AudioStreamPlayer3D, Awareness, Timer, Transform
from defilade.engine import Camera3D
from defilade.engine.importing import Sketch
from defilade.engine.level import build_level, load_scene
from defilade.engine.physics import Layer
from defilade.systems import Match, add_evidence, fire_bullet, make_noise
from defilade.systems.recording import Recorder, Timeline
from defilade.systems.signals import BodyEntered, BodyExited, SoundFinished

EMPTY = {"red.bots": 0, "blue.bots": 0}


def yard():
    sketch = Sketch().floor(30, 30).marker("spawn_player", (0, -10)).marker("site_A", (8, 8))
    return sketch.box("Wall", (0, 5), (4, 0.4, 3)).box("Crate", (-6, 0), (1.5, 1.5, 1.3))


def blocks(match, x, y):
    return bool(match.level.physics.ray((x, y - 1.5, 1), (x, y + 1.5, 1), Layer.SIGHT))


CHANGES = {
    "timer": lambda match, node, bot: node.get(Timer).start(0.1),
    "sound": lambda match, node, bot: node.get(AudioStreamPlayer3D).play(),
    "area": lambda match, node, bot: setattr(node.get(Area), "size", (40, 40, 4)),
    "camera": lambda match, node, bot: setattr(node.get(Camera3D), "current", True),
    "awareness": lambda match, node, bot: setattr(bot.get(Awareness), "alerted", True),
    "evidence": lambda match, node, bot: add_evidence(match.world, bot, at=(5, 5, 0)),
    "noise": lambda match, node, bot: make_noise(match.world, (5, -8, 0), 30),
    "bullet": lambda match, node, bot: fire_bullet(match.world, (0, -12, 1), bot.eye, by=bot),
}


@pytest.fixture(scope="module")
def level():
    return build_level(yard().scene())


@pytest.mark.parametrize("change", CHANGES)
def test_what_a_script_does_between_ticks_is_replayed(level, change):
    match = Match(level, EMPTY | {"blue.unaware": True})
    node = match.tree.add("Thing", Timer(), AudioStreamPlayer3D(), Area(), Camera3D())
    bot, timeline, saved = match.spawn("blue", (0, -8, 0)), Timeline.live(match), {}
    for tick in range(1, 12):
        if tick == 4:
            CHANGES[change](match, node, bot)
        timeline.step()
        saved[tick] = match.save()["world"]
    timeline.seek(9)
    assert timeline.match_now().save()["world"] == saved[9]


def test_a_sound_that_plays_by_itself_starts_again_with_each_round():
    sketch = yard().marker("Radio", (0, 0, 1), **{"AudioStreamPlayer3D.autoplay": True})
    match = Match(build_level(sketch.scene()), {"mode": "assault", "red.bots": 1, "blue.bots": 1})
    match.tree.add("Bell", AudioStreamPlayer3D(autoplay=True))
    finished = []
    match.connect(SoundFinished, finished.append)
    for bot in match.bots:
        bot.restraints.trigger = True
    match.run(seconds=2)
    match.hurt(match.bots[0], 1000)
    match.run(seconds=match.settings.round_break + 2)
    assert [signal.node for signal in finished] == ["Level/Radio", "Bell"] * 2


def test_an_area_goes_with_a_tweened_parent(level):
    match, events = Match(level, EMPTY), []
    bot, cart = match.spawn("red", (0, -5, 0)), match.tree.add("Cart", Transform((-5, -8, 0)))
    match.take_over(bot)
    match.tree.add("Beam", Transform((0, 3, 1)), Area(size=(1, 1, 1)), parent=cart)
    cart.create_tween().tween_property(cart, "position:x", 5, 1.0)
    for kind in (BodyEntered, BodyExited):
        match.connect(kind, lambda signal: events.append((type(signal), round(match.time, 1))))
    match.run(seconds=1)
    assert events == [(BodyEntered, 0.4), (BodyExited, 0.6)]


def test_a_retry_puts_back_meshes_tweens_and_sounds_and_replays(tmp_path):
    sketch = yard().marker("trigger_Save", (9, 9, 1), by="none", delay=0.5, checkpoint=True)
    path = sketch.marker("trigger_Exit", (-9, 9, 1), win=True).save(tmp_path / "yard.glb")
    tall, low = (
        load_scene(Sketch().box("Box", (0, 0), (1, 1, height)).save(tmp_path / f"{height}.glb"))
        for height in (2, 0.5)
    )
    match = Match(path, {"mode": "mission"})
    match.take_over(match.mode.player)
    recorder, tree = Recorder(match), match.tree
    wall, siren = tree.get_node("Level/Wall"), tree.add("Siren", AudioStreamPlayer3D("alarm", autoplay=True))
    wall.create_tween().tween_property(wall, "position:x", 8, 1.0)
    list(recorder.play(0.6))
    tree.get_node("Level/Crate").queue_free()
    tree.instantiate(tall)[0].move_to((5, -5, 0))
    list(recorder.play(1.0))
    assert (blocks(match, -6, 0), blocks(match, 5, -5), blocks(match, 9, 5)) == (False, True, True)
    assert not siren.get(AudioStreamPlayer3D).playing
    match.mode.retry()
    recorder.step()
    tree.instantiate(low)[0].move_to((5, -5, 0))  # it has the entities that the tall one had
    recorder.step()
    assert (blocks(match, -6, 0), blocks(match, 5, -5), blocks(match, 9, 5)) == (True, False, False)
    assert siren.get(AudioStreamPlayer3D).playing
    saved = {tick: match.save()["world"] for tick in recorder.play(1.2)}
    assert blocks(match, 9, 5) and match.level.cover.near((-6, 0, 0), 2).size
    recorder.save(tmp_path / "yard.dfr")
    timeline = Timeline.open(tmp_path / "yard.dfr")
    for tick in list(saved)[::17]:
        timeline.seek(tick)
        assert timeline.match_now().save()["world"] == saved[tick]


def test_a_team_whose_node_was_freed_can_spawn_again(level):
    match = Match(level, {"red.bots": 0, "blue.bots": 2})
    match.tree.get_node("Blue").queue_free()
    match.step()
    assert match.bots == []
    assert match.tree.node(match.spawn("blue").id).path == "Blue/Blue 1"


def test_a_retry_brings_back_a_player_that_was_freed(level):
    match = Match(level, {"mode": "mission"})
    match.step()
    match.tree.node(match.mode.player.id).queue_free()
    assert match.run()["rounds"] == [{"winner": "blue", "reason": "died"}]
    match.mode.retry()
    match.step()
    assert match.mode.player.alive
