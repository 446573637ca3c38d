"""How far a mission has got."""

from dataclasses import dataclass, field

from defilade.components import NOBODY
from defilade.engine.arrays import Vec3
from defilade.engine.plain_data import saved_as

WON, DIED, FAILED, STUCK, ABANDONED = "completed", "died", "failed", "stuck", "abandoned"  # reasons


@saved_as("MissionState")
@dataclass(slots=True)
class MissionState:
    """Its times are on the mission's own clock, which a retry puts back."""

    player: int = NOBODY
    time: float = 0.0  # seconds
    nodes: dict[str, int] = field(default_factory=dict)  # the entities that triggers name, by path
    spawned: dict[str, int] = field(default_factory=dict)  # the last bot from each spawn marker
    fired: dict[str, int] = field(default_factory=dict)  # how often, by trigger
    due: dict[str, tuple[float, int | None]] = field(
        default_factory=dict
    )  # in their delay: until, and by whom
    held: set[str] = field(default_factory=set)  # the triggers whose conditions held in the last tick
    prompt: str = ""  # of the trigger that the player could use now
    objective: str = ""
    objective_at: float = 0.0
    goal: int = NOBODY  # the node that the objective points to
    messages: list[tuple[str, float]] = field(default_factory=list)  # each with the time at which it goes
    wants_checkpoint: bool = False
    checkpoint_at: float | None = None
    ending: str = ""  # the reason, once it is over
    last_words: str = ""  # the text of the trigger that ended it
    deaths: int = 0  # everyone's
    advanced_at: float = 0.0  # when a new trigger last fired or somebody died, or a person last played


@saved_as("Post")
@dataclass(slots=True)
class Post:
    """Where a bot of a mission belongs."""

    place: Vec3
    yaw: float
    sent_to: Vec3 | None = None  # the place that its wave is to attack
    is_player: bool = False
