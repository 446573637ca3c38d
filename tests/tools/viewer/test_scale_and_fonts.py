"""Dense displays, and names that the viewer's own typeface cannot spell."""

import numpy as np
import pytest

from defilade.engine.level import load_level
from defilade.systems import Match
from defilade.systems.recording import Timeline
from defilade.tools.testing.picture import save_picture
from defilade.tools.viewer import fonts
from defilade.tools.viewer.app import Viewer
from defilade.tools.viewer.preferences import Preferences

needs_a_font = pytest.mark.skipif(not fonts.system_fonts(), reason="needs a Chinese or Japanese font")


def match_with(yard_file, team):
    return Match(load_level(yard_file), {"red.bots": 0, "blue.bots": 0, f"teams.{team}.bots": 1})


def shown(yard_file, team="green", size=(640, 360), scale=0.0):
    """The picture, and the part of it that the panels leave."""
    pytest.importorskip("imgui_bundle")
    timeline = Timeline.live(match_with(yard_file, team))
    with Viewer(timeline, size=size, visible=False, quality="plain", panels=True) as viewer:
        viewer.session.preferences.scale = scale
        viewer.session.select_next_bot()
        viewer.pixels()
        viewer.session.viewpoint.frame_level()
        return viewer.pixels().astype(float), viewer.panels.free_area


def test_at_twice_the_scale_everything_is_twice_as_large(yard_file):
    (small, room), (large, large_room) = shown(yard_file), shown(yard_file, size=(1280, 720), scale=2)
    assert room == large_room
    unscaled, _ = shown(yard_file, size=(1280, 720))
    off, unscaled_off = (
        np.abs(each.reshape(360, 2, 640, 2, 3).mean((1, 3)) - small).mean() for each in (large, unscaled)
    )
    assert off < unscaled_off / 4


@pytest.mark.parametrize(("saved", "scale"), [("1.5", 1.5), ("0", 0), ("40", 3), ("-1", 0.75)])
def test_a_chosen_scale_is_kept_within_reason(tmp_path, saved, scale):
    (path := tmp_path / "viewer.json").write_text(f'{{"format": 1, "scale": {saved}}}')
    Preferences.load(path).save(path)
    assert Preferences.load(path).scale == scale


@needs_a_font
def test_two_names_of_one_length_are_not_the_same_row_of_boxes(yard_file):
    (one, room), (other, _) = shown(yard_file, "あか組"), shown(yard_file, "蓝色队")
    differs = np.abs(one - other).max(axis=2) > 40
    assert differs[:, int(room.left) : int(room.right)].sum() > 100  # the HUD
    assert differs[:, int(room.right) :].sum() > 100  # the panel of the selected bot


@needs_a_font
def test_a_scenarios_picture_spells_them_too(yard_file, tmp_path):
    for name, team in (("one.png", "あか組"), ("other.png", "蓝色队")):
        save_picture(match_with(yard_file, team), {}, tmp_path / name)
    assert (tmp_path / "one.png").read_bytes() != (tmp_path / "other.png").read_bytes()


def test_with_no_such_font_the_usual_one_serves(monkeypatch):
    monkeypatch.setattr(fonts, "system_fonts", tuple)
    usual = fonts.font_file(fonts.REGULAR)
    assert fonts.font_for("忍者 1", usual) == usual
