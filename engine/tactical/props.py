"""Where a level differs from how it was built."""

from collections.abc import Iterator

import numpy as np

from defilade.engine.affine import IN_PLACE, placed_points
from defilade.engine.arrays import Floats, box_round
from defilade.engine.physics import Physics
from defilade.engine.physics.colliders import Props

__all__ = ["disturbed_boxes"]

PADDING = 0.01  # metres, so that a ray that ends on a prop counts as reaching its box


def disturbed_boxes(physics: Physics, props: Props) -> Iterator[tuple[Floats, Floats]]:
    """Yield the low and high corner of where each changed prop was, and of where it is now."""
    for node, placement in props.items():
        was = [] if node in physics.added or placement == IN_PLACE else [IN_PLACE]
        now = [placement] if placement and (node in physics.added or placement != IN_PLACE) else []
        for at in was + now if node in physics.meshes else ():
            vertices = np.concatenate([part.vertices for part in physics.meshes[node]])
            low, high = box_round(placed_points(at, vertices))
            yield low - PADDING, high + PADDING
