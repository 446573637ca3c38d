"""Judging from geometry alone which islands were built to be played on.

The measure is wall: how much of an island's outline has something standing beside it. A roof has little,
the inside of a box has only the box, and the ground outside a building has only its shell, however wide
that ground is. The floor of a level has all its walls and all its furniture.
"""

import numpy as np

from defilade.engine.arrays import Floats, Ints
from defilade.engine.body_shape import BodyShape
from defilade.engine.level.islands import Islands
from defilade.engine.navigation.links.flight import UP
from defilade.engine.physics import Layer, Physics

__all__ = ["inside_solids", "merits"]

WALL_REACH = 1.2  # metres beyond the body's radius
OPEN_WALL = 0.25  # what a metre of wall counts for in the open; being enclosed adds up to 1
BARE_GROUND = 0.5  # metres of wall that each metre of an island's side is worth
ROOM = 50.0  # m²; a smaller island counts for less in proportion
INSIDE_SOLID = 0.02  # what remains of the merit of ground inside a solid
HORIZON = 80.0  # metres
SKIN = 0.005  # metres; a ceiling thinner than this is the top of a solid, seen from within
SAMPLES = 24  # points on each island
SURVEYED = 64  # islands, of those with most wall
COMPASS = np.array([(np.cos(a), np.sin(a), 0.0) for a in (np.arange(8) + 0.3) * np.pi / 4])


def merits(islands: Islands, physics: Physics, body: BodyShape) -> Floats:
    walls, bare = _wall_lengths(islands, physics, body), BARE_GROUND * np.sqrt(islands.size)
    enclosed, inside = np.zeros(len(islands)), np.zeros(len(islands))
    best = np.argsort(-(walls + bare), kind="stable")[:SURVEYED]
    eyes = (_samples(islands, best) + UP * body.crouch_height * 0.9).reshape(-1, 1, 3)
    starts, ends = np.broadcast_arrays(eyes, eyes + COMPASS * HORIZON)
    blocked = physics.blocked(starts.reshape(-1, 3), ends.reshape(-1, 3), Layer.MOVEMENT)
    enclosed[best] = blocked.reshape(len(best), -1).mean(axis=1)
    inside[best] = inside_solids(islands, best, physics)
    merit = (walls * (OPEN_WALL + enclosed**2) + bare) * np.minimum(islands.size / ROOM, 1)
    return np.asarray(merit * (1 - inside * (1 - INSIDE_SOLID)))


def inside_solids(islands: Islands, which: Ints, physics: Physics) -> Floats:
    """The share of each island whose ceiling is itself a floor, with no thickness between."""
    feet = _samples(islands, which).reshape(-1, 3) + UP * WALL_REACH / 2
    shares = physics.cast(feet, feet + UP * HORIZON, Layer.MOVEMENT).fraction
    ceilings = feet + UP * HORIZON * shares[:, None]
    floors, found = islands.mesh.nearest_many(ceilings, WALL_REACH / 2, WALL_REACH / 2)
    inside = found & (shares < 1) & (np.abs(floors[:, 2] - ceilings[:, 2]) < SKIN)
    return np.asarray(inside.reshape(-1, SAMPLES).mean(axis=1))


def _wall_lengths(islands: Islands, physics: Physics, body: BodyShape) -> Floats:
    edges = islands.mesh.polygons.boundary
    outward = np.cross(edges.end - edges.start, UP)
    lengths = np.linalg.norm(outward, axis=1)
    waists = (edges.start + edges.end) / 2 + UP * body.waist
    reach = outward * ((body.radius + WALL_REACH) / np.maximum(lengths, 1e-9))[:, None]
    walled = physics.blocked(waists, waists + reach, Layer.MOVEMENT)
    return np.bincount(islands.of_polygon[edges.polygon], lengths * walled, len(islands)).astype(np.float64)


def _samples(islands: Islands, which: Ints) -> Floats:
    """(n, SAMPLES, 3): centres of polygons, spread evenly by area."""
    polygons = islands.mesh.polygons
    order = np.argsort(islands.of_polygon, kind="stable")
    before = (np.cumsum(islands.size) - islands.size)[which, None]
    wanted = before + islands.size[which, None] * (np.arange(SAMPLES) + 0.5) / SAMPLES
    rows = np.searchsorted(np.cumsum(polygons.size[order]), wanted).clip(max=len(order) - 1)
    return np.asarray(polygons.centre[order[rows]])
