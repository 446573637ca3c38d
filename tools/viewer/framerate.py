"""What a crowd costs to draw: the frame rate with it paused, against that of the same level empty."""

import statistics
import time
from dataclasses import dataclass

from defilade.engine.level import Level
from defilade.systems import Match
from defilade.systems.recording import Timeline
from defilade.tools.viewer.app import DEFAULT_SIZE, Viewer

__all__ = ["FrameRates", "crowd_frame_rates"]

_TURN = 0.5  # degrees a frame


@dataclass(frozen=True, slots=True)
class FrameRates:
    """Frames a second, with the whole level in view."""

    empty: float
    crowded: float
    orbiting: float  # crowded, with the camera moving, so that every figure is posed again each frame

    @property
    def ratio(self) -> float:
        """The worse of the two, as a share of the empty level's."""
        return min(self.crowded, self.orbiting) / self.empty


def crowd_frame_rates(
    level: Level, bots: int = 1000, *, frames: int = 12, size: tuple[int, int] = DEFAULT_SIZE
) -> FrameRates:
    """Needs no display."""
    empty = Timeline.live(Match(level, {"red.bots": 0, "blue.bots": 0}))
    crowd = Match(level, {"red.bots": bots // 2, "blue.bots": bots - bots // 2, "spawn": "scattered"})
    with Viewer(empty, size=size, visible=False, quality="fast") as viewer:
        viewer.session.playback.paused = True
        bare = _frame_rate(viewer, frames, 0.0)
        viewer.session.replace(Timeline.live(crowd))
        return FrameRates(bare, _frame_rate(viewer, frames, 0.0), _frame_rate(viewer, frames, _TURN))


def _frame_rate(viewer: Viewer, frames: int, turn: float) -> float:
    seconds = []
    for _ in range(frames + 1):
        began = time.perf_counter()
        viewer.session.camera.orbit(turn, 0)
        viewer.step(0.0)
        viewer.window.base.win.get_screenshot()  # waits until the frame is really drawn
        seconds.append(time.perf_counter() - began)
    return 1 / statistics.median(seconds[1:])
