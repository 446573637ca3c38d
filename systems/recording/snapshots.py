"""Saves a match for a recording: exactly, but for each bot's last position query.

Those are kept only to be looked at, and would be half of a snapshot.
"""

import dataclasses
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from defilade.engine.behaviour import Candidates, QueryResult
from defilade.systems.match.match import Match
from defilade.systems.recording.thoughts import CROWD

_STEPS_A_METRE = 128


@contextmanager
def collector_paused() -> Iterator[None]:
    """A snapshot is many small containers and no cycles; searching them took 40% of its time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def lean_snapshot(match: Match) -> dict[str, Any]:
    """Queries keep about three digits; in a crowd they are left out."""
    match.arena.refresh()
    minds = [bot.mind for bot in match.arena.rows]
    queries = [mind.query for mind in minds]
    try:
        for mind in minds:
            mind.query = _rough(mind.query) if len(minds) <= CROWD else None
        return match.save()
    finally:
        for mind, query in zip(minds, queries, strict=True):
            mind.query = query


def _rough(query: QueryResult | None) -> QueryResult | None:
    if query is None:
        return None
    positions = np.rint(query.candidates.positions * _STEPS_A_METRE) / _STEPS_A_METRE
    with np.errstate(over="ignore"):
        terms: dict[str, Any] = {
            name: (_narrow(rows), np.asarray(scores, np.float16))
            for name, (rows, scores) in query.terms.items()
        }
    candidates = Candidates(_narrow(query.candidates.ids), _narrow(positions))
    return dataclasses.replace(
        query,
        candidates=candidates,
        failed=_narrow(query.failed),
        terms=terms,
        earlier=_rough(query.earlier),
    )


def _narrow(values: Any) -> Any:
    array = np.asarray(values)
    if array.dtype.kind == "f":
        return array.astype(np.float32)
    return array.astype(np.min_scalar_type(-1 - int(abs(array.astype(np.int64)).max(initial=0))))
