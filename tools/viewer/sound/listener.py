"""What is heard of each cue, by the rule that bots hear by."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.vectors import as_vec3
from defilade.systems.perception.hearing import through_walls
from defilade.systems.settings.tuning import SenseSettings
from defilade.systems.world.line_of_sight import LineOfSight
from defilade.tools.viewer.camera import Camera
from defilade.tools.viewer.moment import Moment
from defilade.tools.viewer.sound.cues import Cue

__all__ = ["Listener"]

_FAINTEST = 0.07  # the gain at the end of a sound's reach
_FALL = 0.7  # the power of the distance, as a share of the reach, with which decibels are lost
_LOOP_FADE = 0.15  # of a loop's reach, over which it fades to nothing
_OWN = 0.55  # the gain of the listener's own sounds
_OVERVIEW = 40.0  # metres of an overview's distance that double the reach of sounds, and halve their gain


@dataclass(frozen=True, slots=True)
class Listener:
    ears: Vec3
    axes: Floats  # to the right, ahead and up
    body: int | None = None
    overview: float = 0.0  # metres from which the ears are looked down on; no wall then muffles

    @classmethod
    def of(cls, camera: Camera, moment: Moment, row: int | None) -> "Listener":
        """In or behind a body, its ears. An overview listens where it looks."""
        if camera.mode in ("eyes", "follow") and row is not None:
            return cls(as_vec3(moment.eyes[row]), camera.axes, moment.frame.roster.ids[row])
        if camera.mode in ("orbit", "top"):
            return cls(camera.target, camera.axes, overview=camera.distance)
        return cls(camera.eye, camera.axes)

    def hear(self, cues: Sequence[Cue], sight: LineOfSight, senses: SenseSettings) -> tuple[Floats, Flags]:
        """Each one's gain, which is 0 out of earshot, and whether it comes through a wall."""
        places, widened = np.array([cue.place for cue in cues]), 1 + self.overview / _OVERVIEW
        reach, size, volume = np.array([(cue.reach, cue.size, cue.volume) for cue in cues]).T
        by_body, loop = np.array([(cue.maker is not None, cue.loop) for cue in cues]).T
        offsets, reach = places - self.ears, np.maximum(reach * widened, 1e-9)
        metres = np.linalg.norm(offsets, axis=1)
        # As for bots, the height of a body does not count towards its distance.
        faintness = np.where(by_body, np.hypot(*offsets.T[:2]), metres) / reach
        heard, muffled = faintness < 1, np.zeros(len(cues), np.bool_)
        if not self.overview and len(near := heard.nonzero()[0]):
            sources = (
                places[near]
                - offsets[near] * (size[near] / np.maximum(metres[near], size[near] + 1e-9))[:, None]
            )
            heard[near], muffled[near] = through_walls(sight, senses, self.ears, sources, faintness[near])
        spent = np.minimum(metres / reach / np.where(muffled, max(senses.muffling, 1e-9), 1), 1)
        fade = np.where(loop, np.minimum((1 - spent) / _LOOP_FADE, 1), 1)
        gains = heard * _FAINTEST ** (spent**_FALL) * fade / widened
        own = np.array([self.is_maker(cue) for cue in cues])
        return np.where(own, _OWN, gains) * volume, muffled & ~own

    def is_maker(self, cue: Cue) -> bool:
        return cue.maker is not None and cue.maker == self.body

    def bearing(self, cue: Cue) -> Vec3:
        """Metres to the right, ahead and up."""
        if self.is_maker(cue):
            return 0.0, 1.0, 0.0
        right, ahead, up = self.axes @ np.subtract(cue.place, self.ears)
        return float(right), float(ahead + self.overview / 2), float(up)
