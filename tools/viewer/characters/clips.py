"""A rig's animations as tables of poses, which many bodies can sample and blend at once.

A pose is a row for each node: its translation, its rotation (x, y, z, w) and its scale.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from defilade.engine.animation import Channel
from defilade.engine.arrays import Floats
from defilade.engine.importing.gltf.rig import Rig
from defilade.tools.viewer.scene.meshes import unit

__all__ = ["Clip", "blend"]

_RATE = 30  # poses a second
_MOST_POSES = 300  # a longer animation is sampled more thinly
_NEAR = 0.15  # radians
_COLUMNS = {"translation": slice(0, 3), "rotation": slice(3, 7), "scale": slice(7, 10)}
_TURN = _COLUMNS["rotation"]


@dataclass(frozen=True, slots=True, eq=False)
class Clip:
    poses: Floats  # evenly spaced, from its start to its end
    seconds: float

    @classmethod
    def of(cls, rig: Rig, channels: Sequence[tuple[int, Channel]], *, in_place: bool) -> "Clip":
        """`in_place` takes out any travel from its start to its end, since the match moves the body."""
        start = min((channel.times[0] for _, channel in channels), default=0.0)
        seconds = max([1 / _RATE, *(channel.times[-1] - start for _, channel in channels)])
        shares = np.linspace(0, 1, min(round(seconds * _RATE), _MOST_POSES) + 1)
        poses, times = np.repeat(rig.rest[None], len(shares), axis=0), (start + shares * seconds).tolist()
        for node, channel in channels:
            poses[:, node, _COLUMNS[channel.target]] = [channel.at(time) for time in times]
        if in_place:
            poses[..., :3] -= shares[:, None, None] * (poses[-1, :, :3] - poses[0, :, :3])
        return cls(poses, seconds)

    def held(self) -> "Clip":
        """Only its most usual pose."""
        pose = self.poses[self._distances(np.median(self.poses, axis=0)).argmin()]
        return Clip(np.stack([pose, pose]), self.seconds)

    def starting_near(self, pose: Floats) -> "Clip":
        """Without any lead-in to that pose, such as raising a weapon."""
        distances = self._distances(pose)
        first = min(int((distances <= distances.min() + _NEAR).argmax()), len(self.poses) // 2 - 1)
        return Clip(self.poses[first:], self.seconds * (1 - first / (len(self.poses) - 1)))

    def at(self, shares: Floats) -> Floats:
        """A pose for each share of its length."""
        places = np.clip(shares, 0, 1) * (len(self.poses) - 1)
        before = np.minimum(places.astype(int), len(self.poses) - 2)
        return blend(self.poses[before], self.poses[before + 1], places - before)

    def _distances(self, pose: Floats) -> Floats:
        """For each of its poses, the radians by which its nodes are turned from that one, at most."""
        alike = np.abs((unit(self.poses[..., _TURN]) * unit(pose[:, _TURN])).sum(axis=2))
        return np.asarray(2 * np.arccos(np.minimum(alike, 1)).max(axis=1))


def blend(start: Floats, end: Floats, shares: Floats) -> Floats:
    """A share of the way for each pose, turning the shorter way round."""
    end = end.copy()
    end[..., _TURN] *= np.where(np.einsum("...i,...i", start[..., _TURN], end[..., _TURN]) < 0, -1, 1)[
        ..., None
    ]
    return np.asarray(start + (end - start) * shares[:, None, None])
