"""Brings saved bots up to date with settings that have been changed since they were saved."""

from collections.abc import Sequence
from dataclasses import dataclass

from defilade.engine.plain_data import saved_as
from defilade.systems.arena import Arena
from defilade.systems.combat.inventory import loadout, rearm
from defilade.systems.match.spawning import outfit
from defilade.systems.settings import Settings


@saved_as("Refits")
@dataclass(slots=True)
class Refits:
    done: int = 0  # the changes of settings that this world's bots have been through


def rearmed_kinds(before: Settings, after: Settings) -> list[str]:
    """Those that carry other weapons after the change."""

    def weapons(settings: Settings, kind: str) -> list[str]:
        return [each.name for each in loadout(settings.kinds[kind], settings).weapons]

    return [
        kind for kind in before.kinds if kind in after.kinds and weapons(before, kind) != weapons(after, kind)
    ]


def refit(arena: Arena, changes: Sequence[Sequence[str]]) -> None:
    """`changes` has the `rearmed_kinds` of each change so far. A checkpoint may be from before several."""
    if not changes or not (missed := changes[arena.world.resource(Refits).done :]):
        return
    arena.world.set_resource(Refits(len(changes)))
    for bot in arena.rows:
        outfit(arena, bot)
        if bot.has_weapon and any(bot.soldier.kind in kinds for kinds in missed):
            rearm(bot)
