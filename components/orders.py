"""What a squad, a mode, a test or a user can ask of a bot. The bot notes its progress on the order."""

from dataclasses import dataclass, field
from enum import IntEnum

from defilade.components.grenades import FRAG
from defilade.components.times import NEVER, NOBODY
from defilade.engine.arrays import Vec3
from defilade.engine.plain_data import saved_as


@saved_as("Urgency")
class Urgency(IntEnum):
    NORMAL = 0  # the bot fights and takes cover as it sees fit
    PRESSING = 1  # it fights whoever it meets, but takes no cover
    DESPERATE = 2  # it stops for nothing, not even a grenade


@saved_as("AnyOrder")
@dataclass(slots=True, kw_only=True)
class Order:
    urgency: Urgency = Urgency.NORMAL
    label: str = ""  # the bot's state in traces while it carries this out, in place of the usual one
    scan: bool = False  # with nothing else to watch, watch where an enemy could appear soonest
    chokes: tuple[Vec3, ...] = ()  # places that a scan favours
    stand_ground: bool = False  # give up a shot only for cover that is a step away
    loud: bool = False  # run even where an enemy could hear
    picks_fights: bool = False  # leave alone an enemy that is well out of its gun's range
    probe: bool = False  # once there, peek for information
    tense: bool = False  # an enemy is sure to be near: jiggle the corners on the way, and the angle there
    quiet: bool = (
        False  # hold fire and take no cover, whatever is in sight; and run only when the leader does
    )
    crouch: bool = False  # while `quiet`
    commander: int | None = None  # the player who gave it, for whom the bot makes way


@saved_as("Move")
@dataclass(slots=True)
class Move(Order):
    """Walk to `goal` and wait there. At a pace of 0, wait where the bot is."""

    goal: Vec3
    pace: float = 1.0  # of the run speed
    watch: Vec3 | None = None
    reason: str = ""


@saved_as("Search")
@dataclass(slots=True)
class Search(Move):
    """Walk to `goal`, looking for an enemy on the way, and quietly for the last stretch."""


@saved_as("Follow")
@dataclass(slots=True)
class Follow(Order):
    """Keep near a teammate, or near anyone else whom the bot can keep in sight."""

    leader: int
    gap: float = 3.0  # metres
    reason: str = ""
    aside: bool = False  # keep behind or beside a teammate, out of its line of fire


@saved_as("Use")
@dataclass(slots=True)
class Use(Order):
    """Go to `place`, kneel, and hold `use` there."""

    place: Vec3
    reason: str = ""


@saved_as("Hold")
@dataclass(slots=True)
class Hold(Order):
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


@saved_as("Flank")
@dataclass(slots=True)
class Flank(Order):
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


@saved_as("Rush")
@dataclass(slots=True)
class Rush(Order):
    """Leave cover and run at `goal`, by way of `side`."""

    goal: Vec3
    side: Vec3 | None = None


@saved_as("Arc")
@dataclass(frozen=True, slots=True)
class Arc:
    """One way to throw."""

    yaw: float
    pitch: float
    strength: float  # as a share of the hardest throw
    points: tuple[Vec3, ...]  # the last is where it bursts


@saved_as("Throw")
@dataclass(slots=True)
class Throw(Order):
    """Warn the team and put a throwable on `target`, if there is a safe arc. Any other order stands."""

    target: Vec3
    kind: str = FRAG
    arc: Arc | None = None
    warned_at: float = NEVER
    front: Vec3 | None = None  # the ground that someone at `target` would be watching, for smoke or a flash
    reason: str = ""
    optional: bool = False  # it is given up if an enemy shows itself
    timed: bool = False  # a frag is lobbed as high as there is room for, so as to burst as it comes down


@saved_as("Orders")
@dataclass(slots=True)
class Orders:
    """Blank at each spawn."""

    current: Order | None = None
    throw: Throw | None = None  # apart from the rest, so that a new order never cancels a warned throw
    pinned: bool = False  # squads and modes leave `current` alone
    for_one_think: bool = False  # `current` is withdrawn before the next
    may_throw: bool = False  # its tactic can spare it to flush an enemy out
    paused_until: float = NEVER  # it keeps its place until then, while a throw covers its next steps
    paused_for: str = ""
