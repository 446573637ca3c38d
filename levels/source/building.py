"""A two-floor works in a yard: stairs, vents to crouch through, and drops. It is open to the sky."""

from . import palette, props
from .architecture import LOW, VENT, door, ground, patch, pillar, stairs, terrace, vent, wall, window
from .palette import Paint
from .shape import Point, Shape, around
from .stage import Stage

UPSTAIRS = 3.2  # metres, the height of the upper floor
SLAB = (UPSTAIRS - 0.25, UPSTAIRS)
DOWN, UP = (-0.5, 2.6), (2.8, 6.0)  # the heights that regions cover


def build() -> None:
    whole = Stage()
    ground(whole, palette.CONCRETE, (-27, 27), (-18, 18))
    whole.put("Ground/Tiles", Shape().box(palette.FLOOR_TILES, (-14, 14), (-10, 10), (0, 0.02)))
    props.cargo(whole, (0, 0), 45)
    whole.volume("region_Hall", (-6, 6), (-10, 10), DOWN)
    whole.volume("region_Gallery", (-6, 6), (-10, 10), UP)
    for stage, team, colour, side, flank in (
        (whole, "red", palette.RED, "West", "South"),
        (Stage(turn=180), "blue", palette.BLUE, "East", "North"),
    ):
        _yard(stage, team, colour)
        _ground_floor(stage)
        _slab(stage)
        _upper_floor(stage)
        _balcony(stage)
        stage.volume(f"region_{side} Yard", (-27, -14), (-18, 18), DOWN)
        stage.volume(f"region_{flank} Alley", (-14, 14), (-18, -10), DOWN)
        stage.volume(f"region_{flank} Balcony", (-9, -1), (-13, -10), UP)
        stage.volume(f"region_{side} Store", (-14, -6), (-10, 1), DOWN)
        stage.volume(f"region_{side} Stairs", (-14, -6), (1, 10), (DOWN[0], UP[1]))
        stage.volume(f"region_{side} Loft", (-14, -6), (-10, 1), UP)


def _yard(stage: Stage, team: str, colour: Paint) -> None:
    wall(stage, (-27.5, -18.25), (27.5, -18.25), 3.2, paint=palette.BRICK)
    for along in range(-27, 28, 9):
        pillar(stage, (along, -18.3), 3.6, 0.8)
    terrace(stage, (-32, -27), (-18.5, 18.5), (4.6, 6.0, 4.6))
    patch(stage, palette.COBBLES, (-26.6, -22.4), (-5, 5))
    props.container(stage, (-21, 0), 90, length=9)
    for y in (-2.5, 2.5):
        props.banner(stage, colour, (-19.8, y, 2.7), 90)
    for x, y in ((-23.6, -3), (-25.2, -1.5), (-23.6, 0), (-25.2, 1.5), (-23.6, 3)):
        stage.marker(f"spawn_{team}", (x, y, 0.02), -90)
    patch(stage, palette.GRASS, (-26.6, -21), (11, 17.6))
    props.cypress(stage, (-25.4, 16.4))
    props.bush(stage, (-22.8, 13), 60)
    props.barrier(stage, (-19.5, -10), 70)
    props.barrier(stage, (-18, 9), 100)
    props.cargo(stage, (-23.5, -14.5), 15)
    props.crate(stage, (-14.5, -15), 10)
    props.barrier(stage, (-6.5, -16.3), 90)
    props.container(stage, (4.5, -16.7))
    props.barrel(stage, (8.2, -17.3))
    props.cart(stage, (13, -14), 80)


def _ground_floor(stage: Stage) -> None:
    height = UPSTAIRS - 0.01
    wall(stage, (-14, -9.75), (-14, 9.75), height, [door(3.25), vent(8.25)], paint=palette.BRICK)
    south = [door(14.25, 3.0), window(18.2), door(22.6)]
    wall(stage, (-14.25, -10), (14.25, -10), height, south, paint=palette.BRICK)
    wall(stage, (-6, -9.75), (-6, 9.75), SLAB[0], [door(6.5), door(16.5)], paint=palette.CREAM)
    wall(stage, (-13.75, 1), (-6.25, 1), SLAB[0], [door(2.9, 1.8), vent(6.2)], paint=palette.CREAM)
    _duct(stage, (-15.2, -1.5, 0), 90)
    for y in (-4.5, 4.5):
        pillar(stage, (-3.3, y), SLAB[0], 0.8)
    props.crate(stage, (-9.5, -4.2, 0.02), 5)
    props.barrel(stage, (-6.8, -9.2, 0.02))
    props.crate(stage, (-1.6, -6.8, 0.02))
    stage.marker("ammo", (-8, 4.5, 0.02))
    stairs(stage, (-12.7, 2.8), 0, 2.1, UPSTAIRS, 5.2)


def _duct(stage: Stage, at: Point, yaw: float) -> None:
    """A short tunnel that leads to a vent."""
    y = around(0, 1.9)
    shape = Shape().box(palette.DUCT, around(0, 1.8), y, (VENT, VENT + 0.15))
    for x in (-0.85, 0.85):
        shape.box(palette.DUCT, around(x, 0.1), y, (0, VENT))
    stage.put("Walls/Duct", shape, at, yaw)


def _slab(stage: Stage) -> None:
    """The upper floor, in pieces round the stairwell, a hatch and the open middle of the hall."""
    shape = Shape()
    for x, y in (
        ((-14, -11.6), (-10, 2.8)),
        ((-14, -11.6), (8, 10)),
        ((-11.6, -9.4), (-10, -8.6)),
        ((-11.6, -9.4), (-6.4, 10)),
        ((-9.4, -3), (-10, 10)),
        ((-3, 3), (-10, -4.2)),
    ):
        shape.box(palette.BOARDS, x, y, SLAB)
    stage.put("Walls/Upper floor", shape)


def _upper_floor(stage: Stage) -> None:
    loading_door = door(6.5)
    west = [window(2.6), loading_door, window(14.5)]
    wall(stage, (-14, -9.75), (-14, 9.75), openings=west, paint=palette.BRICK, base=UPSTAIRS)
    south = [window(3.5), door(10.25), window(14.25), window(18.2), window(23.5)]
    wall(stage, (-14.25, -10), (14.25, -10), openings=south, paint=palette.BRICK, base=UPSTAIRS)
    wall(stage, (-6, -9.75), (-6, 9.75), openings=[door(3), door(15)], paint=palette.CREAM, base=UPSTAIRS)
    wall(stage, (-13.75, 1), (-6.25, 1), openings=[vent(5)], paint=palette.CREAM, base=UPSTAIRS)
    _duct(stage, (-8.75, -0.2, UPSTAIRS), 0)
    # The gap in the middle of each long parapet is a drop into the hall.
    wall(stage, (-3.25, -4.45), (-3.25, -1.2), LOW, paint=palette.CREAM, base=UPSTAIRS)
    wall(stage, (-3.25, 1.2), (-3.25, 4.45), LOW, paint=palette.CREAM, base=UPSTAIRS)
    wall(stage, (-2.96, -4.45), (2.96, -4.45), LOW, paint=palette.CREAM, base=UPSTAIRS)
    wall(stage, (-11.35, 2.8), (-11.35, 7.6), LOW, paint=palette.CREAM, base=UPSTAIRS)
    props.crate(stage, (-9, -4, UPSTAIRS), 20)
    props.crate(stage, (1.5, -7.2, UPSTAIRS))
    for x in (-10, -2):
        beam = Shape().box(palette.IRON, around(x, 0.2), (-10, 10), (UPSTAIRS + 2.9, UPSTAIRS + 3.15))
        stage.put("Walls/Beam", beam)


def _balcony(stage: Stage) -> None:
    """Outside stairs to the upper floor. The far end is open, as a drop into the alley."""
    stairs(stage, (-13.4, -11.35), -90, 2.2, UPSTAIRS, 5.2)
    deck = Shape().box(palette.BOARDS, (-8.2, -2), (-12.9, -10.25), SLAB)
    stage.put("Walls/Balcony", deck)
    wall(stage, (-8.2, -12.7), (-2, -12.7), LOW, paint=palette.BRICK, base=UPSTAIRS)
    pillar(stage, (-2.4, -12.5), SLAB[0], 0.7)
