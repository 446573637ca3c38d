"""Turns a `controls` action into `Controls`, for each tick of its step. It turns no faster than a person."""

from collections.abc import Sequence

import numpy as np

from defilade.components import Aim, Controls, Steering, Transform
from defilade.engine.arrays import Floats
from defilade.systems.arena import Arena
from defilade.systems.combat.inventory import next_throwable
from defilade.systems.policies.layout import CONTROLS

TURN_RATE = 540.0  # degrees a second, of yaw and pitch together

AHEAD, LEFT, TURN, TILT, FIRE, CROUCH, JUMP, USE, RELOAD, THROW, NEXT_WEAPON, NEXT_THROWABLE, DROP = range(
    len(CONTROLS)
)
HELD = {FIRE: Controls.fire, CROUCH: Controls.crouch, JUMP: Controls.jump, USE: Controls.use}


class ControlActions:
    """One step's actions of some bots, each of which is a row of numbers from -1 to 1."""

    def __init__(self, arena: Arena, actions: Floats, ids: Sequence[int]) -> None:
        self._arena, self._all, self._ids = arena, actions, ids
        self._find_rows()

    def press(self, *, is_new: bool) -> None:
        """Before each tick of the step. The built-in steering and aim are turned off."""
        table = self._arena.table
        if self._version != table.version:
            self._find_rows()
        rows, look = self._rows, self._turn.copy()
        look[:, 0] = yaw = (look[:, 0] + table[Transform.yaw][rows] + 180) % 360 - 180
        look[:, 1] += table[Transform.pitch][rows]
        table[Controls.look][rows] = look
        table[Controls.move].view(np.complex128)[rows, 0] = self._move * np.exp(1j * np.radians(yaw))
        for button, column in HELD.items():
            table[column][rows] = self._down[:, button]
        table[Steering.active][rows] = table[Aim.active][rows] = False
        if is_new:
            self._tap()

    def _find_rows(self) -> None:
        table = self._arena.table
        rows = np.array([table.row_of.get(entity, -1) for entity in self._ids])
        self._version, self._rows, actions = table.version, rows[rows >= 0], self._all[rows >= 0].clip(-1, 1)
        pairs = actions[:, :FIRE].copy().view(np.complex128)
        pairs /= np.maximum(abs(pairs), 1)
        self._move = pairs[:, 0] * 1j  # yaw is counted from +Y
        self._turn = pairs.view(np.float64)[:, TURN:] * (TURN_RATE * self._arena.world.dt)
        self._down, self._throw = actions > 0, np.maximum(actions[:, THROW], 0)

    def _tap(self) -> None:
        arena, rows, down = self._arena, self._rows, self._down
        arena.table[Controls.reload][rows], arena.table[Controls.drop][rows] = down[:, RELOAD], down[:, DROP]
        arena.table[Controls.throw][rows] = self._throw
        for bot in (arena.rows[row] for row in rows[down[:, NEXT_WEAPON]].tolist()):
            if len(bot.inventory.weapons) > 1:
                bot.controls.weapon = (bot.inventory.weapon + 1) % len(bot.inventory.weapons)
        for bot in (arena.rows[row] for row in rows[down[:, NEXT_THROWABLE]].tolist()):
            if len(bot.inventory.throwables) > 1:
                bot.controls.throwable = next_throwable(bot)
