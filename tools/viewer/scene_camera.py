"""The view through a match's current `Camera3D`, between two ticks."""

import math

from panda3d.core import LQuaterniond

from defilade.engine.vectors import between
from defilade.systems.recording.frame import CameraView

__all__ = ["view_between"]

_CUT_METRES, _CUT_DEGREES = 3.0, 45.0  # in a tick; so large a change is a cut, and is not smoothed


def view_between(before: CameraView | None, now: CameraView | None, blend: float) -> CameraView | None:
    if before is None or now is None or before == now or before.entity != now.entity or blend >= 1:
        return now
    start, end = LQuaterniond(), LQuaterniond()
    start.set_hpr(before.angles)
    end.set_hpr(now.angles)
    alike = start.dot(end)
    is_turned = abs(alike) < math.cos(math.radians(_CUT_DEGREES / 2))
    if is_turned or math.dist(before.position, now.position) > _CUT_METRES:
        return now
    turn = LQuaterniond(start * (1 - blend) + end * math.copysign(blend, alike))
    turn.normalize()
    yaw, pitch, roll = turn.get_hpr()
    fov = before.fov + (now.fov - before.fov) * blend
    return CameraView(now.entity, between(before.position, now.position, blend), (yaw, pitch, roll), fov)
