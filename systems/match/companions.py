"""Gives a match its companions: their keys, the system that leads them, and their part of the HUD."""

from collections.abc import Iterator
from dataclasses import dataclass

from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.companions.commands import give_command
from defilade.systems.companions.danger import is_found
from defilade.systems.companions.leading import dismiss, lead, note_the_fight
from defilade.systems.companions.state import LAST_COMMAND, STATION, CommandName, companions_of, player_of
from defilade.systems.modes.mode import Mode
from defilade.systems.side import Side
from defilade.systems.signals import ActionPressed
from defilade.systems.world.hud import HudItem, HudMarker, HudText

_KEYS: dict[CommandName, tuple[str, str]] = {
    "follow": ("f", "Follow me"),
    "hold": ("x", "Hold here"),
    "move": ("v", "Move there"),
    "throw": ("t", "Throw there"),
}
_ACTIONS = {f"order_{name}": name for name in _KEYS}
_MARKER_SHOWS = 4.0  # seconds at least
_COLOURS = {"move": "#40d1a3", "throw": "#ff8047", "chosen": "#ffcc47"}


@dataclass(frozen=True, slots=True)
class Companions:
    """A service: the teams that may have companions, and whether that is so of their whole rosters."""

    teams: list[tuple[Side, bool]]

    def parties(self) -> Iterator[tuple[Bot | None, list[Bot]]]:
        for side, by_default in self.teams:
            if companions := companions_of(side, by_default):
                yield player_of(side), companions


def add_companions(arena: Arena, mode: Mode) -> None:
    """A match in which nobody can be a companion gets nothing."""
    by_kind = any(kind.companion for kind in arena.settings.kinds.values())
    teams = [
        (side, mode.has_companions(side) if side.options.companions is None else side.options.companions)
        for side in arena.sides
    ]
    if teams := [(side, whole) for side, whole in teams if whole or by_kind]:
        arena.world.provide(Companions(teams))
        arena.world.schedule.add(lead_companions, "coordinate")
        arena.huds.append(_hud)
        for action, name in _ACTIONS.items():
            key, title = _KEYS[name]
            arena.actions.add(action, (key,), f"Companions: {title.lower()}", repeats=False)


def lead_companions(world: World) -> None:
    for player, companions in world.service(Companions).parties():
        if player is None:
            for bot in companions:
                dismiss(bot)
            continue
        for pressed in world.signals.this_tick(ActionPressed):
            if pressed.bot == player.id and pressed.action in _ACTIONS:
                give_command(player, companions, _ACTIONS[pressed.action])
        fighting = note_the_fight(
            player, companions, is_found=is_found(world.service(Arena), player, companions)
        )
        for bot in companions:
            lead(player, bot, fighting)


def _hud(world: World) -> Iterator[HudItem]:
    for player, companions in world.service(Companions).parties():
        if player is None:
            continue
        last, stations = player.side.blackboard[LAST_COMMAND], [bot.blackboard[STATION] for bot in companions]
        on_the_way = last.name == "move" and any(each and not each.reached for each in stations)
        is_fresh = world.time - last.time < _MARKER_SHOWS
        standing = "move" if on_the_way else "hold" if any(stations) else "follow"
        for action, name in _ACTIONS.items():
            is_chosen = name == standing or (name == last.name == "throw" and is_fresh)
            colour = _COLOURS["chosen"] if is_chosen else None
            yield HudText(_KEYS[name][1], "bottom_left", "small", action, colour=colour, bot=player.id)
        if last.place and (on_the_way or is_fresh):
            yield HudMarker(last.place, last.name.title(), colour=_COLOURS[last.name], bot=player.id)
