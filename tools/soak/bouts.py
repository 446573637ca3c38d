"""One bout of a soak: a level, a mode and a seed, played while its props are broken and pushed about."""

import gc
import traceback
import weakref
from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from defilade.components import Drift
from defilade.components.teams import TEAMS, USUAL_TEAMS
from defilade.engine.level import Level, build_level, load_level
from defilade.engine.streams import Stream
from defilade.engine.world import World
from defilade.levels import find_level
from defilade.systems import Match
from defilade.systems.modes.catalogue import MODES
from defilade.systems.modes.mission.mode import Mission
from defilade.systems.settings.roster import DIFFICULTIES
from defilade.systems.settings.rules import ARCADE, COMPETITIVE
from defilade.systems.world.prop_state import Props
from defilade.systems.world.props import damage_prop
from defilade.tools.bench.memory import peak_megabytes
from defilade.tools.processes import Crew, TimedOut, WorkerLost
from defilade.tools.soak.compound import compound
from defilade.tools.soak.coverage import Coverage
from defilade.tools.soak.rules import Inspector

GENERATED = "generated"  # in place of a level's name: a new one for each bout
_MEDDLING = 15.0  # seconds between two changes to the props
_PUSH_SPEED, _PUSH_TIME = 1.2, 1.5  # m/s along each axis at most, and seconds
_HUNG = 3600.0  # wall-clock seconds after which a bout is stopped
_TEAM_SIZES = (1, 2, 3, 3, 4, 5)
RULES = (ARCADE, COMPETITIVE)
_RETRIES = 0.2  # the chance, at each change to the props, that a mission goes back to its checkpoint


@dataclass(frozen=True, slots=True)
class Bout:
    number: int  # also its seed
    level: str
    seconds: float
    settings: dict[str, Any]


@dataclass(slots=True)
class BoutResult:
    bout: Bout
    seconds: float = 0.0
    faults: list[str] = field(default_factory=list)
    exercised: Counter[str] = field(default_factory=Counter)
    objects: int = 0  # that the process still holds once the bout is over
    megabytes: float = 0.0  # its peak so far


def plan_bout(
    number: int, levels: Sequence[str], seconds: float, sizes: Mapping[str, int] | None = None
) -> Bout:
    """Bouts go through every level in every mode, under both sets of rules, with two teams and with three.

    All four change from one bout to the next, so that a short soak has some of each. `sizes` fixes the teams.
    The rest is drawn from the bout's number.
    """
    random = Stream.named(number, "bout")
    turn, index = divmod(number, len(levels))
    mode = list(MODES)[(turn + index) % len(MODES)]
    rules, has_third_team = divmod((turn // len(MODES) + index) % (2 * len(RULES)), 2)
    settings: dict[str, Any] = {"seed": number, "mode": mode, "rules": RULES[rules]}
    teams = USUAL_TEAMS[:3] if has_third_team else TEAMS
    if random.random() < 0.5:  # the arcade rules hand out none of these
        settings["kinds.rifleman.throwables"] = {"smoke": 1, "flash": 1, "fire": 1}
    if mode == "deathmatch":
        settings["spawn"] = random.choice(("bases", "bases", "scattered"))
    for team in sizes or teams:
        settings[team] = {
            "bots": sizes[team] if sizes else random.choice(_TEAM_SIZES),
            "difficulty": random.choice(list(DIFFICULTIES)),
            "brain": random.choice(("tree", "tree", "tree", "fsm")),
            "kinds": random.choice((["rifleman"], ["rifleman", "scout", "marksman"])),
            "teamwork": random.random() < 0.85,
            "cover": random.random() < 0.9,
        }
    return Bout(number, levels[index], seconds, settings)


def play_bouts(bouts: Sequence[Bout], workers: int) -> Generator[tuple[Bout, BoutResult], None, None]:
    """Yield each with its result, in the order in which they end."""
    crew = Crew()

    def play(bout: Bout) -> BoutResult:
        try:
            with crew.worker() as worker:
                return worker.call(play_bout, bout, timeout=_HUNG)
        except TimedOut:
            return BoutResult(bout, faults=[f"was stopped after {_HUNG:g} s."])
        except WorkerLost:
            return BoutResult(bout, faults=["ended its worker's process."])

    return crew.each(play, bouts, workers)


def play_bout(bout: Bout) -> BoutResult:
    outcome, worlds = BoutResult(bout), weakref.WeakSet[World]()
    try:
        _play(bout, outcome, worlds)
    except Exception:
        outcome.faults.append(f"at {outcome.seconds:.2f} s: {traceback.format_exc()}")
    gc.collect()
    if worlds:
        outcome.faults.append("left its world in memory.")
    outcome.objects, outcome.megabytes = len(gc.get_objects()), peak_megabytes()
    return outcome


def _play(bout: Bout, outcome: BoutResult, worlds: weakref.WeakSet[World]) -> None:
    match = Match(_level(bout), bout.settings)
    worlds.add(match.world)
    inspector, random = Inspector(match), Stream.named(bout.number, "meddling")
    coverage = Coverage(match, outcome.exercised)
    teams = f"{len(match.arena.sides)} teams"
    outcome.exercised.update([bout.settings["mode"], bout.settings["rules"], teams])
    for tick in match.play(bout.seconds):
        outcome.seconds = match.time
        coverage.count()
        outcome.faults += [f"at {match.time:.2f} s: {fault}" for fault in inspector.faults()]
        if outcome.faults:
            return
        if tick % round(_MEDDLING * match.world.tick_rate) == 0:
            _meddle(match, random)
            if isinstance(match.mode, Mission) and random.random() < _RETRIES:
                match.mode.retry()


def _level(bout: Bout) -> Level:
    if bout.level == GENERATED:
        return build_level(
            compound(bout.number, mission=bout.settings["mode"] == "mission").scene(), cache=False
        )
    return load_level(find_level(bout.level))


def _meddle(match: Match, random: Stream) -> None:
    """Break or push a prop, by preference one that a bot is hiding behind."""
    props, cover = match.world.resource(Props).entities, match.level.cover
    in_use = (int(cover.node[bot.claim.spot]) for bot in match.bots if 0 <= bot.claim.spot < len(cover))
    nodes = [node for node in in_use if node in props] or list(props)
    if not nodes:
        return
    node = random.choice(nodes)
    if props[node].surface.movable:
        velocity = (random.uniform(-_PUSH_SPEED, _PUSH_SPEED), random.uniform(-_PUSH_SPEED, _PUSH_SPEED), 0.0)
        match.world.add(props[node].entity, Drift(velocity, _PUSH_TIME))
    else:
        damage_prop(match.arena, node, props[node].surface.health)
