"""Questions put to the map with the mouse: about the cell under it, and about a threat dropped on it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from defilade.engine.arrays import Vec3
from defilade.engine.debug_draw import BLUE, ORANGE, SKY, VERMILION, WHITE, YELLOW, Colour
from defilade.engine.level import Level
from defilade.engine.physics import Layer
from defilade.engine.vectors import as_vec3, raised
from defilade.engine.wording import counted
from defilade.tools.viewer.overlays.ground import cell_tiles
from defilade.tools.viewer.overlays.of_level import draw_spots
from defilade.tools.viewer.palette import ramp
from defilade.tools.viewer.scene.shapes import Shapes, lifted

__all__ = ["HOVERS", "THREAT_LEGEND", "Hover", "cell_under", "draw_hover", "draw_threat"]

_FARTHEST_WALK = 60.0  # metres coloured in
_THREAT_RANGE = 100.0  # metres within which spots are judged
_STOPPED = 0.05  # a share of sight or damage that is as good as none


@dataclass(frozen=True, slots=True)
class Hover:
    title: str
    legend: Mapping[str, Colour]


HOVERS = {
    "cell": Hover("Cell and region", {"This cell": WHITE, "Its neighbours": ORANGE, "Its region": SKY}),
    "visible": Hover(
        "What it sees", {"In full view": YELLOW, "Partly seen": ORANGE, "Only if standing": SKY}
    ),
    "danger": Hover("Danger cells", {"An enemy can appear here": VERMILION, "Visible": SKY}),
    "distance": Hover(
        "Walking distance",
        {
            f"{share * _FARTHEST_WALK:.0f} m": as_vec3(ramp(np.array(share)))
            for share in (0, 0.25, 0.5, 0.75, 1)
        },
    ),
}
THREAT_LEGEND = {"Holds": BLUE, "Hides, but shots pass": YELLOW, "Exposed": VERMILION}


def cell_under(level: Level, point: Vec3) -> int | None:
    ground = level.navmesh.nearest(point, 0.6, 0.6)
    return None if ground is None else level.tactical.cell_at(ground)


def draw_hover(shapes: Shapes, level: Level, cell: int, kind: str) -> list[str]:
    """Returns the lines of a tooltip."""
    tactical, tiles = level.tactical, cell_tiles(level)
    region = tactical.regions[tactical.region_of[cell]]
    lines = [f"{region.name}: cell {cell}", "{:.1f}, {:.1f}, {:.1f}".format(*tactical.positions[cell])]
    if kind == "cell":
        neighbours = tactical.neighbours(cell)
        shapes.polygons(tiles[np.setdiff1d(region.cells, neighbours)], SKY, 0.45)
        shapes.polygons(tiles[neighbours], ORANGE, 0.85)
        lines.append(
            f"{counted(len(neighbours), 'neighbour')}; its region has {counted(len(region.cells), 'cell')}"
        )
    elif kind == "visible":
        seen = tactical.visibility.seen_from(cell)
        low = np.isin(seen, tactical.visibility.seen_from(cell, crouched=True))
        whole = np.isin(seen, tactical.visibility.seen_from(cell, every=True))
        shapes.polygons(
            tiles[seen], np.where(low[:, None], np.where(whole[:, None], YELLOW, ORANGE), SKY), 0.65
        )
        lines.append(f"Sees {len(seen)} of {counted(int(tactical.open.sum()), 'cell')}")
    elif kind == "danger":
        danger = tactical.danger(cell)
        shapes.polygons(tiles[np.setdiff1d(tactical.visibility.seen_from(cell), danger)], SKY, 0.3)
        shapes.polygons(tiles[danger], VERMILION, 0.85)
        lines.append(counted(len(danger), "danger cell"))
    else:
        metres = tactical.distances_from(cell, _FARTHEST_WALK)
        near = np.flatnonzero(metres <= _FARTHEST_WALK)
        shapes.polygons(tiles[near], ramp(metres[near] / _FARTHEST_WALK), 0.75)
        walks = sorted(
            (metres[other.cells].min(initial=np.inf), other.name)
            for other in tactical.regions
            if other is not region
        )
        lines += [f"{walk:.0f} m to {name}" for walk, name in walks[:4] if walk <= _FARTHEST_WALK]
    shapes.polygons(tiles[[cell]], WHITE)
    return lines


def draw_threat(shapes: Shapes, level: Level, feet: Vec3) -> None:
    """Judge each cover spot with true rays, from a standing enemy's eyes to a crouching body."""
    body, cover = level.settings.body, level.cover
    eye = raised(feet, body.height - body.eye_depth)
    spots = cover.near(feet, _THREAT_RANGE)
    spots = spots[cover.active[spots]]
    heights = np.outer((body.crouch_height - body.eye_depth, body.crouch_height / 2), (0, 0, 1))
    targets = (cover.position[spots, None] + heights).reshape(-1, 3)
    sight, shots = (
        level.physics.clearness(eye, targets, layer).reshape(-1, len(heights)).max(1, initial=0)
        for layer in (Layer.SIGHT, Layer.SHOTS)
    )
    holds, hides = shots <= _STOPPED, sight < 1
    draw_spots(
        shapes, level, spots, np.where(holds[:, None], BLUE, np.where(hides[:, None], YELLOW, VERMILION))
    )
    exposed = lifted(cover.position[spots[~holds & ~hides]], body.crouch_height / 2)
    shapes.segments(
        np.stack([np.broadcast_to(eye, exposed.shape), exposed], axis=1), VERMILION, 0.25, width=1.0
    )
    shapes.discs(lifted(feet, 0.1), 0.6, VERMILION, sides=20)
    shapes.line([feet, eye], WHITE, width=5.0)
    shapes.label(
        raised(eye, 0.4), f"Threat: cover at {int(holds.sum())} of {counted(len(spots), 'spot')}", WHITE
    )
