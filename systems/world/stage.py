"""The level as it stands, and the table of every entity that has a place, health and a team.

Nothing here is saved, because all of it is derived from the world, the level and the settings.
"""

from __future__ import annotations

import numpy as np

from defilade.components import (
    Aim,
    Body,
    Company,
    Controls,
    CoverClaim,
    Grenades,
    Health,
    Hearing,
    Nerves,
    Noise,
    Restraints,
    Steering,
    Team,
    Transform,
    Vision,
    Weapon,
)
from defilade.engine.level import Level
from defilade.engine.scene_tree import Name, SceneTree
from defilade.engine.world import World
from defilade.systems.settings import Settings
from defilade.systems.world.line_of_sight import LineOfSight
from defilade.systems.world.mover import Mover

# What the columns hold for an entity that lacks the component: it is blind, deaf, unarmed or rooted.
OPTIONAL = (
    Body(),
    Controls(),
    Restraints(),
    Vision(range=0.0),
    Hearing(keenness=0.0),
    Noise(),
    Nerves(),
    Company(),
    Weapon(loaded=0, reserve=0, grenades=0),
    Aim(active=False),
    Steering(active=False),
    CoverClaim(),
)


class Stage:
    mover: Mover

    def __init__(self, world: World, level: Level, settings: Settings) -> None:
        self.world = world
        self.settings = settings
        self.built = level  # before anything was destroyed or moved
        self.tree = SceneTree(world)
        world.watch((Team, Health), self.tree.disturb)  # with which a node becomes a body
        self.table = world.table(Transform, Team, Health, optional=OPTIONAL)
        # By `Body.shape`: standing, then crouched.
        self.eye_heights = np.array([(s.eye_height, s.crouched_eye_height) for s in settings.bodies.values()])
        self.paths_planned = 0  # for monitors
        self.use_level(level)
        world.provide(self, Stage)

    def use_level(self, level: Level) -> None:
        self.level, self.clear_sight = level, LineOfSight(level)

    def path_of(self, entity: int) -> str:
        """Its path in the scene tree, or nothing if it is not a node."""
        return self.tree.node(entity).path if self.world.has(entity, Name) else ""

    @property
    def sight(self) -> LineOfSight:
        """With all the smoke that there is. Only senses may ask it on a bot's behalf."""
        smokes = self.world.resource(Grenades).smokes
        if not smokes:
            return self.clear_sight
        return self.clear_sight.through([(each.place, each.radius_at(self.world.time)) for each in smokes])
