"""Galleries, open stairs, bridges and roof trusses."""

import math
from itertools import pairwise

from . import palette
from .shape import Place, Point, Shape, Span, around, heading, rectangle
from .stage import Stage

RAIL = 1.05  # metres, the height of a railing
PLATE = 0.18  # metres, the thickness of a floor or a step
RISER = 0.2  # metres


def deck(stage: Stage, x: Span, y: Span, height: float) -> None:
    shape = Shape().box(palette.STEEL, x, y, (height - PLATE, height - 0.02))
    stage.put("Steelwork/Deck", shape.box(palette.TREAD, x, y, (height - 0.02, height)))


def column(stage: Stage, at: Place, height: float) -> None:
    stage.put("Steelwork/Column", Shape().block(palette.STEEL, 0.3, 0.3, (0, height - PLATE)), at)


def railing(stage: Stage, start: Place, end: Place, base: float, *, plated: bool = False) -> None:
    """A plated one is low cover."""
    length = math.dist(start, end)
    shape = Shape().box(palette.YELLOW, (0, length), around(0, 0.1), (RAIL - 0.07, RAIL))
    if plated:
        shape.box(palette.CLADDING, (0, length), around(0, 0.05), (0, RAIL - 0.07))
    else:
        shape.box(palette.YELLOW, (0, length), around(0, 0.05), (0.48, 0.53))
    bays = math.ceil(length / 2)
    for post in range(bays + 1):
        shape.block(palette.STEEL, 0.08, 0.08, (0, RAIL - 0.07), (length * post / bays, 0))
    yaw = heading(start, end)
    stage.put("Steelwork/Railing", shape, (*start, base), yaw)


def flight(stage: Stage, foot: Point, yaw: float, width: float, rise: float, run: float) -> None:
    """Steps with nothing under them, which climb from `foot` in the direction of `yaw`."""
    count, shape = round(rise / RISER), Shape()
    for step in range(count):
        y, top = (run * step / count, run * (step + 1) / count), rise * (step + 1) / count
        shape.box(palette.TREAD, around(0, width), (y[0] + 0.05, y[1]), (top - PLATE, top))
        shape.box(palette.YELLOW, around(0, width), (y[0], y[0] + 0.05), (top - PLATE, top))
    stage.put("Steelwork/Flight", shape, foot, yaw)


def spiral(stage: Stage, at: Place, radius: float, rise: float, sweep: float) -> None:
    """It starts on the east of its post, and winds counter-clockwise through `sweep` degrees."""
    count, post = round(rise / RISER), 0.35
    turn, riser = math.radians(sweep / count), rise / count
    tip = (radius * math.cos(turn), radius * math.sin(turn))
    outline = ((0, 0), (radius, 0), tip)
    step = Shape().loft(palette.TREAD, [[(x, y, z) for x, y in outline] for z in (riser - PLATE, riser)])
    step.box(palette.YELLOW, (post, radius), (-0.02, 0.03), (riser - 0.06, riser + 0.004))
    step.beam(palette.YELLOW, (radius, 0, RAIL + riser), (*tip, RAIL + 2 * riser), 0.07)
    step.block(palette.STEEL, 0.06, 0.06, (0, RAIL + riser), (radius, 0))
    shape = Shape().turned(palette.STEEL, ((post, 0), (post, rise + 3.4)), 10)
    for number in range(count):
        shape.add(step, (0, 0, number * riser), sweep * number / count)
    stage.put("Steelwork/Spiral stair", shape, at)


def slatted_bridge(stage: Stage, x: Span, y: Span) -> None:
    """It runs along Y, level with the ground, with a hand's breadth between its slats."""
    shape, count = Shape(), round((y[1] - y[0]) / 0.42)
    for near, far in pairwise(y[0] + (y[1] - y[0]) * i / count for i in range(count + 1)):
        shape.box(palette.BOARDS, x, (near + 0.06, far - 0.06), (-0.05, 0))
    for side in (x[0] + 0.1, x[1] - 0.1):
        shape.box(palette.STEEL, around(side, 0.16), y, (-0.25, -0.05))
        railing(stage, (side, y[0]), (side, y[1]), 0)
    stage.put("Steelwork/Slatted bridge", shape)


def plank(stage: Stage, x: float, y: Span) -> None:
    stage.put("Steelwork/Plank", Shape().box(palette.WOOD, around(x, 0.8), y, (0, 0.07)))


def truss(stage: Stage, start: Point, span: float, yaw: float = 0) -> None:
    """The frame of a roof that has lost its sheets. It reaches along X before it is turned."""
    bays, rise = 6, span / 9
    low = [(span * i / bays, 0.0, 0.0) for i in range(bays + 1)]
    high = [(x, y, rise * (1 - abs(2 * x / span - 1))) for x, y, _ in low]
    shape = Shape().beam(palette.STEEL, low[0], low[-1], 0.2)
    for end in (low[0], low[-1]):
        shape.beam(palette.STEEL, end, high[bays // 2], 0.18)
    for a, b in ((2, 1), (2, 3), (4, 3), (4, 5), (2, 2), (4, 4)):
        shape.beam(palette.STEEL, low[a], high[b], 0.1)
    stage.put("Steelwork/Truss", shape, start, yaw)


def pipes(stage: Stage, start: Place, end: Place, height: float) -> None:
    """Two pipes that cross a lane overhead."""
    shape = Shape().beam(palette.RUST, (*start, height), (*end, height), 0.5, 8)
    stage.put(
        "Steelwork/Pipes", shape.beam(palette.DUCT, (*start, height + 0.55), (*end, height + 0.55), 0.3, 8)
    )


def track(stage: Stage, start: Place, length: float, yaw: float = 0) -> None:
    """Rails sunk in the ground, along Y before they are turned."""
    shape = Shape()
    for sleeper in range(int(length / 0.9)):
        shape.face(palette.TIMBER, rectangle(around(0, 2.2), around(0.45 + sleeper * 0.9, 0.26), 0.012))
    for x in (-0.72, 0.72):
        shape.box(palette.IRON, around(x, 0.09), (0, length), (0, 0.04))
    stage.put("Ground/Track", shape, start, yaw)
