"""Makes the manual's pictures of the viewer again. Usage: python docs/images/make.py [NAME ...]"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from defilade.engine.arrays import Floats
from defilade.engine.vectors import as_vec3, yaw_towards
from defilade.systems import Match, Settings
from defilade.systems.recording import Happening, Timeline
from defilade.tools.viewer.app import Viewer
from defilade.tools.viewer.picking import Spot

Pixels = NDArray[np.uint8]
PICTURES: dict[str, Callable[[], Pixels]] = {}
WHOLE, HALF = (1280, 720), (640, 400)


def picture(make: Callable[[], Pixels]) -> None:
    PICTURES[make.__name__] = make


@contextmanager
def opened(
    level: str, seconds: float, size: tuple[int, int], panels: bool = False, **settings: Any
) -> Iterator[Viewer]:
    timeline = Timeline.live(Match(level, settings))
    while timeline.time < seconds:
        timeline.step()
    with Viewer(timeline, size=size, visible=False, panels=panels) as viewer:
        viewer.session.playback.paused = True
        yield viewer


def events(viewer: Viewer, name: str) -> list[Happening]:
    timeline = viewer.session.timeline
    return [event for event in timeline.events_between(0, timeline.last_tick) if event.name == name]


def show_a_duel(viewer: Viewer, metres: float) -> tuple[Floats, Floats]:
    """Go to a hit from cover at about that range, and select who fired. Returns the shot's two ends."""
    timeline = viewer.session.timeline

    def badness(shot: Happening) -> float:
        frame, ends = timeline.frame(shot.tick), np.array([shot.fields["from"], shot.fields["to"]])
        off_centre = float(np.linalg.norm(ends.mean(0)))
        is_open = not frame.has_cover[frame.row(shot.fields["bot"])]
        return abs(float(np.linalg.norm(ends[1] - ends[0])) - metres) + off_centre / 2 + 99 * is_open

    shot = min((shot for shot in events(viewer, "shot") if shot.fields["victim"]), key=badness)
    viewer.session.seek(shot.tick + 1)
    viewer.session.select(shot.fields["bot"])
    return np.array(shot.fields["from"]), np.array(shot.fields["to"])


def look_along(viewer: Viewer, start: Floats, end: Floats, distance: float, pitch: float) -> None:
    camera = viewer.session.camera
    camera.target, camera.distance = as_vec3(start + (end - start) * 0.33), distance
    camera.yaw, camera.pitch = yaw_towards(as_vec3(start), as_vec3(end)) + 25, pitch
    camera.pan(-55, -20)


@picture
def hero() -> Pixels:
    with opened("courtyard", 55, WHOLE, panels=True) as viewer:
        look_along(viewer, *show_a_duel(viewer, 16), distance=25, pitch=-34)
        viewer.session.overlays |= {"names"}
        return viewer.pixels()


@picture
def query() -> Pixels:
    with opened("courtyard", 28, WHOLE, panels=True, seed=2) as viewer:
        look_along(viewer, *show_a_duel(viewer, 18), distance=36, pitch=-55)
        viewer.session.overlays = {"query"}
        assert viewer.panels
        for tab in ("Scene", "Query"):
            viewer.panels.raised_tab = tab
            pixels = viewer.pixels()
        return pixels


@picture
def policy() -> Pixels:
    with opened("courtyard", 28, WHOLE, panels=True, red={"brain": "learned"}) as viewer:
        hits = (shot for shot in events(viewer, "shot") if shot.fields["victim"])
        shot = next(shot for shot in hits if shot.fields["bot"] == viewer.session.timeline.match.bots[0].id)
        viewer.session.seek(shot.tick + 1)
        viewer.session.select(shot.fields["bot"])
        look_along(viewer, np.array(shot.fields["from"]), np.array(shot.fields["to"]), distance=30, pitch=-50)
        viewer.session.overlays = {"query"}
        return viewer.pixels()


@picture
def play() -> Pixels:
    with opened("courtyard", 55, (960, 540), seed=3) as viewer:
        show_a_duel(viewer, 9)
        viewer.session.take_over()
        return viewer.pixels()


@picture
def mission() -> Pixels:
    folder = Path(__file__).parents[2] / "tools/starter/mission"
    settings = Settings().with_file(folder / "settings.toml").changes()
    with opened(str(folder / "relay.glb"), 60, (960, 540), **settings) as viewer:
        timeline = viewer.session.timeline
        player = timeline.frame().objective["mission"]["player"]
        ambush = next(each for each in events(viewer, "triggered") if each.fields["node"].endswith("Ambush"))
        hits = (each for each in events(viewer, "hurt") if each.fields["attacker"] == player)
        viewer.session.seek(next(hit.tick for hit in hits if hit.tick > ambush.tick))
        viewer.session.play("red")
        return viewer.pixels()


@picture
def explore() -> Pixels:
    with opened("building", 0, HALF) as viewer:
        session = viewer.session
        session.camera.zoom(0.72)
        session.viewpoint.is_cutting, session.viewpoint.cut_height = True, 2.6
        session.overlays = {"navmesh"}
        navmesh = viewer.pixels()
        session.overlays = {"regions"}
        regions = viewer.pixels()
    with opened("courtyard", 0, HALF) as viewer:
        session = viewer.session
        session.camera.zoom(0.55, (0, -2, 0))
        session.threat = session.level.navmesh.nearest((5, 1, 0), 5)
        threat = viewer.pixels()
        session.threat, session.hover = None, "visible"
        place = session.level.navmesh.nearest((-5, -6, 0), 5) or (0, 0, 0)
        viewer.handling.spot_under_mouse = lambda: Spot(place, 0)  # type: ignore[method-assign]
        viewer.devices.pointer = as_vec3((*session.camera.project(np.array([place]))[0], 0))[:2]
        hover = viewer.pixels()
    return np.vstack([np.hstack([navmesh, regions]), np.hstack([threat, hover])])


@picture
def tactics() -> Pixels:
    size = (640, 600)
    with opened("courtyard", 30, size, **{"mode": "assault", "red.bots": 4, "blue.bots": 1}) as viewer:  # type: ignore[arg-type]
        session = viewer.session
        session.seek(events(viewer, "flank_assigned")[0].tick + 45)
        session.use_camera("top")
        session.overlays = {"ring", "routes", "roles"}
        session.viewpoint.frame_level()
        flank = viewer.pixels()
    with opened("three-lanes", 4, size, mode="retake") as viewer:
        viewer.session.use_camera("top")
        viewer.session.overlays = {"orders", "holds", "possible"}
        viewer.session.viewpoint.frame_level()
        return np.hstack([flank, viewer.pixels()])


@picture
def foundry() -> Pixels:
    with opened("foundry", 0, (800, 600)) as viewer:
        camera = viewer.session.camera
        camera.target, camera.distance, camera.yaw, camera.pitch = (0, -3, 0), 138, 8, -58
        return viewer.pixels()


def main(names: list[str]) -> None:
    for name in names or PICTURES:
        image = Image.fromarray(PICTURES[name]())
        small = image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2000, dither=Image.Dither.NONE)
        if name in ("play", "mission"):  # the sky would show bands
            small = image.quantize(palette=small)
        small.save(Path(__file__).with_name(f"{name}.png"), optimize=True)


if __name__ == "__main__":
    main(sys.argv[1:])
