"""Who a bot is, and the state of its brain."""

from dataclasses import dataclass, field
from typing import ClassVar

from defilade.components.times import NEVER
from defilade.components.weapon import Inventory
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Blackboard, MachineState, QueryResult, TreeState
from defilade.engine.plain_data import saved_as
from defilade.engine.streams import Stream

IDENTITY = (
    "kind",
    "number",
    "player",
    "post",
    "sits_out",
)  # the fields of `Soldier` that other state follows


@saved_as("Soldier")
@dataclass(slots=True)
class Soldier:
    """What lasts from one life to the next."""

    kind: str = "rifleman"
    number: int = 0  # within its team
    random: Stream = field(default_factory=Stream)
    player: bool = False
    kills: int = 0
    deaths: int = 0
    post: tuple[Vec3, float] | None = None  # for an extra: where it stands and faces as each round starts
    kit: Inventory | None = None  # what it starts each life with, in place of its kind's loadout
    sits_out: bool = False  # this round's start has no place for it, so it is neither alive nor dead
    # The `kind`, team and `player` that its other components were last set for, so that a change is noticed.
    outfitted_as: str = ""
    team: int = 0
    handed_over: bool = False
    forewarned: bool = False  # it comes looking for a fight, so no setting makes it a guard
    # Its item is replaced whenever any soldier's identity is changed, so that none need be read until then.
    stamp: ClassVar[list[object]] = [None]

    def __setattr__(self, name: str, value: object) -> None:
        is_change = name in IDENTITY and getattr(self, name, self) is not value
        object.__setattr__(self, name, value)
        if is_change:
            self.stamp[0] = object()

    @property
    def enlisted(self) -> bool:
        """On its team's roster, unlike an extra such as a turret: it respawns, scores and takes orders."""
        return self.post is None


@saved_as("Intent")
@dataclass(slots=True)
class Intent:
    """What the priority tree asks of the action tree. It is cleared before each think."""

    watch: Vec3 | None = None  # look here unless an enemy is in sight
    face: Vec3 | None = None  # look here whatever is in sight, to throw for instance
    suppress: Vec3 | None = None  # fire at here unless an enemy is in sight
    hold_fire: bool = False
    on_the_run: bool = False  # do not stop to shoot
    walked: bool = False  # this think has said where to walk
    lull: float = 0.0  # seconds for which only news is worth another think
    label: str = ""  # what to call the bot's state, in place of the running action's name
    wary: bool = False  # mind the noise, the corners and its own line while walking
    peeking_at: Vec3 | None = None  # the eyes of an enemy that it is stepping out to shoot


@saved_as("Mind")
@dataclass(slots=True)
class Mind:
    """Blank at each spawn."""

    priority: TreeState = field(default_factory=TreeState)
    action: TreeState = field(default_factory=TreeState)
    machine: MachineState = field(default_factory=MachineState)
    blackboard: Blackboard = field(default_factory=Blackboard)
    intent: Intent = field(default_factory=Intent)
    situation: tuple[int, int, bool] | None = None  # as of the last think; any change brings another
    thought_at: float = NEVER
    state: str = "idle"  # what the bot is doing
    reason: str = ""  # and why
    decisions: list[tuple[float, str, str]] = field(default_factory=list)  # the last few: time, state, reason
    query: QueryResult | None = None  # the last position query
    queried_at: float = NEVER
    said_at: dict[str, float] = field(default_factory=dict)  # by kind of callout
    destination: Vec3 | None = None  # the goal last given to steering
    manner: str = ""  # how it is going about what it does, and why

    @property
    def explanation(self) -> str:
        return "; ".join(filter(None, (self.reason, self.manner)))
