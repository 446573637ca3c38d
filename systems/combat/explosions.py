"""Blasts. Damage falls off with distance, and walls block it."""

import math

import numpy as np

from defilade.engine.arrays import Vec3
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.combat.damage import wound
from defilade.systems.perception.hearing import let_bots_hear
from defilade.systems.signals import Exploded
from defilade.systems.world.anatomy import BLAST_HEIGHTS
from defilade.systems.world.prop_state import Props
from defilade.systems.world.props import damage_prop, prop_centre, settle_props


def detonate(arena: Arena, centre: Vec3, damage: float, radius: float, by: int | None = None) -> None:
    arena.world.emit(Exploded(by, centre, radius))
    let_bots_hear(arena.world, centre, arena.settings.combat.blast_loudness)
    bodies = arena.bodies
    near = bodies.alive & (np.linalg.norm(bodies.position - centre, axis=1) < radius + 2)
    for row in near.nonzero()[0].tolist():
        points = np.tile(bodies.position[row], (len(BLAST_HEIGHTS), 1))
        points[:, 2] += BLAST_HEIGHTS * bodies.eye_height[row]
        falloff = 1 - np.linalg.norm(points - centre, axis=1).min() / radius
        exposure = arena.sight.exposure(centre, points).mean()
        if falloff > 0 and exposure > 0 and damage > 0:
            wound(arena, arena.rows[row], float(damage * falloff * exposure), by, centre)
    props = arena.world.resource(Props)
    placed = props.placed
    for node, record in props.entities.items():
        middle = record.centre if node not in placed else prop_centre(arena, node) if placed[node] else None
        if middle and (distance := math.dist(middle, centre)) < radius:
            hit = arena.sight.first_shield(centre, middle)
            if hit is None or arena.level.physics.parts[hit.part].node == node:
                damage_prop(arena, node, damage * (1 - distance / radius), by)


def burst_barrels(world: World) -> None:
    """One link of a chain of barrels goes off in each tick."""
    props = world.resource(Props)
    if props.bursting:
        arena = world.service(Arena)
        combat = arena.settings.combat
        settle_props(world)  # or each barrel's own skin would block its blast
        bursting, props.bursting = props.bursting, []
        for centre, by in bursting:
            detonate(arena, centre, combat.barrel_damage, combat.barrel_radius, by)
