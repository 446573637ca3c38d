from dataclasses import replace

import numpy as np
import pytest

from defilade.engine.importing import Part, Sketch
from defilade.engine.importing.model import Material, Surface
from defilade.engine.level import build_level
from defilade.systems import Match
from defilade.systems.recording import Timeline
from defilade.tools.viewer.app import Viewer

RED = Material("", (1, 0, 0, 0.6))
SHEETS = {
    -6: replace(RED, alpha_mode="MASK", alpha_cutoff=0.7),
    -2: replace(RED, transmission=1),
    2: replace(RED, alpha_mode="BLEND"),
    6: replace(RED, alpha_mode="MASK"),
}


@pytest.mark.parametrize("quality", ["fast", "plain"])
def test_the_floor_shows_through_holes_then_glass_then_a_blend_and_not_through_the_rest(quality):
    floor = Sketch().floor(20, 20).marker("spawn_red", (0, -8, 0)).marker("spawn_blue", (0, 8, 0)).scene()
    square = np.array([[-1.5, -1.5, 0], [1.5, -1.5, 0], [1.5, 1.5, 0], [-1.5, 1.5, 0]])
    faces, middles = np.array([[0, 1, 2], [0, 2, 3]], np.int32), np.array([(x, 0, 0.3) for x in SHEETS])
    sheets = [Part(0, square + at, faces, Surface(solid=False), SHEETS[at[0]]) for at in middles]
    level = build_level(replace(floor, parts=(*floor.parts, *sheets)), cache=False)
    timeline = Timeline.live(Match(level, {"red.bots": 1, "blue.bots": 1}))
    with Viewer(timeline, size=(400, 300), visible=False, quality=quality) as viewer:
        pixels = viewer.pixels().astype(int)
        x, y = viewer.session.camera.project(middles).astype(int).T
    redness = pixels[y, x, 0] - pixels[y, x, 1]
    assert abs(redness[0]) < 10 and (np.diff(redness) > 15).all()
