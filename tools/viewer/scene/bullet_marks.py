"""The marks that bullets leave. They are read from the round's recorded shots, so that they rewind."""

import numpy as np

from defilade.engine.physics import Layer, Physics
from defilade.systems.recording import Timeline
from defilade.tools.viewer.scene.meshes import unit
from defilade.tools.viewer.scene.shapes import Shapes, circle

__all__ = ["BulletMarks"]

_SECONDS, _FADING = 30.0, 3.0
_MOST = 200
_SLACK = 0.04  # metres by which a surface may be off a mark; further, it has moved or gone
_STAND_OFF = 0.006  # metres, so that a mark does not flicker in its wall
_RAGGED = np.resize((1.0, 0.72, 0.9, 0.66, 0.95), 10)[:, None] * circle(10)[:, :2]
# Metres of radius, and the colour in the middle and at the rim: soot, chipped surface, hole.
_LAYERS = (
    (0.06, (0.05, 0.05, 0.05, 0.4), (0.05, 0.05, 0.05, 0.0)),
    (0.023, (0.75, 0.73, 0.68, 0.8), (0.75, 0.73, 0.68, 0.25)),
    (0.015, (0.02, 0.02, 0.02, 1.0), (0.07, 0.07, 0.07, 1.0)),
)
_Shot = tuple[float, ...]  # its tick, its start and its end


class BulletMarks:
    def __init__(self) -> None:
        self._recording: object = None
        self._ticks: dict[int, list[_Shot] | None] = {}  # None where a round starts

    def draw(self, shapes: Shapes, timeline: Timeline, physics: Physics) -> None:
        shots = np.array(self._shots(timeline)).reshape(-1, 7)
        if not len(shots):
            return
        ends, ahead = shots[:, 4:], unit(shots[:, 4:] - shots[:, 1:4])
        hits = physics.cast(ends - ahead * _SLACK, ends + ahead * _SLACK, Layer.SHOTS)
        kept = hits.part >= 0
        if not kept.any():
            return
        normals, ticks = hits.normal[kept], shots[kept, 0]
        # Each is turned its own way, by numbers that its place gives.
        across = unit(np.cross(normals, np.sin(ends[kept].round(2) * 977 + (1, 2, 3))))
        axes = np.stack([across, np.cross(normals, across)], axis=1)
        outline = np.vstack([(0, 0), _RAGGED, _RAGGED[0]]) @ axes
        left = np.minimum((_SECONDS - (timeline.tick - ticks) / timeline.tick_rate) / _FADING, 1)
        for radius, middle, rim in _LAYERS:
            colours = np.tile([middle, *[rim] * (len(_RAGGED) + 1)], (len(ticks), 1, 1))
            colours[..., 3] *= left[:, None]
            shapes.polygons((ends[kept] + normals * _STAND_OFF)[:, None] + outline * radius, colours)

    def _shots(self, timeline: Timeline) -> list[_Shot]:
        """The newest that hit no body."""
        known = self._ticks if timeline.recording is self._recording else {}
        self._recording, self._ticks = timeline.recording, {}
        shots: list[_Shot] = []
        oldest = max(timeline.tick - round(_SECONDS * timeline.tick_rate), timeline.first_tick)
        for tick in range(timeline.tick, oldest, -1):
            fired = self._ticks[tick] = known[tick] if tick in known else _misses(timeline, tick)
            if fired is None or len(shots) >= _MOST:
                break
            shots += fired
        return shots[:_MOST]


def _misses(timeline: Timeline, tick: int) -> list[_Shot] | None:
    events = timeline.events_between(tick - 1, tick)
    if any(event.name == "round_started" for event in events):
        return None
    shots = (event.fields for event in events if event.name == "shot")
    return [(tick, *shot["from"], *shot["to"]) for shot in shots if shot["victim"] is None]
