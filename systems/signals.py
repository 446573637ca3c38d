"""What happens in a match. Each of these is a signal, and an event in the trace."""

from dataclasses import dataclass
from typing import Any, ClassVar

from defilade.components.grenades import FRAG
from defilade.engine.arrays import Vec3
from defilade.engine.plain_data import fields_of, saved_as


@saved_as("Event")
@dataclass(frozen=True, slots=True)
class Event:
    """Subclass it, with a `name`, to put a signal of your own in traces and recordings."""

    name: ClassVar[str] = "event"
    bot: int | None

    def fields(self) -> dict[str, Any]:
        return fields_of(self)


@saved_as("Spawned")
@dataclass(frozen=True, slots=True)
class Spawned(Event):
    name = "spawned"


@saved_as("Spotted")
@dataclass(frozen=True, slots=True)
class Spotted(Event):
    name = "spotted"
    target: int


@saved_as("Heard")
@dataclass(frozen=True, slots=True)
class Heard(Event):
    name = "heard"
    target: int
    pos: Vec3  # where the bot takes the sound to be


@saved_as("Sensed")
@dataclass(frozen=True, slots=True)
class Sensed(Event):
    """By a sense of a user's own."""

    name = "sensed"
    target: int
    pos: Vec3
    sense: str


@saved_as("Suspected")
@dataclass(frozen=True, slots=True)
class Suspected(Event):
    """A guard has become suspicious of a place."""

    name = "suspected"
    target: int | None
    cause: str
    pos: Vec3


@saved_as("Alerted")
@dataclass(frozen=True, slots=True)
class Alerted(Event):
    name = "alerted"
    target: int | None
    cause: str


@saved_as("StoodDown")
@dataclass(frozen=True, slots=True)
class StoodDown(Event):
    """A suspicious or alerted guard is unaware again."""

    name = "stood_down"


@saved_as("Shot")
@dataclass(frozen=True, slots=True)
class Shot(Event):
    name = "shot"
    start: Vec3
    end: Vec3
    victim: int | None

    def fields(self) -> dict[str, Any]:
        return {"bot": self.bot, "from": self.start, "to": self.end, "victim": self.victim}


@saved_as("Hurt")
@dataclass(frozen=True, slots=True)
class Hurt(Event):
    name = "hurt"
    attacker: int | None
    damage: float
    origin: Vec3  # of the shot or the blast


@saved_as("Died")
@dataclass(frozen=True, slots=True)
class Died(Event):
    name = "died"
    killer: int | None


@saved_as("ReloadStarted")
@dataclass(frozen=True, slots=True)
class ReloadStarted(Event):
    name = "reload_started"


@saved_as("WeaponSwitched")
@dataclass(frozen=True, slots=True)
class WeaponSwitched(Event):
    name = "weapon_switched"
    weapon: str


@saved_as("GrenadeWarned")
@dataclass(frozen=True, slots=True)
class GrenadeWarned(Event):
    name = "grenade_warned"
    pos: Vec3  # where it is meant to land


@saved_as("GrenadeThrown")
@dataclass(frozen=True, slots=True)
class GrenadeThrown(Event):
    name = "grenade_thrown"
    pos: Vec3  # where it is meant to land
    kind: str = FRAG


@saved_as("GrenadeBurst")
@dataclass(frozen=True, slots=True)
class GrenadeBurst(Event):
    """Of a smoke, a flash or a fire. A blast is `Exploded`."""

    name = "grenade_burst"
    pos: Vec3
    kind: str
    effect: str
    radius: float


@saved_as("Blinded")
@dataclass(frozen=True, slots=True)
class Blinded(Event):
    name = "blinded"
    thrower: int
    seconds: float


@saved_as("FireDoused")
@dataclass(frozen=True, slots=True)
class FireDoused(Event):
    name = "fire_doused"
    pos: Vec3


@saved_as("AmmunitionTaken")
@dataclass(frozen=True, slots=True)
class AmmunitionTaken(Event):
    name = "ammunition_taken"
    rounds: int


@saved_as("CoverClaimed")
@dataclass(frozen=True, slots=True)
class CoverClaimed(Event):
    name = "cover_claimed"
    spot: int
    pos: Vec3
    reason: str


@saved_as("CalledOut")
@dataclass(frozen=True, slots=True)
class CalledOut(Event):
    name = "called_out"
    kind: str  # "reloading", "contact", ...
    text: str


@saved_as("Exploded")
@dataclass(frozen=True, slots=True)
class Exploded(Event):
    name = "exploded"
    pos: Vec3
    radius: float


@saved_as("PropDestroyed")
@dataclass(frozen=True, slots=True)
class PropDestroyed(Event):
    name = "prop_destroyed"
    node: str


@saved_as("DoorOpened")
@dataclass(frozen=True, slots=True)
class DoorOpened(Event):
    """Like the next, it comes as the door starts to move."""

    name = "door_opened"
    node: str
    pos: Vec3


@saved_as("DoorShut")
@dataclass(frozen=True, slots=True)
class DoorShut(Event):
    name = "door_shut"
    node: str
    pos: Vec3


@saved_as("DoorLocked")
@dataclass(frozen=True, slots=True)
class DoorLocked(Event):
    """Somebody has tried a locked door."""

    name = "door_locked"
    node: str
    pos: Vec3


@saved_as("GlassStruck")
@dataclass(frozen=True, slots=True)
class GlassStruck(Event):
    name = "glass_struck"
    node: str
    pos: Vec3


@saved_as("ActionPressed")
@dataclass(frozen=True, slots=True)
class ActionPressed(Event):
    """One of the actions that `Match.add_action` has added. The dead can press them too."""

    name = "action_pressed"
    action: str


@saved_as("BodyEntered")
@dataclass(frozen=True, slots=True)
class BodyEntered(Event):
    name = "body_entered"
    node: str  # the area's path
    area: int  # its entity


@saved_as("BodyExited")
@dataclass(frozen=True, slots=True)
class BodyExited(Event):
    """It has left the area, died in it or been freed."""

    name = "body_exited"
    node: str
    area: int


@saved_as("TimedOut")
@dataclass(frozen=True, slots=True)
class TimedOut(Event):
    name = "timed_out"
    node: str  # the timer's path
    timer: int  # its entity


@saved_as("TweenFinished")
@dataclass(frozen=True, slots=True)
class TweenFinished(Event):
    name = "tween_finished"
    node: str  # the path of the node that made it
    owner: int  # its entity


@saved_as("AnimationFinished")
@dataclass(frozen=True, slots=True)
class AnimationFinished(Event):
    name = "animation_finished"
    node: str  # the player's path
    player: int  # its entity
    animation: str


@saved_as("SoundFinished")
@dataclass(frozen=True, slots=True)
class SoundFinished(Event):
    """An `AudioStreamPlayer3D` has reached its end."""

    name = "sound_finished"
    node: str


@saved_as("NoiseMade")
@dataclass(frozen=True, slots=True)
class NoiseMade(Event):
    """By `make_noise`."""

    name = "noise_made"
    pos: Vec3
    reach: float  # metres
    stream: str  # that the viewer plays


@saved_as("CommandGiven")
@dataclass(frozen=True, slots=True)
class CommandGiven(Event):
    """A player's companions have accepted a command."""

    name = "command_given"
    command: str  # "follow", "hold", "move" or "throw"
    pos: Vec3 | None  # that the player pointed at


@saved_as("Triggered")
@dataclass(frozen=True, slots=True)
class Triggered(Event):
    """One of a mission's triggers has fired. `bot` set it off."""

    name = "triggered"
    node: str


@saved_as("CheckpointSaved")
@dataclass(frozen=True, slots=True)
class CheckpointSaved(Event):
    name = "checkpoint_saved"


@saved_as("Retried")
@dataclass(frozen=True, slots=True)
class Retried(Event):
    """A mission has gone back to its last checkpoint, or to its start. Every component has been replaced."""

    name = "retried"
    checkpoint: bool


@saved_as("RoundStarted")
@dataclass(frozen=True, slots=True)
class RoundStarted(Event):
    name = "round_started"
    number: int


@saved_as("RoundEnded")
@dataclass(frozen=True, slots=True)
class RoundEnded(Event):
    name = "round_ended"
    winner: str | None  # None for a draw
    reason: str
