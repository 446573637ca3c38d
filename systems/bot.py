"""One bot, as its brain sees it: itself, its memory, its teammates and the map, never the enemy."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from defilade.components import (
    NEVER,
    Aim,
    Awareness,
    Body,
    Company,
    Contact,
    Controls,
    CoverClaim,
    Health,
    Hearing,
    Inventory,
    Memory,
    Mind,
    Nerves,
    Noise,
    Orders,
    Pickups,
    Restraints,
    Soldier,
    Steering,
    Team,
    Throw,
    Transform,
    Vision,
    Weapon,
)
from defilade.components.orders import Order
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Blackboard, PositionQuery, QueryResult
from defilade.engine.body_shape import BodyShape
from defilade.engine.errors import InputError, NotWritable
from defilade.engine.level import Level
from defilade.engine.navigation.crowd import Progress
from defilade.engine.scene_tree import Name
from defilade.engine.settings import named
from defilade.engine.streams import Stream
from defilade.engine.vectors import checked_point, raised
from defilade.systems.settings import Difficulty, Settings
from defilade.systems.settings.roster import NO_WEAPON, Kind, WeaponSpec
from defilade.systems.signals import CalledOut
from defilade.systems.world.line_of_sight import LineOfSight
from defilade.systems.world.order_checks import check_order

if TYPE_CHECKING:
    from defilade.systems.arena import Arena
    from defilade.systems.side import Side

C = TypeVar("C")

_PICKUP_HEIGHT = 0.3  # metres
_SAME_GOAL = 0.04  # metres
_IDLE, _ARRIVED, _UNREACHABLE = int(Progress.IDLE), int(Progress.ARRIVED), int(Progress.UNREACHABLE)
_IN_COLUMNS = {
    "transform": Transform,
    "body": Body,
    "health": Health,
    "controls": Controls,
    "restraints": Restraints,
    "vision": Vision,
    "hearing": Hearing,
    "noise": Noise,
    "nerves": Nerves,
    "company": Company,
    "weapon": Weapon,
    "aim": Aim,
    "steering": Steering,
    "claim": CoverClaim,
}
_CURES = {
    "kind": "Set bot.soldier.kind to a kind's name",
    "shape": "Set bot.soldier.kind to a kind with that body",
    "gun": "Change bot.inventory, or bot.soldier.kind",
    "position": "Set bot.transform.position",
    "health": "Set bot.health.current",
    "team": "Free the bot, and spawn another on that team",
    "skill": "Use Match.restore with another difficulty",
}


class Bot:
    """A handle on any entity that has a place, health and a team. All its state is in its components.

    Where the entity lacks one, such as a `Weapon`, the handle shows one that can do nothing.
    """

    # There are more attributes than Python keeps compactly without slots.
    __slots__ = (
        *_IN_COLUMNS,
        *(
            "soldier",
            "memory",
            "mind",
            "orders",
            "inventory",
            "has_legs",
            "has_weapon",
            "has_mind",
            "has_memory",
        ),
        *("row", "settings", "side", "team", "skill", "may", "kind", "shape", "id", "_arena", "_world"),
        *("__dict__", "__weakref__"),
    )
    transform: Transform
    body: Body
    health: Health
    controls: Controls
    restraints: Restraints
    vision: Vision
    hearing: Hearing
    noise: Noise
    nerves: Nerves
    company: Company
    weapon: Weapon
    aim: Aim
    steering: Steering
    claim: CoverClaim
    soldier: Soldier
    memory: Memory
    mind: Mind
    orders: Orders
    inventory: Inventory
    has_legs: bool
    has_weapon: bool
    has_mind: bool
    has_memory: bool
    row: int
    settings: Settings
    side: Side
    team: str
    skill: Difficulty
    may: Callable[[str], bool]
    kind: Kind
    shape: BodyShape

    def __init__(self, arena: Arena, entity: int) -> None:
        self._arena = arena
        self._world = arena.world
        self.id = entity

    def bind(self, components: Sequence[Any]) -> None:
        held, arena, put = (
            {type(component): component for component in components},
            self._arena,
            object.__setattr__,
        )
        row, settings, side = arena.table.row_of[self.id], arena.settings, arena.sides[held[Team].index]
        for name, column_component in _IN_COLUMNS.items():
            put(self, name, held[column_component])
        soldier = held.get(Soldier) or Soldier(post=(self.position, self.transform.yaw))
        kind, has_weapon = named(settings.kinds, soldier.kind, "kind"), bool(arena.table.has(Weapon)[row])
        held[Team].names = settings.team_names
        for name, value in (
            ("soldier", soldier),
            ("memory", held.get(Memory) or Memory()),
            ("mind", held.get(Mind) or Mind()),
            ("orders", held.get(Orders) or Orders()),
            ("inventory", held[Inventory] if has_weapon and Inventory in held else Inventory()),
            ("has_legs", bool(arena.table.has(Steering)[row])),
            ("has_weapon", has_weapon),
            ("has_mind", Mind in held),
            ("has_memory", Memory in held),
            ("row", row),
            ("settings", settings),
            ("side", side),
            ("team", side.name),
            ("skill", side.skill),
            ("may", side.may),
            ("kind", kind),
            ("shape", named(settings.bodies, kind.body)),
        ):
            put(self, name, value)

    def __setattr__(self, name: str, value: object) -> None:
        """A handle holds no state, so what was put on it would be neither acted on nor saved."""
        if name in Bot.__annotations__ or isinstance(getattr(Bot, name, None), property):
            raise NotWritable(f"bot.{name} cannot be set. {_CURES.get(name, 'Set a field of a component')}.")
        object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        return f"<{self.name} (id {self.id})>"

    @property
    def name(self) -> str:
        if not self.soldier.enlisted and (name := self.get(Name)):
            return name.text
        return f"{self.team.title()} {self.soldier.number + 1}"

    @property
    def gun(self) -> WeaponSpec:
        """The weapon in hand."""
        inventory = self.inventory
        try:
            return (
                self.settings.weapons[inventory.weapons[inventory.weapon].name]
                if inventory.weapons
                else NO_WEAPON
            )
        except LookupError:
            carried, known = [each.name for each in inventory.weapons], ", ".join(self.settings.weapons)
            cure = f"Inventory.weapon is an index into those, and each is one of: {known}."
            raise InputError(f"{self.name} holds weapon {inventory.weapon} of {carried}. {cure}") from None

    @property
    def order(self) -> Order | None:
        return self.orders.current

    @property
    def sight(self) -> LineOfSight:
        """The level, with only the smoke that this bot knows of."""
        sight = self._arena.clear_sight
        return sight.through(self.known_smokes()) if self.memory.dangers else sight

    @property
    def is_blind(self) -> bool:
        return self.vision.blind_until > self._world.time

    @property
    def is_off_guard(self) -> bool:
        """It notices gradually, and has not been alerted."""
        awareness = self._world.try_get(self.id, Awareness)
        return awareness is not None and not awareness.alerted and not self.soldier.player

    @property
    def now(self) -> float:
        return self._world.time

    @property
    def random(self) -> Stream:
        return self.soldier.random

    @property
    def blackboard(self) -> Blackboard:
        return self.mind.blackboard

    @property
    def level(self) -> Level:
        return self._arena.level

    @property
    def alive(self) -> bool:
        return self.health.alive

    @property
    def position(self) -> Vec3:
        return self.transform.position

    @property
    def eye(self) -> Vec3:
        x, y, z = self.transform.position
        return x, y, z + self.body.eye_height

    @property
    def standing_eye_height(self) -> float:
        return self.shape.eye_height

    @property
    def cell(self) -> int:
        return self._arena.level.tactical.cell_at(self.transform.position)

    @property
    def threat(self) -> Contact | None:
        """The enemy that matters most, in sight or in memory."""
        memory = self.memory
        return memory.contacts.get(memory.target)

    @property
    def threats(self) -> list[Contact]:
        now = self._world.time
        return [contact for contact in self.memory.contacts.values() if contact.known_at <= now]

    @property
    def under_fire(self) -> bool:
        return self._world.time - self.nerves.shot_at < self.settings.combat.under_fire

    @property
    def teammates(self) -> list[Bot]:
        """The nearest few that are alive; in a team of up to eight, all of them."""
        return self.nearest_teammates(None)

    @property
    def arrived(self) -> bool:
        return self.steering.progress == _ARRIVED

    @property
    def blocked(self) -> bool:
        """There is no way to the goal."""
        return self.steering.progress == _UNREACHABLE

    def get(self, kind: type[C]) -> C | None:
        """Another of this bot's components, such as one of your own."""
        return self._world.try_get(self.id, kind)

    def nearest_teammates(self, most: int | None) -> list[Bot]:
        alive, nearest = self._arena.bodies.alive.data, self.company.nearest.tolist()[:most]
        return [mate for mate in map(self._arena.bots.get, nearest) if mate and alive[mate.row]]

    def known_ammunition(self) -> list[Vec3]:
        """Where ammunition lies nearby and in plain sight, nearest first."""
        reach, position, eye = self.settings.combat.ammunition_search, self.position, self.eye
        lying = (pickup.position for pickup in self._world.resource(Pickups).present(self.now))
        near = sorted((place for place in lying if math.dist(place, position) < reach), key=self.distance_to)
        return [place for place in near if self.has_line(eye, raised(place, _PICKUP_HEIGHT))]

    def known_smokes(self) -> list[tuple[Vec3, float]]:
        """The place and radius of each cloud that it has sensed or been told of."""
        now, dangers = self._world.time, self.memory.dangers
        return [(d.place, d.radius) for d in dangers if d.effect == "smoke" and d.known_at <= now < d.until]

    def distance_to(self, point: Vec3) -> float:
        return math.dist(self.transform.position, point)

    def has_line(self, start: Vec3, end: Vec3) -> bool:
        """Whether the level, and any smoke that it knows of, let one point be seen from the other."""
        return self.sight.sees(start, end)

    def walk_to(
        self, goal: Vec3, pace: float = 1.0, *, crouch: bool = False, via: Sequence[Vec3] = ()
    ) -> None:
        """Head for `goal`, through `via`. Saying it again keeps the path that the bot is on."""
        if not math.isfinite(goal[0] + goal[1] + goal[2]):
            checked_point(goal, f"The goal of {self.name}")
        mind, steering = self.mind, self.steering
        mind.intent.walked = True
        steering.wished_pace, steering.crouch = pace, crouch
        before = mind.destination
        if self.has_legs and (before is None or (before != goal and math.dist(before, goal) > _SAME_GOAL)):
            mind.destination = goal
            self._arena.mover.walk(self.id, goal, via)

    def stop(self, *, crouch: bool = False) -> None:
        self.mind.intent.walked = True
        self.steering.crouch = crouch
        if self.mind.destination is not None or self.steering.progress != _IDLE:
            self.mind.destination = None
            self._arena.mover.halt(self.id)

    def watch(self, point: Vec3) -> None:
        """Look at `point` during this think, unless an enemy is in sight."""
        self.mind.intent.watch = point

    def reload(self) -> None:
        weapon = self.weapon
        if not weapon.reloading and weapon.reserve and weapon.loaded < self.gun.magazine:
            self.controls.reload = True

    def drive(self, **controls: Any) -> None:
        """Write `Controls` directly, in place of the built-in steering and aim, or press actions."""
        for name, value in controls.items():
            if name in Controls.columns:
                setattr(self.controls, name, value)
            else:
                self._arena.actions.press(self.controls, name, value)
        if not controls.keys().isdisjoint(("move", "jump", "crouch")):
            self.steering.active = False
        if not controls.keys().isdisjoint(("look", "fire")):
            self.aim.active = False

    def give_order(self, order: Order | None, *, pinned: bool = True) -> None:
        """It stands until the bot dies or is given another; None withdraws it.

        Squads and modes give theirs unpinned, and an unpinned order never replaces a pinned one.
        """
        orders = self.orders
        if pinned and order is not None:
            check_order(order, self.name, self._arena.bots)
        unwarned = orders.throw is not None and orders.throw.warned_at == NEVER
        if pinned and unwarned and (order is None or isinstance(order, Throw)):
            orders.throw = None
        if isinstance(order, Throw):
            self.settings.throwable(order.kind)
            orders.throw = orders.throw or order
        elif pinned or not orders.pinned:
            orders.current, orders.pinned = order, pinned and order is not None
            orders.for_one_think = False
        self.alert()

    def ask(self, query: PositionQuery[C], context: C) -> QueryResult:
        """Run a position query, and keep its result for the inspector."""
        result = self.mind.query = query.run(context)
        self.mind.queried_at = self._world.time
        return result

    def alert(self) -> None:
        """Have the bot think at its next look, even if nothing else has changed for it."""
        self.mind.situation = None

    def carry_on(self, seconds: float = math.inf) -> None:
        """Say that, with no news, this think's decision holds for so long; at most for `senses.lull`."""
        self.mind.intent.lull = min(seconds, self.settings.senses.lull)

    def because(self, reason: str) -> None:
        """Say why, for the inspector and for failed tests."""
        self.mind.reason = reason

    def call_out(self, kind: str, text: str, every: float = 0.0) -> None:
        """Tell the team, at most once in `every` seconds for each `kind`."""
        if self.side.options.teamwork and self.now - self.mind.said_at.get(kind, NEVER) >= every:
            self.mind.said_at[kind] = self.now
            self._world.emit(CalledOut(self.id, kind, text))

    def emit(self, signal: object) -> None:
        self._world.emit(signal)
