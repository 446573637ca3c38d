"""Carries a change to a body's components through to what is worked out from them, or refuses it."""

import math
from operator import attrgetter

import numpy as np

from defilade.components import Controls, Soldier, Transform
from defilade.components.mind import IDENTITY
from defilade.engine.columns import Write
from defilade.engine.errors import BadValue, InputError
from defilade.engine.settings import named
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.combat.inventory import rearm
from defilade.systems.match.spawning import hand_over, outfit

_identity = attrgetter(*IDENTITY)


class BodyChanges:
    """A service. What it remembers only saves time."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._rows: list[Bot] = []
        self._soldiers: list[object] = []
        self._seen: list[object] = []
        self._stamp: object = None
        arena.world.watch([Transform], self._before_a_turn)

    def follow(self) -> None:
        arena, stamp = self._arena, Soldier.stamp[0]
        if self._rows is arena.rows and (
            stamp is self._stamp or list(map(_identity, self._soldiers)) == self._seen
        ):
            self._stamp = stamp
            return
        self._check_kinds()
        arena.refresh(always=True)
        for bot in arena.rows:
            _follow(arena, bot)
        arena.refresh()
        self._rows, self._soldiers = arena.rows, [bot.soldier for bot in arena.rows]
        self._seen = list(map(_identity, self._soldiers))

    def _check_kinds(self) -> None:
        for bot in self._arena.rows:
            soldier = bot.soldier
            kind, soldier.kind = soldier.kind, soldier.outfitted_as  # which it keeps, if this is refused
            named(bot.settings.kinds, kind, f"the kind of {bot.name}")
            soldier.kind = kind

    def _before_a_turn(self, entity: int, write: Write | None) -> None:
        """A body faces the way that its controls look, and has the size of its kind."""
        bot = self._arena.bots.get(entity)
        if write is None or bot is None or not bot.soldier.outfitted_as:
            return
        name, value = write
        if name in ("yaw", "pitch") and math.isfinite(value) and self._arena.world.has(entity, Controls):
            yaw, pitch = bot.controls.look
            bot.controls.look = bot.aim.wanted = (value, pitch) if name == "yaw" else (yaw, value)
        elif name in ("roll", "scale") and not np.allclose(value, getattr(bot.transform, name)):
            raise BadValue(f"The {name} of {bot.name} cannot change. Its kind's body gives its shape.")


def follow_body_changes(world: World) -> None:
    world.service(BodyChanges).follow()


def _follow(arena: Arena, bot: Bot) -> None:
    soldier, health = bot.soldier, bot.health
    if soldier.outfitted_as and soldier.team != bot.side.index:
        raise InputError(f"Entity {bot.id} was given another Team. Free it, and spawn another on that team.")
    if soldier.outfitted_as and soldier.outfitted_as != soldier.kind:
        share = health.current / health.maximum if health.maximum else 1.0
        outfit(arena, bot)
        health.current = share * health.maximum
        bot.alert()
        if bot.has_weapon:
            rearm(bot)
    if soldier.outfitted_as and soldier.handed_over != soldier.player:
        hand_over(arena, bot, soldier.player)
    soldier.outfitted_as, soldier.team, soldier.handed_over = soldier.kind, bot.side.index, soldier.player
