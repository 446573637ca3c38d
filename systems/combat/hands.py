"""What hands do besides shooting: hold on, open doors and break glass. Each is heard, and lowers the gun."""

import math
from dataclasses import dataclass, field

from defilade.components import Body, Controls, Steering
from defilade.engine.arrays import Vec3
from defilade.engine.importing.fixtures import Doorway
from defilade.engine.kernels import rows_flagged, rows_unlike
from defilade.engine.navigation.crowd.bodies import Wait
from defilade.engine.physics import Hit, Layer
from defilade.engine.plain_data import saved_as
from defilade.engine.vectors import direction, flat_distance, raised
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.perception.hearing import sound
from defilade.systems.signals import DoorLocked, GlassStruck
from defilade.systems.world.fixtures import Doorways, door_of, foot_of, path_of_mesh, shut_door_between
from defilade.systems.world.prop_state import Props
from defilade.systems.world.props import damage_prop
from defilade.systems.world.usables import Usables, is_usable

DOOR_NOTICED = 4.0  # metres from a shut door on its way at which a bot thinks about it

_FEELERS = (0.55, 0.35, 0.85, 0.1, 1.1, 1.4)  # shares of a body's height at which it feels ahead
_SHOULDERS = (0.0, -0.95, 0.95)  # radii to the side, for what is left of a wall of panes
_ARM = 0.3  # metres from its side at which a bot opens a door
_SQUEEZE = 2.4  # radii that a body needs between an open leaf and the wall that it points at
_TWINS = 0.3  # metres between the edges of two leaves that open together


@saved_as("Presses")
@dataclass(slots=True)
class Presses:
    held: list[int] = field(default_factory=list)  # those whose `use` was down in the last tick
    steered: list[int] = field(default_factory=list)  # those for whom steering has pressed it


def clear_the_way(world: World) -> None:
    """Presses `use` for each steered body whose path leads through a shut door or a pane."""
    arena = world.service(Arena)
    presses, near_doors = world.resource(Presses), world.service(Doorways).rows_near_shut(DOOR_NOTICED)
    if not (near_doors or presses.steered or world.resource(Props).entities):
        return
    for entity in presses.steered:
        if entity in arena.bots:
            arena.bots[entity].controls.use = False
    presses.steered = []
    waits = arena.table[Steering.route]["waits"]
    at_glass = [row for row in waits.nonzero()[0].tolist() if waits.item(row) == Wait.GLASS]
    for row in sorted({*at_glass, *near_doors}) if at_glass else near_doors:
        bot = arena.rows[row]
        if not (bot.alive and bot.steering.active and any(bot.controls.move)) or bot.id in presses.held:
            continue
        if bot.may("breaking_glass") if row in at_glass else _is_at_a_shut_door(bot):
            bot.controls.use = True
            presses.steered.append(bot.id)


def use_things(world: World) -> None:
    """`use` opens or shuts a door as it is pressed, and strikes a pane for as long as it is held."""
    arena, presses = world.service(Arena), world.resource(Presses)
    rows = rows_flagged(arena.table[Controls.use])
    if not (rows or presses.held):
        return
    held, presses.held = presses.held, [arena.rows[row].id for row in rows]
    for bot in (arena.rows[row] for row in rows):
        if not (_may_reach_something(arena, bot) and bot.alive) or is_climbing(bot):
            continue
        if not (hit := _thing_in_reach(bot, by_look=not bot.steering.active)):
            continue
        part = arena.level.physics.parts[hit.part]
        if part.surface.is_pane and bot.weapon.ready_at <= world.time:
            _strike(arena, bot, part.node, hit.point)
        elif part.surface.fixture == "door" and bot.id not in held:
            _work_door(arena, bot, next(d for d in arena.level.doors if d.node == part.node))


def hold_on(world: World) -> None:
    """A body that vaults or climbs is heard and cannot fire. One that rides a lift is heard."""
    arena = world.service(Arena)
    tuning = arena.settings.traversal
    for row in rows_unlike(arena.table[Body.using], 0):
        bot = arena.rows[row]
        if not bot.alive:
            continue
        if is_climbing(bot):
            _lower_gun(bot)
        if bot.body.using == "lift":
            node = int(bot.steering.route["lift"]) - 1
            if not any(
                lift.node == node and lift.at(world.time)[1] for lift in arena.built.imported.fixtures.lifts
            ):
                sound(bot, tuning.lift_noise)
        elif any(bot.body.velocity):
            sound(bot, tuning.vault_noise if bot.body.using == "vault" else tuning.ladder_noise)


def is_climbing(bot: Bot) -> bool:
    return bot.body.using in ("ladder", "vault")


def _is_at_a_shut_door(bot: Bot) -> bool:
    doorway = shut_door_between(bot.level, bot.position, bot.steering.ahead, DOOR_NOTICED)
    if doorway is None:
        return False
    bot.alert()
    physics, hit = bot.level.physics, _thing_in_reach(bot, by_look=False)
    if (
        hit is None
        or flat_distance(bot.position, hit.point) > bot.shape.radius + _ARM
        or not bot.may("opening_doors")
    ):
        return False
    part = physics.parts[hit.part]
    return part.surface.fixture == "door" and part.node not in physics.poses


def _may_reach_something(arena: Arena, bot: Bot) -> bool:
    """Most who press `use` are nowhere near a door or a pane, and need cast no rays."""
    feet, shape = bot.position, bot.shape
    top, reach = raised(feet, max(_FEELERS) * shape.height), arena.settings.combat.reach + 2 * shape.radius
    return arena.world.service(Usables).may_be_near(arena.level.physics, feet, top, reach)


def _thing_in_reach(bot: Bot, by_look: bool) -> Hit | None:
    """The door or the pane that a body looks at, or else walks towards."""
    physics, reach = bot.level.physics, bot.settings.combat.reach + bot.shape.radius
    feelers = [(bot.eye, direction(bot.transform.yaw, bot.transform.pitch))] if by_look else []
    if speed := math.hypot(*bot.controls.move):
        way = (bot.controls.move[0] / speed, bot.controls.move[1] / speed, 0.0)
        (x, y, z), radius = bot.position, bot.shape.radius
        for side in _SHOULDERS if bot.steering.route["waits"] == Wait.GLASS else _SHOULDERS[:1]:
            feet = (x - way[1] * side * radius, y + way[0] * side * radius, z)
            feelers += [(raised(feet, share * bot.shape.height), way) for share in _FEELERS]
    for (x, y, z), (dx, dy, dz) in feelers:
        hit = physics.ray((x, y, z), (x + dx * reach, y + dy * reach, z + dz * reach), Layer.MOVEMENT)
        if hit and is_usable(physics.parts[hit.part]):
            return hit
    return None


def _strike(arena: Arena, bot: Bot, node: int, point: Vec3) -> None:
    bot.emit(GlassStruck(bot.id, path_of_mesh(arena, node), point))
    damage_prop(arena, node, bot.settings.traversal.blow, bot.id)
    sound(bot, bot.settings.traversal.glass_noise)
    _lower_gun(bot)


def _work_door(arena: Arena, bot: Bot, doorway: Doorway) -> None:
    """It takes its twin with it."""
    if (used := door_of(arena, doorway)) is None:
        return
    if used.locked:
        bot.emit(DoorLocked(bot.id, path_of_mesh(arena, doorway.node), foot_of(doorway)))
        return
    opens = not used.open
    for each in arena.level.doors:
        door, leaf = door_of(arena, each), each.leaf
        ends = (leaf.at(side * leaf.half_length, 0, leaf.bottom) for side in (-1, 1))
        level_with = leaf.bottom < doorway.leaf.top and doorway.leaf.bottom < leaf.top
        if door and not door.locked and level_with and min(map(doorway.leaf.gap_to, ends)) < _TWINS:
            if not door.ajar:
                door.swing = swing_for(bot, each)
            door.open, door.used_by = opens, bot.id
    sound(bot, bot.settings.traversal.door_noise)
    _lower_gun(bot)


def swing_for(bot: Bot, doorway: Doorway) -> float:
    """Away from the body, unless the open leaf would bar a corridor and has more room on this side."""
    leaf, (along, _) = doorway.leaf, doorway.leaf.local(doorway.hinge)
    near = math.copysign(1, leaf.local(bot.position)[1])
    needed = 2 * leaf.half_length + _SQUEEZE * bot.shape.radius
    physics, waist = bot.level.physics.baked(), leaf.bottom + bot.shape.crouch_height

    def room(side: float) -> float:
        inside = along - math.copysign(leaf.half_length / 2, along)
        hit = physics.ray(leaf.at(inside, 0, waist), leaf.at(inside, side * needed, waist), Layer.MOVEMENT)
        return hit.fraction if hit else 1.0

    towards = room(near) > room(-near)
    return math.copysign(1, along * near) * (-1 if towards else 1)


def _lower_gun(bot: Bot) -> None:
    bot.weapon.ready_at = max(bot.weapon.ready_at, bot.now + bot.settings.traversal.ready_time)
