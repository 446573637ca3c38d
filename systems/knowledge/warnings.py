"""Warns each bot of the nearest enemy that its team has seen out of the bot's view, with a line to it."""

from defilade.engine.kernels import nearest_behind
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.knowledge.contacts import learn
from defilade.systems.knowledge.radio import hearsay
from defilade.systems.knowledge.reports import team_reports

_NEARER = 0.6  # of the distance to its target, within which another enemy is worth turning from it for
_MARGIN = 3.0  # metres nearer again
_TURNING = 0.35  # seconds for which a warning is heeded, and no other is given


def warn_of_enemies_behind(world: World) -> None:
    arena = world.service(Arena)
    if not arena.due:
        return
    now, lasts = world.time, arena.settings.senses.radio_memory
    behind = nearest_behind(
        arena.body_table,
        arena.contacts.table,
        arena.due_rows,
        heeding=[side.has_radio and side.may("heeding_calls") for side in arena.sides],
        eye_heights=arena.eye_heights,
        since=now - lasts,
        reach=arena.settings.senses.warning_range,
        nearer=_NEARER,
        margin=_MARGIN,
        hidden=arena.clear_sight.hidden,
    )
    for row, enemy in behind:
        bot = arena.rows[row]
        if now >= bot.memory.warned_until:
            learn(arena, bot, hearsay(team_reports(bot.side)[enemy]), lasts)
            bot.memory.warned_of, bot.memory.warned_until = enemy, now + _TURNING
            bot.alert()
