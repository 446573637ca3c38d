"""The size and abilities of a walking body, shared by the bake and the mover."""

from dataclasses import dataclass
from typing import Annotated

from defilade.engine.limits import Limits, Share

GRAVITY = 15.0  # m/s²; brisker than the Earth's, as in most shooters
KNEES = (
    0.12  # metres between the feet and the capsule in the air, which forgive a jump that only just makes it
)


@dataclass(frozen=True, slots=True)
class BodyShape:
    radius: Annotated[float, Limits(0.1, 2)] = 0.35  # metres
    height: Annotated[float, Limits(0.5, 5)] = 1.8  # metres, standing
    crouch_height: Annotated[float, Limits(0.3, 5)] = 1.1  # metres
    eye_depth: Annotated[float, Limits(0, 1)] = 0.15  # metres from the top of the head down to the eyes
    run_speed: Annotated[float, Limits(0.1, 20)] = 5.0  # m/s
    crouch_pace: Share = 0.5  # of the run speed
    acceleration: Annotated[float, Limits(1, 500)] = 35.0  # m/s²
    step: Annotated[float, Limits(0, 2)] = 0.4  # metres climbed without a jump
    slope: Annotated[float, Limits(1, 85)] = 46.0  # degrees
    jump_height: Annotated[float, Limits(0, 10)] = 1.0  # metres that the feet rise, untucked
    tuck: Annotated[float, Limits(0, 2)] = 0.4  # metres more, by crouching in the air
    safe_drop: Annotated[float, Limits(0, 30)] = 8.0  # metres; bots plan no longer fall, though none hurts
    vault_speed: Annotated[float, Limits(0.5, 20)] = 3.5  # m/s, up and across
    ladder_speed: Annotated[float, Limits(0.2, 20)] = 2.5  # m/s

    @property
    def eye_height(self) -> float:
        """Metres above the feet, standing."""
        return self.height - self.eye_depth

    @property
    def crouched_eye_height(self) -> float:
        return self.crouch_height - self.eye_depth

    @property
    def waist(self) -> float:
        """Metres above the feet at which a ray clears every step, but no wall."""
        return (self.step + self.crouch_height) / 2

    @property
    def highest_ledge(self) -> float:
        """Metres that it can get up. The capsule's round end, which rides over an edge, adds a little."""
        return self.jump_height + self.tuck + KNEES + self.radius / 4 if self.jump_height else 0.0
