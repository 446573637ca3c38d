"""The behaviours that `TEAM.without` can switch off, so that a test can have a control."""

from typing import Literal, TypeAlias

Behaviour: TypeAlias = Literal[
    "hearing",
    "radio",
    "searching",
    "patrolling",
    "strafing",
    "standing_to_shoot",
    "fire_modes",
    "recoil_control",
    "minding_teammates",
    "hiding_when_hurt",
    "reloading_in_cover",
    "peeking",
    "leaving_exposed_cover",
    "minding_every_threat",
    "moving_up",
    "following_cover",
    "backing_away",
    "fetching_ammunition",
    "shooting_through_concealment",
    "dodging_grenades",
    "sparing_friends",
]
