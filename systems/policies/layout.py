"""The fields of an observation and the numbering of actions. A change to either needs a new version."""

from enum import IntEnum
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from defilade.components.grenades import Effect
from defilade.engine.arrays import Ints
from defilade.engine.errors import InputError
from defilade.engine.plain_data import saved_as

OBSERVATION_VERSION = 1

Actions: TypeAlias = Literal["tactical", "controls"]
Singles: TypeAlias = NDArray[np.float32]
Records: TypeAlias = NDArray[Any]

ACTIONS: dict[str, Actions] = {name: name for name in get_args(Actions)}
EFFECTS: tuple[Effect, ...] = get_args(Effect)
SECONDS_A_STEP: dict[Actions, float] = {"tactical": 0.3, "controls": 0.1}

TEAMMATES, ENEMIES, DANGERS, SIGHTLINES, WAYS, SPOTS = 4, 5, 2, 16, 8, 8
# The candidate places: nine that each have a meaning, then cover spots, then steps over the ground.
HERE, ORDER, OBJECTIVE, ENEMY, TEAMMATE, COVERED_ANGLE, OPEN_ANGLE, WAY_BACK, HELD = range(9)
ANGLES = slice(COVERED_ANGLE, OPEN_ANGLE + 1)
COVER = slice(HELD, HELD + 1 + SPOTS)  # the spot that it holds comes first
STEPS = slice(COVER.stop, COVER.stop + WAYS)
PLACES = (
    *("here", "its order", "the objective", "the enemy", "a teammate"),
    *("an angle from cover", "an angle in the open", "a way back", "its cover"),
    *(f"cover {number + 1}" for number in range(SPOTS)),
    *("ahead", "ahead left", "left", "back left", "back", "back right", "right", "ahead right"),
)
THROWS = (None, *EFFECTS)


@saved_as("Stance")
class Stance(IntEnum):
    RUN = 0  # it stops to shoot; in cover, it hides and peeks by turns
    WALK = 1  # too slowly to be heard
    DASH = 2  # it shoots without stopping
    CROUCH = 3  # it dashes there, and then keeps down


TACTICAL_SHAPE = (len(PLACES), len(Stance), len(THROWS))  # an action is a flat index into this
TACTICAL_ACTIONS = int(np.prod(TACTICAL_SHAPE))
CONTROLS = (
    *("ahead", "left", "turn", "tilt"),
    *("fire", "crouch", "jump", "use", "reload", "throw", "next_weapon", "next_throwable", "drop"),
)

_WHERE = "present ahead left distance height"


def _floats(names: str) -> np.dtype[Any]:
    return np.dtype([(name, np.float32) for name in names.split()])


_ORDER = _floats(f"{_WHERE} pace use role urgency")
_SHARED: list[Any] = [
    (
        "self",
        _floats(
            "alive health loaded reserve reloading best_range crouched airborne speed_ahead speed_left pitch "
            "shot_at hurt suppression blind " + " ".join(f"has_{effect}" for effect in EFFECTS)
        ),
    ),
    ("teammates", _floats(f"{_WHERE} health shot_at firing"), (TEAMMATES,)),
    (
        "enemies",
        _floats(f"{_WHERE} elevation speed_ahead speed_left visible hittable fresh seen error harm lead"),
        (ENEMIES,),
    ),
    ("dangers", _floats(f"{_WHERE} inside time_left {' '.join(EFFECTS)}"), (DANGERS,)),
    ("objective", _ORDER),
    ("round", _floats("time_left team_alive enemies_alive respawns planted defuser carrier work_left")),
    ("sightlines", np.float32, (SIGHTLINES,)),
    ("room", np.float32, (WAYS,)),
]
_PLACE = _floats(
    f"{_WHERE} detour protection high facing hides hides_from_second shot "
    "enemy_distance towards_enemy towards_order towards_objective teammate_distance"
)
_TACTICAL: list[Any] = [
    ("tactics", _floats("firing in_cover hidden relieved asked_to_throw")),
    ("order", _ORDER),
    ("places", _PLACE, (len(PLACES),)),
]
LAYOUTS: dict[Actions, np.dtype[Any]] = {
    "tactical": np.dtype(_SHARED + _TACTICAL),
    "controls": np.dtype(_SHARED),
}
SIZES = {actions: layout.itemsize // np.dtype(np.float32).itemsize for actions, layout in LAYOUTS.items()}


def named_fields(observations: NDArray[Any]) -> Records:
    """One observation or many, by group and field: `named_fields(observation)["enemies"]["visible"]`."""
    values = np.ascontiguousarray(observations, np.float32)
    for actions, size in SIZES.items():
        if values.shape[-1] == size:
            return values.view(LAYOUTS[actions])[..., 0]
    sizes = " or ".join(map(str, SIZES.values()))
    raise InputError(f"An observation has {sizes} numbers, not {values.shape[-1]}.")


def columns(group: str, *, without: tuple[str, ...] = ()) -> Ints:
    """Where a group's fields are in an observation: a row for each member, and a column for each field."""
    found = named_fields(np.arange(SIZES["tactical"]))[group]
    names = [name for name in found.dtype.names or () if name not in without]
    return np.asarray(np.stack([found[name] for name in names], axis=-1) if names else found, np.int64)


def ticks_a_step(actions: Actions, tick_rate: int, think_period: int) -> int:
    """A whole number of looks, so that every bot has had as many between two observations."""
    return think_period * max(round(SECONDS_A_STEP[actions] * tick_rate / think_period), 1)
