"""Brings a mission's bots to life at their markers."""

from typing import Any

from defilade.components import Awareness
from defilade.engine.arrays import Vec3
from defilade.engine.importing.model import Marker
from defilade.systems.bot import Bot
from defilade.systems.modes.mission.script import PLAYERS_TEAM, Script
from defilade.systems.modes.mission.state import MissionState, Post
from defilade.systems.world.ground import nearest_ground
from defilade.systems.world.spawn_areas import kind_at


def spawn_the_cast(match: Any, script: Script) -> None:
    """The player first."""
    start = script.start
    player = spawn_at(match, script, start) if start else _posted(match, match.spawn(PLAYERS_TEAM))
    match.world.resource(MissionState).player = player.id
    match.world.get(player.id, Post).is_player = True
    for marker in script.present:
        spawn_at(match, script, marker)
    for team, size in script.unmarked_teams.items():
        for _ in range(size - (team == PLAYERS_TEAM)):
            _posted(match, match.spawn(team))


def spawn_at(match: Any, script: Script, marker: Marker, sent_to: Vec3 | None = None) -> Bot:
    kind = kind_at(marker, match.settings)
    team, ground = script.team_at(marker), nearest_ground(match.level, marker.position)
    bot = _posted(match, match.spawn(team, ground, marker.yaw % 360, kind), sent_to)
    match.world.resource(MissionState).spawned[marker.path] = bot.id
    return bot


def _posted(match: Any, bot: Bot, sent_to: Vec3 | None = None) -> Bot:
    match.world.add(bot.id, Post(bot.position, bot.transform.yaw, sent_to))
    bot.soldier.forewarned = sent_to is not None
    if awareness := bot.get(Awareness):
        awareness.post = bot.position, bot.transform.yaw
        if bot.soldier.forewarned:
            match.world.remove(bot.id, Awareness)
    return bot
