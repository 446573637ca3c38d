"""Plays one match wherever it is sent. What comes back is plain data, a failure included."""

import dataclasses
import pickle
import threading
import traceback
from typing import Any, TypeAlias

from defilade.engine.errors import InputError
from defilade.engine.level import Level, build_level
from defilade.systems import Match, Settings
from defilade.systems.recording.code import own_fingerprint
from defilade.tools.playtest.observing import observe
from defilade.tools.playtest.user_code import CodeInstaller
from defilade.tools.playtest.variant import Payload, settings_of_match

Job: TypeAlias = tuple[int, int]  # a variant's index, and a seed
MatchOutcome: TypeAlias = dict[str, Any]  # an Observation's fields, or "error" and "traceback"

MOST_ATTEMPTS = 3  # a match that loses this many workers is taken to be what kills them
CRASHED: MatchOutcome = {"error": "It ended its worker's process each time it was tried.", "traceback": ""}
_LEVELS_KEPT = 4

_levels: dict[str, tuple[Payload, Level]] = {}
_installer = CodeInstaller()
_lock = threading.Lock()  # a level's caches and native queries serve one thread at a time


def play(payload: Payload, seed: int, settings: Settings | None = None) -> MatchOutcome:
    try:
        match = Match(_level(payload), settings_of_match(settings or payload.settings, seed, payload.rounds))
        seen = observe(match, payload.seconds, payload.rounds)
    except (Exception, SystemExit) as error:
        return {"error": f"{type(error).__name__}: {error}", "traceback": traceback.format_exc()}
    return {field.name: getattr(seen, field.name) for field in dataclasses.fields(seen)}


def play_remotely(key: str, packed: bytes, seed: int) -> MatchOutcome:
    """Play on a cluster's worker, which lacks the user's files. Dask itself sends tasks as pickles."""
    with _lock:
        payload: Payload = _levels[key][0] if key in _levels else pickle.loads(packed)
        if payload.release != own_fingerprint():
            raise InputError("A worker has another version of Defilade. Install the same one on all.")
        return play(payload, seed, _installer.install(payload.code, payload.settings))


def _level(payload: Payload) -> Level:
    if payload.key not in _levels:
        while len(_levels) >= _LEVELS_KEPT:
            del _levels[next(iter(_levels))]
        _levels[payload.key] = (payload, build_level(payload.scene, payload.settings.for_level()))
    return _levels[payload.key][1]
