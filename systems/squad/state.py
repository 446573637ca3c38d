"""All that a team's squads remember. It is plain data on the team's blackboard, and so is saved."""

from dataclasses import dataclass, field

from defilade.components import NEVER, NOBODY, Flank
from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import Blackboard, Key, TreeState
from defilade.engine.plain_data import saved_as
from defilade.systems.brains.membership import Role
from defilade.systems.side import Side


@saved_as("Target")
@dataclass(slots=True)
class Target:
    """The enemy that a squad is after, where its team's report last placed it."""

    enemy: int  # NOBODY for a blast, or for the position that the squad was sent to take
    position: Vec3
    eye: Vec3
    time: float  # of the evidence
    error: float  # metres
    since: float  # it has stayed by here since then
    found_at: float  # when the squad first learnt of it
    briefed: bool = False  # known from the briefing, and not from anyone's senses
    plans: int = 0  # made against it in this spot
    overrun: bool = False  # the squad has been there, and found nobody
    flanked_at: float = NEVER  # when a flank on it went in, or failed


@saved_as("Ring")
@dataclass(slots=True)
class Ring:
    """Candidate positions round the area that a target is in, one for each bearing that has ground."""

    centre: Vec3
    points: Floats
    bearings: Floats  # degrees, from the centre
    posts: Flags  # far enough out, within reach, and with a line of fire
    clean: Flags  # the line of fire reaches a crouching body too


@saved_as("Plan")
@dataclass(slots=True)
class Plan:
    began: float
    stealthy: bool = False  # nobody in the squad has been shot at, so the target may not know of it
    id: int = 0  # given once the routes are found
    base: Vec3 | None = None  # where the holders' way meets the ring
    posts: dict[int, int] = field(default_factory=dict)  # flankers still to be routed -> rows of the ring
    drafts: dict[int, Flank] = field(default_factory=dict)  # routed, and not yet given out
    flankers: list[int] = field(default_factory=list)
    ready: list[int] = field(default_factory=list)  # the flankers that have reached their staging spots
    exits: tuple[Vec3, ...] = ()
    deadline: float = 0.0  # for the flankers to be ready
    go_at: float = NEVER


@saved_as("Sweep")
@dataclass(slots=True)
class Sweep:
    """A search round a place."""

    centre: Vec3
    until: float
    checked: list[Vec3] = field(default_factory=list)
    paused: dict[int, float] = field(default_factory=dict)  # a pair's leader -> when it reached its place


@saved_as("SquadState")
@dataclass(slots=True)
class SquadState:
    id: int
    members: list[int] = field(default_factory=list)
    fit: list[int] = field(default_factory=list)  # the members who are well enough to fight on
    roles_for: list[int] = field(default_factory=list)  # the members when roles were last shared out
    tree: TreeState = field(default_factory=TreeState)
    blackboard: Blackboard = field(default_factory=Blackboard)  # for tactics of your own
    target: Target | None = None
    enemies: int = 0  # that the members have in mind
    ring: Ring | None = None
    plan: Plan | None = None
    sweep: Sweep | None = None
    heading: Vec3 | None = None  # where it is marching to
    next_plan: float = NEVER
    next_swarm: float = NEVER
    blast_at: float = NEVER  # of its last grenade
    swarm_until: float = NEVER
    swarmed: int = NOBODY
    shelter_until: float = NEVER
    met_at: float = NEVER  # when it last went from having no target to having one


@saved_as("Squads")
@dataclass(slots=True)
class Squads:
    by_id: dict[int, SquadState] = field(default_factory=dict)
    formed: int = 0
    planning: list[int] = field(default_factory=list)  # squads that wait for routes, first come first served
    position_checked: bool = False  # the position to take was found empty
    score: int = -1  # the team's kills and deaths
    scored_at: float = NEVER


SQUADS = Key[Squads | None]("@squads", None)
FORCED_ROLE = Key[Role | None]("@forced role", None)  # on a bot's blackboard


def squads_of(side: Side) -> Squads:
    squads = side.blackboard[SQUADS]
    if squads is None:
        squads = side.blackboard[SQUADS] = Squads()
    return squads
