"""Rays that look ahead of the player, so that only moves which could lead somewhere are played out."""

from typing import NamedTuple

import numpy as np

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.body_shape import GRAVITY, BodyShape
from defilade.engine.navigation.links.flight import UP
from defilade.engine.physics import Layer, Physics

_SPACING = 0.25  # metres between soundings along a heading
_SKIN = 0.03  # metres
_SCRAMBLE = 0.1  # metres above the highest ledge that are tried too
_LOOKOUTS = 4  # heights from which the way ahead is looked at, to find windows as well as ledges
_DEEPEST = 200.0  # metres
_FARTHEST = 8.0  # metres across


class Targets(NamedTuple):
    row: Ints  # of the start
    point: Floats  # (n, 3)
    is_ground: Flags  # False for a point in the air behind an obstacle


def has_way_ahead(physics: Physics, body: BodyShape, starts: Floats, headings: Floats) -> Flags:
    """False where a wall stands too near for a walk to get anywhere."""
    waists = starts + UP * body.waist
    ahead = headings * (body.radius + _SPACING)
    uphill = ahead + UP * (body.crouch_height - body.step) / 2
    return ~(
        physics.blocked(waists, waists + ahead, Layer.MOVEMENT)
        & physics.blocked(waists, waists + uphill, Layer.MOVEMENT)
    )


def jump_targets(physics: Physics, body: BodyShape, starts: Floats, headings: Floats) -> Targets:
    """Along each heading: where each new stretch of ground begins, and what lies behind a low obstacle."""
    heights = np.linspace(body.step + _SKIN, max(body.highest_ledge, body.step) + _SCRAMBLE, _LOOKOUTS)
    eyes = starts[:, None] + heights[:, None] * UP
    tips = eyes + headings[:, None] * _FARTHEST
    free = (
        physics.cast(eyes.reshape(-1, 3), tips.reshape(-1, 3), Layer.MOVEMENT).fraction.reshape(-1, _LOOKOUTS)
        * _FARTHEST
    )
    headroom = physics.cast(eyes[:, 0], eyes[:, -1], Layer.MOVEMENT).fraction * np.ptp(heights) + heights[0]
    free[heights > headroom[:, None] + _SKIN / 2] = 0

    # Each sounding falls from the highest lookout that sees that far. One more finds the top of a thin rail.
    regular = np.tile(np.arange(_SPACING, _FARTHEST, _SPACING), (len(starts), 1))
    distances = np.sort(np.column_stack([regular, free[:, 0] + _SKIN]), axis=1)
    seen = distances[:, :, None] < free[:, None]
    rows, columns = np.nonzero(seen.any(axis=2))
    across = distances[rows, columns]
    tops = (
        starts[rows]
        + headings[rows] * across[:, None]
        + UP * (seen[rows, columns] * heights).max(axis=1)[:, None]
    )
    hits = physics.cast(tops, tops - UP * _DEEPEST, Layer.MOVEMENT)
    points = tops - UP * hits.fraction[:, None] * _DEEPEST
    rise = points[:, 2] - starts[rows, 2]
    stands = hits.normal[:, 2] >= np.cos(np.radians(body.slope))

    first = columns == 0
    carries_on = stands & np.where(
        first, np.abs(rise) <= body.step, np.roll(stands, 1) & (np.abs(rise - np.roll(rise, 1)) <= body.step)
    )
    begins = stands & ~carries_on & (across <= _longest_leap(body, rise))
    # The ground right under a ledge is reached by walking off it.
    begins &= (rise > -body.step) | (across > np.minimum(free[rows, 0], 3 * body.radius))
    landings = np.where((np.roll(carries_on & ~first, -1))[:, None], np.roll(points, -1, axis=0), points)

    hop = free[:, 0] + 3 * body.radius
    hurdles = np.flatnonzero((free.max(axis=1) > hop) & (free[:, 0] < 4 * body.radius))
    beyond = starts[hurdles] + headings[hurdles] * hop[hurdles, None]
    # Where that is within a broad ledge, its top is a target already.
    on_top = np.zeros(len(starts), np.bool_)
    on_top[rows[stands & (np.abs(across - hop[rows]) <= _SPACING / 2) & (rise > body.step)]] = True
    hurdles, beyond = hurdles[~on_top[hurdles]], beyond[~on_top[hurdles]]
    is_ground = np.arange(begins.sum() + len(hurdles)) < begins.sum()
    return Targets(
        np.concatenate([rows[begins], hurdles]), np.concatenate([landings[begins], beyond]), is_ground
    )


def ground_below(physics: Physics, points: Floats) -> Floats:
    """Where a stone dropped from each point would land, or a point far down."""
    falls = physics.cast(points, points - UP * _DEEPEST, Layer.MOVEMENT).fraction * _DEEPEST
    return np.asarray(points - UP * falls[:, None])


def _longest_leap(body: BodyShape, rise: Floats) -> Floats:
    """More than any jump covers, even from toe to toe."""
    fall = np.maximum(body.highest_ledge + _SCRAMBLE - rise, 0)
    airtime = np.sqrt(2 * body.jump_height / GRAVITY) + np.sqrt(2 * fall / GRAVITY)
    return np.asarray(airtime * body.run_speed + 3 * body.radius)
