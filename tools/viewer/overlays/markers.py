"""The overlay of a level's markers, in the colours of the match's teams."""

import itertools
from collections.abc import Sequence

import numpy as np

from defilade.engine.arrays import Floats
from defilade.engine.debug_draw import WHITE, YELLOW, Colour
from defilade.engine.importing.model import Marker
from defilade.engine.level import Level
from defilade.engine.vectors import direction, raised, stepped
from defilade.systems.recording.frame import TeamView
from defilade.systems.world.spawn_areas import team_of
from defilade.tools.viewer.palette import lightened
from defilade.tools.viewer.scene.shapes import Shapes, lifted

__all__ = ["NAME", "draw_markers", "legend"]

NAME = "markers"


def legend(sides: Sequence[TeamView]) -> dict[str, Colour]:
    owned = {f"{side.name.title()}'s": lightened(side.colour) for side in sides}
    return owned | {"Site or trigger": YELLOW, "Other": WHITE}


def draw_markers(shapes: Shapes, level: Level, sides: Sequence[TeamView]) -> None:
    colours = {side.name: lightened(side.colour) for side in sides}
    for marker in level.markers:
        team = team_of(marker, list(colours))
        colour = colours.get(team or "", YELLOW if marker.kind in ("site", "trigger") else WHITE)
        shapes.discs(lifted(marker.position, 0.1), 0.25, colour)
        if marker.kind == "spawn":
            shapes.ring(lifted(marker.position, 0.1), 1.0, colour)
            shapes.arrows(
                lifted([[marker.position, stepped(marker.position, marker.yaw, 1.8)]], 0.1), colour, 0.4
            )
        if marker.extent is not None:
            shapes.box(_corners(marker), colour, width=1.5)
        if len(marker.points) > 1:
            shapes.arrows(lifted(list(itertools.pairwise(marker.points)), 0.1), colour, 0.5)
        shapes.label(raised(marker.position, 1.0), f"{marker.kind} {marker.label}".strip(), colour)


def _corners(marker: Marker) -> Floats:
    axes = np.array([direction(marker.yaw - 90, 0), direction(marker.yaw, 0), (0, 0, 1)])
    signs = np.array(list(itertools.product((-1, 1), repeat=3)))
    corners: Floats = (signs * np.array(marker.extent)) @ axes + marker.position
    return corners
