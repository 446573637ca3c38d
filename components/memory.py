"""What a bot believes. It holds copies of positions and times, never a live enemy."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from defilade.components.times import NEVER, NOBODY
from defilade.engine.arrays import Vec3

Source: TypeAlias = Literal["sight", "sound", "hit", "radio"]


@dataclass(slots=True)
class Contact:
    enemy: int  # NOBODY for a sound with no owner, such as an explosion
    source: Source
    time: float  # of the evidence
    position: Vec3  # the feet
    eye: Vec3
    error: float = 0.0  # metres; the enemy was within this of `position`
    expires: float = 0.0
    known_at: float = 0.0  # the bot has reacted by then
    ready_at: float = 0.0  # and may fire by then, after each reappearance
    seen_at: float = NEVER
    reported_at: float = NEVER
    visible: bool = False
    aim_point: Vec3 = (0.0, 0.0, 0.0)  # the middle of what was visible
    velocity: Vec3 = (0.0, 0.0, 0.0)


@dataclass(slots=True)
class Memory:
    contacts: dict[int, Contact] = field(default_factory=dict)  # by enemy
    leads: dict[int, Contact] = field(default_factory=dict)  # contacts gone cold: places to search
    target: int = NOBODY  # the contact that matters most
    focus: int = NOBODY  # the one that its squad wants brought down first
    dealt: dict[int, tuple[float, float]] = field(default_factory=dict)  # enemy -> damage, time of last hit
    warned_of: int = NOBODY  # the contact that its team last called behind it
    warned_until: float = NEVER  # it turns to look until then
