"""What each team, taken together, has seen of each enemy. It is news only once the radio could bring it."""

from dataclasses import dataclass, field

import numpy as np

from defilade.components import NEVER, Health, Team, Vision
from defilade.engine.arrays import Floats, Ints
from defilade.systems.arena import Arena

# `harm` is the share of the enemy's health that the team has seen its hits take, less what will have healed.
# `since` is when it was first seen in the place where it still is.
_SIGHTING = np.dtype([("time", "f8"), ("feet", "f8", 3), ("eye", "f8", 3), ("harm", "f8"), ("since", "f8")])
_SAME_SPOT = 1.0  # metres between two sightings; a peek round a corner is not a move
_FOLLOWED = 1.0  # seconds since its last sighting within which an enemy is called without a pause to react


@dataclass(slots=True)
class Sightings:
    """Copies of what was seen, by the enemy's id. Each enemy has one report on its way at most."""

    known: np.ndarray = field(default_factory=lambda: np.zeros(0, _SIGHTING))
    sent: np.ndarray = field(default_factory=lambda: np.zeros(0, _SIGHTING))
    arrives: Floats = field(default_factory=lambda: np.zeros(0))  # infinite while none is on its way
    hits: Floats = field(default_factory=lambda: np.zeros((0, 2)))  # damage seen done, and when the last was


def send_sightings(arena: Arena, viewers: Ints, enemies: Ints, eyes: Floats) -> None:
    """`viewers` and `enemies` are rows, pair by pair; `eyes` holds every row's."""
    held, table, now = _sightings(arena), arena.table, arena.world.time
    free = (held.arrives[table.ids[enemies]] == np.inf).nonzero()[0]
    if not len(free):
        return
    enemies, first = np.unique(enemies[free], return_index=True)
    ids, sent = table.ids[enemies], held.sent
    sent["time"][ids] = now
    sent["feet"][ids], sent["eye"][ids] = arena.bodies.position[enemies], eyes[enemies]
    last = held.known[ids]
    stayed = (last["time"] > NEVER) & (np.abs(sent["feet"][ids] - last["feet"]).max(axis=1) < _SAME_SPOT)
    sent["since"][ids] = np.where(stayed, last["since"], now)
    sent["harm"][ids] = _unhealed(arena, held.hits[ids]) / table[Health.maximum][enemies]
    reaction = table[Vision.reaction_time][viewers[free[first]]] * (last["time"] < now - _FOLLOWED)
    held.arrives[ids] = now + arena.settings.senses.radio_delay + reaction


def note_hit(arena: Arena, enemy: int, damage: float) -> None:
    hits = _sightings(arena).hits
    hits[enemy] = (_unhealed(arena, hits[enemy]) + damage, arena.world.time)


def deliver_sightings(arena: Arena) -> None:
    if not arena.due:
        return
    held = _sightings(arena)
    ids = (held.arrives <= arena.world.time + 1e-6).nonzero()[0]
    if len(ids):
        held.known[ids], held.arrives[ids] = held.sent[ids], np.inf


def forget_sightings(arena: Arena, enemy: int) -> None:
    held = _sightings(arena)
    held.known["time"][enemy], held.arrives[enemy], held.hits[enemy] = NEVER, np.inf, 0.0


def sighted_by(arena: Arena, team: int, within: float) -> tuple[Ints, np.ndarray]:
    """The living enemies that a team has seen in the last `within` seconds: their ids, and each one's
    `time`, `feet`, `eye`, `harm` and `since`."""
    known, table = _sightings(arena).known, arena.table
    fresh = known["time"][table.ids] > arena.world.time - within
    ids = table.ids[fresh & arena.bodies.active & (table[Team.index] != team)]
    return ids, known[ids]


def _unhealed(arena: Arena, hits: Floats) -> Floats:
    combat = arena.settings.combat
    healing = np.maximum(arena.world.time - combat.heal_delay - hits[..., 1], 0.0)
    return np.asarray(np.maximum(hits[..., 0] - healing * combat.heal_rate, 0.0))


def _sightings(arena: Arena) -> Sightings:
    held, ids = arena.world.resource(Sightings), arena.table.ids
    if len(ids) and (more := ids[-1] + 1 - len(held.arrives)) > 0:
        blank = np.zeros(more, _SIGHTING)
        blank["time"] = NEVER
        held.known, held.sent = np.append(held.known, blank), np.append(held.sent, blank)
        held.arrives = np.append(held.arrives, np.full(more, np.inf))
        held.hits = np.append(held.hits, np.zeros((more, 2)), axis=0)
    return held
