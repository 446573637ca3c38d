"""The bomb's clock, and defusing. The rules are the same for a bot and for the player."""

import math

from defilade.components import NOBODY, Bomb, Controls
from defilade.components.times import ROUNDING
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.perception.hearing import let_bots_hear
from defilade.systems.retake.signals import BombDefused, DefuseStarted, DefuseStopped
from defilade.systems.signals import Exploded
from defilade.systems.world.ground import can_use

_STILL = 1.5  # m/s; a defuser that is jostled keeps at it
_BLAST = 12.0  # metres, for show: the round is over, so it hurts nobody


def work_on_bomb(world: World) -> None:
    arena = world.service(Arena)
    bomb = world.resource(Bomb)
    if not bomb.live:
        return
    bomb.clock = max(bomb.clock - world.dt, 0.0)
    defuser = _defuser(arena, bomb)
    if (defuser.id if defuser else NOBODY) != bomb.defuser:
        _hand_over(arena, bomb, defuser)
    if defuser:
        let_bots_hear(world, None, arena.settings.retake.defuse_loudness, defuser)
        bomb.work_left -= world.dt
        if bomb.work_left <= ROUNDING:
            bomb.work_left, bomb.live = 0.0, False
            world.emit(BombDefused(defuser.id))
    if bomb.live and bomb.clock <= ROUNDING:
        bomb.clock, bomb.live, bomb.defuser = 0.0, False, NOBODY
        world.emit(Exploded(None, bomb.position, _BLAST))


def is_at_work(bot: Bot) -> bool:
    """It holds `use`, standing still and not firing."""
    is_busy = bot.controls.fire or bot.body.airborne
    return bot.controls.use and not is_busy and math.hypot(*bot.body.velocity) < _STILL


def _defuser(arena: Arena, bomb: Bomb) -> Bot | None:
    """Whoever is at it already, or else the first who tries. Two work no faster than one."""
    using = (
        arena.rows[row] for row in (arena.table[Controls.use] & arena.bodies.alive).nonzero()[0].tolist()
    )
    able = [
        bot
        for bot in using
        if bot.team == bomb.defusers
        and is_at_work(bot)
        and can_use(bot.level, bot.position, bot.eye, bomb.position, bot.settings.combat.reach)
    ]
    return min(able, key=lambda bot: bot.id != bomb.defuser, default=None)


def _hand_over(arena: Arena, bomb: Bomb, defuser: Bot | None) -> None:
    if bomb.defuser != NOBODY:
        arena.world.emit(DefuseStopped(bomb.defuser))
        if not arena.settings.retake.keep_progress:
            bomb.work_left = arena.settings.retake.defuse_time
    bomb.defuser = defuser.id if defuser else NOBODY
    if defuser:
        arena.world.emit(DefuseStarted(defuser.id))
