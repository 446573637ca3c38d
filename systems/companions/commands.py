"""The player's four commands. One companion answers each."""

from defilade.engine.arrays import Vec3
from defilade.engine.vectors import stepped, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.companions.pointing import place_for, pointed_place
from defilade.systems.companions.state import LAST_COMMAND, STATION, CommandName, LastCommand, Station
from defilade.systems.companions.throwing import choose_thrower
from defilade.systems.signals import CommandGiven
from defilade.systems.world.ground import nearest_ground

_FAR = 15.0  # metres at which a direction is watched


def give_command(player: Bot, companions: list[Bot], name: CommandName) -> None:
    companions = sorted(companions, key=lambda bot: bot.distance_to(player.position))
    place = pointed_place(player) if name in ("move", "throw") else None
    if name in ("follow", "hold"):
        for bot in companions:
            here = nearest_ground(bot.level, bot.position)
            _station(bot, None if name == "follow" else here, player.controls.look[0])
        companions[0].call_out("acknowledge", "On you" if name == "follow" else "Holding here")
    elif place is None:
        companions[0].call_out("refuse", "Where? Point at the ground")
        return
    elif not (
        _send(player, companions, place) if name == "move" else choose_thrower(player, companions, place)
    ):
        return
    player.side.blackboard[LAST_COMMAND] = LastCommand(name, player.now, place)
    player.emit(CommandGiven(player.id, name, place))


def _send(player: Bot, companions: list[Bot], pointed: Vec3) -> bool:
    taken: list[Vec3] = []
    for bot in companions:
        if place := place_for(bot, pointed, taken):
            if not taken:
                bot.call_out("acknowledge", "Moving")
            taken.append(place)
            _station(bot, place, yaw_towards(player.position, pointed))
    if not taken:
        companions[0].call_out("refuse", "I can't get there")
    return bool(taken)


def _station(bot: Bot, place: Vec3 | None, yaw: float) -> None:
    """It drops whatever it was doing, even on a script's order."""
    eye = place and stepped((place[0], place[1], place[2] + bot.standing_eye_height), yaw, _FAR)
    bot.blackboard[STATION] = Station(place, eye) if place and eye else None
    bot.give_order(None)
