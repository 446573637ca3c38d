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
from defilade.tools.playtest.user_code import Lodging
from defilade.tools.playtest.variant import Parcel

Job: TypeAlias = tuple[int, int]  # a variant's index, and a seed
Outcome: TypeAlias = dict[str, Any]  # an Observation's fields, or "error" and "traceback"

MOST_ATTEMPTS = 3  # a match that loses this many workers is taken to be what kills them
CRASHED: Outcome = {"error": "It ended its worker's process each time it was tried.", "traceback": ""}
_LEVELS_KEPT = 4

_levels: dict[str, tuple[Parcel, Level]] = {}
_lodging = Lodging()
_turn = threading.Lock()  # a level's caches and native queries serve one thread at a time


def play(parcel: Parcel, seed: int, settings: Settings | None = None) -> Outcome:
    try:
        match = Match(_level(parcel), dataclasses.replace(settings or parcel.settings, seed=seed))
        seen = observe(match, parcel.seconds, parcel.rounds)
    except (Exception, SystemExit) as error:
        return {"error": f"{type(error).__name__}: {error}", "traceback": traceback.format_exc()}
    return {field.name: getattr(seen, field.name) for field in dataclasses.fields(seen)}


def play_remotely(key: str, packed: bytes, seed: int) -> Outcome:
    """On a cluster's worker, which has none of the user's files. Dask itself sends tasks as pickles."""
    with _turn:
        parcel: Parcel = _levels[key][0] if key in _levels else pickle.loads(packed)
        if parcel.release != own_fingerprint():
            raise InputError("A worker has another version of Defilade. Install the same one on all.")
        return play(parcel, seed, _lodging.take_in(parcel.code, parcel.settings))


def _level(parcel: Parcel) -> Level:
    if parcel.key not in _levels:
        while len(_levels) >= _LEVELS_KEPT:
            del _levels[next(iter(_levels))]
        _levels[parcel.key] = (parcel, build_level(parcel.scene, parcel.settings.for_level()))
    return _levels[parcel.key][1]
