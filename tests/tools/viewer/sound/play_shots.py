"""Plays three shots in a hidden viewer: from the right, the left, and the right behind a wall."""

import time

from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.systems import Match, fire_bullet
from defilade.systems.recording import Timeline
from defilade.tools.viewer.app import Viewer

level = build_level(Sketch().floor(30, 30).box("Wall", (5, 2, 0), (0.5, 1.5, 3)).scene())
match = Match(level, {"red.bots": 0, "blue.bots": 0})
player = match.spawn("red", at=(0, 0, 0), yaw=0)
with Viewer(Timeline.live(match), size=(64, 48), visible=False, quality="plain", sound=True) as viewer:
    viewer.session.select(player.id)
    viewer.session.take_over()
    for x, y in ((10, -4), (-10, -4), (10, 4)):
        fire_bullet(match.world, (x, y, 1.6), (x, y, 9))
        viewer.step(0.05)
        time.sleep(0.6)
        viewer.step(0.25)
        viewer.step(0.25)
        time.sleep(0.3)
