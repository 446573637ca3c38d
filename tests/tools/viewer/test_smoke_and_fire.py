"""Smoke, fire and a flash, in pictures of a moment that is past."""

import numpy as np

from defilade.components import Grenade, Grenades
from defilade.engine.level import load_level
from defilade.engine.vectors import stepped
from defilade.systems import Match
from defilade.systems.recording import Timeline
from defilade.tools.viewer.app import Viewer


def test_smoke_is_grey_fire_glows_and_a_flash_whites_out(yard_file):
    match = Match(load_level(yard_file), {"red.bots": 1, "blue.bots": 0})
    bot, places = match.bots[0], {"smoke": (0, 6, 0.1), "fire": (4, -11, 0.1)}
    bot.restraints.mind = bot.health.invulnerable = True
    for kind, place in (places | {"flash": stepped(bot.eye, bot.transform.yaw, 0.3)}).items():
        match.world.resource(Grenades).flying.append(Grenade(0, place, (0, 0, 0), 0, (place,), kind=kind))
    timeline = Timeline.live(match)
    for _ in range(60):
        timeline.step()
    with Viewer(timeline, size=(400, 300), visible=False, quality="fast") as viewer:
        session = viewer.session
        session.playback.paused = True
        session.use_camera("top")
        session.viewpoint.frame_level()
        pictures = []
        for tick in (0, 45):
            session.seek(tick)
            pixels = viewer.pixels().astype(int)
            spots = session.camera.project(np.array(list(places.values()), float)).astype(int)
            pictures.append([pixels[y - 4 : y + 5, x - 4 : x + 5].mean(axis=(0, 1)) for x, y in spots])
        (floor, _), (smoke, fire) = pictures
        assert np.abs(smoke - floor).max() > 16 and np.ptp(smoke) < 20
        assert fire[0] > fire[2] + 80
        session.select(bot.id)
        session.use_camera("eyes")
        assert np.median(viewer.pixels()) == 255
