"""Overlays that depend on the level alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from defilade.engine.affine import IN_PLACE, placed_points
from defilade.engine.arrays import Floats, Ints
from defilade.engine.debug_draw import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    WHITE,
    YELLOW,
    Colour,
)
from defilade.engine.importing.model import Part
from defilade.engine.level import Level
from defilade.engine.navigation import LinkKind
from defilade.engine.vectors import as_vec3, raised
from defilade.tools.viewer.overlays.ground import cell_tiles
from defilade.tools.viewer.palette import CATEGORIES, ramp
from defilade.tools.viewer.scene.shapes import Shapes, lifted

__all__ = ["LEVEL_OVERLAYS", "LevelOverlay", "draw_spots"]


@dataclass(frozen=True, slots=True)
class LevelOverlay:
    name: str
    title: str
    draw: Callable[[Shapes, Level], None]
    legend: Mapping[str, Colour]


_LINKS = {
    LinkKind.JUMP_UP: ("Jump up", GREEN),
    LinkKind.DROP: ("Drop", ORANGE),
    LinkKind.GAP: ("Leap a gap", PURPLE),
    LinkKind.VAULT: ("Vault", SKY),
    LinkKind.LADDER: ("Ladder", YELLOW),
    LinkKind.LIFT: ("Lift", BLUE),
    LinkKind.GLASS: ("Break glass", VERMILION),
    LinkKind.MARKED: ("Marked link", WHITE),
}
_VAULT_ARC = 1.2  # metres high, to show above what is vaulted
_SURFACES = {
    "Invisible collider": PURPLE,
    "Hides, but shots pass": GREEN,
    "Explosive": VERMILION,
    "Destructible": ORANGE,
    "Movable": SKY,
}
_WEAK_COVER = 0.6  # a spot of less weight is drawn as weak
_OPEN_VIEW = 25.0  # metres of free view, on average, at which a cell has the lightest colour


def _navmesh(shapes: Shapes, level: Level) -> None:
    polygons = level.navmesh.polygons
    triangles, owners = level.navmesh.triangles()
    marked = np.where(polygons.area[owners, None] > 0, PURPLE, SKY)
    shapes.triangles(lifted(triangles), np.where(polygons.crouch[owners, None], YELLOW, marked), 0.45)
    seams = polygons.portals[polygons.portals.polygon < polygons.portals.neighbour]
    shapes.segments(lifted(np.stack([seams.start, seams.end], axis=1), 0.08), BLUE, 0.45, width=1.0)
    shapes.segments(lifted(level.navmesh.boundary_edges(), 0.08), BLUE, width=2.0)


def _links(shapes: Shapes, level: Level) -> None:
    links = level.navmesh.links
    steps = np.linspace(0, 1, 7)[:, None]
    span = (links.end - links.start)[:, None]
    arcs = lifted(links.start[:, None] + span * steps)
    heights = 0.3 + np.abs(span[..., 2]) * 0.35
    heights[links.kind == LinkKind.VAULT] = _VAULT_ARC
    arcs[..., 2] += heights * 4 * (steps * (1 - steps)).T
    colours = np.array([_LINKS[kind][1] for kind in LinkKind])[links.kind]
    shapes.segments(np.stack([arcs[:, :-2], arcs[:, 1:-1]], axis=2), colours.repeat(len(steps) - 2, 0))
    shapes.arrows(arcs[:, -2:], colours, head=0.25)


def draw_spots(shapes: Shapes, level: Level, spots: Ints, colours: Floats | Colour) -> None:
    """A dot where the body goes, and a shield on the side of what hides it: tall for high cover."""
    cover = level.cover
    feet = lifted(cover.position[spots], 0.1)
    ahead = np.pad(cover.normal[spots], ((0, 0), (0, 1)))
    aside = np.cross(ahead, (0, 0, 0.26))
    up = np.outer(np.where(cover.high[spots], 1.5, 0.7), (0, 0, 1))
    base = feet + ahead * 0.26
    shield = np.stack([base - aside, base + aside, base + aside + up, base - aside + up], axis=1)
    shapes.discs(feet, 0.27, colours)
    shapes.polygons(shield, colours, 0.55)


def _cover(shapes: Shapes, level: Level) -> None:
    cover = level.cover
    spots = np.flatnonzero(cover.active)
    sound = np.where(cover.high[spots, None], PURPLE, GREEN)
    draw_spots(shapes, level, spots, np.where(cover.weight[spots, None] < _WEAK_COVER, YELLOW, sound))


def _firing_places(shapes: Shapes, level: Level) -> None:
    cover = level.cover
    for way, colour in enumerate((YELLOW, SKY, ORANGE)):
        spots = np.flatnonzero(cover.active & np.isfinite(cover.fire[:, way, 0]))
        ends = lifted(np.stack([cover.position[spots], cover.fire[spots, way]], axis=1), 0.12)
        ends[:, 1, 2] += 0.9 * (way == 0)
        shapes.arrows(ends, colour, head=0.25)


def _cells(shapes: Shapes, level: Level) -> None:
    tactical = level.tactical
    cells = np.flatnonzero(tactical.open)
    shapes.polygons(cell_tiles(level)[cells], np.where(tactical.usable[cells, None], SKY, ORANGE), 0.5)
    pairs = np.column_stack(tactical.graph.nonzero())
    one_way = ~np.isin(pairs @ (len(tactical), 1), pairs @ (1, len(tactical)))
    places = lifted(tactical.positions, 0.12)
    shapes.segments(places[pairs[~one_way & (pairs[:, 0] < pairs[:, 1])]], BLUE, 0.6, width=1.0)
    shapes.arrows(places[pairs[one_way]], VERMILION)


def _regions(shapes: Shapes, level: Level) -> None:
    shades: dict[int, int] = {}
    for number, region in enumerate(level.tactical.regions):
        taken = {shades.get(neighbour) for neighbour in region.neighbours}
        choices = [(number + step) % len(CATEGORIES) for step in range(len(CATEGORIES))]
        shades[number] = next((shade for shade in choices if shade not in taken), choices[0])
        shapes.polygons(cell_tiles(level)[region.cells], CATEGORIES[shades[number]], 0.55)
        shapes.label(raised(region.centre, 1.0), region.name, WHITE)


def _chokes(shapes: Shapes, level: Level) -> None:
    for choke in level.tactical.chokes:
        colour = PURPLE if choke.link else YELLOW if choke.width <= 4 else GREY
        shapes.discs(lifted(choke.position, 0.12), 0.35, colour, sides=4)
        if colour is YELLOW:
            shapes.ring(lifted(choke.position, 0.12), max(choke.width / 2, 0.5), colour, width=3.0)
            shapes.label(raised(choke.position, 1.2), f"{choke.width:.1f} m", colour)


def _openness(shapes: Shapes, level: Level) -> None:
    cells = np.flatnonzero(level.tactical.open)
    view = level.tactical.sightlines[cells].mean(1, dtype=np.float64)
    shapes.polygons(cell_tiles(level)[cells], ramp(1 - view / _OPEN_VIEW), 0.75)


def _surfaces(shapes: Shapes, level: Level) -> None:
    for part in level.physics.parts:
        placement = level.physics.props.get(part.node, IN_PLACE)
        if placement and (colour := _surface_colour(part)):
            corners = placed_points(placement, part.vertices)[part.faces]
            shapes.segments(np.stack([corners, np.roll(corners, 1, axis=1)], axis=2), colour, width=1.5)


def _surface_colour(part: Part) -> Colour | None:
    surface = part.surface
    cases = (
        not part.visible,
        surface.concealment > 0 and surface.protection < 1,
        surface.explosive,
        surface.destructible,
        surface.movable,
    )
    return next((colour for colour, holds in zip(_SURFACES.values(), cases, strict=True) if holds), None)


LEVEL_OVERLAYS = (
    LevelOverlay(
        "navmesh", "Navmesh", _navmesh, {"Walkable": SKY, "Crouch only": YELLOW, "Marked area": PURPLE}
    ),
    LevelOverlay("links", "Jumps and climbs", _links, dict(_LINKS.values())),
    LevelOverlay(
        "cover", "Cover spots", _cover, {"Low": GREEN, "High": PURPLE, "Weak: bush, fence, barrel": YELLOW}
    ),
    LevelOverlay(
        "peeks", "Places to fire from", _firing_places, {"Over": YELLOW, "Left": SKY, "Right": ORANGE}
    ),
    LevelOverlay(
        "cells", "Cells", _cells, {"Cell": SKY, "No way there and back": ORANGE, "One-way step": VERMILION}
    ),
    LevelOverlay("regions", "Regions", _regions, {"Neighbours differ in colour": CATEGORIES[0]}),
    LevelOverlay(
        "chokes", "Chokes", _chokes, {"Up to 4 m wide": YELLOW, "Wider": GREY, "A jump or drop": PURPLE}
    ),
    LevelOverlay(
        "openness",
        "Openness",
        _openness,
        {"Long views": as_vec3(ramp(np.zeros(1))[0]), "Enclosed": as_vec3(ramp(np.ones(1))[0])},
    ),
    LevelOverlay("surfaces", "Special surfaces", _surfaces, _SURFACES),
)
