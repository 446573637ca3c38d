"""What a squad can ask of a bot. An order lies on its blackboard, and it notes its progress there."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from defilade.components import NEVER, NOBODY
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Key
from defilade.systems.grenades.throwing import Lob


@dataclass(slots=True)
class Move:
    """Walk somewhere and wait. The bot still fights, and takes cover, as it sees fit."""

    goal: Vec3
    pace: float = 1.0
    watch: Vec3 | None = None
    reason: str = ""


@dataclass(slots=True)
class Search(Move):
    """The same, to look for someone."""


@dataclass(slots=True)
class Hold:
    """Take cover near `place`, and fight whoever is at `eye` from it."""

    place: Vec3
    eye: Vec3
    enemy: int = NOBODY  # if it names one, the sight of any other frees the bot to fight as it likes
    peek: bool = True
    suppress: bool = False  # fire at where the enemy may appear
    reserved: tuple[Vec3, ...] = ()  # places to leave to others
    exits: tuple[Vec3, ...] = ()  # ways out for the enemy, to be overlooked
    searched: bool = False  # the bot has looked for cover there
    settled_at: float = NEVER  # when it got there
    bounds: int = 0  # that it has been sent on
    final: bool = False  # no bound would bring it nearer

    @property
    def settled(self) -> bool:
        return self.settled_at != NEVER


@dataclass(slots=True)
class Flank:
    """Follow `route` to its end, the staging spot; wait for `go`; then make for `post`."""

    plan: int
    route: tuple[Vec3, ...] = field(repr=False)  # from where the bot stood
    post: Vec3
    eye: Vec3  # the target's
    enemy: int = NOBODY
    ready_at: float = NEVER
    go: bool = False
    arrived: bool = False
    ducked_at: float = NEVER  # when the present spell in cover began
    failed: bool = False

    @property
    def staging(self) -> Vec3:
        return self.route[-1]

    @property
    def ready(self) -> bool:
        return self.ready_at != NEVER


@dataclass(slots=True)
class Rush:
    """Leave cover and run at `goal`, by way of `side`."""

    goal: Vec3
    side: Vec3 | None = None


Order: TypeAlias = Move | Hold | Flank | Rush
Role: TypeAlias = Literal["flanker", "holder"]

ORDER = Key[Order | None]("order", None)
LOB = Key[Lob | None]("grenade to throw", None)  # apart from the order, so that a warning is always made good
ROLE = Key[Role | None]("role", None)
FORCED_ROLE = Key[Role | None]("forced role", None)
