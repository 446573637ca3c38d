"""Any number of teams, and extras, live and in a replay."""

import itertools

import numpy as np
import pytest

from defilade.components import Mind, Steering, Vision, Weapon
from defilade.engine.level import load_level
from defilade.systems import Match
from defilade.systems.combat.bullets import fire_bullet
from defilade.systems.recording import Timeline
from defilade.tools.viewer.app import Viewer
from defilade.tools.viewer.overlays.catalogue import overlay_entries
from defilade.tools.viewer.picking import body_at
from defilade.tools.viewer.session import Session

SMALL = {"size": (640, 400), "visible": False, "quality": "plain"}
PINK = (1.0, 0.0, 1.0)
SETTINGS = {
    "red": {"bots": 1, "enemies": ["blue"]},
    "blue.bots": 1,
    "teams.wolves": {"bots": 2, "colour": "#ff00ff"},
    "teams.town": {"bots": 0, "enemies": ["none"]},
    "kinds.rifleman.spare_weapons": ["smg"],
}


@pytest.fixture
def match(yard_file):
    match = Match(load_level(yard_file), SETTINGS)
    match.add("Turret", "wolves", (5, 5, 0), Vision(), Weapon(), Mind())
    match.add("Decoy", "blue", (-12, -12, 0))
    match.add("Baker", "town", (4, -12, 0), Vision(), Steering(), Mind())
    return match


def body(match, name):
    return next(bot for bot in match.arena.rows if bot.name == name)


def test_a_replay_shows_the_teams_by_their_own_names_and_colours(match, tmp_path):
    live = Timeline.live(match)
    live.step()
    live.save(tmp_path / "match.dfr")
    with Viewer(Timeline.open(tmp_path / "match.dfr"), **SMALL) as viewer:
        session = viewer.session
        session.playback.paused = True
        pixels, frame = viewer.pixels(), session.moment.frame
        for (x, y), team in zip(session.camera.project(frame.position).astype(int), frame.team, strict=True):
            is_pink = np.abs(pixels[y - 6 : y + 7, x - 6 : x + 7] / 255 - PINK).max(axis=2) < 0.12
            assert is_pink.any() == (frame.roster.sides[team].name == "wolves")
        session.overlays = {"vision", "markers"}
        viewer.step(0.0)
        assert {"RED  0", "BLUE  0", "WOLVES  0", "Wolves sees", "Wolves's"} <= set(viewer.canvas.written)
        assert "TOWN  0" not in viewer.canvas.written


def test_extras_can_be_clicked_and_shown_in_every_panel(match):
    pytest.importorskip("imgui_bundle")
    with Viewer(Timeline.live(match), panels=True, **SMALL) as viewer:
        session, extras = viewer.session, [body(match, name).id for name in ("Turret", "Decoy", "Baker")]
        session.playback.step()
        viewer.step(0.0)
        stances = session.moment.stances
        for extra, row in zip(extras, map(session.moment.frame.row, extras), strict=True):
            assert body_at(stances, session.camera, session.camera.project(stances.tops)[row]) == extra
            assert stances.armed[row] == (extra == extras[0])
        session.overlays = {entry.name for entry in overlay_entries(session.layers)}
        pages = zip(("Why", "Beliefs", "Query", "Inspector"), ("follow", "eyes", "top", "orbit"), strict=True)
        for extra, (tab, camera) in itertools.product(extras, pages):
            session.select(extra)
            session.use_camera(camera)
            viewer.panels.raised_tab = tab
            viewer.step(0.04)
            viewer.step(0.0)
        viewer.panels.tool = "Settings"
        viewer.step(0.0)
        session.take_over()
        assert "is an extra" in session.notices.news and not session.has_mouse
        assert not session.notices.error


def test_the_player_sees_the_weapon_in_hand_and_dies_to_a_bullet_from_nobody(match):
    with Viewer(Timeline.live(match), **SMALL) as viewer:
        session, timeline = viewer.session, viewer.session.timeline
        session.play("wolves")
        session.playback.paused, player = True, match.bot(session.selected)
        viewer.step(0.0)
        assert player.name == "Wolves 1" and "Rifle" in viewer.canvas.written
        timeline.step({"weapon": 1})
        viewer.step(0.0)
        assert "Smg" in viewer.canvas.written
        player.health.current = 1
        fire_bullet(match.world, tuple(np.add(player.eye, (0.8, 0, 0))), player.eye)
        timeline.step()
        viewer.step(0.0)
        assert {"You", "died", "Dead"} <= set(viewer.canvas.written) and not session.notices.error


def test_friends_follow_hostility_and_a_team_of_extras_can_be_joined(match):
    session = Session(Timeline.live(match), SMALL["size"])
    red, blue, wolves, town = range(4)
    assert session.moment.friends_of(red) == [red, wolves, town]
    assert session.moment.friends_of(blue) == [blue, town]
    session.play("town")
    assert session.is_playing and session.moment.frame.name(session.selected) == "Town 1"
