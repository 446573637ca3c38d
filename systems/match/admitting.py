"""Takes into the match any entity that has a place, health and a team, with whatever else it has.

One that is on no roster, such as a turret or a decoy, is an extra. Five components each give an ability:
`Vision`, `Hearing`, `Steering`, `Weapon` and `Mind`. The components that those need are added here.
"""

import numpy as np

from defilade.components import (
    Aim,
    Body,
    Company,
    Controls,
    CoverClaim,
    Health,
    Hearing,
    Inventory,
    Memory,
    Mind,
    Nerves,
    Noise,
    Orders,
    Restraints,
    Soldier,
    Steering,
    Transform,
    Vision,
    Weapon,
)
from defilade.engine.scene_tree import ChildOf
from defilade.engine.streams import Stream
from defilade.engine.transform import transform_of
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.combat.inventory import kit_as_given, loadout
from defilade.systems.knowledge.company import rank_teammates
from defilade.systems.match.spawning import outfit, spawn

_NEEDS: dict[type, tuple[type, ...]] = {
    Transform: (Body, Noise, Nerves),
    Vision: (Memory,),
    Hearing: (Memory,),
    Steering: (Controls, Restraints),
    Weapon: (Controls, Restraints),
    Mind: (Memory, Orders, Controls, Restraints, Aim, Company, CoverClaim),
}


def admit_newcomers(world: World) -> None:
    arena = world.service(Arena)
    arena.refresh()
    if arena.admitted is arena.rows:
        return
    newcomers = [bot for bot in arena.rows if bot.get(Soldier) is None]
    for bot in newcomers:
        admit(arena, bot)
    for bot in arena.rows:
        _complete(world, bot)
    arena.refresh()
    arena.admitted = arena.rows


def admit(arena: Arena, bot: Bot, kind: str | None = None) -> None:
    """Make it an extra of that kind, or of its team's first, where it stands."""
    world = arena.world
    _place_in_the_world(arena, bot)
    health, given_body = bot.health, bot.get(Body)
    if health.maximum == Health.maximum.default and health.current > 0:
        health.maximum = health.current
    size = given_body.values() if given_body else {}
    number = sum(
        other.side is bot.side for other in arena.rows if other.get(Soldier) and not other.soldier.enlisted
    )
    random, post = Stream.named(world.seed, f"extra/{bot.team}/{number}"), (bot.position, bot.transform.yaw)
    world.add(bot.id, Soldier(kind or bot.side.options.kinds[0], number, random, post=post))
    arena.refresh()
    bot.soldier.kit = kit_as_given(bot, bot.get(Inventory))
    _complete(world, bot)
    arena.refresh()
    outfit(arena, bot)
    bot.body.eye_height = size.get("eye_height", bot.standing_eye_height)
    if health.alive:
        current = health.current
        spawn(arena, bot, *post)
        health.current = current
    rank_teammates(arena, bot.side)


def _complete(world: World, bot: Bot) -> None:
    for ability, needs in _NEEDS.items():
        for needed in needs if world.has(bot.id, ability) else ():
            if not world.has(bot.id, needed):
                world.add(bot.id, needed())
    if bot.has_weapon and not world.has(bot.id, Inventory):
        world.add(bot.id, loadout(bot.kind, bot.settings))


def _place_in_the_world(arena: Arena, bot: Bot) -> None:
    """A body's `Transform` is in the world's frame, so it leaves a parent that is moved, turned or scaled."""
    node = arena.tree.node(bot.id)
    if node.parent and not np.allclose(node.parent.global_matrix, np.eye(4)):
        placed = transform_of(node.global_matrix)
        arena.world.remove(bot.id, ChildOf)
        bot.transform.position, bot.transform.yaw = placed.position, placed.yaw
