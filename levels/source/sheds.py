"""Factory buildings, which fill whatever ground a level's plan leaves unused."""

import random
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from . import palette
from .architecture import panel
from .palette import Paint
from .shape import Place, Shape, Span, around, grown, rectangle
from .stage import Stage

LONGEST = 19.0  # metres; a longer plot is shared between several sheds
BAY = 4.0  # metres of wall to a window
HEIGHTS = (5.8, 6.3, 6.8)  # metres; out of reach from the top of any prop
EXTRA_HEIGHT = 1.7  # metres more, beside an upper floor
WALLS = (palette.BRICK, palette.BUFF_BRICK, palette.BRICK, palette.CLADDING, palette.CREAM)


class Plot(NamedTuple):
    x: Span
    y: Span

    @property
    def size(self) -> Place:
        return self.x[1] - self.x[0], self.y[1] - self.y[0]

    @property
    def centre(self) -> Place:
        return sum(self.x) / 2, sum(self.y) / 2

    def overlaps(self, other: "Plot", margin: float = 0.0) -> bool:
        return all(a[0] - margin < b[1] and b[0] < a[1] + margin for a, b in zip(self, other, strict=True))


def fill(stage: Stage, whole: Plot, used: Sequence[Plot], upper_floors: Sequence[Plot]) -> None:
    """Build on all of `whole` but the `used` plots, so that those are enclosed."""
    dice = random.Random(1)
    plots = [share for plot in _left_over(whole, used) for share in _shares(plot)]
    for number, plot in enumerate(plots):
        height = dice.choice(HEIGHTS) + EXTRA_HEIGHT * any(plot.overlaps(high, 5) for high in upper_floors)
        neighbours = [other for other in plots if other is not plot]
        shed(stage, plot, height, WALLS[number % len(WALLS)], neighbours)


def _left_over(whole: Plot, used: Sequence[Plot]) -> Iterator[Plot]:
    """Rectangles that cover the unused ground, the broadest first."""
    xs, ys = (sorted({edge for plot in (whole, *used) for edge in plot[axis]}) for axis in (0, 1))
    free = {
        (i, j)
        for (i, x), (j, y) in product(enumerate(pairwise(xs)), enumerate(pairwise(ys)))
        if not any(Plot(x, y).overlaps(plot) for plot in used)
    }
    while free:
        found = {Plot((xs[a], xs[b]), (ys[c], ys[d])): (a, b, c, d) for a, b, c, d in _rectangles(free)}
        best = max(found, key=lambda plot: (min(plot.size), max(plot.size), plot))
        a, b, c, d = found[best]
        free -= set(product(range(a, b), range(c, d)))
        yield best


def _rectangles(free: set[tuple[int, int]]) -> Iterator[tuple[int, int, int, int]]:
    """For each run of free cells in a row, the tallest rectangle on it, as ranges of columns and rows."""
    depth: dict[tuple[int, int], int] = {}
    for i, j in sorted(free, reverse=True):
        depth[i, j] = depth.get((i, j + 1), 0) + 1
    for (i, j), rows in depth.items():
        end, least = i, rows
        while (end, j) in free:
            least, end = min(least, depth[end, j]), end + 1
            yield i, end, j, j + least


def _shares(plot: Plot) -> Iterator[Plot]:
    axis = int(plot.size[1] > plot.size[0])
    count = int(plot.size[axis] // LONGEST) + 1
    for span in pairwise(plot[axis][0] + plot.size[axis] * i / count for i in range(count + 1)):
        yield Plot(plot.x, span) if axis else Plot(span, plot.y)


def shed(
    stage: Stage, plot: Plot, height: float, paint: Paint, neighbours: Sequence[Plot], base: float = 0.0
) -> None:
    """A closed block. It has no windows where one of `neighbours` would hide them."""
    (width, depth), (centre_x, centre_y) = plot.size, plot.centre
    x, y = around(0, width), around(0, depth)
    shape = Shape().box(paint, x, y, (base, height - 0.3))
    shape.box(palette.TRIM, grown(x, 0.1), grown(y, 0.1), (height - 0.3, height))
    for yaw, (out_x, out_y) in ((0, (0, -1)), (90, (1, 0)), (180, (0, 1)), (270, (-1, 0))):
        length, offset = (depth, width / 2) if out_x else (width, depth / 2)
        side, bays = Shape(), int(length / BAY)
        panel(side, palette.PLINTH, around(0, length), (base, base + 0.7), 0.02)
        for bay in range(bays):
            along = (bay + 0.5) * length / bays - length / 2
            spot = Plot(
                around(centre_x + out_x * (offset + 1) - out_y * along, 1.9),
                around(centre_y + out_y * (offset + 1) + out_x * along, 1.9),
            )
            if not any(spot.overlaps(other) for other in neighbours):
                side.add(high_window(), (along, 0, height - 3.3))
        shape.add(Shape().add(side, (0, -offset, 0)), yaw=yaw)
    long, short = max(plot.size), min(plot.size)
    shape.add(_roof(long, short, paint), (0, 0, height), 0 if width >= depth else -90)
    stage.put("Sheds/Shed", shape, plot.centre)


def high_window() -> Shape:
    """Flat on a wall that faces -Y, with its sill at the origin."""
    shape = Shape()
    panel(shape, palette.TRIM, around(0, 1.9), (-0.15, 2.15), 0.02)
    panel(shape, palette.PANES, around(0, 1.6), (0, 2.0), 0.04)
    return shape


def _roof(length: float, width: float, gable: Paint) -> Shape:
    """Saw teeth on a broad shed, a ridge along X on a narrow one, and nothing on a mere wall."""
    shape, (south, north) = Shape(), around(0, width)
    if width >= 9:
        teeth = round(length / 4.5)
        for west, east in pairwise(length * (i / teeth - 0.5) for i in range(teeth + 1)):
            a, b, c, d = rectangle((west, east), (south, north), 0)
            near, far = (east, south, 1.7), (east, north, 1.7)
            shape.face(palette.SHEETING, (a, near, far, d)).face(palette.PANES, (b, c, far, near))
            shape.face(gable, (a, b, near)).face(gable, (c, d, far))
    elif width >= 3:
        a, b, c, d = rectangle(around(0, length), (south, north), 0)
        left, right = (-length / 2, 0, 0.27 * width), (length / 2, 0, 0.27 * width)
        cover = palette.ROOF if gable in (palette.CREAM, palette.BUFF_BRICK) else palette.SHEETING
        shape.face(cover, (a, b, right, left)).face(cover, (c, d, left, right))
        shape.face(gable, (d, a, left)).face(gable, (b, c, right))
    return shape
