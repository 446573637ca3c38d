"""What a bot or a team believes. It holds copies of positions and times, never a live enemy."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, MutableMapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, get_args

from defilade.components.grenades import Effect
from defilade.components.times import NEVER, NOBODY
from defilade.engine.arrays import Vec3
from defilade.engine.columns import ChoiceColumn, Column, VectorColumn
from defilade.engine.plain_data import saved_as
from defilade.engine.pool import Pool, Record, Shelf

Source: TypeAlias = Literal["sight", "sound", "hit", "radio", "sense"]  # the last is any of a user's own
SOURCES: tuple[Source, ...] = get_args(Source)
# The shelves of the match's pool of contacts: a bot's three, and its team's one.
CONTACTS, LEADS, NEUTRALS, REPORTS = range(4)
_SHELVES = {"contacts": CONTACTS, "leads": LEADS, "neutrals": NEUTRALS}
_ZERO = (0.0, 0.0, 0.0)


@saved_as("Contact")
@dataclass(init=False, repr=False)
class Contact(Record):
    """What one observer believes of one other entity: a row of the match's one store of knowledge."""

    __slots__ = ()
    enemy: Column[int] = Column(NOBODY)  # NOBODY for a sound with no owner, such as an explosion
    source: Column[Source] = ChoiceColumn(*SOURCES)
    time: Column[float] = Column(NEVER)  # of the evidence
    position: Column[Vec3] = VectorColumn(_ZERO)  # the feet
    eye: Column[Vec3] = VectorColumn(_ZERO)
    error: Column[float] = Column(0.0)  # metres by which `position` was uncertain when it was taken
    expires: Column[float] = Column(0.0)
    known_at: Column[float] = Column(0.0)  # the bot has reacted by then
    ready_at: Column[float] = Column(0.0)  # and may fire by then, after each reappearance
    seen_at: Column[float] = Column(NEVER)
    reported_at: Column[float] = Column(NEVER)  # when it was last sent over the radio
    visible: Column[bool] = Column(False)
    aim_point: Column[Vec3] = VectorColumn(_ZERO)  # the middle of what could be hit, or else seen
    velocity: Column[Vec3] = VectorColumn(_ZERO)
    hittable: Column[bool] = Column(False)  # visible, and not behind something that stops bullets
    bound: Column[float] = Column(0.0)  # metres from `position` within which it surely was at `time`
    spot: Column[Vec3] = VectorColumn(_ZERO)  # in a team's memory: the place that it has been staying by
    since: Column[float] = Column(NEVER)  # when it came to `spot`
    full_health: Column[float] = Column(100.0)  # its maximum, known once it is seen
    harm: Column[float] = Column(0.0)  # the damage that it was seen to take, as of `harm_at`
    harm_at: Column[float] = Column(NEVER)
    unreported: Column[float] = Column(0.0)  # the part of `harm` that the radio has yet to carry
    cost: Column[float] = Column(0.0)  # as a target, at the last look; the least matters most

    def __init__(
        self,
        enemy: int,
        source: Source,
        time: float,
        position: Vec3,
        eye: Vec3,
        error: float = 0.0,
        expires: float = 0.0,
        known_at: float = 0.0,
        ready_at: float = 0.0,
        seen_at: float = NEVER,
        reported_at: float = NEVER,
        visible: bool = False,
        aim_point: Vec3 = _ZERO,
        velocity: Vec3 = _ZERO,
        *ordered: Any,
        **values: Any,
    ) -> None:
        given = (enemy, source, time, position, eye, error, expires, known_at, ready_at, seen_at, reported_at)
        implied = {} if ordered else {"hittable": visible, "bound": error}
        super().__init__(*given, visible, aim_point, velocity, *ordered, **(implied | values))


@saved_as("Danger")
@dataclass(frozen=True, slots=True)
class Danger:
    """A blast or a flash that a bot expects, or smoke or fire that it knows of."""

    place: Vec3
    known_at: float  # the bot has reacted by then
    until: float
    reach: float  # metres from `place` that are to be kept clear
    effect: Effect = "blast"
    radius: float = 0.0  # metres, of the effect itself


@saved_as("Memory")
@dataclass(init=False, slots=True)
class Memory:
    """In a match, its dicts are views over the one store of contacts."""

    contacts: dict[int, Contact] = field(default_factory=dict)  # by enemy
    leads: dict[int, Contact] = field(default_factory=dict)  # contacts gone cold: places to search
    target: int = NOBODY  # the contact that matters most
    focus: int = NOBODY  # set it to have the bot prefer that enemy while it is in sight
    warned_of: int = NOBODY  # the contact that its team last called behind it
    warned_until: float = NEVER  # it turns to look until then
    neutrals: dict[int, Contact] = field(default_factory=dict)  # those of other teams that are no enemies
    dangers: tuple[Danger, ...] = ()

    def __init__(
        self,
        contacts: dict[int, Contact] | None = None,
        leads: dict[int, Contact] | None = None,
        target: int = NOBODY,
        focus: int = NOBODY,
        dealt: Mapping[int, tuple[float, float]] | None = None,
        warned_of: int = NOBODY,
        warned_until: float = NEVER,
        neutrals: dict[int, Contact] | None = None,
        dangers: tuple[Danger, ...] = (),
    ) -> None:
        self.contacts, self.leads, self.neutrals = contacts or {}, leads or {}, neutrals or {}
        self.target, self.focus, self.dangers = target, focus, dangers
        self.warned_of, self.warned_until = warned_of, warned_until
        self.dealt.update(dealt or {})

    @property
    def dealt(self) -> MutableMapping[int, tuple[float, float]]:
        """By enemy: its contact's `harm` and `harm_at`."""
        return _Dealt(self)

    @dealt.setter
    def dealt(self, dealt: Mapping[int, tuple[float, float]]) -> None:
        dealt = dict(dealt)
        self.dealt.clear()
        self.dealt.update(dealt)

    def recall(self, enemy: int) -> Contact | None:
        """Its contact or its lead."""
        return self.contacts.get(enemy) or self.leads.get(enemy)

    def keep_in(self, pool: Pool[Contact], owner: int, shelves: Mapping[str, int] = _SHELVES) -> None:
        for name, number in shelves.items():
            object.__setattr__(self, name, Shelf(pool, owner, number, getattr(self, name)))

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _SHELVES and isinstance(shelf := getattr(self, name, None), Shelf):
            shelf.replace(value)
        else:
            object.__setattr__(self, name, value)


class _Dealt(MutableMapping[int, tuple[float, float]]):
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def __getitem__(self, enemy: int) -> tuple[float, float]:
        contact = self._memory.recall(enemy)
        if contact is None or not contact.harm:
            raise KeyError(enemy)
        return contact.harm, contact.harm_at

    def __setitem__(self, enemy: int, hits: tuple[float, float]) -> None:
        if contact := self._memory.recall(enemy):
            contact.unreported = max(contact.unreported + hits[0] - contact.harm, 0.0)
            contact.harm, contact.harm_at = hits

    def __delitem__(self, enemy: int) -> None:
        self[enemy] = (0.0, self[enemy][1])

    def __iter__(self) -> Iterator[int]:
        known = self._memory.leads | self._memory.contacts
        return (enemy for enemy, contact in known.items() if contact.harm)

    def __len__(self) -> int:
        return len(list(iter(self)))
