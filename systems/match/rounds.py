"""Starts and ends rounds, by the mode's rules or its clock."""

from defilade.components import Grenades
from defilade.components.times import ROUNDING
from defilade.engine.behaviour import Blackboard, TreeState
from defilade.engine.level import Level
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.combat.ammunition import place_ammunition
from defilade.systems.combat.damage import take_out_of_play
from defilade.systems.knowledge.company import rank_teammates
from defilade.systems.match.spawning import interrupt, spawn
from defilade.systems.modes.catalogue import MODES
from defilade.systems.modes.clock import Rounds, begin_round
from defilade.systems.modes.mode import Mode
from defilade.systems.modes.spawn_points import facing, most_places, no_room
from defilade.systems.perception.audio_players import restart_sounds
from defilade.systems.perception.evidence import Evidence
from defilade.systems.settings.starts import Start, StartingBot
from defilade.systems.signals import RoundEnded
from defilade.systems.world.level_nodes import restore_level
from defilade.systems.world.props import settle_props


def check_room(level: Level, mode: Mode, bots: int) -> None:
    """Refuse a crowd before its bots are made. Starts, and a user's own mode, may put them anywhere."""
    if bots <= level.tactical.usable.sum() or not level.has_floor:
        return
    if type(mode) in MODES.values() and not mode.given_starts and bots > most_places(level, mode.spawn_areas):
        raise no_room(level, bots)


def start_round(world: World) -> None:
    arena, mode, rounds = world.service(Arena), world.service(Mode), world.resource(Rounds)
    if mode.given_starts:
        rounds.start = (arena.settings.first_start - 1 + len(rounds.results)) % len(mode.given_starts)
    if rounds.results and mode.respawns and not mode.given_start:
        mode.start_round()
    else:
        _reset(arena, mode, is_first=not rounds.results)
    begin_round(arena, mode.round_seconds())


def judge_round(world: World) -> None:
    mode, rounds, now = world.service(Mode), world.resource(Rounds), world.time + ROUNDING
    if rounds.next_at is not None:
        if now >= rounds.next_at:
            start_round(world)
        return
    outcome = mode.outcome() or (mode.time_up() if now >= rounds.ends_at else None)
    if outcome:
        rounds.results.append(RoundEnded(None, *outcome))
        world.emit(rounds.results[-1])
        rounds.next_at = world.time + mode.break_seconds()
        if mode.respawns:
            start_round(world)


def _reset(arena: Arena, mode: Mode, is_first: bool) -> None:
    if is_first:
        settle_props(arena.world)
    else:
        restore_level(arena)
        restart_sounds(arena.world)
    place_ammunition(arena)
    arena.world.set_resource(Grenades())
    arena.world.set_resource(Evidence())
    enlisted = [bot for bot in arena.rows if bot.soldier.enlisted]
    for bot in enlisted:
        interrupt(arena, bot)
        bot.health.alive = False
    for side in arena.sides:
        state = side.state
        state.tree, state.blackboard, state.internals = TreeState(), Blackboard(), Blackboard()
        state.memory.contacts, state.began_at = {}, arena.world.time
    for bot in () if is_first else arena.rows:
        if bot.soldier.post:
            spawn(arena, bot, *bot.soldier.post)
    places = _cast(arena, enlisted, mode.given_start) if mode.given_start else []
    mode.start_round()
    for bot, given in places:
        yaw = facing(bot, arena.level.tactical.cell_at(given.pos)) if given.yaw is None else given.yaw % 360
        spawn(arena, bot, given.pos, yaw)
        mode.equip(bot)
        bot.health.current = given.health or bot.health.maximum
    for bot in () if mode.given_start else enlisted:
        place = mode.spawn_point(bot)
        if place is None:
            raise no_room(arena.level, len(enlisted))
        spawn(arena, bot, *place)
        mode.equip(bot)
    for side in arena.sides:
        rank_teammates(arena, side)


def _cast(arena: Arena, enlisted: list[Bot], start: Start) -> list[tuple[Bot, StartingBot]]:
    """Give each team's places to its bots in turn, and have the rest sit out. A player is the last to."""
    places: dict[Bot, StartingBot] = {}
    for side in arena.sides:
        given, team = start.team(side.name), [bot for bot in enlisted if bot.side is side]
        chosen = sorted(team, key=lambda bot: not bot.soldier.player)[: len(given)]
        places.update(zip(sorted(chosen, key=lambda bot: bot.id), given, strict=False))
    for bot in enlisted:
        bot.soldier.sits_out = bot not in places
        if bot.soldier.sits_out:
            take_out_of_play(bot)
    arena.refresh(always=True)
    return list(places.items())
