import json

import pytest

from defilade.components import AudioStreamPlayer3D, Transform
from defilade.engine.audio.clips import load_clip
from defilade.engine.errors import InputError
from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.systems import Match
from defilade.systems.signals import SoundFinished

EMPTY = {"red.bots": 0, "blue.bots": 0}


@pytest.fixture(scope="module")
def yard():
    return build_level(Sketch().floor(30, 30).scene())


def test_a_sound_finishes_at_its_length_even_across_a_save(yard):
    match, finished = Match(yard, EMPTY), []
    match.tree.add("Siren", AudioStreamPlayer3D("alarm", autoplay=True, pitch_scale=0.5))
    match.tree.add("Fan", AudioStreamPlayer3D("hum", autoplay=True, loop=True))
    match.run(seconds=1)
    match = Match.restore(json.loads(json.dumps(match.save())), yard)
    match.connect(SoundFinished, lambda signal: finished.append((signal.node, match.time)))
    match.run(seconds=4)
    assert finished == [("Siren", pytest.approx(2 * load_clip("alarm").seconds, abs=0.07))]
    assert match.tree.get_node("Fan").get(AudioStreamPlayer3D).playing


def test_changing_the_stream_starts_the_new_one(yard):
    match, player = Match(yard, EMPTY), AudioStreamPlayer3D("chime", autoplay=True)
    match.tree.add("Speaker", player)
    match.run(seconds=0.5)
    player.stream = "alarm"
    assert sum(player.playing for _ in match.play(seconds=2)) == 30 * load_clip("alarm").seconds


@pytest.mark.parametrize("heard_by_bots", [True, False])
def test_a_bot_goes_to_a_sound_only_if_bots_hear_it(yard, heard_by_bots):
    match = Match(yard, EMPTY)
    bot = match.spawn("red", at=(-10, 0, 0))
    player = AudioStreamPlayer3D("alarm", playing=True, loop=True, heard_by_bots=heard_by_bots)
    match.tree.add("Siren", Transform((10, 0, 1)), player)
    match.run(seconds=0.5)
    assert bool(bot.memory.leads) == heard_by_bots
    if heard_by_bots:
        assert any(bot.distance_to((10, 0, 0)) < 4 for _ in match.play(seconds=10))


def test_a_level_names_each_missing_sound_once_and_plays_on(tmp_path):
    given = {"AudioStreamPlayer3D.stream": "radio.wav", "AudioStreamPlayer3D.autoplay": "true"}
    sketch = Sketch().floor(20, 20).marker("Radio", (0, 0), **given).marker("Wireless", (3, 0), **given)
    sketch.save(tmp_path / "room.glb")
    match = Match(tmp_path / "room.glb", EMPTY | {"sounds.step": "boots.wav"})
    messages = [problem.message for problem in match.problems]
    assert [message.partition(" is not there")[0] for message in messages] == [
        '"sounds.step": The sound "boots.wav"',
        '"Level/Radio": The sound "radio.wav"',
    ]
    match.step()
    assert match.tree.get_node("Level/Radio").get(AudioStreamPlayer3D).playing
    for name in ("radio.wav", "boots.wav"):
        (tmp_path / name).write_bytes(load_clip("alarm").as_wav())
    assert match.problems == []


def test_bad_values_are_refused_by_name(yard):
    with pytest.raises(InputError, match=r'"sounds\.stpe" names no sound\. Did you mean "step"'):
        Match(yard, {"sounds.stpe": "boots.wav"})
    match = Match(yard, EMPTY)
    match.tree.add("Siren", AudioStreamPlayer3D(autoplay=True, pitch_scale=0))
    with pytest.raises(InputError, match=r"Siren.*pitch_scale"):
        match.step()
