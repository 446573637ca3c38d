"""Pictures made with no display. Each test compares two, so a blank or missing layer fails."""

import numpy as np
import pytest

from defilade.engine.debug_draw import PURPLE, DebugLayer
from defilade.engine.level import load_level
from defilade.systems import Match
from defilade.systems.recording import Timeline
from defilade.tools.viewer.app import Viewer
from defilade.tools.viewer.overlays.of_level import LEVEL_OVERLAYS
from defilade.tools.viewer.overlays.probes import HOVERS
from defilade.tools.viewer.picking import Spot


def own_layer(match):
    draw = lambda drawing: drawing.points([(0, 0, 0)], PURPLE, size=4)  # noqa: E731
    match.arena.add_layer(DebugLayer("mine", "My own", draw, {"A dot": PURPLE}))


@pytest.fixture(scope="module")
def opened(yard_file):
    match = Match(load_level(yard_file), {"red.bots": 2, "blue.bots": 2}, plugins=[own_layer])
    timeline = Timeline.live(match, plugins=[own_layer])
    while not any(mark.kind == "kill" for mark in timeline.marks):
        timeline.step()
    with Viewer(timeline, size=(400, 300), visible=False, quality="fast") as viewer:
        viewer.session.playback.paused = True
        yield viewer


@pytest.fixture
def viewer(opened):
    """Showing the world alone: a legend or a label must not pass for the layer itself."""
    session = opened.session
    session.overlays, session.threat, session.hover = set(), None, None
    session.select(None)
    session.seek(0)
    session.viewpoint.is_cutting = False
    session.use_camera("orbit")
    session.viewpoint.frame_level()
    opened.window.base.pixel2d.hide()
    return opened


def changed(before, after):
    return np.abs(before.astype(int) - after).max(axis=2) > 16


def near(pixels, colour):
    return np.abs(pixels / 255 - colour).max(axis=-1) < 0.12


def around(viewer, pixels, point, reach=0):
    x, y = viewer.session.camera.project(np.array([point], float))[0].astype(int)
    return pixels[y - reach : y + reach + 1, x - reach : x + reach + 1]


def first(viewer, event):
    timeline = viewer.session.timeline
    return next(each for each in timeline.events_between(0, timeline.last_tick) if each.name == event)


def test_a_pillar_casts_a_shadow_away_from_the_sun(viewer):
    pixels = viewer.pixels()
    shaded, lit = around(viewer, pixels, (-3.2, -3.6, 0)), around(viewer, pixels, (-8.5, -8, 0))
    assert lit.mean() > 120
    assert shaded.mean() < 0.8 * lit.mean()


def test_each_bot_shows_in_its_teams_colour(viewer):
    pixels, frame = viewer.pixels(), viewer.session.moment.frame
    for position, team in zip(frame.position, frame.team, strict=True):
        patch = around(viewer, pixels, position, 9)
        assert near(patch, frame.roster.sides[team].colour).sum() > 20
        assert not near(patch, frame.roster.sides[1 - team].colour).any()


@pytest.mark.parametrize(
    "name", [*(overlay.name for overlay in LEVEL_OVERLAYS), "markers", "vision", "gaze", "mine"]
)
def test_an_overlay_draws_in_the_world_and_has_a_legend(viewer, name):
    bare, words = viewer.pixels(), set(viewer.canvas.written)
    viewer.session.toggle_overlay(name)
    assert changed(bare, viewer.pixels()).sum() > 25
    assert set(viewer.canvas.written) > words
    viewer.session.toggle_overlay(name)
    assert not changed(bare, viewer.pixels()).any()


@pytest.mark.parametrize("name", ["paths", "truth", "query"])
def test_a_past_decision_is_drawn_for_the_selected_bot(viewer, name):
    claim = first(viewer, "cover_claimed")
    viewer.session.seek(claim.tick + 2)
    viewer.session.select(claim.fields["bot"])
    bare = viewer.pixels()
    viewer.session.toggle_overlay(name)
    assert changed(bare, viewer.pixels()).sum() > 25


@pytest.mark.parametrize("kind", HOVERS)
def test_hovering_colours_the_ground(viewer, kind, monkeypatch):
    monkeypatch.setattr(viewer.handling, "spot_under_mouse", lambda: Spot((-5, -8, 0), 0))
    bare = viewer.pixels()
    viewer.session.hover = kind
    assert changed(bare, viewer.pixels()).sum() > 500


def test_a_cut_removes_what_is_above_it(viewer):
    whole = viewer.pixels()
    viewer.session.viewpoint.is_cutting, viewer.session.viewpoint.cut_height = True, 1.0
    difference = changed(whole, viewer.pixels())
    assert around(viewer, difference, (-5, -5, 3), 2).any()
    assert not around(viewer, difference, (-10, -12, 0), 2).any()


def test_a_shot_leaves_a_tracer(viewer):
    shot = first(viewer, "shot")
    viewer.session.seek(shot.tick - 1)
    before = viewer.pixels()
    viewer.session.seek(shot.tick)
    flight = np.subtract(shot.fields["to"], shot.fields["from"])
    on_the_way = shot.fields["from"] + 5 * flight / np.linalg.norm(flight)
    assert around(viewer, changed(before, viewer.pixels()), on_the_way, 4).any()


def test_the_hud_shows_the_score_and_who_was_killed(viewer):
    death = first(viewer, "died")
    viewer.session.seek(death.tick)
    bare = viewer.pixels()
    viewer.window.base.pixel2d.show()
    assert changed(bare, viewer.pixels())[10:56, 100:300].mean() > 0.5
    assert {"killed", viewer.session.moment.frame.name(death.fields["bot"])} <= set(viewer.canvas.written)


def test_rewinding_gives_the_same_picture_again(viewer):
    tick = first(viewer, "shot").tick + 3
    viewer.session.seek(tick)
    once = viewer.pixels()
    viewer.session.seek(viewer.session.timeline.last_tick)
    assert changed(once, viewer.pixels()).any()
    viewer.session.seek(tick)
    assert not changed(once, viewer.pixels()).any()
