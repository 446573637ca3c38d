"""A walled square, 50 m a side, with every kind of cover. Each team's half is the other's, turned round."""

from . import palette, props
from .architecture import LOW, door, ground, house, patch, pillar, terrace, wall, window
from .palette import Paint
from .shape import Shape
from .stage import Stage

HALF = 25.0  # metres from the fountain to the houses


def build() -> None:
    whole = Stage()
    ground(whole, palette.PAVING, (-HALF, HALF), (-HALF, HALF))
    patch(whole, palette.COBBLES, (-6, 6), (-6, 6))
    props.fountain(whole, (0, 0))
    whole.volume("region_Fountain", (-7, 7), (-9, 9))
    for stage, team, colour, side, flank in (
        (whole, "red", palette.RED, "South", "West"),
        (Stage(turn=180), "blue", palette.BLUE, "North", "East"),
    ):
        _houses(stage)
        _gate(stage, team, colour)
        _ruin(stage)
        _garden(stage)
        _arcade(stage)
        _square(stage)
        stage.volume(f"region_{side} Gate", (-HALF, HALF), (-HALF, -17))
        stage.volume(f"region_{side} Ruin", (-17, -7), (-17, -4))
        stage.volume(f"region_{side} Garden", (7, HALF), (-17, -4))
        stage.volume(f"region_{side} Market", (-7, 7), (-17, -9))
        stage.volume(f"region_{flank} Arcade", (-HALF, -17), (-17, 4))
        stage.volume(f"region_{flank} Yard", (-17, -7), (-4, 4))


def _houses(stage: Stage) -> None:
    terrace(stage, (-HALF, HALF), (-HALF - 5, -HALF), (4.4, 5.8, 4.6, 6.0, 4.4))
    terrace(stage, (-HALF - 5, -HALF), (-HALF, HALF), (4.6, 5.8, 4.4, 5.8), first_paint=1)
    house(stage, (-HALF - 5.5, -HALF + 0.5), (-HALF - 5.5, -HALF + 0.5), 8.0, palette.SANDSTONE)


def _gate(stage: Stage, team: str, colour: Paint) -> None:
    """The spawns, screened from the square, with a way out at each end."""
    patch(stage, palette.COBBLES, (-7, 7), (-24.5, -18.6))
    wall(stage, (-6, -18), (6, -18), 3.1)
    for x in (-6.3, 6.3):
        pillar(stage, (x, -18), 3.6)
        props.cypress(stage, (x * 1.45, -23.9))
    for x in (-3, 3):
        props.banner(stage, colour, (x, -17.75, 2.8), 180)
        props.banner(stage, colour, (x, -18.25, 2.8))
    for x, y in ((-4, -21), (-2, -22.5), (0, -21), (2, -22.5), (4, -21)):
        stage.marker(f"spawn_{team}", (x, y, 0.02))
    wall(stage, (-12.5, -21.5), (-12.5, -18.5), LOW)
    props.cargo(stage, (13, -20.5), 12)
    props.crate(stage, (-19.5, -20.5), 25)
    props.cypress(stage, (23.6, -23.6), 7)


def _ruin(stage: Stage) -> None:
    """A roofless chapel with a way in on every side."""
    patch(stage, palette.FLOOR_TILES, (-16, -8), (-14, -6))
    wall(stage, (-16.25, -14), (-7.75, -14), openings=[door(5.6)])
    wall(stage, (-16, -13.75), (-16, -6.25), 3.3, [door(4.6)])
    wall(stage, (-16.25, -6), (-11.5, -6), openings=[window(2.6)])
    wall(stage, (-8, -13.75), (-8, -11.4))
    wall(stage, (-8, -9), (-8, -5.75), LOW)
    props.crate(stage, (-12.6, -10.2), 15)
    stage.marker("ammo", (-14.6, -12.6, 0.02))


def _garden(stage: Stage) -> None:
    patch(stage, palette.GRASS, (8, 23.5), (-16.5, -5))
    props.rock(stage, (15.5, -10.5), (3.8, 2.8, 2.3), 20)
    props.rock(stage, (10.2, -7), (2.6, 1.7, 1.4), -25)
    props.rock(stage, (21, -14), (2.6, 1.8, 1.4), 10)
    props.bush(stage, (10.6, -14.7), 10)
    props.bush(stage, (21.3, -8.2), 170)
    props.fence(stage, (15.5, -16.5), 4.5)
    props.fence(stage, (16, -5), 4.5, 180)


def _arcade(stage: Stage) -> None:
    """A flank route behind pillars, under a pergola."""
    patch(stage, palette.FLOOR_TILES, (-24.8, -20), (-15.5, 1.5))
    beams = Shape().box(palette.TIMBER, (-20.15, -19.85), (-15.8, 1.8), (3.2, 3.45))
    for y in range(-15, 2, 2):
        beams.box(palette.TIMBER, (-HALF, -19.3), (y - 0.08, y + 0.08), (3.45, 3.65))
    stage.put("Walls/Pergola", beams)
    for y in (-15, -11, -7, -3, 1):
        pillar(stage, (-20, y))
    wall(stage, (-HALF, -3), (-22.7, -3), LOW)
    props.barrel(stage, (-24.3, -11))


def _square(stage: Stage) -> None:
    # These two screen the ways out of the gate, or every fight would start there, at 40 m.
    wall(stage, (-7.75, -11.65), (-3.2, -11.65))
    wall(stage, (3.6, -11.65), (10.2, -11.65))
    wall(stage, (-3, -7.6), (1.5, -7.6), LOW)
    wall(stage, (6, -4.5), (6, -1.5), LOW)
    props.stall(stage, (0.2, -14.4))
    props.crate(stage, (4.8, -7.8), 35)
    props.barrel(stage, (-5.4, -4.6))
    props.cart(stage, (-11, -1.8), 20)
    wall(stage, (-16.5, 1), (-13, 1))
    props.bush(stage, (-16.6, -2.6), 10)
