"""Weapons, kinds of bot and difficulties: data to change to match your game."""

from dataclasses import dataclass, field
from typing import Annotated

from defilade.engine.limits import Count, Limits, NonNegative, Positive, PositiveCount, Share


@dataclass(frozen=True, slots=True)
class WeaponSpec:
    damage: NonNegative = 20.0  # a hit on the body
    head_multiplier: NonNegative = 1.2
    rate: Positive = 9.0  # rounds a second; at most one a tick
    magazine: PositiveCount = 20  # rounds
    reserve: Count = 160  # rounds
    reload_time: NonNegative = 3.0  # seconds
    range: Positive = 120.0  # metres that a bullet flies
    best_range: Positive = 18.0  # metres at which bots like to fight with it
    spread: NonNegative = 0.3  # degrees, one standard deviation, standing still
    moving_spread: NonNegative = 2.2  # degrees more at a full run
    recoil: NonNegative = 0.6  # degrees of climb a round
    loudness: NonNegative = 45.0  # metres at which a shot is heard
    draw_time: NonNegative = 0.6  # seconds from switching to it until it can fire
    penetration: NonNegative = 0.0  # metres of solid cover in which a bullet loses all of its damage
    pellets: Annotated[int, Limits(1, 64)] = 1  # in a round; each does the whole `damage`
    cone: Annotated[float, Limits(0, 45)] = 0.0  # degrees from the middle pellet to the outermost
    head_bias: Share = 0.0  # of the way from the middle of a body to its head, at which bots aim it
    zoom: Annotated[float, Limits(1, 20)] = 1.3  # by which its sights magnify; from 3, they are a scope


@dataclass(frozen=True, slots=True)
class Kind:
    body: str = "soldier"
    weapon: str = "rifle"  # in hand at the start; "none" is unarmed
    health: Positive = 100.0
    grenades: Count = 1  # frags
    field_of_view: Annotated[float, Limits(1, 360)] = 110.0  # degrees, edge to edge
    area_costs: dict[str, Positive] = field(default_factory=dict)  # by navigation area; 1 is plain ground
    spare_weapons: tuple[str, ...] = ()
    throwables: dict[str, Count] = field(default_factory=dict)  # how many of each other kind
    brain: str = ""  # tree, fsm or module:name; unset, its team's
    model: str = ""  # a rigged glTF character; unset, a plain figure
    animations: dict[str, str] = field(
        default_factory=dict
    )  # the model's, by what each is for; others are guessed
    hidden_meshes: tuple[str, ...] = ()  # of the model
    weapon_mesh: str = ""  # the model's own weapon; unset, it is handed the one in use
    model_yaw: float = 0.0  # degrees, for a model that does not face as glTF says
    unaware: bool | None = None  # it notices gradually until it is alerted; unset, as its team does
    companion: bool | None = None  # it takes commands from its team's player; unset, as its team does


@dataclass(frozen=True, slots=True)
class Difficulty:
    aim_error: NonNegative = 1.5  # degrees, one standard deviation
    reaction_time: NonNegative = 0.3  # seconds
    sight_range: NonNegative = 60.0  # metres
    aim_frequency: Annotated[float, Limits(0.1, 10)] = 1.6  # Hz; how quickly the aim follows its mark
    lead: Share = 0.8  # how much of the aim's lag it makes up for on a moving target
    recoil_control: Share = 0.7
    cover_judgement: Share = 0.9  # the chance of knowing that a thing does not stop bullets
    cover_from_sight: bool = False  # finds cover by looking, not from the map


# What a character's animations can be for.
ANIMATIONS = (
    "idle", "walk", "walk_back", "run", "run_back", "strafe_left", "strafe_right", "crouch", "crouch_walk",
    "jump", "climb", "vault", "aim", "shoot", "reload", "throw", "use", "hit", "die",
)  # fmt: skip
UNARMED = "none"
NO_WEAPON = WeaponSpec(damage=0, reserve=0)

WEAPONS = {
    "rifle": WeaponSpec(),
    "smg": WeaponSpec(
        damage=15,
        rate=13,
        magazine=32,
        reserve=192,
        reload_time=2.4,
        best_range=10,
        spread=0.7,
        moving_spread=1.0,
        recoil=0.4,
        loudness=35,
        zoom=1.2,
    ),
    "marksman": WeaponSpec(
        damage=55,
        rate=1.6,
        magazine=8,
        reserve=48,
        reload_time=3.2,
        range=200,
        best_range=35,
        spread=0.08,
        moving_spread=4,
        recoil=2,
        loudness=60,
        zoom=2.2,
    ),
}
KINDS = {
    "rifleman": Kind(),
    "scout": Kind(body="light", weapon="smg", health=85),
    "marksman": Kind(weapon="marksman", grenades=0),
}
DIFFICULTIES = {
    "easy": Difficulty(
        2.5, 0.55, 40, 1.2, lead=0.5, recoil_control=0.4, cover_judgement=0.4, cover_from_sight=True
    ),
    "normal": Difficulty(),
    "hard": Difficulty(1.05, 0.22, 70, 1.9, lead=0.9, recoil_control=0.82, cover_judgement=0.97),
    "expert": Difficulty(0.65, 0.16, 80, 2.3, lead=1.0, recoil_control=0.92, cover_judgement=1.0),
}
