"""Plays one match wherever it is sent. What comes back is plain data, a failure included."""

import dataclasses
import traceback
from contextlib import suppress
from typing import Any, TypeAlias

from defilade.engine.level import Level, build_level
from defilade.systems import Match, Settings
from defilade.tools.playtest.observing import observe
from defilade.tools.playtest.user_code import CodeInstaller
from defilade.tools.playtest.variant import Payload, settings_of_match
from defilade.tools.processes import Crew, TimedOut, WorkerLost

Job: TypeAlias = tuple[int, int]  # a variant's index, and a seed
MatchOutcome: TypeAlias = dict[str, Any]  # an Observation's fields, or "error" and "traceback"

MOST_ATTEMPTS = 3  # a match that loses this many workers is taken to be what kills them
CRASHED: MatchOutcome = {"error": "It ended its worker's process each time it was tried.", "traceback": ""}
_LEVELS_KEPT = 4

# In a worker, by their keys: the payloads that it has been sent, and the levels of the latest.
_payloads: dict[str, tuple[Payload, bool]] = {}
_levels: dict[str, Level] = {}
_installer = CodeInstaller()


def timed_out(timeout: float) -> MatchOutcome:
    error = f"It timed out, and was stopped after {timeout:g} s. If it is only slow, raise --timeout."
    return {"error": error, "traceback": ""}


def play_within(
    crew: Crew, payload: Payload, seed: int, timeout: float, remote: bool = False
) -> MatchOutcome:
    """Have a worker play it. The limit leaves out starting the worker and baking the level."""
    try:
        with crew.worker() as worker:
            if payload.key not in worker.known:
                worker.known = worker.call(keep, payload, remote)
            return worker.call(_play_kept, payload.key, seed, timeout=timeout)
    except TimedOut:
        return timed_out(timeout)
    except WorkerLost:
        return CRASHED


def keep(payload: Payload, remote: bool) -> set[str]:
    """Make ready to play it, and return the keys that are kept. A remote worker lacks the user's files."""
    _payloads[payload.key] = payload, remote
    with suppress(Exception):  # each match will report it
        _level(payload)
    for key in _payloads.keys() - _levels.keys() - {payload.key}:
        del _payloads[key]
    return set(_payloads)


def set_up(key: str) -> None:
    payload = _payloads[key][0]
    with suppress(Exception, SystemExit):
        Match(_level(payload), payload.settings)


def play(payload: Payload, seed: int, settings: Settings | None = None) -> MatchOutcome:
    try:
        match = Match(_level(payload), settings_of_match(settings or payload.settings, seed, payload.rounds))
        seen = observe(match, payload.seconds, payload.rounds)
    except (Exception, SystemExit) as error:
        return {"error": f"{type(error).__name__}: {error}", "traceback": traceback.format_exc()}
    return {field.name: getattr(seen, field.name) for field in dataclasses.fields(seen)}


def _play_kept(key: str, seed: int) -> MatchOutcome:
    payload, remote = _payloads[key]
    return play(payload, seed, _installer.install(payload.code, payload.settings) if remote else None)


def _level(payload: Payload) -> Level:
    if payload.key not in _levels:
        while len(_levels) >= _LEVELS_KEPT:
            del _levels[next(iter(_levels))]
        _levels[payload.key] = build_level(payload.scene, payload.settings.for_level())
    return _levels[payload.key]
