"""Things to hide behind, each with the custom properties that say what it does to sight and shots."""

from . import palette
from .architecture import LOW
from .palette import Paint
from .shape import Place, Point, Shape, around, grown, rectangle
from .stage import Stage

LETTERS = {
    "A": (" ### ", "#   #", "#####", "#   #", "#   #"),
    "B": ("#### ", "#   #", "#### ", "#   #", "#### "),
}


def _seed(at: Place | Point) -> int:
    return round(at[0] * 131 + at[1] * 17)


def _crate_shape(size: float) -> Shape:
    batten, edge = 0.14, size / 2 - 0.07
    shape = Shape().block(palette.WOOD, size - 0.05, size - 0.05, (0, size - 0.02))
    side = Shape().block(palette.TIMBER, batten, batten, (0, size), (edge, edge))
    for z in ((0, batten), (size - batten, size)):
        side.block(palette.TIMBER, size - 2 * batten, batten, z, (0, edge))
    for yaw in (0, 90, 180, 270):
        shape.add(side, yaw=yaw)
    return shape


def crate(stage: Stage, at: Place | Point, yaw: float = 0) -> None:
    stage.put("Props/Crate", _crate_shape(LOW), at, yaw, destructible=True, health=300)


def cargo(stage: Stage, at: Place | Point, yaw: float = 0) -> None:
    """One large case, as high cover that lasts."""
    stage.put("Props/Cargo", _crate_shape(2.0), at, yaw)


def barrel(stage: Stage, at: Place | Point) -> None:
    shape = Shape().turned(palette.HAZARD, ((0.42, 0), (0.42, LOW - 0.03)))
    for z in (0, 0.4, 0.8):
        shape.turned(palette.IRON, ((0.44, z), (0.44, z + 0.05)))
    shape.turned(palette.YELLOW, ((0.43, 0.54), (0.43, 0.71)))
    stage.put("Props/Barrel", shape, at, explosive=True, health=60)


def rock(stage: Stage, at: Place, size: Point, yaw: float = 0) -> None:
    stage.put("Props/Rock", Shape().lump(palette.ROCK, size, _seed(at), sides=8), at, yaw)


def bush(stage: Stage, at: Place, yaw: float = 0) -> None:
    shape = Shape().lump(palette.LEAVES, (2.0, 1.6, 1.45), _seed(at))
    shape.add(Shape().lump(palette.LEAVES, (1.4, 1.3, 1.15), _seed(at) + 1), (0.75, 0.1, 0))
    stage.put("Props/Bush", shape, at, yaw, concealment=1.0, protection=0.0)


def cypress(stage: Stage, at: Place, height: float = 6.0) -> None:
    shape = Shape().turned(palette.PLINTH, ((0.95, 0), (0.9, 0.55)), sides=8)
    outline = ((0.8, 0.55), (0.85, 0.3 * height), (0.68, 0.6 * height), (0.04, height))
    stage.put("Props/Cypress", shape.turned(palette.CYPRESS, outline, sides=7), at)


def fence(stage: Stage, at: Place, length: float, yaw: float = 0) -> None:
    """The boards overlap, so that the gaps come from the markup and are the same for every ray."""
    shape = Shape()
    count = round(length / 0.25)
    for i in range(count):
        x = (i + 0.5) * length / count - length / 2
        shape.block(palette.BOARDS, 0.27, 0.03, (0, 1.36 - 0.1 * (i % 2)), (x, 0.03 * (i % 2)))
    for z in (0.3, 0.95):
        shape.block(palette.BOARDS, length, 0.06, (z, z + 0.1), (0, 0.075))
    for x in (-length / 2, 0, length / 2):
        shape.block(palette.BOARDS, 0.16, 0.24, (0, 1.48), (x, 0.04))
    stage.put("Props/Fence", shape, at, yaw, concealment=0.5, protection=0.5)


def cart(stage: Stage, at: Place, yaw: float = 0) -> None:
    shape = Shape().block(palette.TIMBER, 2.6, 0.9, (0.08, 0.5)).block(palette.WOOD, 2.7, 0.96, (0.5, 1.2))
    shape.block(palette.TIMBER, 2.74, 1.0, (1.2, 1.28))
    shape.add(Shape().lump(palette.CANVAS, (2.4, 0.8, 0.2), 1), (0, 0, 1.28))
    wheel = Shape().turned(palette.IRON, ((0.48, -0.05), (0.48, 0.05)))
    wheel.turned(palette.WOOD, ((0.4, -0.06), (0.4, 0.06))).turned(palette.IRON, ((0.1, -0.1), (0.1, 0.1)), 6)
    for x in (-0.8, 0.8):
        for y in (-0.55, 0.55):
            shape.add(wheel, (x, y, 0.47), tilt=90)
    stage.put("Props/Cart", shape, at, yaw, movable=True)


def fountain(stage: Stage, at: Place) -> None:
    shape = Shape().turned(palette.SANDSTONE, ((2.3, 0), (2.3, LOW - 0.15)), 8)
    shape.turned(palette.TRIM, ((2.38, LOW - 0.15), (2.38, LOW)), 8)
    shape.turned(palette.WATER, ((2.0, LOW), (2.0, LOW + 0.02)), 8)
    column = ((1.45, LOW), (1.3, 1.7), (0.95, 1.9), (0.8, 3.0), (1.35, 3.4), (1.35, 3.55))
    shape.turned(palette.TRIM, column, 8).turned(palette.WATER, ((1.15, 3.55), (1.15, 3.57)), 8)
    stage.put("Props/Fountain", shape.turned(palette.TRIM, ((0.4, 3.55), (0.25, 4.6), (0.02, 5.0)), 8), at)


def stall(stage: Stage, at: Place, yaw: float = 0) -> None:
    shape = Shape().block(palette.WOOD, 3.0, 1.0, (0, LOW - 0.08))
    shape.block(palette.TIMBER, 3.0, 1.0, (LOW - 0.08, LOW))
    for x in (-1.42, 1.42):
        shape.block(palette.TIMBER, 0.12, 0.12, (LOW, 2.8), (x, 0))
    awning = [rectangle(around(0, 3.4), around(0, depth), z) for depth, z in ((1.9, 2.75), (0.05, 3.8))]
    stage.put("Props/Stall", shape.loft(palette.CANVAS, awning), at, yaw)


def container(
    stage: Stage, at: Place | Point, yaw: float = 0, length: float = 6.0, paint: Paint = palette.CONTAINER
) -> None:
    x, y, height = around(0, length), around(0, 2.4), 2.9
    shape = Shape().box(paint, grown(x, -0.04), grown(y, -0.04), (0, height - 0.03))
    for corner_x, corner_y, _ in rectangle(grown(x, -0.1), grown(y, -0.1), 0):
        shape.block(palette.IRON, 0.2, 0.2, (0, height), (corner_x, corner_y))
    stage.put("Props/Container", shape, at, yaw)


def barrier(stage: Stage, at: Place | Point, yaw: float = 0) -> None:
    x = around(0, 3.2)
    profile = ((0.7, 0.0), (0.45, 0.45), (0.4, LOW - 0.2))
    shape = Shape().loft(palette.CONCRETE, [rectangle(x, around(0, depth), z) for depth, z in profile])
    stage.put("Props/Barrier", shape.block(palette.YELLOW, 3.2, 0.4, (LOW - 0.2, LOW)), at, yaw)


def banner(stage: Stage, paint: Paint, top: Point, yaw: float = 0) -> None:
    """Cloth that hangs on a wall facing -Y."""
    outline = ((-0.55, 0.0), (-0.55, -1.5), (0.0, -1.9), (0.55, -1.5), (0.55, 0.0))
    shape = Shape().face(paint, [(x, -0.09, z) for x, z in outline])
    stage.put("Props/Banner", shape.block(palette.TIMBER, 1.4, 0.12, (0, 0.08), (0, -0.06)), top, yaw)


def site_letter(stage: Stage, letter: str, at: Place) -> None:
    sign = Shape()
    for row, line in enumerate(LETTERS[letter]):
        for column in (i for i, mark in enumerate(line) if mark == "#"):
            sign.block(palette.TRIM, 0.45, 0.45, (0.02, 0.035), ((column - 2) * 0.45, (2 - row) * 0.45))
    stage.put(f"Ground/Letter {letter}", sign, at)
