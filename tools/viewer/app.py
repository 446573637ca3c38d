"""The viewer: a window, a session, and the loop between them."""

import gc
import importlib.util
import time
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from defilade.engine.collector import short_pauses
from defilade.engine.errors import InputError
from defilade.systems import Match
from defilade.systems.recording import Timeline
from defilade.tools.viewer.devices import Devices
from defilade.tools.viewer.handling import Handling
from defilade.tools.viewer.hud.canvas import Canvas, Rect
from defilade.tools.viewer.hud.screen import draw_hud
from defilade.tools.viewer.notices import describe
from defilade.tools.viewer.picture import Picture
from defilade.tools.viewer.preferences import Preferences, preferences_path
from defilade.tools.viewer.reloading import Reloader, Sources
from defilade.tools.viewer.session import Session, unused_path
from defilade.tools.viewer.sound.mixer import Mixer
from defilade.tools.viewer.sound.speakers import Speakers
from defilade.tools.viewer.window import Quality, Window, save_picture

if TYPE_CHECKING:
    from defilade.tools.viewer.panels.layout import Panels

__all__ = ["DEFAULT_SIZE", "Viewer"]

DEFAULT_SIZE = (1280, 720)
_LONGEST_FRAME = 0.25  # seconds; after a longer stall, the match does not rush to catch up
_SHORTEST_FRAME = 1 / 120  # seconds, where the display sets no pace
_IDLE_AFTER, _IDLE_REST = 2.0, 0.06  # seconds
_MOVES = ("forward", "back", "left", "right", "up", "down")
_SETTLING_FRAMES = 3  # ImGui sizes its tables from the frame before


class Viewer:
    """Use it in a `with` block. `run` opens the loop; `screenshot` needs no display."""

    def __init__(
        self,
        timeline: Timeline,
        *,
        size: tuple[int, int] = DEFAULT_SIZE,
        visible: bool = True,
        quality: Quality = "auto",
        panels: bool | None = None,
        sound: bool | None = None,
    ) -> None:
        self.window = Window(
            size,
            visible=visible,
            quality=quality,
            title=f"Defilade: {timeline.level.name}",
            sound=visible if sound is None else sound,
        )
        self.session = session = Session(timeline, self.window.size)
        if visible:
            self._load_preferences()
            self.window.set_scale(session.preferences.scale)
            session.camera.size = self.window.size
        self.devices = Devices(self.window)
        self.handling = Handling(session, self.devices, self._save_picture)
        self.canvas = Canvas(self.window.overlay)
        self.panels = self._open_panels() if (visible if panels is None else panels) else None
        self._picture = Picture(self.window, session)
        self._mixer, self._speakers = Mixer(session), Speakers(self.window.base.sfxManagerList[0])
        self._reloader: Reloader | None = None
        self._is_open = True
        self._seconds = 0.0  # that the frame being drawn stands for
        self._last_frame = time.perf_counter()
        self.window.base.userExit = self.stop
        self.window.base.taskMgr.add(self._draw, "draw", sort=20)  # after the input, before the rendering
        session.viewpoint.room = self._free_area
        session.viewpoint.frame_level()

    def __enter__(self) -> "Viewer":
        return self

    def __exit__(self, *_: object) -> None:
        self.window.base.taskMgr.remove("draw")
        if self.panels:
            self.panels.close()
        self._speakers.close()
        self.window.close()

    @property
    def _free_area(self) -> Rect:
        return self.panels.free_area if self.panels else Rect(0, 0, *self.window.size)

    def watch(self, sources: Sources) -> None:
        self._reloader = Reloader(self.session, sources)

    def run(self) -> None:
        """Until the window is closed."""
        while self._is_open:
            running = self._running_match()
            # Seeking and reloading drop whole matches, which only the collector's usual ways free promptly.
            with short_pauses() if running else nullcontext():
                while self._is_open and self._running_match() is running:
                    self.step()
                    if self.panels:
                        self.session.find_problems()  # only now, so that a level does not wait for its checks
                    self._rest()
            if running and running is not self.session.playback.timeline.match:
                del running
                gc.collect()

    def _running_match(self) -> Match | None:
        playback = self.session.playback
        return playback.timeline.match if playback.timeline.is_live and not playback.paused else None

    def stop(self) -> None:
        self._is_open = False

    def step(self, seconds: float | None = None) -> None:
        """One frame, `seconds` after the last; by default, as long as has really passed."""
        now = time.perf_counter()
        seconds = min(now - self._last_frame, _LONGEST_FRAME) if seconds is None else seconds
        self._last_frame, self._seconds = now, seconds
        self.window.set_scale(self.session.preferences.scale)
        self.canvas.set_scale(self.window.scale)
        self.window.base.taskMgr.step()
        monitors = self.session.playback.monitors
        if monitors.simulating:
            monitors.drawing.append((time.perf_counter() - now) * 1000 - monitors.simulating[-1])

    def pixels(self) -> NDArray[np.uint8]:
        """The picture as it stands, in rows of RGB. No time passes."""
        if self.panels:
            self.window.base.win.set_active(False)
            for _ in range(_SETTLING_FRAMES):
                self.step(0.0)
            self.window.base.win.set_active(True)
        self.step(0.0)
        return self.window.pixels()

    def screenshot(self, path: Path) -> None:
        save_picture(self.pixels(), path)

    def _rest(self) -> None:
        """A paused viewer that nobody is using leaves the processor to others."""
        session, now = self.session, time.perf_counter()
        is_moving = session.has_mouse or any(map(session.preferences.keys.is_pressed, _MOVES))
        is_idle = session.playback.paused and not is_moving and now - self.devices.used_at > _IDLE_AFTER
        time.sleep(_IDLE_REST if is_idle else max(self._last_frame + _SHORTEST_FRAME - now, 0))

    def _draw(self, _: object) -> int:
        session, panels, seconds = self.session, self.panels, self._seconds
        over_panel = bool(panels and panels.host.wants_mouse)
        session.notices.age(seconds)
        if self._reloader:
            self._reloader.update(self._last_frame)
        self.handling.update(seconds, over_panel=over_panel, typing=bool(panels and panels.host.wants_keys))
        self._play(seconds)
        session.settle()
        session.viewpoint.update(seconds, session.moment, session.row)
        self.handling.aim_camera()
        session.magnify()
        session.viewpoint.follow_scene(session.moment.camera, is_playing=session.is_playing)
        if self._speakers.work:
            self._speakers.play(self._mixer.voices())
        spot = self.handling.spot_under_mouse() if session.hover and not over_panel else None
        area = session.viewpoint.room = self._free_area
        captions = self._picture.draw(spot.point if spot else None)
        draw_hud(
            self.canvas,
            session,
            captions,
            area,
            self.devices.pointer,
            hints=self.window.visible or bool(panels),
        )
        self.canvas.finish()
        return 1  # Panda3D's "run me again"

    def _play(self, seconds: float) -> None:
        session, playback = self.session, self.session.playback
        try:
            playback.advance(0.0 if session.is_scrubbing else seconds, self.handling.controls)
        except Exception as error:  # a user's behaviour failed; what led up to it is worth looking at
            playback.paused = True
            session.notices.fail(f"The match stopped. {describe(error)}")
        if playback.stopped_by:
            (bot, what), playback.stopped_by = playback.stopped_by, None
            if bot is not None and not session.is_playing:
                session.select(bot)
            session.notices.tell(f"Paused: {session.moment.frame.name(bot) or 'the match'} {what}.")

    def _save_picture(self) -> None:
        with self.session.notices.refusals():
            save_picture(self.window.pixels(), path := unused_path("defilade", ".png"))
            self.session.notices.tell(f"Saved {path.resolve()}")

    def _load_preferences(self) -> None:
        try:
            self.session.preferences = Preferences.load(preferences_path())
        except InputError as error:
            self.session.notices.tell(f"{error} The default keys are in use.")

    def _open_panels(self) -> "Panels | None":
        if self.window.has_shaders and all(map(importlib.util.find_spec, ("imgui_bundle", "p3dimgui"))):
            from defilade.tools.viewer.panels.layout import Panels

            return Panels(self.window, self.session)
        self.session.notices.tell(
            "The panels need OpenGL and panda3d-imgui. The keys work without them: press H."
        )
        return None
