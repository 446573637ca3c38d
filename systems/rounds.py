"""Starts and ends rounds, by the mode's rules or its clock."""

from dataclasses import dataclass, field

from defilade.components import Grenades
from defilade.engine.behaviour import Blackboard, TreeState
from defilade.engine.errors import UnplayableLevel
from defilade.systems.ammunition import place_ammunition
from defilade.systems.arena import Arena
from defilade.systems.props import restore_props
from defilade.systems.radio import find_company
from defilade.systems.signals import RoundEnded, RoundStarted
from defilade.systems.spawning import spawn


@dataclass(slots=True)
class Rounds:
    results: list[RoundEnded] = field(default_factory=list)
    started_at: float = 0.0
    ends_at: float = 0.0  # by the clock
    next_at: float | None = None  # during the break after a round, when the next begins
    kills_before: tuple[int, int] = (0, 0)  # each team's, at the start of this round


def start_round(arena: Arena) -> None:
    rounds = arena.world.resource(Rounds)
    if rounds.results and arena.mode.respawns:
        arena.mode.start_round()
    else:
        _reset(arena)
    rounds.started_at, rounds.next_at = arena.world.time, None
    rounds.ends_at = arena.world.time + arena.mode.round_seconds()
    rounds.kills_before = (arena.sides[0].state.kills, arena.sides[1].state.kills)
    arena.world.emit(RoundStarted(None, len(rounds.results) + 1))


def judge_round(arena: Arena) -> None:
    rounds, now = arena.world.resource(Rounds), arena.world.time + 1e-6
    if rounds.next_at is not None:
        if now >= rounds.next_at:
            start_round(arena)
        return
    outcome = arena.mode.outcome() or (arena.mode.time_up() if now >= rounds.ends_at else None)
    if outcome:
        rounds.results.append(RoundEnded(None, *outcome))
        arena.world.emit(rounds.results[-1])
        rounds.next_at = arena.world.time + arena.settings.round_break
        if arena.mode.respawns:
            start_round(arena)


def _reset(arena: Arena) -> None:
    restore_props(arena)
    place_ammunition(arena)
    arena.world.set_resource(Grenades())
    for bot in arena.rows:
        bot.side.brain.interrupt(bot)
        bot.health.alive = False
    for side in arena.sides:
        side.state.tree, side.state.blackboard, side.state.radio = TreeState(), Blackboard(), []
        side.state.workings = Blackboard()
    arena.mode.start_round()
    for bot in arena.rows:
        place = arena.mode.spawn_point(bot)
        if place is None:
            raise UnplayableLevel(
                f"{arena.level.name}: there is no room for {len(arena.rows)} bots. "
                "Use fewer with --bots, or enlarge the level with --scale."
            )
        spawn(arena, bot, *place)
    for side in arena.sides:
        find_company(arena, side)
