"""What bots ask of their host, gathered over the ticks of one of its frames."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from defilade.components import NO_SPOT, Controls
from defilade.components.controls import NO_CHANGE
from defilade.engine.arrays import Vec3
from defilade.systems.bot import Bot
from defilade.systems.signals import CalledOut

_PRESSES = {
    "fire": False,
    "jump": False,
    "reload": False,
    "throw": 0.0,
    "weapon": NO_CHANGE,
    "throwable": NO_CHANGE,
}


class GrenadeThrow(NamedTuple):
    kind: str
    start: Vec3
    velocity: Vec3  # m/s


@dataclass(slots=True)
class Commands:
    """One bot's, for one frame. A press, a throw or a callout is given once, whatever the frame rate."""

    controls: Controls = field(default_factory=Controls)
    stance: Literal["standing", "crouched"] = "standing"
    cover: Literal["approaching", "hiding", "peeking"] | None = None
    state: str = ""  # what it is doing, in words
    throw: GrenadeThrow | None = None
    callouts: list[CalledOut] = field(default_factory=list)

    def take_presses(self, controls: Controls) -> None:
        """Keep those of one tick."""
        for name, released in _PRESSES.items():
            if (value := getattr(controls, name)) != released:
                setattr(self.controls, name, value)

    def take_posture(self, bot: Bot) -> None:
        """All that lasts from tick to tick, as it stands."""
        for name in ("move", "look", "crouch", "use"):
            setattr(self.controls, name, getattr(bot.controls, name))
        self.stance, self.state = "crouched" if bot.controls.crouch else "standing", bot.mind.state
        if bot.claim.spot != NO_SPOT:
            self.cover = "peeking" if bot.claim.peeking else "hiding" if bot.claim.hidden else "approaching"
