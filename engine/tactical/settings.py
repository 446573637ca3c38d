"""Settings of the tactical map and of cover spots."""

from dataclasses import dataclass
from typing import Annotated

from defilade.engine.limits import Limits, Share

__all__ = ["TacticalSettings"]


@dataclass(frozen=True, slots=True)
class TacticalSettings:
    cell_size: Annotated[float, Limits(0.5, 8)] = 1.5  # metres
    sight_range: Annotated[float, Limits(5, 500)] = 60.0  # metres; farther cells never see each other
    cache_size: Annotated[float, Limits(0, 4096)] = 24.0  # megabytes for each kind of remembered answer

    smallest_region: Annotated[float, Limits(0, 1e4)] = 16.0  # m²; smaller ones join a neighbour
    largest_region: Annotated[float, Limits(20, 1e6)] = 360.0  # m²; open ground is split to about this

    cover_spacing: Annotated[float, Limits(0.4, 20)] = 1.0  # metres, at least, between spots along a wall
    cover_reach: Annotated[float, Limits(0.3, 5)] = 1.1  # metres behind an obstacle's face that still hide
    peek_step: Annotated[float, Limits(0.6, 5)] = 1.8  # metres to a place to fire from, at most
    fire_clearance: Annotated[float, Limits(1, 50)] = 3.5  # metres that must be free before the muzzle
    marker_reach: Annotated[float, Limits(0, 50)] = 1.5  # metres within which a cover marker overrides
    concealment_weight: Share = 0.2  # of a spot that stops sight and nothing else
    explosive_weight: Share = 0.05  # of a spot behind something that can blow up
