"""Keyed motion of nodes, as a glTF file holds it, and the component that plays it."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from defilade.engine.parsing import finite
from defilade.engine.plain_data import saved_as
from defilade.engine.transform import Transform, angles_of

_PARALLEL = 0.9995  # the cosine above which two rotations are blended straight


class Channel(NamedTuple):
    """The keys of one node's position, rotation or scale in one animation; Z up, within its parent."""

    animation: str
    target: Literal["translation", "rotation", "scale"]
    interpolation: str  # "LINEAR", "STEP" or "CUBICSPLINE"
    times: Sequence[float]  # seconds, never falling
    keys: Sequence[
        Sequence[float]
    ]  # a rotation is (x, y, z, w); a spline has a tangent to either side of each

    def apply(self, transform: Transform, time: float) -> None:
        value = self.at(time)
        if self.target == "rotation":
            transform.yaw, transform.pitch, transform.roll = angles_of(_turn_of(*value))
        else:
            setattr(transform, "position" if self.target == "translation" else "scale", value)

    def at(self, time: float) -> Sequence[float]:
        times, spline = self.times, self.interpolation == "CUBICSPLINE"
        after = bisect.bisect_right(times, time)
        if not 0 < after < len(times) or self.interpolation == "STEP":
            return self.keys[3 * max(after - 1, 0) + 1 if spline else max(after - 1, 0)]
        span = times[after] - times[after - 1]
        t = (time - times[after - 1]) / span
        weights: tuple[float, ...]
        if spline:  # the first key, its way out, the second's way in, and the second
            keys, ease = self.keys[3 * after - 2 : 3 * after + 2], t * t * (3 - 2 * t)
            weights = 1 - ease, span * t * (1 - t) ** 2, span * t * t * (t - 1), ease
        else:
            keys = self.keys[after - 1 : after + 1]
            weights = _slerp_weights(keys[0], keys[1], t) if self.target == "rotation" else (1 - t, t)
        return [sum(w * x for w, x in zip(weights, axis, strict=True)) for axis in zip(*keys, strict=True)]


@saved_as("AnimationPlayer")
@dataclass(slots=True)
class AnimationPlayer:
    """Plays a file's animations on its node and those below; if none of them has any, on its parent's."""

    current_animation: str = ""  # empty for all of them at once
    playing: bool = False
    loop: bool = False
    speed_scale: float = 1.0  # below 0 to run backwards
    position: float = 0.0  # seconds into the animation
    autoplay: str = ""  # the name of one to start with; cleared once acted on
    backwards: bool = False
    from_end: bool = False  # it is to start at the end, whose time is not known until it runs
    sought: bool = False  # `position` is to be shown even if it is not playing

    def play(self, name: str = "", *, loop: bool | None = None) -> None:
        """Start an animation, or with no name the current one. One that was paused carries on."""
        self._start(name, loop, backwards=False)

    def play_backwards(self, name: str = "", *, loop: bool | None = None) -> None:
        self._start(name, loop, backwards=True)

    def pause(self) -> None:
        self.playing = False

    def stop(self) -> None:
        """Go back to the start, and stay there."""
        self.pause()
        self.seek(0.0)

    def seek(self, seconds: float) -> None:
        self.position, self.from_end, self.sought = finite(seconds, "AnimationPlayer.seek"), False, True

    def is_playing(self) -> bool:
        return self.playing

    def _start(self, name: str, loop: bool | None, backwards: bool) -> None:
        if name and name != self.current_animation:
            self.current_animation, self.position, self.from_end = name, 0.0, False
        if self.from_end and not backwards:
            self.position = 0.0
        self.from_end = backwards and (self.from_end or self.position == 0)
        self.playing, self.backwards, self.loop = True, backwards, self.loop if loop is None else loop


def _slerp_weights(start: Sequence[float], end: Sequence[float], share: float) -> tuple[float, float]:
    cosine = sum(a * b for a, b in zip(start, end, strict=True))
    sign = math.copysign(1, cosine)  # the shorter way round
    if abs(cosine) > _PARALLEL:
        return 1 - share, share * sign
    angle = math.acos(abs(cosine))
    return math.sin((1 - share) * angle), math.sin(share * angle) * sign


def _turn_of(x: float, y: float, z: float, w: float) -> list[list[float]]:
    """The matrix of a quaternion of any length."""
    s = 2 / (x * x + y * y + z * z + w * w or 1.0)
    return [
        [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)],
        [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)],
        [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)],
    ]
