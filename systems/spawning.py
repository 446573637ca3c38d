"""Makes bots, and brings them to life."""

import numpy as np

from defilade.components import (
    TEAMS,
    Aim,
    Body,
    Health,
    Hearing,
    Memory,
    Mind,
    Soldier,
    Steering,
    Team,
    Vision,
)
from defilade.engine.arrays import Vec3
from defilade.engine.columns import ColumnComponent
from defilade.engine.plain_data import fields_of
from defilade.engine.scene_tree import Groups
from defilade.engine.settings import named
from defilade.engine.streams import Stream
from defilade.engine.vectors import raised, stepped
from defilade.systems.arena import Arena
from defilade.systems.bot import COLUMNS, Bot
from defilade.systems.hand import point_hand
from defilade.systems.sightings import forget_sightings
from defilade.systems.signals import Spawned

_FAR = 20.0  # metres ahead at which a new bot looks


def enlist(arena: Arena, team: int, number: int, kind: str) -> int:
    """Add a bot that is not yet alive, and return its entity. `arena.refresh()` then makes its handle."""
    kind = named({name: name for name in arena.settings.kinds}, kind, "kind")
    name = TEAMS[team]
    soldier = Soldier(kind, number, Stream.named(arena.world.seed, f"bot/{name}/{number}"))
    given: dict[type, ColumnComponent] = {Team: Team(team), Health: Health(alive=False)}
    components = [given.get(column) or column() for column in COLUMNS]
    labels, parent = Groups({"bots", name}), arena.tree.get_node(name.title())
    title = f"{name.title()} {number + 1}"
    return arena.tree.add(title, *components, soldier, Memory(), Mind(), labels, parent=parent).entity


def outfit(arena: Arena, bot: Bot) -> None:
    """Copy the bot's kind and difficulty into its components."""
    settings, skill = arena.settings, bot.skill
    bot.body.shape = [body is bot.shape for body in settings.bodies.values()].index(True)
    bot.steering.costs = list(settings.kinds).index(bot.soldier.kind)
    bot.health.maximum = bot.kind.health
    for name, value in (
        Vision(skill.sight_range, bot.kind.field_of_view, skill.reaction_time).values().items()
    ):
        setattr(bot.vision, name, value)
    bot.hearing.keenness = Hearing.keenness.default * bot.may("hearing")
    hand = Stream.named(arena.world.seed, f"hand/{bot.team}/{bot.soldier.number}")
    bot.aim.frequency = skill.aim_frequency * (1 + settings.aim.variety * hand.uniform(-1, 1))
    bot.aim.recoil_control = skill.recoil_control * bot.may("recoil_control")
    bot.aim.haste = 0.0  # so that the hand's gains are worked out again


def spawn(arena: Arena, bot: Bot, position: Vec3, yaw: float) -> None:
    """Start a fresh life."""
    if bot.alive:
        bot.side.brain.interrupt(bot)
    for component in (bot.controls, bot.noise, bot.nerves, bot.weapon, bot.claim):
        component.reset(*component.columns)
    bot.aim.reset(*(Aim.columns.keys() - {"frequency", "recoil_control"}))
    bot.steering.reset(*(Steering.columns.keys() - {"costs"}))
    bot.body.reset(*(Body.columns.keys() - {"shape"}))
    bot.health.reset("alive", "hurt_at")
    for blank, held in ((Memory(), bot.memory), (Mind(), bot.mind)):
        for name, value in fields_of(blank).items():
            setattr(held, name, value)
    forget_sightings(arena, bot.id)
    bot.health.current = bot.health.maximum
    weapon = bot.weapon
    weapon.loaded, weapon.reserve, weapon.grenades = bot.gun.magazine, bot.gun.reserve, bot.kind.grenades
    arena.crowd.place(arena.bodies, bot.row, position)
    bot.body.eye_height = bot.standing_eye_height
    bot.transform.yaw, bot.transform.pitch = yaw, 0.0
    bot.controls.look = bot.aim.wanted = (yaw, 0.0)
    point_hand(bot, raised(stepped(position, yaw, _FAR), bot.body.eye_height), bot.settings.aim.calm_haste)
    hand_over(bot, bot.soldier.player)
    bot.emit(Spawned(bot.id))


def hand_over(bot: Bot, player: bool) -> None:
    """Give the body to a player, or back to its brain."""
    if player:
        bot.side.brain.interrupt(bot)
        bot.stop()
        bot.claim.reset(*bot.claim.columns)
        bot.aim.engaged, bot.mind.state = False, "player"
    bot.soldier.player = bot.body.free = player
    bot.steering.active = bot.aim.active = not player
    bot.controls.reset("move", "fire", "jump", "crouch", "use")


def respawn(arena: Arena) -> None:
    if not arena.mode.respawns:
        return
    waited = arena.table[Health.died_at] <= arena.world.time - arena.settings.respawn_delay
    for row in np.flatnonzero(waited & ~arena.bodies.active).tolist():
        bot = arena.rows[row]
        if place := arena.mode.spawn_point(bot):
            spawn(arena, bot, *place)
