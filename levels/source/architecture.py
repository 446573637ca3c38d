"""Ground, walls, stairs and houses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from . import palette
from .palette import Paint
from .shape import Place, Point, Shape, Span, around, grown, heading, rectangle
from .stage import Stage

LOW = 1.25  # metres: hides a crouched body, and a standing one can fire over it
HIGH = 2.9  # metres: out of reach even by a jump from low cover
VENT = 1.4  # metres: passable only in a crouch
DOOR_HEIGHT = 2.35  # metres
THICKNESS = 0.5  # metres, of a wall
COPING = 0.12  # metres, of the stone along a wall's top


@dataclass(frozen=True, slots=True)
class Opening:
    along: float  # metres from the wall's start to the opening's middle
    width: float
    z: Span
    frame: Paint = palette.TRIM


def door(along: float, width: float = 2.0) -> Opening:
    return Opening(along, width, (0, DOOR_HEIGHT))


def window(along: float, width: float = 1.8) -> Opening:
    return Opening(along, width, (LOW, 2.25))


def vent(along: float) -> Opening:
    return Opening(along, 1.6, (0, VENT), palette.YELLOW)


def ground(stage: Stage, paint: Paint, x: Span, y: Span) -> None:
    stage.put("Ground/Terrain", Shape().face(paint, rectangle(x, y, 0)))


def patch(stage: Stage, paint: Paint, x: Span, y: Span) -> None:
    """Another surface laid on the ground, with a kerb."""
    shape = Shape().face(paint, rectangle(x, y, 0.02))
    for edge in x:
        shape.box(palette.TRIM, around(edge, 0.2), grown(y, 0.1), (0, 0.04))
    for edge in y:
        shape.box(palette.TRIM, grown(x, -0.1), around(edge, 0.2), (0, 0.04))
    stage.put(f"Ground/{paint.name}", shape)


def wall(
    stage: Stage,
    start: Place,
    end: Place,
    height: float = HIGH,
    openings: Sequence[Opening] = (),
    *,
    paint: Paint = palette.SANDSTONE,
    base: float = 0.0,
) -> None:
    length, top = math.dist(start, end), height - COPING
    y = around(0, THICKNESS)
    shape = Shape()
    done = 0.0
    for opening in sorted(openings, key=lambda opening: opening.along):
        x = around(opening.along, opening.width)
        shape.box(paint, (done, x[0]), y, (0, top)).box(paint, x, y, (opening.z[1], top))
        if opening.z[0] > 0:
            shape.box(paint, x, y, (0, opening.z[0] - 0.02))
        _frame(shape, opening)
        done = x[1]
    shape.box(paint, (done, length), y, (0, top))
    yaw = heading(start, end)
    shape.box(palette.TRIM, grown((0, length), 0.04), grown(y, 0.04), (top, height))
    stage.put("Walls/Low wall" if height <= LOW else "Walls/Wall", shape, (*start, base), yaw)


def _frame(shape: Shape, opening: Opening) -> None:
    x, y, (low, high) = around(opening.along, opening.width), around(0, THICKNESS + 0.1), opening.z
    shape.box(opening.frame, grown(x, 0.2), y, (high - 0.01, high + 0.2))
    for jamb in ((x[0] - 0.2, x[0] + 0.01), (x[1] - 0.01, x[1] + 0.2)):
        shape.box(opening.frame, jamb, y, (low, high - 0.01))
    if low > 0:
        shape.box(opening.frame, grown(x, 0.2), y, (low - 0.12, low))


def pillar(stage: Stage, at: Place | Point, height: float = 3.2, width: float = 1.0) -> None:
    shape = Shape().block(palette.SANDSTONE, width, width, (0.3, height - 0.2))
    shape.block(palette.PLINTH, width + 0.1, width + 0.1, (0, 0.3))
    stage.put(
        "Walls/Pillar", shape.block(palette.TRIM, width + 0.16, width + 0.16, (height - 0.2, height)), at
    )


def stairs(stage: Stage, foot: Place | Point, yaw: float, width: float, rise: float, run: float) -> None:
    """A solid flight that climbs from `foot` in the direction of `yaw`."""
    count = round(rise / 0.2)
    shape = Shape()
    for step in range(count):
        y, top = (run * step / count, run * (step + 1) / count), rise * (step + 1) / count
        shape.box(palette.PLINTH, around(0, width), y, (0, top - 0.05))
        shape.box(palette.TRIM, around(0, width), y, (top - 0.05, top))
    stage.put("Walls/Stairs", shape, foot, yaw)


def house(stage: Stage, x: Span, y: Span, height: float, paint: Paint) -> None:
    """A closed block with a hipped roof."""
    width, depth = x[1] - x[0], y[1] - y[0]
    own_x, own_y = around(0, width), around(0, depth)
    shape = Shape().box(paint, own_x, own_y, (0, height))
    shape.box(palette.PLINTH, grown(own_x, 0.04), grown(own_y, 0.04), (0, 0.6))
    shape.box(palette.TRIM, grown(own_x, 0.12), grown(own_y, 0.12), (height - 0.25, height + 0.01))
    inset = min(width, depth) / 2 - 0.1
    eaves = rectangle(grown(own_x, 0.35), grown(own_y, 0.35), height + 0.01)
    ridge = rectangle(grown(own_x, -inset), grown(own_y, -inset), height + min(0.5 * inset + 0.2, 2.2))
    shape.loft(palette.ROOF, [eaves, ridge])
    for yaw, length, offset in (
        (0, width, depth),
        (90, depth, width),
        (180, width, depth),
        (270, depth, width),
    ):
        shape.add(Shape().add(_facade(length, height), (0, -offset / 2, 0)), yaw=yaw)
    stage.put("Houses/House", shape, (sum(x) / 2, sum(y) / 2))


def _facade(length: float, height: float) -> Shape:
    """Shuttered windows and a door, flat on a wall that faces -Y."""
    shape = Shape()
    bays = int(length / 3.4)
    for bay in range(bays):
        x = (bay + 0.5) * length / bays - length / 2
        for sill in (1.4, 3.9) if height >= 5.6 else (1.7,):
            if sill < 2 and bays >= 3 and bay == bays // 2:
                panel(shape, palette.TRIM, around(x, 1.6), (0, 2.5), 0.05)
                panel(shape, palette.SHUTTER, around(x, 1.25), (0, 2.32), 0.07)
                continue
            panel(shape, palette.SHUTTER, around(x, 1.8), (sill + 0.06, sill + 1.19), 0.02)
            panel(shape, palette.TRIM, around(x, 0.95), (sill - 0.06, sill + 1.3), 0.04)
            panel(shape, palette.GLASS, around(x, 0.72), (sill + 0.06, sill + 1.19), 0.06)
    return shape


def panel(shape: Shape, paint: Paint, x: Span, z: Span, proud: float) -> None:
    """Lay a rectangle on a wall that faces -Y."""
    shape.face(
        paint, ((x[0], -proud, z[0]), (x[1], -proud, z[0]), (x[1], -proud, z[1]), (x[0], -proud, z[1]))
    )


def terrace(stage: Stage, x: Span, y: Span, heights: Sequence[float], first_paint: int = 0) -> None:
    """A row of houses that fills a rectangle, divided along its longer side."""
    paints = (palette.CREAM, palette.OCHRE, palette.SANDSTONE, palette.ROSE)
    along_x = x[1] - x[0] >= y[1] - y[0]
    low, high = x if along_x else y
    share = (high - low) / len(heights)
    for i, height in enumerate(heights):
        plot = (low + i * share, low + (i + 1) * share)
        house(stage, plot if along_x else x, y if along_x else plot, height, paints[(i + first_paint) % 4])
