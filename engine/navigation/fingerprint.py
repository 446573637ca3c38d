"""Tells one build of Recast from another, since they bake differently and it states no version."""

import hashlib
from functools import cache

from defilade.engine.importing import Sketch
from defilade.engine.navigation.bake.pipeline import bake
from defilade.engine.navigation.settings import BakeSettings
from defilade.engine.navigation.tiles import RECAST_FILES

__all__ = ["recast_fingerprint"]


@cache
def recast_fingerprint() -> str:
    """A digest of its shared libraries and, since it may be linked in, of what it makes of a sample."""
    sample = Sketch().floor(12, 12).stairs("Stairs", (-3, -3, 0), (2, 3, 1.6), yaw=20)
    for number in range(8):
        at = (number * 3.7 % 9 - 4, number * 2.3 % 9 - 4, 0)
        (sample.ramp if number % 2 else sample.box)(
            f"Shape {number}", at, (1.5, 2.5, 0.2 + number / 6), 37 * number
        )
    digest = hashlib.sha256(
        bake(sample.scene().parts, settings=BakeSettings(links=False)).triangles()[0].tobytes()
    )
    for path in RECAST_FILES:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
