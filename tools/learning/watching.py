"""Watches a match, and notes what bots or a person observed and what they then did. It changes nothing."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from defilade.components.controls import NO_CHANGE
from defilade.components.grenades import Effect
from defilade.engine.arrays import Floats, Vec3
from defilade.engine.vectors import flat_distance, turn
from defilade.engine.world import World
from defilade.systems import Bot, Match
from defilade.systems.brains.stealth import silent_pace
from defilade.systems.policies import controls
from defilade.systems.policies.layout import CONTROLS, Actions, ticks_a_step
from defilade.systems.policies.observing import Observations, observe
from defilade.systems.signals import GrenadeThrown, Spawned
from defilade.tools.learning.labels import bots_action, persons_action

_FORESIGHT = 1.0  # seconds for which a person is followed, to learn where they were going


@dataclass(slots=True)
class Sample:
    """An observation, and what has been done since."""

    bot: int
    team: str
    is_person: bool
    time: float
    seen: Observations
    row: int
    ticks_left: int
    path: list[Vec3]
    pressed: list[Floats] = field(default_factory=list)
    throw: Effect | None = None
    action: Any = None


class Watcher:
    """It observes a bot between each look and the think that follows, so a decision comes with its cause."""

    def __init__(self, actions: Actions, is_watched: Callable[[Bot], bool]) -> None:
        self.actions, self._is_watched = actions, is_watched
        self.done: list[Sample] = []
        self.pending: list[Sample] = []

    def watch(self, match: Match) -> None:
        self._match = match
        match.add_system(self._observe, "coordinate")
        match.add_system(self._note_controls, "control")
        match.world.after_tick.append(self._label)

    def _observe(self, world: World) -> None:
        arena, settings = self._match.arena, self._match.settings
        bots = [bot for bot in arena.due if bot.soldier.enlisted and self._is_watched(bot)]
        seen = observe(arena, bots, self.actions)
        for row, bot in enumerate(bots):
            ticks = ticks_a_step(self.actions, settings.tick_rate, settings.think_period)
            if self.actions == "tactical" and bot.soldier.player:
                ticks = max(round(_FORESIGHT * settings.tick_rate), ticks)
            elif (
                self.actions == "tactical"
            ):  # to its last think of the step, or a clone would be slow to change
                ticks -= settings.think_period - 1
            self.pending.append(
                Sample(bot.id, bot.team, bot.soldier.player, world.time, seen, row, ticks, [bot.position])
            )

    def _note_controls(self, world: World) -> None:
        for sample in self.pending if self.actions == "controls" else ():
            if bot := self._match.arena.bots.get(sample.bot):
                sample.pressed.append(_pressed(bot, world.dt))

    def _label(self, world: World) -> None:
        """What a bot was doing as it died, or as its round was reset, says nothing."""
        pending, self.pending = self.pending, []
        throws = {each.bot: each.kind for each in world.signals.delivered if isinstance(each, GrenadeThrown)}
        spawned = {each.bot for each in world.signals.delivered if isinstance(each, Spawned)}
        for sample in pending:
            bot = self._match.arena.bots.get(sample.bot)
            if bot is None or not bot.alive or bot.id in spawned or bot.soldier.player != sample.is_person:
                continue
            sample.path.append(bot.position)
            sample.ticks_left -= 1
            if bot.id in throws:
                sample.throw = bot.settings.throwable(throws[bot.id]).effect
            if not sample.ticks_left:
                sample.action = self._action(bot, sample)
            (self.pending if sample.ticks_left else self.done).append(sample)

    def _action(self, bot: Bot, sample: Sample) -> Any:
        if self.actions == "controls":
            pressed = np.array(sample.pressed)
            action = np.where(pressed.max(axis=0) > 0, pressed.max(axis=0), -1)
            action[: controls.FIRE] = pressed[:, : controls.FIRE].mean(axis=0)
            return action.clip(-1, 1)
        if not sample.is_person:
            return bots_action(bot, sample.seen, sample.row)
        speed = max(map(flat_distance, sample.path, sample.path[1:])) * bot.settings.tick_rate
        pace = speed / (bot.shape.run_speed * silent_pace(bot))
        return persons_action(sample.seen, sample.row, sample.path, pace, bot.body.crouched, sample.throw)


def _pressed(bot: Bot, dt: float) -> Floats:
    """This tick's `Controls`, as a `controls` action."""
    held, values = bot.controls, np.zeros(len(CONTROLS))
    (yaw, pitch), most = held.look, controls.TURN_RATE * dt
    move = complex(*held.move) * complex(-math.sin(math.radians(yaw)), -math.cos(math.radians(yaw)))
    turns = turn(bot.transform.yaw, yaw) / most, (pitch - bot.transform.pitch) / most
    values[: controls.FIRE] = move.real, move.imag, *turns
    for button, column in controls.HELD.items():
        values[button] = getattr(held, column.name)
    values[controls.RELOAD], values[controls.THROW], values[controls.DROP] = (
        held.reload,
        held.throw,
        held.drop,
    )
    values[controls.NEXT_WEAPON] = held.weapon not in (NO_CHANGE, bot.inventory.weapon)
    values[controls.NEXT_THROWABLE] = held.throwable not in (NO_CHANGE, bot.inventory.throwable)
    return values
