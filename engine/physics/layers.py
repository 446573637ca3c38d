"""What each kind of query collides with."""

from enum import IntEnum

from defilade.engine.importing.model import Surface

__all__ = ["Layer", "share_stopped"]


class Layer(IntEnum):
    MOVEMENT = 0
    SIGHT = 1
    SHOTS = 2


def share_stopped(surface: Surface, layer: Layer) -> float:
    """How much of a body, a view or a shot this surface stops, from 0 to 1."""
    if surface.navigation_only:
        return 0.0
    share = (float(surface.solid), surface.concealment, surface.protection)[layer]
    return min(max(share, 0.0), 1.0)
