"""A plugin's keys and HUD, and guards' remarks, as the viewer shows them."""

from defilade.engine.level import load_level
from defilade.systems import HudBar, HudMarker, HudText, Match, make_noise
from defilade.systems.recording import Timeline
from defilade.systems.signals import ActionPressed
from defilade.tools.viewer.app import Viewer
from defilade.tools.viewer.devices import Press
from defilade.tools.viewer.hud import guides
from defilade.tools.viewer.preferences import Preferences, preferences_path

SMALL = {"size": (640, 400), "visible": False, "quality": "plain"}
ALONE = {"red.bots": 1, "blue.bots": 0}


def plugin(match):
    def hud(world):
        yield HudText("Whistle {now}", "centre", action="whistle")
        yield HudBar("Breath", 0.5)
        yield HudMarker((0, -20, 0), "Behind")
        yield HudText("Another's", bot=999)

    match.add_action("whistle", "p")
    match.add_action("sprint", "b", repeats=True)
    match.add_hud(hud)


def hold(viewer, key, frames=3):
    for down in (True, False):
        viewer.devices.presses = iter([[Press(key, down)], *[[]] * frames]).__next__
        for _ in range(frames):
            viewer.step(1 / 30)
    del viewer.devices.presses


def test_keys_reach_the_match_and_can_be_rebound_and_stored(yard_file):
    match, pressed = Match(load_level(yard_file), ALONE, plugins=[plugin]), []
    match.connect(ActionPressed, lambda event: pressed.append(event.action))
    with Viewer(Timeline.live(match), **SMALL) as viewer:
        session = viewer.session
        session.play("red")
        hold(viewer, "p")
        assert pressed == ["whistle"] and not session.playback.paused
        assert {"P", "Whistle {now}", "Breath", "Behind  12 m"} <= set(viewer.canvas.written)
        assert "Another's" not in viewer.canvas.written
        session.rebinding = "Game/whistle"
        for key in "jjb":
            hold(viewer, key)
        assert (
            pressed[:2] == ["whistle"] * 2 and pressed.count("sprint") >= 2 and "J" in viewer.canvas.written
        )
    stored = Preferences.load(preferences_path())
    stored.adopt({})  # another game, in between
    stored.save(preferences_path())
    stored = Preferences.load(preferences_path())
    assert stored.adopt(match.arena.actions.by_name) == []
    assert (stored.game_label("whistle"), stored.game_label("sprint")) == ("J", "B")


def test_a_recording_shows_the_hud_without_the_plugin(yard_file, tmp_path):
    Timeline.live(Match(load_level(yard_file), ALONE, plugins=[plugin])).save(tmp_path / "hud.dfr")
    with Viewer(Timeline.open(tmp_path / "hud.dfr"), **SMALL) as viewer:
        viewer.pixels()
        assert {"P", "Whistle {now}", "Breath"} <= set(viewer.canvas.written)


def test_a_default_key_that_playing_uses_is_reported(yard_file):
    match = Match(load_level(yard_file), ALONE | {"red.companions": True})
    assert Preferences().adopt(match.arena.actions.by_name) == []
    match.add_action("roll", "r")
    assert Preferences().adopt(match.arena.actions.by_name) == [("Game/roll", "reload")]


def test_the_player_overhears_a_guard_nearby(yard_file):
    match = Match(load_level(yard_file), ALONE | {"blue.unaware": True})
    match.spawn("blue", (0, 8, 0), yaw=0)
    with Viewer(Timeline.live(match), **SMALL) as viewer:
        viewer.session.play("red")
        make_noise(match.world, (0, 12, 0), 15)
        for _ in range(5):
            viewer.step(0.1)
        assert "What was that?" in viewer.canvas.written


def test_the_huds_corner_keeps_clear_of_the_legends(yard_file, monkeypatch):
    match = Match(load_level(yard_file), ALONE)
    match.add_hud(lambda _: [HudText("Corner", "bottom_left")])
    with Viewer(Timeline.live(match), **SMALL) as viewer:
        lefts, text, draw_legends = {}, viewer.canvas.text, guides.draw_legends
        legend = ("Legend", {"Entry": (1, 0, 0)})
        monkeypatch.setattr(
            guides, "draw_legends", lambda canvas, _, area: draw_legends(canvas, [legend], area)
        )

        def note(x, y, words, *args, **options):
            lefts[words] = x
            return text(x, y, words, *args, **options)

        monkeypatch.setattr(viewer.canvas, "text", note)
        viewer.pixels()
        assert lefts["Corner"] > lefts["Entry"] + viewer.canvas.measure("Entry", 13)[0]
