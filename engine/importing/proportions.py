"""Guessing from its shape that a level is in the wrong unit, or lies on its side."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from defilade.engine.arrays import Floats
from defilade.engine.errors import Problem
from defilade.engine.importing.model import ImportedScene
from defilade.engine.triangles import face_normals

_MOST_TRIANGLES = 200_000  # looked at; more say nothing new
_WALL_LEAN = 0.3  # the most that a wall's unit normal points up or down
# Metres. Levels made in metres have usual walls of 1 to 11 m, and fine detail well under 4 m.
_GIANT_WIDTH, _GIANT_WALL, _GIANT_DETAIL = 300.0, 30.0, 4.0
_LOWEST_USUAL_WALL, _WIDEST_USUAL_LEVEL = 0.9, 300.0
_MINIATURE_WIDTH, _DOLLS_HOUSE_WIDTH = 8.0, 25.0
_SMALLEST_ARENA, _LARGEST_ARENA = 20.0, 130.0
_ENLARGEMENTS = (10, 100, 1000, 5, 50, 500)  # a slip is most often a power of ten
_FLATNESS = 0.7  # a level's thinnest extent over its next, for it to have a broad side
_FLOOR_MAJORITY = 1.3  # area that faces the thin way over area that faces up or down
_OPEN_SHARE = 0.25  # of the area that faces the thin way, with no underside


@dataclass(frozen=True, slots=True)
class _Shape:
    extent: Floats  # metres along x, y and z
    facing: Floats  # m² of surface seen along each axis
    unbacked: Floats  # m² of it with nothing facing the other way, as the top of a terrain has
    walls: Floats  # heights of the lower quartile, upper quartile and tallest of its walls; 0 with none

    @property
    def width(self) -> float:
        return float(self.extent[:2].max())


def proportion_problems(imported: ImportedScene) -> list[Problem]:
    shape = _measure(imported)
    return [] if shape is None else [*_on_its_side(shape), *_wrong_size(shape, imported.scale)]


def _measure(imported: ImportedScene) -> _Shape | None:
    parts = [part for part in imported.parts if part.surface.is_ground]
    if not parts:
        return None
    share = min(1.0, _MOST_TRIANGLES / sum(len(part.faces) for part in parts))
    triangles = np.concatenate([part.vertices[part.faces[:: round(1 / share)]] for part in parts])
    normals = face_normals(triangles) / 2
    areas = np.linalg.norm(normals, axis=1)
    is_wall = np.abs(normals[:, 2]) < _WALL_LEAN * areas
    walls = np.zeros(3)
    if is_wall.any():
        # Weighted by length: by count, bolts would outvote walls, and by area, a sky box would.
        heights, lengths = np.ptp(triangles[is_wall, :, 2], axis=1), np.sqrt(areas[is_wall])
        order = np.argsort(heights)
        shares = np.cumsum(lengths[order]) / lengths.sum()
        walls = heights[order][[*np.searchsorted(shares, (0.25, 0.75)), -1]]
    extent = np.ptp(triangles.reshape(-1, 3), axis=0)
    return _Shape(extent, np.abs(normals).sum(axis=0), np.abs(normals.sum(axis=0)), walls)


def _on_its_side(shape: _Shape) -> Iterator[Problem]:
    thin, following, _ = np.argsort(shape.extent)
    is_flat = shape.extent[thin] < _FLATNESS * shape.extent[following]
    is_broad = shape.facing[thin] > _FLOOR_MAJORITY * shape.facing[2]
    is_open = shape.unbacked[thin] > max(_OPEN_SHARE * shape.facing[thin], 2 * shape.unbacked[2])
    if thin != 2 and is_flat and (is_broad or is_open):
        yield Problem(
            "warning",
            f"The level seems to lie on its side: it is {shape.extent[2]:.0f} m tall but "
            f"{shape.extent[thin]:.0f} m deep, and its floors face along {'XY'[thin]}. "
            'Export it again with "+Y Up" ticked, or rotate it by 90° so that Z is up in Blender.',
        )


def _wrong_size(shape: _Shape, scale: float) -> Iterator[Problem]:
    detail, usual, tallest = shape.walls.tolist()
    if shape.width > _GIANT_WIDTH and usual > _GIANT_WALL and detail > _GIANT_DETAIL:
        in_millimetres = shape.width / 100 > _WIDEST_USUAL_LEVEL and usual / 1000 > _LOWEST_USUAL_WALL
        unit, factor = ("millimetres", 0.001) if in_millimetres else ("centimetres", 0.01)
        yield Problem(
            "warning",
            f"The level is {shape.width:,.0f} m wide with walls {usual:,.0f} m high, so it was probably "
            f"modelled in {unit}. Use --scale {scale * factor:g}.",
        )
    elif _is_miniature(shape, tallest):
        fitting = (f for f in _ENLARGEMENTS if _SMALLEST_ARENA <= shape.width * f <= _LARGEST_ARENA)
        factor = next(fitting, max(_ENLARGEMENTS))
        yield Problem(
            "warning",
            f"The level is only {shape.width:.2g} m wide, so it is probably a miniature. "
            f"Use --scale {scale * factor:g}, which makes it {shape.width * factor:.0f} m wide.",
        )


def _is_miniature(shape: _Shape, tallest_wall: float) -> bool:
    is_dolls_house = shape.width < _DOLLS_HOUSE_WIDTH and 0 < tallest_wall < _LOWEST_USUAL_WALL
    is_bare_slab = shape.walls[0] == tallest_wall
    return 0 < shape.width < _MINIATURE_WIDTH or (is_dolls_house and not is_bare_slab)
