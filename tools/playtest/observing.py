"""Watches one match, and keeps what a report needs as plain data. Watching changes nothing."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from defilade.components import CoverClaim, Steering
from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.systems import Match
from defilade.systems.bot import Bot
from defilade.systems.modes.clock import Rounds
from defilade.systems.recording.readable import readable
from defilade.systems.retake.signals import OrderGiven
from defilade.systems.signals import Died, Exploded, GrenadeBurst, RoundEnded, Spawned, Spotted
from defilade.systems.world.movement import is_walking
from defilade.tools.playtest.site_watching import SiteWatcher

_SAMPLE_RATE = 6  # a second
# Wanting to be elsewhere for so many seconds, within so many metres: standing, then pacing to and fro.
STUCK_RULES = ((5.0, 1.0), (15.0, 3.0))
_GOAL_MARGIN = 1.5  # times those metres; a nearer goal excuses it


@dataclass(slots=True)
class Observation:
    """Each place is a list of a team's index, x, y and z."""

    result: dict[str, Any]  # as `defilade run` gives it
    rounds: list[dict[str, Any]] = field(
        default_factory=list
    )  # winner, reason, seconds, site and where it is at
    contact_seconds: list[float] = field(default_factory=list)  # into each round, at its first sighting
    contacts: list[list[float]] = field(default_factory=list)  # where the two of that sighting stood
    deaths: list[list[float]] = field(default_factory=list)
    kills: list[list[float]] = field(default_factory=list)  # where the killer stood
    presence: list[list[float]] = field(default_factory=list)  # team, cell, seconds
    cover: list[list[float]] = field(default_factory=list)  # spot, seconds
    stuck: list[dict[str, Any]] = field(default_factory=list)  # bot, time, position, goal
    casualties: list[list[Any]] = field(default_factory=list)  # each a `Death`'s fields, after its seed
    bursts: list[list[Any]] = field(default_factory=list)  # the same for a `Burst`
    routes: list[dict[str, Any]] = field(default_factory=list)  # round, time, team, site, order, path
    # round, time, team, site, order, at, the times of the kills from it, and the number of deaths at it
    holds: list[dict[str, Any]] = field(default_factory=list)


def observe(match: Match, seconds: float | None, rounds: int | None) -> Observation:
    watcher = _Watcher(match)
    for tick in match.play(seconds, rounds):
        watcher.read_signals()
        if tick % watcher.period == 0:
            watcher.sample()
    return watcher.finish()


class _Watcher:
    def __init__(self, match: Match) -> None:
        self._match, self._arena = match, match.arena
        self.period = max(1, round(match.world.tick_rate / _SAMPLE_RATE))  # ticks
        self._seen = Observation({})
        self._samples: list[tuple[Any, ...]] = []
        self._round_began, self._has_contact = 0.0, False
        self._names: dict[int, str] = {}
        self._sites = SiteWatcher(match, self._seen.routes, self._seen.holds)
        self._spawns = {bot.id: (match.time, _rounded(bot.position)) for bot in self._arena.rows}

    def read_signals(self) -> None:
        seen, now = self._seen, self._match.time
        rounds = self._match.world.resource(Rounds)
        for signal in self._match.world.signals.delivered:
            if isinstance(signal, Died) and self._are_players(signal.bot):
                seen.deaths += self._places(signal.bot)
                seen.kills += self._places(signal.killer) if signal.killer != signal.bot else []
                self._note_death(signal)
            elif isinstance(signal, Spawned) and (bot := self._player(signal.bot)):
                self._spawns[bot.id] = now, _rounded(bot.position)
            elif isinstance(signal, OrderGiven) and (bot := self._player(signal.bot)):
                self._sites.note_order(bot)
            elif isinstance(signal, GrenadeBurst | Exploded) and (bot := self._player(signal.bot)):
                effect = signal.effect if isinstance(signal, GrenadeBurst) else "blast"
                seen.bursts.append([round(now, 3), bot.side.name, effect, _rounded(signal.pos)])
            elif (
                isinstance(signal, Spotted)
                and not self._has_contact
                and rounds.next_at is None
                and self._are_players(signal.bot, signal.target)
            ):
                self._has_contact = True
                seen.contact_seconds.append(round(now - self._round_began, 3))
                seen.contacts += self._places(signal.bot, signal.target)
            elif isinstance(signal, RoundEnded):
                ending = {"winner": signal.winner, "reason": signal.reason, **self._site()}
                seen.rounds.append(ending | {"seconds": round(now - self._round_began, 3)})
                self._has_contact = False
        self._round_began = rounds.started_at

    def sample(self) -> None:
        self._arena.refresh()
        self._sites.sample()
        table, bodies = self._arena.table, self._arena.bodies
        self._names |= {bot.id: bot.name for bot in self._arena.rows if bot.id not in self._names}
        enlisted = np.array([bot.soldier.enlisted for bot in self._arena.rows], bool)
        living = (bodies.alive & enlisted).nonzero()[0]
        walking = is_walking(table)
        spot = np.where(table[CoverClaim.arrived], table[CoverClaim.spot], -1)
        columns = (table.ids, bodies.team, bodies.position, table[Steering.goal], walking, spot)
        number = np.full(len(living), self._match.world.tick // self.period)
        self._samples.append((number, *(column[living] for column in columns)))

    def finish(self) -> Observation:
        seen, level = self._seen, self._arena.built
        seen.result = self._match.result()
        if not any(len(sample[0]) for sample in self._samples):
            return seen
        number, ids, team, position, goal, walking, spot = map(
            np.concatenate, zip(*self._samples, strict=True)
        )
        step = self.period * self._match.world.dt
        teams = len(self._arena.sides)
        places, counts = np.unique(level.tactical.cells_at(position) * teams + team, return_counts=True)
        seen.presence = np.column_stack((places % teams, places // teams, counts * step)).round(2).tolist()
        spots, counts = np.unique(spot[spot >= 0], return_counts=True)
        seen.cover = np.column_stack((spots, counts * step)).round(2).tolist()
        seen.stuck = [
            {
                "bot": self._names.get(int(ids[row]), ""),
                "time": round(float(number[row] * step), 2),
                "position": position[row].round(2).tolist(),
                "goal": goal[row].round(2).tolist(),
            }
            for row in find_stuck(number, ids, position, goal, walking, step)
        ]
        return seen

    def _note_death(self, died: Died) -> None:
        victim, killer, now = self._player(died.bot), self._player(died.killer), round(self._match.time, 3)
        assert victim
        since, spawn = self._spawns.get(victim.id, (0.0, _rounded(victim.position)))
        if lost := self._sites.hold_of(victim):
            lost["deaths"] += 1
        age = round(now - since, 2)
        record = [now, victim.side.name, _rounded(victim.position), age, spawn, lost and lost["at"]]
        if killer and killer is not victim:
            if (held := self._sites.hold_of(killer)) and killer.side is not victim.side:
                held["kills"].append(now)
            record += [killer.side.name, _rounded(killer.position), held and held["at"]]
        self._seen.casualties.append(record)

    def _player(self, bot: int | None) -> Bot | None:
        return self._arena.bots[bot] if bot is not None and self._are_players(bot) else None

    def _site(self) -> dict[str, Any]:
        status = readable(self._match.mode.status())
        site, bomb = status.get("site"), status.get("bomb")
        at = bomb.get("position") if site and isinstance(bomb, dict) else None
        at = status.get("sites", {}).get(site, {}).get("position", at) if site else None
        return {"site": str(site) if site else None, "at": at}

    def _are_players(self, *ids: int | None) -> bool:
        """Extras, such as turrets and civilians, are not."""
        return all(bot in self._arena.bots and self._arena.bots[bot].soldier.enlisted for bot in ids)

    def _places(self, *ids: int | None) -> list[list[float]]:
        bots = [self._arena.bots[bot] for bot in ids if bot is not None and self._are_players(bot)]
        return [[bot.side.index, *_rounded(bot.position)] for bot in bots]


def _rounded(point: Vec3) -> list[float]:
    return [round(float(metres), 2) for metres in point]


def find_stuck(
    number: Ints, ids: Ints, position: Floats, goal: Floats, walking: Flags, step: float
) -> list[int]:
    """The sample at which each spell of being stuck began. Samples are numbered, `step` seconds apart."""
    found: dict[int, None] = {}
    order = np.lexsort((number, ids))
    excused = np.zeros(len(order), np.bool_)  # already counted
    for seconds, metres in STUCK_RULES:
        wanting = walking & (np.linalg.norm(goal - position, axis=1) >= _GOAL_MARGIN * metres)
        rows = order[wanting[order]]
        length = round(seconds / step)
        breaks = np.flatnonzero((np.diff(number[rows]) != 1) | (np.diff(ids[rows]) != 0)) + 1
        for spell in (spell for spell in np.split(rows, breaks) if len(spell) >= length):
            windows = np.lib.stride_tricks.sliding_window_view(position[spell], length, axis=0)
            confined = np.flatnonzero(np.linalg.norm(np.ptp(windows, axis=2), axis=1) < metres)
            if len(confined) and not excused[spell].any():
                found[int(spell[confined[0]])] = None
                excused[spell] = True
    return sorted(found)
