"""Makes bots, and brings them to life."""

import math

from defilade.components import (
    Aim,
    Awareness,
    Body,
    Health,
    Hearing,
    Memory,
    Mind,
    Orders,
    Soldier,
    Steering,
    Team,
    Vision,
)
from defilade.engine.arrays import Vec3
from defilade.engine.kernels import rows_within
from defilade.engine.plain_data import fields_of
from defilade.engine.scene_tree import Groups, Node
from defilade.engine.settings import spelt
from defilade.engine.streams import Stream
from defilade.engine.vectors import raised, stepped
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.brains.brain import Brains
from defilade.systems.combat.aim_controller import aim_at, set_haste
from defilade.systems.combat.inventory import loadout, rearm
from defilade.systems.modes.mode import Mode
from defilade.systems.signals import Spawned
from defilade.systems.world.stage import OPTIONAL

_FAR = 20.0  # metres ahead at which a new bot looks


def team_node(arena: Arena, team: str) -> Node:
    """It is made if there is none, as when it was freed to be rid of all its bots at once."""
    name = team.title()
    return next((node for node in arena.tree.roots() if node.name == name), None) or arena.tree.add(name)


def enlist(arena: Arena, team: int, number: int, kind: str, parent: Node | None = None) -> int:
    """Add a bot that is not yet alive, and return its entity. `arena.refresh()` then makes its handle."""
    settings, name = arena.settings, arena.sides[team].name
    kind = spelt(settings.kinds, kind, "kind")
    soldier = Soldier(kind, number, Stream.named(arena.world.seed, f"bot/{name}/{number}"))
    columns = (Team(team), Health(alive=False), *(type(component)() for component in OPTIONAL))
    plain = (
        soldier,
        Memory(),
        Mind(),
        Orders(),
        loadout(settings.kinds[kind], settings),
        Groups({"bots", name}),
    )
    parent = parent or team_node(arena, name)
    return arena.tree.add(f"{name.title()} {number + 1}", *columns, *plain, parent=parent).entity


def outfit(arena: Arena, bot: Bot) -> None:
    """Copy the bot's kind and difficulty into its components. An extra keeps its own health and senses."""
    settings, skill = arena.settings, bot.skill
    soldier, table = bot.soldier, arena.table
    soldier.outfitted_as, soldier.team = soldier.kind, bot.side.index
    table[Body.shape][bot.row] = [body is bot.shape for body in settings.bodies.values()].index(True)
    table[Steering.costs][bot.row] = [kind is bot.kind for kind in settings.kinds.values()].index(True)
    if bot.soldier.enlisted:
        bot.health.maximum = bot.kind.health
    if bot.soldier.enlisted and arena.world.has(bot.id, Vision):
        vision = bot.vision
        vision.range, vision.field_of_view = skill.sight_range, bot.kind.field_of_view
        vision.reaction_time = skill.reaction_time
    if bot.soldier.enlisted and arena.world.has(bot.id, Hearing):
        bot.hearing.keenness = Hearing.keenness.default * bot.may("hearing")
    hand = Stream.named(arena.world.seed, f"hand/{bot.team}/{bot.soldier.number}")
    bot.aim.frequency = skill.aim_frequency * (1 + settings.aim.variety * hand.uniform(-1, 1))
    bot.aim.recoil_control = skill.recoil_control * bot.may("recoil_control")
    if bot.aim.haste:
        set_haste(bot, bot.aim.haste)
    _outfit_awareness(arena.world, bot)


def _outfit_awareness(world: World, bot: Bot) -> None:
    """Its kind decides, or else its team, or else the mode. One that it was given by hand is kept."""
    chosen = bot.side.options.unaware if bot.kind.unaware is None else bot.kind.unaware
    if bot.soldier.forewarned:
        return
    if world.has(bot.id, Awareness):
        if chosen is False and bot.soldier.enlisted:
            world.remove(bot.id, Awareness)
    elif bot.has_memory and (world.service(Mode).is_unaware(bot.side) if chosen is None else chosen):
        world.add(bot.id, Awareness())


def spawn(arena: Arena, bot: Bot, position: Vec3, yaw: float) -> None:
    """Start a fresh life."""
    if bot.alive:
        interrupt(arena, bot)
    for component in (bot.controls, bot.noise, bot.nerves, bot.claim):
        component.reset(*component.columns)
    bot.aim.reset(*(Aim.columns.keys() - {"frequency", "recoil_control"}))
    bot.steering.reset(*(Steering.columns.keys() - {"costs"}))
    bot.body.reset(*(Body.columns.keys() - {"shape", "eye_height", "free"}))
    bot.health.reset("alive", "hurt_at")
    bot.vision.reset("blind_until")
    for held in filter(None, (bot.memory, bot.mind, bot.orders, bot.get(Awareness))):
        for name, value in fields_of(type(held)()).items():
            setattr(held, name, value)
    bot.health.current = bot.health.maximum
    if bot.has_weapon:
        rearm(bot)
    if bot.has_legs:
        arena.mover.place(bot.id, position)
        bot.body.eye_height = bot.standing_eye_height
    else:
        bot.transform.position = position
    bot.transform.yaw, bot.transform.pitch = yaw, 0.0
    bot.controls.look = bot.aim.wanted = (yaw, 0.0)
    aim_at(bot, raised(stepped(position, yaw, _FAR), bot.body.eye_height), bot.settings.aim.calm_haste)
    hand_over(arena, bot, bot.soldier.player)
    bot.emit(Spawned(bot.id))


def interrupt(arena: Arena, bot: Bot) -> None:
    if bot.has_mind:
        arena.world.service(Brains).of(bot).interrupt(bot)


def hand_over(arena: Arena, bot: Bot, player: bool) -> None:
    """Give the body to a player, or back to its brain."""
    if player:
        interrupt(arena, bot)
        bot.stop()
        bot.claim.reset(*bot.claim.columns)
        bot.aim.engaged, bot.orders.may_throw, bot.mind.state = False, False, "player"
    bot.soldier.player = bot.soldier.handed_over = arena.table[Body.free][bot.row] = player
    bot.steering.active, bot.aim.active = bot.has_legs and not player, bot.has_mind and not player
    bot.controls.reset("move", "fire", "jump", "crouch", "use", "sights")


def respawn(world: World) -> None:
    arena, mode = world.service(Arena), world.service(Mode)
    if not mode.respawns:
        return
    latest = world.time - arena.settings.respawn_delay
    for row in rows_within(arena.table[Health.died_at], -math.inf, latest, arena.bodies.alive, False):
        bot = arena.rows[row]
        if bot.soldier.enlisted and not bot.soldier.sits_out and (place := mode.spawn_point(bot)):
            spawn(arena, bot, *place)
