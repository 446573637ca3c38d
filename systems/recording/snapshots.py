"""Saves a match for a recording: exactly, but for each bot's last position query.

Those are kept only to be looked at, and would be half of a snapshot. The match waits only while its state is
copied, which is half after one tick and half before the next. The copy is made into JSON and compressed
over the ticks that follow.
"""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from operator import attrgetter, is_
from typing import Any

import numpy as np

from defilade.components import Memory, Mind, Orders
from defilade.engine.behaviour import Candidates, QueryResult
from defilade.engine.copying import Copier, is_constant
from defilade.engine.errors import InputError
from defilade.engine.plain_data import AlreadyPlain, Fields, to_plain
from defilade.engine.transform import Transform
from defilade.systems.match.match import Match
from defilade.systems.recording.packing import compress_pieces, to_json
from defilade.systems.recording.slices import Sliced, slices
from defilade.systems.recording.thoughts import CROWD

_STEPS_A_METRE = 128
_SLICES = 36  # of the entities
_MEMBER_SLICES, _MANY = 12, 16  # of the members of the resources' lists and dicts that are at least so long
_place_of = attrgetter(*Transform.columns)
_NOT_DATA = (InputError, RecursionError)  # what a user's component may hold; frames need none of it


def lean_snapshot(match: Match) -> dict[str, Any]:
    with _lean_queries(match):
        return match.save()


class Snapshot:
    """A copy of the match, until it has been packed. An entity that is as `scenery` has it is only named."""

    def __init__(self, copy: dict[str, Any] | None, scenery: dict[int, Any]) -> None:
        self._copy, self._scenery = copy, scenery
        self._packed: bytes | None = None

    def packed(self) -> Sliced[bytes | None]:
        """Compressed JSON, or None if the match could not be saved."""
        if self._copy is not None:
            with suppress(*_NOT_DATA):
                self._packed = yield from compress_pieces(self._pieces(self._copy))
            self._copy = None
        return self._packed

    def _pieces(self, copy: dict[str, Any]) -> Iterator[bytes]:
        header, world = dict(copy), dict(copy["world"])
        del header["world"]
        entities, resources = world.pop("entities"), world.pop("resources")
        world |= {"signals": to_plain(world["signals"]), "resources": []}
        yield to_json(header | {"world": world}).removesuffix(b"]}}")
        within = [member for resource in resources for member in _members_of_large(resource)]
        for members in slices(within, _MEMBER_SLICES, _MANY):
            for holder, key in members:
                if type(holder[key]) is not AlreadyPlain:
                    holder[key] = AlreadyPlain(to_plain(holder[key]))
            yield b""
        for number, resource in enumerate(resources):
            yield b"," * bool(number) + to_json(to_plain(resource))
        copied = [index for index, (_, held) in enumerate(entities) if held is not None]
        cuts = copied[:: len(copied) // _SLICES + 1][1:]
        for first, last in zip([0, *cuts], [*cuts, None], strict=True):
            entries = [self._entry(entity, held) for entity, held in entities[first:last]]
            yield (b"," if first else b'],"entities":[') + to_json(entries)[1:-1]
        yield b"]}}"

    def _entry(self, entity: int, held: list[Any] | None) -> Any:
        if held is None or (plain := to_plain(held)) == self._scenery.get(entity):
            return entity
        return [entity, plain]


def _members_of_large(copy: Any) -> Iterator[tuple[Any, Any]]:
    """Each long list or dict within a copy, with each of its keys."""
    kind = type(copy)
    if kind in (dict, list) and len(copy) >= _MANY:
        yield from ((copy, key) for key in (copy if kind is dict else range(len(copy))))
    elif kind in (Fields, dict, list):
        for item in copy.values if kind is Fields else copy.values() if kind is dict else copy:
            yield from _members_of_large(item)


class Snapshots:
    """Takes one match's snapshots. Those of a new recording fill its `scenery` with all but the bots."""

    def __init__(self, match: Match, scenery: dict[int, Any], *, is_new: bool) -> None:
        self._match, self._scenery, self._is_new = match, scenery, is_new
        # The scenery that can change only by a new component or by moving: its components, and its place.
        self._still: dict[int, tuple[list[Any], object]] | None = None

    def copy_minds(self) -> dict[int, Any]:
        """Half of a snapshot's work: the bots' components that no input can change, by their `id`."""
        copier, world = Copier(), self._match.world
        with suppress(*_NOT_DATA), _lean_queries(self._match):
            held = (each for kind in (Memory, Mind, Orders) for _, each in world.query(kind))
            return {id(each): copier.copy(each) for each in held}
        return {}

    def take(self, copied: dict[int, Any]) -> Snapshot:
        """`copied` is empty, or is from `copy_minds` with only inputs since."""
        copier = Copier()

        def copy(components: list[Any]) -> list[Any]:
            return [copied.get(id(each)) or copier.copy(each) for each in components]

        try:
            with nullcontext() if copied else _lean_queries(self._match):
                saved = self._match.save(convert=list)
                world = saved["world"]
                if self._still is None:
                    self._survey(world["entities"])
                world["entities"] = [
                    (entity, None if self._is_still(entity, held) else copy(held))
                    for entity, held in world["entities"]
                ]
                world |= {name: copier.copy(world[name]) for name in ("resources", "signals")}
        except _NOT_DATA:
            return Snapshot(None, self._scenery)
        return Snapshot(saved, self._scenery)

    def _survey(self, entities: list[Any]) -> None:
        self._still, bots = {}, self._match.arena.bots
        others = {entity: held for entity, held in entities if entity not in bots}
        plain = {entity: to_plain(held) for entity, held in others.items()}
        if self._is_new:
            self._scenery.update(plain)
        for entity, held in others.items():
            can_only_move = all(type(each) is Transform or is_constant(each) for each in held)
            if can_only_move and plain[entity] == self._scenery.get(entity):
                self._still[entity] = held, self._place(entity)

    def _is_still(self, entity: int, held: list[Any]) -> bool:
        if not self._still or entity not in self._still:
            return False
        components, place = self._still[entity]
        return (
            len(held) == len(components) and all(map(is_, held, components)) and self._place(entity) == place
        )

    def _place(self, entity: int) -> object:
        transform = self._match.world.try_get(entity, Transform)
        return transform and _place_of(transform)


@contextmanager
def _lean_queries(match: Match) -> Iterator[None]:
    """Within the block, queries keep about three digits; in a crowd they are left out."""
    match.arena.refresh()
    minds = [bot.mind for bot in match.arena.rows]
    queries = [mind.query for mind in minds]
    try:
        for mind in minds:
            mind.query = _rough(mind.query) if len(minds) <= CROWD else None
        yield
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
