import pytest

from defilade.components import AudioStreamPlayer3D, Bomb, Transform
from defilade.engine.audio.clips import load_clip, shipped_sounds
from defilade.engine.importing import Sketch
from defilade.engine.level import load_level
from defilade.systems import Match, Settings, fire_bullet, make_noise
from defilade.systems.recording import Timeline
from defilade.systems.signals import Heard
from defilade.tools.viewer.preferences import Preferences
from defilade.tools.viewer.session import Session
from defilade.tools.viewer.sound.mixer import MOST_VOICES, Mixer

EMPTY = {"red.bots": 0, "blue.bots": 0}


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    """The listener stands at the origin, facing north. A wall is to its south."""
    path = tmp_path_factory.mktemp("sound") / "field.glb"
    sketch = Sketch().floor(16, 104).box("Wall", (0, -2, 0), (10, 0.5, 3))
    sketch.box("Door", (6, 3, 0), (1.2, 0.1, 2.1), surface="door").save(path)
    return load_level(path)


class Ears:
    def __init__(self, timeline, bot=None):
        self.session = Session(timeline, (640, 360))
        self.session.select(bot)
        self.session.use_camera("eyes" if bot else "orbit")
        self.mixer = Mixer(self.session)

    def frame(self):
        self.session.playback.advance(1 / 30 + 1e-9, lambda: None)
        self.session.viewpoint.update(1 / 30, self.session.moment, self.session.row)
        return self.mixer.voices()

    def listen(self, seconds):
        """Each voice as it started."""
        started = {}
        for _ in range(round(seconds * 30)):
            started |= {key: voice for key, voice in self.frame().items() if key not in started}
        return list(started.values())

    def names(self, seconds):
        names = {load_clip(name): name for name in shipped_sounds()}
        return [names[voice.clip] for voice in self.listen(seconds)]


def stand(match, team, at, yaw=0):
    bot = match.spawn(team, at=at, yaw=yaw)
    bot.restraints.mind = bot.restraints.aim = bot.restraints.trigger = bot.health.invulnerable = True
    bot.vision.range = 0
    return bot


def staged(level, settings=None):
    match = Match(level, EMPTY | (settings or {}))
    listener = stand(match, "red", (0, 0, 0))
    return match, Ears(Timeline.live(match), listener.id)


@pytest.mark.parametrize(("north", "audible"), [(44, True), (46, False), (-26, True), (-28, False)])
def test_the_player_hears_a_shot_just_when_a_bot_does(field, north, audible):
    match, ears = staged(field)
    enemy, heard = stand(match, "blue", (0, north, 0)), []
    match.connect(Heard, heard.append)
    fire_bullet(match.world, enemy.eye, (0, north, 9), by=enemy)
    assert [voice.muffled for voice in ears.listen(0.3)] == [north < 0] * audible
    assert bool(heard) == audible


@pytest.mark.parametrize(("pace", "audible"), [(1.0, True), (0.64, True), (0.61, False)])
def test_walking_is_as_silent_as_it_is_to_a_bot_and_a_replay_sounds_the_same(field, tmp_path, pace, audible):
    match, ears = staged(field)
    enemy, heard = stand(match, "blue", (-5, 3, 0)), []
    match.connect(Heard, heard.append)
    enemy.drive(move=(0.6 * pace, 0.8 * pace))
    live = ears.listen(1.2)
    assert len(live) >= 3 if audible else not live
    assert bool(heard) == audible
    ears.session.timeline.save(tmp_path / "walk.dfr")
    replayed = Ears(Timeline.open(tmp_path / "walk.dfr"), ears.session.selected).listen(1.2)
    assert [voice.gain for voice in replayed] == pytest.approx([voice.gain for voice in live], abs=0.01)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("frag", ["throw", "bounce", "blast"]),
        ("flash", ["throw", "flash"]),
        ("smoke", ["throw", "smoke"]),
        ("fire", ["throw", "ignite", "fire"]),
    ],
)
def test_each_kind_of_grenade_has_its_sounds(field, kind, expected):
    match, ears = staged(field, {"kinds.rifleman.throwables": {"smoke": 1, "flash": 1, "fire": 1}})
    thrower = match.bots[0]
    carried = [each.name for each in thrower.inventory.throwables]
    thrower.drive(throwable=carried.index(kind), throw=0.25)
    assert [name for name in dict.fromkeys(ears.names(3)) if name in expected] == expected


def test_a_reload_and_a_door_are_heard(field):
    match, ears = staged(field)
    mate = stand(match, "red", (6, 2, 0))
    mate.weapon.loaded = 1
    mate.drive(reload=True, use=True, move=(0, 0))
    assert sorted(ears.names(0.3)) == ["door_open", "reload"]


def test_the_bomb_beeps_ever_faster_and_bursts(field):
    bots = [{"team": "red", "pos": [0, 48, 0]}, {"team": "blue", "pos": [0, 4, 0]}]
    starts = {"format": 1, "starts": [{"bomb": [2, 6, 0], "bots": bots}]}
    match = Match(field, {"mode": "retake", "starts": starts, "retake.clock": 20})
    for bot in match.bots:
        bot.restraints.mind = bot.restraints.trigger = True
    ears = Ears(Timeline.live(match), match.bots[1].id)
    early = ears.names(3)
    match.world.resource(Bomb).clock = 3
    late = ears.names(3.2)
    assert 2 <= early.count("bomb_beep") < late.count("bomb_beep") / 2
    assert late[-1] == "blast"


def test_all_is_quiet_while_paused_scrubbing_or_muted_and_a_loop_then_carries_on(field):
    match, ears = staged(field)
    node = match.tree.add(
        "Siren", Transform((4, 4, 1)), AudioStreamPlayer3D("alarm", playing=True, loop=True)
    )
    assert ears.listen(0.5)[0].bearing[0] > 0
    session = ears.session
    for owner, name, value in (
        (session.playback, "paused", True),
        (session, "is_scrubbing", True),
        (session.preferences, "volume", 0),
    ):
        was = getattr(owner, name)
        setattr(owner, name, value)
        assert ears.frame() == {}
        setattr(owner, name, was)
    node.move_to((-4, -6, 1))
    (voice,) = ears.frame().values()
    assert voice.offset > 0.5 and voice.bearing[0] < 0 and voice.muffled
    node.get(AudioStreamPlayer3D).stop()
    assert ears.frame() == {}


def test_a_crowd_has_no_more_than_the_loudest_voices(field):
    match, ears = staged(field)
    for number in reversed(range(100)):
        fire_bullet(match.world, (0, 1 + number / 3, 1.6), (0, 1 + number / 3, 9))
    voices = ears.frame().values()
    assert len(voices) == MOST_VOICES
    assert max(voice.bearing[1] for voice in voices) < 1 + MOST_VOICES / 3


def test_a_users_sound_replaces_a_shipped_one_even_in_a_replay(field, tmp_path):
    (tmp_path / "pew.wav").write_bytes(load_clip("alarm").as_wav())
    match, ears = staged(field, {"sounds.shot_rifle": str(tmp_path / "pew.wav")})
    fire_bullet(match.world, (0, 5, 1), (0, 5, 9))
    assert [voice.clip.seconds for voice in ears.listen(0.2)] == [1]
    ears.session.timeline.save(tmp_path / "pew.dfr")
    replay = Ears(Timeline.open(tmp_path / "pew.dfr"), ears.session.selected)
    assert [voice.clip.seconds for voice in replay.listen(0.2)] == [1]


def test_a_broken_sound_is_told_of_once_and_the_default_plays(field, tmp_path):
    (tmp_path / "pew.wav").write_text("not a sound")
    match, ears = staged(field, {"sounds.shot": str(tmp_path / "pew.wav")})
    told = []
    ears.session.notices.tell = told.append
    for _ in range(2):
        fire_bullet(match.world, (0, 5, 1), (0, 5, 9))
        assert ears.names(0.7) == ["shot"]
    assert len(told) == 1 and "pew.wav" in told[0]


def test_the_volume_is_kept(tmp_path):
    Preferences(volume=0.25).save(tmp_path / "viewer.json")
    assert Preferences.load(tmp_path / "viewer.json").volume == 0.25


def test_a_noise_that_bots_hear_is_played_once_however_long_it_goes_on(field):
    match, ears = staged(field)
    make_noise(match.world, (0, 5, 0), 10)
    make_noise(match.world, (0, 5, 0), 10, stream="")
    make_noise(match.world, (0, 15, 0), 10, stream="alarm")
    assert ears.names(0.3) == ["bounce"]
    whistler = stand(match, "blue", (0, 6, 0))
    match.add_system(lambda world: make_noise(world, None, 10, whistler, stream="chime"))
    assert ears.names(0.5).count("chime") == 1


def test_a_sound_is_named_from_the_folder_of_its_settings_file(field, tmp_path):
    (tmp_path / "boots.wav").write_bytes(load_clip("chime").as_wav())
    (tmp_path / "game.toml").write_text('[sounds]\nstep = "boots.wav"\nshot = "lost.wav"')
    [problem] = Match(field, Settings().with_file(tmp_path / "game.toml").with_values(EMPTY)).problems
    assert '"lost.wav" is not there' in problem.message
