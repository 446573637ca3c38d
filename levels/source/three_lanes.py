"""A town for the bomb modes. Red starts in the south; Long, Mid and Market lead to two sites in the north."""

from . import palette, props
from .architecture import LOW, Opening, door, ground, house, patch, pillar, stairs, terrace, wall
from .shape import Place, Shape, around
from .stage import Stage

REGIONS = {
    "Red Base": ((-30, 30), (-32, -23)),
    "Long": ((-30, -22), (-23, 6)),
    "Mid": ((-5, 5), (-23, 13)),
    "Market": ((20, 30), (-23, 6)),
    "West Alley": ((-22, -5), (-10, -6)),
    "East Alley": ((5, 20), (-14, -10)),
    "Short": ((-13, -5), (8, 12)),
    "Arches": ((5, 13), (4, 8)),
    "A Site": ((-30, -13), (6, 24)),
    "B Site": ((13, 30), (4, 24)),
    "Mid Doors": ((-5, 5), (13, 24)),
    "West Lane": ((-22, -8), (24, 32)),
    "Blue Base": ((-8, 8), (24, 32)),
    "East Lane": ((8, 22), (24, 32)),
}


def build() -> None:
    stage = Stage()
    ground(stage, palette.SAND, (-30, 30), (-32, 32))
    for part in (_houses, _bases, _long, _mid, _market, _site_a, _site_b):
        part(stage)
    for name, (x, y) in REGIONS.items():
        stage.volume(f"region_{name}", x, y, (-0.5, 3.5))


def _houses(stage: Stage) -> None:
    terrace(stage, (-30, 30), (-37, -32), (4.4, 5.8, 4.4, 4.6, 5.8))
    terrace(stage, (-22, 22), (32, 37), (5.8, 4.6, 6.2, 4.6), 1)
    terrace(stage, (-35, -30), (-37, 24), (5.8, 4.4, 4.8, 6.0, 4.6), 2)
    terrace(stage, (30, 35), (-37, 24), (6.0, 4.6, 5.8, 4.4, 5.8), 3)
    house(stage, (-35, -22), (24, 37), 6.4, palette.CREAM)
    house(stage, (22, 35), (24, 37), 6.4, palette.OCHRE)
    terrace(stage, (-22, -5), (-23, -10), (4.4, 5.8))
    terrace(stage, (5, 20), (-23, -14), (4.6, 4.2), 2)
    terrace(stage, (-22, -13), (-6, 6), (4.6,), 3)
    terrace(stage, (-13, -5), (-6, 8), (5.8, 4.4), 1)
    terrace(stage, (5, 20), (-10, 4), (5.8, 4.4))
    terrace(stage, (-13, -5), (12, 24), (4.6,))
    terrace(stage, (5, 13), (8, 24), (4.4, 5.8), 2)


def _bases(stage: Stage) -> None:
    for team, colour, side, yaw in (("red", palette.RED, -1, 0), ("blue", palette.BLUE, 1, 180)):
        patch(stage, palette.COBBLES, (-7, 7), around(29 * side, 5))
        for x, y in ((-4, 28.5), (-2, 30), (0, 28.5), (2, 30), (4, 28.5)):
            stage.marker(f"spawn_{team}", (x, y * side, 0.02), yaw)
        for x in (-2, 2):
            props.banner(stage, colour, (x, 31.95 * side, 3.9), yaw + 180)
        props.cypress(stage, (-9, 30.9 * side))
        props.cypress(stage, (9, 30.9 * side))
    wall(stage, (-4.5, -26.2), (4.5, -26.2))
    props.cargo(stage, (-17, -28), 10)
    props.cart(stage, (16, -27.5), 75)
    props.rock(stage, (-27.5, -29.5), (3.6, 3.0, 2.2))
    props.bush(stage, (27.5, -30), 30)
    props.crate(stage, (-13.5, 27), 10)
    props.crate(stage, (13.5, 29), -15)


def _long(stage: Stage) -> None:
    patch(stage, palette.PAVING, (-28.5, -23.5), (-22, 5))
    wall(stage, (-30, -16), (-22, -16), 3.6, [door(5.2, 2.6)])
    wall(stage, (-30, -3), (-27, -3), LOW)
    props.cargo(stage, (-23.1, 1.5))
    props.crate(stage, (-27.6, -10.5), 20)
    props.barrel(stage, (-29.3, 3))
    props.crate(stage, (-14, -9.3))


def _mid(stage: Stage) -> None:
    patch(stage, palette.PAVING, (-3.6, 3.6), (-22, 23))
    props.fountain(stage, (0, -2.5))
    wall(stage, (-5, -17), (0.5, -17), 3.2)
    wall(stage, (1.6, -8.6), (5, -8.6), LOW)
    wall(stage, (-5, 3), (1.8, 3), 3.2)
    props.crate(stage, (-1, 7.6), 15)
    props.cargo(stage, (3.9, 11))
    wall(stage, (-5, 16), (5, 16), 3.8, [door(3.2, 2.6)])
    wall(stage, (0, 21.5), (3, 21.5), LOW)
    props.barrel(stage, (12, -13.3))
    for x in (6, 12):
        wall(stage, (x, 4), (x, 8), 3.6, [Opening(2, 2.8, (0, 2.7))])


def _market(stage: Stage) -> None:
    patch(stage, palette.COBBLES, (21, 29), (-22, 3))
    props.stall(stage, (23.2, -18.5))
    props.stall(stage, (27.2, -11.5))
    props.stall(stage, (23.4, -5))
    props.crate(stage, (28.4, -2.5), 10)
    wall(stage, (20, 3.7), (30, 3.7), 3.6, [door(2.6, 2.2), door(7.6, 2.2)])


def _site_a(stage: Stage) -> None:
    """An open square, with a platform in the far corner."""
    _site(stage, "A", (-22, 15.5))
    deck = Shape().box(palette.SANDSTONE, (-30, -25), (19.5, 24), (0, 0.9))
    stage.put("Walls/Platform", deck.box(palette.PAVING, (-30, -24.95), (19.45, 24), (0.9, 1.0)))
    stairs(stage, (-23.2, 22.5), 90, 3.0, 1.0, 1.8)
    wall(stage, (-30, 19.75), (-26.6, 19.75), LOW, base=1.0)
    props.cargo(stage, (-18, 13.2), 8)
    props.crate(stage, (-25.8, 13), 5)
    props.crate(stage, (-20.4, 19.6), -10)
    wall(stage, (-25, 9.2), (-21.5, 9.2), LOW)
    pillar(stage, (-16, 20), width=1.2)
    props.barrel(stage, (-13.7, 6.8))
    props.cypress(stage, (-29, 9.5))


def _site_b(stage: Stage) -> None:
    """A walled garden."""
    _site(stage, "B", (22, 15.5))
    patch(stage, palette.GRASS, (26, 29.7), (8, 23.7))
    props.rock(stage, (27.6, 20.8), (3.0, 2.4, 2.2), 30)
    props.bush(stage, (28, 14.6), 90)
    props.fence(stage, (27.8, 9), 3.6)
    wall(stage, (17, 10.2), (21, 10.2))
    wall(stage, (17.25, 14), (17.25, 17.5), LOW)
    props.crate(stage, (24, 11.2), 20)
    props.cargo(stage, (21.4, 20.6), -8)
    props.barrel(stage, (13.7, 20))


def _site(stage: Stage, letter: str, at: Place) -> None:
    patch(stage, palette.FLOOR_TILES, around(at[0], 6), around(at[1], 6))
    props.site_letter(stage, letter, at)
    stage.marker(f"site_{letter}", (*at, 0.04))
