"""How finely to bake, in metres. Recast's voxel units stop here."""

import math
from dataclasses import dataclass
from typing import Annotated

from defilade.engine.body_shape import BodyShape
from defilade.engine.errors import InputError
from defilade.engine.limits import Limits
from defilade.engine.navigation import _native

__all__ = ["BakeSettings", "voxels_for"]

# Walls stand at round numbers. One that lay exactly between two cells would fill both, and narrow a door.
GRID_SHIFT = 0.37  # cells
ROUNDING = 1e-6  # cells


@dataclass(frozen=True, slots=True)
class BakeSettings:
    cell_size: Annotated[float, Limits(0.02, 1)] = 0.1  # metres
    cell_height: Annotated[float, Limits(0.01, 0.5)] = 0.05  # metres
    tile_size: Annotated[float, Limits(4, 100)] = 6.4  # metres; more on a vast level, or for a long link
    edge_error: Annotated[float, Limits(0.02, 1)] = 0.13  # metres that an outline may stray from its cells
    longest_edge: Annotated[float, Limits(1, 100)] = 8.0  # metres, along a wall
    merged_region: Annotated[float, Limits(0, 1000)] = 16.0  # m²; smaller regions join a neighbour
    detail_spacing: Annotated[float, Limits(0.1, 10)] = 0.4  # metres between height samples
    detail_error: Annotated[float, Limits(0.01, 1)] = 0.1  # metres that they may stray
    crouch: bool = True  # find passages too low to stand in
    links: bool = True  # find jumps, drops, vaults and panes to break
    link_spacing: Annotated[float, Limits(1, 50)] = 4.0  # metres between links of one kind
    link_detour: Annotated[float, Limits(1, 30)] = 6.0  # metres of walking that a link must save
    content_margin: Annotated[float, Limits(1, 1000)] = 20.0  # metres kept when empty ground is cropped


def voxels_for(body: BodyShape, settings: BakeSettings, tile_size: float | None = None) -> _native.Voxels:
    size, height = settings.cell_size, settings.cell_height
    stand = math.ceil(body.height / height - ROUNDING)
    crouch = math.ceil(body.crouch_height / height - ROUNDING) if settings.crouch else stand
    try:
        return _native.Voxels(
            cell_size=size,
            cell_height=height,
            shift=GRID_SHIFT * size,
            tile_cells=round((tile_size or settings.tile_size) / size),
            # A wall fills all of each cell that it touches, which adds half a cell on average.
            radius=max(1, round(body.radius / size - 0.5 - ROUNDING)),
            stand=stand,
            crouch=min(crouch, stand),
            climb=math.floor(body.step / height + ROUNDING),
            slope=body.slope,
            edge_error=settings.edge_error / size,
            longest_edge=round(settings.longest_edge / size),
            merged_region=round(settings.merged_region / size**2),
            detail_spacing=max(settings.detail_spacing, size),
            detail_error=settings.detail_error,
            body_radius=body.radius,
        )
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The bake settings do not suit each other or the body: {error}. "
            "Change cell_size, cell_height or tile_size."
        ) from error
