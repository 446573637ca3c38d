"""The view through a telescopic sight."""

import math

from defilade.tools.viewer.hud.canvas import Canvas

__all__ = ["draw_scope"]

_BLACK = (0.0, 0.0, 0.0)
_RADIUS = 0.47  # of the window's shorter side
_POST, _TICK = 0.42, 0.07  # of the radius: where the hairs thicken, and from one tick to the next
_RIM_STEPS, _RIM_STEP = 6, 4  # rings that darken towards the rim, and pixels from one to the next


def draw_scope(canvas: Canvas, size: tuple[int, int]) -> None:
    x, y, radius = size[0] // 2, size[1] // 2, min(size) * _RADIUS
    canvas.ring(x, y, radius, math.hypot(*size), _BLACK)
    for step in range(1, _RIM_STEPS + 1):
        canvas.ring(x, y, radius - step * _RIM_STEP, radius + 1, _BLACK, 0.6 / (step + 1))
    post, ticks = radius * _POST, [round(n * _TICK * radius) for n in range(-5, 6) if n]
    for along, across, length, thickness in (
        (-radius, -0.5, 2 * radius, 1),
        (-radius, -2, radius - post, 4),
        (post, -2, radius - post, 4),
        *((tick, -3, 1, 6) for tick in ticks),
    ):
        canvas.rect(x + along, y + across, length, thickness, _BLACK)
        canvas.rect(x + across, y + along, thickness, length, _BLACK)
    canvas.rect(x - 1, y - 1, 2, 2, (1.0, 0.2, 0.1))
