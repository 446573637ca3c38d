"""The awareness meter: an arc round the crosshair for each guard that is noticing the player's team."""

from collections.abc import Iterator

from defilade.components import Awareness
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.world.hud import HudPointer

_COLOURS = {"unaware": "#f2f5fa", "suspicious": "#ffcc47", "alerted": "#ff4733"}
_ALARM_SHOWS = 2.0  # seconds


def awareness_meters(world: World) -> Iterator[HudPointer]:
    """Each is shown to the one who is being noticed, and to the players of its team."""
    bots = world.service(Arena).bots
    for entity, awareness in world.query(Awareness):
        guard, noticed = bots.get(entity), bots.get(awareness.of)
        is_over = awareness.alerted and world.time - awareness.alerted_at > _ALARM_SHOWS
        if guard and guard.alive and noticed and awareness.level and not is_over:
            for bot in (
                noticed,
                *(mate for mate in noticed.side.bots if mate.soldier.player and mate is not noticed),
            ):
                yield HudPointer(
                    guard.position, awareness.level, colour=_COLOURS[awareness.state], bot=bot.id
                )
