"""Sights, weapons, bullet marks and the minimap."""

import math

import numpy as np
import pytest

from defilade.engine.importing import Sketch
from defilade.engine.level import load_level
from defilade.systems.recording import Timeline
from defilade.tools.testing import Scenario
from defilade.tools.viewer.app import Viewer
from defilade.tools.viewer.devices import Press

WEAPONS = ["rifle", "pistol", "scoped_rifle", "smg", "shotgun", "marksman"]
SETTINGS = {"rules": "competitive", "kinds.rifleman.spare_weapons": WEAPONS[1:], "blue.colour": "#ff00ff"}
WIDTH, HEIGHT = 480, 300
MIDDLE = np.s_[HEIGHT // 2 - 40 : HEIGHT // 2 + 5, WIDTH // 2 - 30 : WIDTH // 2 + 30]
MINIMAP = np.s_[70:200, :120]


@pytest.fixture(scope="module")
def level(tmp_path_factory):
    """The player faces a crate in front of a wall, behind which it can see nothing."""
    sketch = Sketch().floor(40, 40).box("Wall", (0, 0), (30, 1, 4))
    sketch.box("Crate", (0, -4), (2, 1, 3), destructible=True, health=5000)
    sketch.marker("spawn_red", (0, -10)).marker("spawn_blue", (0, 10))
    sketch.save(path := tmp_path_factory.mktemp("first_person") / "range.glb")
    return load_level(path)


@pytest.fixture(scope="module")
def opened(level):
    timeline = Timeline.live(Scenario(level, record=False).match)
    with Viewer(timeline, size=(WIDTH, HEIGHT), visible=False, quality="fast") as viewer:
        yield viewer


@pytest.fixture
def scenario(level):
    return Scenario(level, SETTINGS, record=False)


@pytest.fixture
def viewer(opened, scenario):
    player = scenario.spawn("red", at=(0, -7, 0), facing=0, kind="rifleman")
    opened.window.base.pixel2d.show()
    opened.session.select(None)
    opened.session.replace(Timeline.live(scenario.match))
    opened.session.select(player.id)
    opened.session.take_over()
    opened.session.playback.paused = True
    opened.session.preferences.keys.release_all()
    play(opened, 0.2)
    return opened


def play(viewer, seconds, *keys):
    """With those keys held."""
    viewer.devices._presses += [Press(key, True) for key in keys]
    viewer.session.playback.paused = False
    viewer.handling.update(0, over_panel=False, typing=False)
    for _ in range(round(seconds * 30)):
        viewer.session.timeline.step(viewer.handling.controls())
    viewer.devices._presses += [Press(key, False) for key in keys]
    viewer.session.playback.paused = True
    return viewer.pixels().astype(int)


def changed(before, after):
    return np.abs(before - after.astype(int)).max(axis=2) > 24


def test_keys_and_the_wheel_switch_weapons_and_each_looks_its_own(viewer):
    def in_hand():
        return viewer.session.moment.frame.weapons[viewer.session.row]

    viewer.window.base.pixel2d.hide()
    pictures = {}
    for _ in WEAPONS:
        picture = play(viewer, 1.4, "wheel_down")
        assert all(changed(picture, other).sum() > 150 for other in pictures.values())
        pictures[in_hand()] = picture
    assert list(pictures) == [*WEAPONS[1:], WEAPONS[0]]
    for key, weapon in (("wheel_up", "marksman"), ("2", "pistol"), ("q", "scoped_rifle"), ("1", "rifle")):
        play(viewer, 0.1, key)
        assert in_hand() == weapon
    assert viewer.session.camera.mode == "eyes"


def test_the_next_kind_of_grenade_is_readied_when_one_runs_out(viewer):
    assert {"Frag ×1", "Smoke ×1"} <= set(viewer.canvas.written)
    play(viewer, 0.2, "g")
    assert "Frag ×1" not in viewer.canvas.written
    assert viewer.session.moment.frame.throwables[viewer.session.row] == "smoke"


def test_sights_zoom_by_weapon_and_rewind(viewer):
    session = viewer.session
    wide, hip = session.camera.field_of_view, session.timeline.tick
    play(viewer, 0.3, "mouse3")
    assert session.camera.magnification == pytest.approx(1.3)
    assert session.camera.field_of_view < wide
    play(viewer, 1.4, "3")
    scoped, tick = play(viewer, 0.3, "mouse3"), session.timeline.tick
    assert session.camera.magnification == pytest.approx(4)
    assert scoped[195:205, :20].max() < 10
    assert play(viewer, 0.3)[195:205, :20].min() > 10
    session.seek(hip)
    viewer.pixels()
    assert session.camera.field_of_view == wide
    session.seek(tick)
    assert not changed(scoped, viewer.pixels())[MIDDLE].any()
    assert session.timeline.match_now().arena.bots[session.selected].controls.sights


def test_bullets_leave_marks_that_rewind_and_go_with_their_surface(viewer, scenario, tmp_path):
    session = viewer.session
    viewer.window.base.pixel2d.hide()
    clean, before = play(viewer, 0.1), session.timeline.tick
    play(viewer, 0.6, "mouse1")
    marked, after = play(viewer, 2.5), session.timeline.tick
    assert changed(clean, marked)[MIDDLE].sum() > 8
    scenario.match.destroy("Level/Crate")
    assert marked[MIDDLE].min() < 60 < play(viewer, 0.3)[MIDDLE].min()
    session.timeline.save(tmp_path / "shots.dfr")
    player = session.selected
    session.select(None)
    session.replace(Timeline.open(tmp_path / "shots.dfr"))
    session.select(player)
    session.use_camera("eyes")
    for tick, picture in ((after, marked), (before, clean)):
        session.seek(tick)
        assert changed(picture, viewer.pixels())[MIDDLE].sum() <= 2


def enemies_on_the_minimap(picture):
    """How much of their magenta there is."""
    plan = picture[MINIMAP]
    return np.maximum(plan[..., ::2].min(axis=2) - plan[..., 1] - 10, 0).sum()


def test_the_minimap_shows_reports_and_never_the_truth(viewer, scenario):
    session = viewer.session
    enemy = scenario.spawn("blue", at=(4, 10, 0), facing=0, frozen=True)
    assert enemies_on_the_minimap(play(viewer, 1)) == 0
    mate = scenario.spawn("red", at=(4, 3, 0), facing=0, frozen=True)
    fresh = enemies_on_the_minimap(play(viewer, 2.5))
    assert fresh > 0
    for bot, place in ((mate, (-8, -7, 0)), (enemy, (-10, 12, 0))):
        scenario.match.arena.mover.place(bot.id, place)
    session.timeline.match.arena.refresh()
    assert 0 < enemies_on_the_minimap(play(viewer, 4)) < fresh
    [(who, place, _)] = session.moment.frame.players[session.selected].contacts
    assert who == enemy.id
    assert math.dist(place, (4, 10, 0)) < 3
    assert enemies_on_the_minimap(play(viewer, 7)) == 0


def test_a_bots_eyes_have_its_teams_minimap(viewer, scenario):
    session = viewer.session
    scenario.spawn("blue", at=(4, 10, 0), facing=0, frozen=True)
    mate = scenario.spawn("red", at=(4, 3, 0), facing=0, frozen=True)
    play(viewer, 1)
    session.select(mate.id)
    session.use_camera("eyes")
    assert enemies_on_the_minimap(play(viewer, 1.5)) > 0
    assert session.selected == mate.id and mate.id not in session.moment.frame.players
