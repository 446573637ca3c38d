"""Where a level differs from how it was built."""

from collections.abc import Iterator, Mapping

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.physics import Physics

__all__ = ["disturbed_boxes"]

PADDING = 0.01  # metres, so that a ray that ends on a prop counts as reaching its box


def disturbed_boxes(physics: Physics, props: Mapping[int, Vec3 | None]) -> Iterator[tuple[Floats, Floats]]:
    """Yield the low and high corner of where each changed prop was, and of where it is now."""
    for node, offset in props.items():
        parts = physics.parts_of(node)
        if parts and (offset is None or any(offset)):
            vertices = np.concatenate([physics.parts[part].vertices for part in parts])
            low, high = vertices.min(axis=0) - PADDING, vertices.max(axis=0) + PADDING
            yield low, high
            if offset is not None:
                yield low + offset, high + offset
