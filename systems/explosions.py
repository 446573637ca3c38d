"""Blasts. Damage falls off with distance, and walls block it."""

import math

import numpy as np

from defilade.components import Body
from defilade.engine.arrays import Vec3
from defilade.engine.physics import Layer
from defilade.systems.arena import Arena
from defilade.systems.damage import wound
from defilade.systems.hearing import hear_blast
from defilade.systems.props import Props, damage_prop, prop_centre, settle_props
from defilade.systems.signals import Exploded

_BODY_POINTS = np.array([0.25, 0.65, 1.0])  # as shares of the eye height


def detonate(arena: Arena, centre: Vec3, damage: float, radius: float, by: int | None = None) -> None:
    arena.world.emit(Exploded(by, centre, radius))
    hear_blast(arena, centre)
    physics, bodies = arena.level.physics, arena.bodies
    near = bodies.active & (np.linalg.norm(bodies.position - centre, axis=1) < radius + 2)
    for row in near.nonzero()[0].tolist():
        points = np.tile(bodies.position[row], (len(_BODY_POINTS), 1))
        points[:, 2] += _BODY_POINTS * arena.table[Body.eye_height][row]
        falloff = 1 - np.linalg.norm(points - centre, axis=1).min() / radius
        exposure = physics.clearness(np.array([centre]), points, Layer.SHOTS).mean()
        if falloff > 0 and exposure > 0:
            wound(arena, arena.rows[row], float(damage * falloff * exposure), by, centre)
    for node in arena.world.resource(Props).entities:
        middle = prop_centre(arena, node)
        if (distance := math.dist(middle, centre)) < radius:
            hit = physics.ray(centre, middle, Layer.SHOTS)
            if hit is None or arena.level.imported.parts[hit.part].node == node:
                damage_prop(arena, node, damage * (1 - distance / radius), by)


def burst_barrels(arena: Arena) -> None:
    """One link of a chain of barrels goes off in each tick."""
    props, combat = arena.world.resource(Props), arena.settings.combat
    if props.bursting:
        bursting, props.bursting = props.bursting, []
        settle_props(arena)  # or each barrel's own skin would block its blast
        for centre, by in bursting:
            detonate(arena, centre, combat.barrel_damage, combat.barrel_radius, by)
