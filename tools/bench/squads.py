"""How squads behave, judged from the trace alone: flanks in an assault, and the worth of teamwork."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from defilade.engine.level import Level
from defilade.engine.vectors import turn, yaw_towards
from defilade.systems import Match

Record = dict[str, Any]

_WIDE = 90.0  # degrees
_IDLE_TIME = 10.0  # seconds at the end of a round
_IDLE_REACH = 3.0  # metres


@dataclass(slots=True)
class Assaults:
    rounds: int = 0
    two_sided: int = 0  # rounds in which a plan had two flankers or more
    one_sided: int = 0  # plans that had room for one flanker only
    angles: list[float] = field(default_factory=list)  # degrees between the flankers of each such plan
    lags: list[float] = field(default_factory=list)  # seconds between the first and last to set off
    idle: int = 0  # rounds that ended with the attackers neither moving nor fighting
    won: int = 0
    grenades: int = 0
    swarms: int = 0
    seconds: float = 0.0

    @property
    def wide_share(self) -> float:
        return sum(angle >= _WIDE for angle in self.angles) / max(len(self.angles), 1)

    def __str__(self) -> str:
        return (
            f"two-sided flank in {self.two_sided} of {self.rounds} rounds; "
            f"{self.wide_share:.0%} of {len(self.angles)} plans {_WIDE:g}° apart; "
            f"{self.one_sided} one-sided; "
            f"{len(self.lags)} went in, at most {max(self.lags, default=0):.2f} s apart; {self.idle} idle; "
            f"red won {self.won}, in {self.seconds / max(self.rounds, 1):.0f} s on average, "
            f"with {self.grenades} grenades and {self.swarms} swarms"
        )


def assaults(level: Level, seeds: Iterable[int], settings: Mapping[str, Any] | None = None) -> Assaults:
    """One round of four against one for each seed, unless `settings` say otherwise."""
    tally = Assaults()
    for seed in seeds:
        match = Match(
            level, {"mode": "assault", "red.bots": 4, "blue.bots": 1, **(settings or {}), "seed": seed}
        )
        _count(tally, [record for _ in match.play() for record in match.records()])
    return tally


def _count(tally: Assaults, records: list[Record]) -> None:
    events: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        events[record.get("name", "")].append(record)
    plans = [group for group in _by_plan(events["flank_assigned"]) if len(group) > 1]
    tally.rounds += 1
    tally.two_sided += bool(plans)
    tally.one_sided += len(_by_plan(events["flank_assigned"])) - len(plans)
    for group in plans:
        bearings = [yaw_towards(event["around"], event["pos"]) for event in group]
        tally.angles.append(max(abs(turn(a, b)) for a, b in combinations(bearings, 2)))
    tally.lags += [group[-1]["t"] - group[0]["t"] for group in _by_plan(events["flank_go"]) if len(group) > 1]
    tally.idle += _ends_idle(records)
    tally.won += events["round_ended"][-1]["winner"] == "red"
    tally.grenades += len(events["grenade_thrown"])
    tally.swarms += len(events["swarm_started"])
    tally.seconds += records[-1]["t"]


def _by_plan(events: list[Record]) -> list[list[Record]]:
    plans = defaultdict(list)
    for event in events:
        plans[event["plan"]].append(event)
    return list(plans.values())


def _ends_idle(records: list[Record]) -> bool:
    last = [record for record in records if record["t"] > records[-1]["t"] - _IDLE_TIME]
    ends = {bot["id"]: bot["pos"] for bot in records[-1]["bots"] if bot["team"] == "red"}
    if not ends or any(record.get("name") == "shot" and record["bot"] in ends for record in last):
        return False
    states = (bot for record in last for bot in record.get("bots", ()) if bot["id"] in ends)
    return all(math.dist(bot["pos"], ends[bot["id"]]) < _IDLE_REACH for bot in states)
