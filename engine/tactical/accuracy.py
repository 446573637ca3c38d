"""Measures cell visibility against true rays between bodies that stand anywhere in their cells."""

from dataclasses import dataclass

import numpy as np

from defilade.engine.arrays import Flags, Floats
from defilade.engine.physics import Layer
from defilade.engine.tactical.batches import lengths, raised
from defilade.engine.tactical.tactical_map import TacticalMap

__all__ = ["VisibilityError", "visibility_error"]


@dataclass(frozen=True, slots=True)
class VisibilityError:
    """Shares, from 0 to 1, of pairs of places within sight range."""

    pairs: int
    clear: float  # of all pairs: the true ray is clear
    some_missed: float  # of the clear pairs: "some" calls them hidden
    some_excess: float  # of the pairs that "some" calls seen: the true ray is blocked
    every_wrong: float  # of the pairs that "every" calls seen: the true ray is blocked
    ruled_out: float  # of all pairs: `rules_out` saves their rays
    wrongly_ruled_out: float  # of the clear pairs


def visibility_error(
    tactical: TacticalMap, *, pairs: int = 20_000, seed: int = 0, crouched: bool = False
) -> VisibilityError:
    random = np.random.default_rng(seed)
    viewers = _scatter(tactical, pairs, random)
    targets = _scatter(tactical, pairs, random)
    # On a large level most targets are out of range: bring those nearer, and put them back on the ground.
    limit = tactical.settings.sight_range
    far = lengths(targets - viewers) > limit
    wanted = viewers[far] + random.uniform(-limit, limit, (int(far.sum()), 3)) * (1, 1, 0)
    nearer, found = tactical.navmesh.nearest_many(wanted, 0.1, limit)
    targets[far] = np.where(found[:, None], nearer, targets[far])
    in_range = lengths(targets - viewers) < limit - 2 * tactical.cell_size
    viewers, targets = viewers[in_range], targets[in_range]

    eyes = (
        raised(viewers, tactical.body.eye_height),
        raised(targets, tactical.body.crouched_eye_height if crouched else tactical.body.eye_height),
    )
    clear = ~tactical.physics.blocked(*eyes, Layer.SIGHT)
    a, b = tactical.cells_at(viewers), tactical.cells_at(targets)
    some, every = (tactical.visibility.sees(a, b, crouched=crouched, every=every) for every in (False, True))
    ruled_out = tactical.visibility.rules_out(a, b)
    return VisibilityError(
        pairs=len(a),
        clear=_share(clear),
        some_missed=_share(~some[clear]),
        some_excess=_share(~clear[some]),
        every_wrong=_share(~clear[every]),
        ruled_out=_share(ruled_out),
        wrongly_ruled_out=_share(ruled_out[clear]),
    )


def _scatter(tactical: TacticalMap, count: int, random: np.random.Generator) -> Floats:
    """Places spread evenly over the navmesh."""
    triangles = tactical.ground.triangles
    sides = triangles[:, 1:] - triangles[:, :1]
    area = lengths(np.cross(sides[:, 0], sides[:, 1]))
    chosen = triangles[random.choice(len(area), count, p=area / area.sum())]
    places = np.einsum("ij,ijk->ik", random.dirichlet(np.ones(3), count), chosen)
    return tactical.navmesh.nearest_many(places, 0.1, 0.5)[0]


def _share(flags: Flags) -> float:
    return float(flags.mean()) if len(flags) else 0.0
