"""The numbers behind guards who notice gradually, and behind a player's companions."""

from dataclasses import dataclass

from defilade.engine.limits import NonNegative, Positive, Share


@dataclass(frozen=True, slots=True)
class StealthSettings:
    # Seconds to fill the meter for a walking enemy in plain view: at arm's length, and at the limit of sight.
    notice_time: tuple[Positive, Positive] = (0.2, 9.0)
    crouching: NonNegative = 0.45  # multiplies how fast the meter fills, as the next four do
    still: NonNegative = 0.5
    running: NonNegative = 1.6
    edge_of_view: NonNegative = 0.5
    barely_shown: NonNegative = 0.4  # for an enemy that is almost all hidden
    fade: NonNegative = 0.12  # of the meter a second; a fainter sight than this is never noticed
    suspicious: Share = 0.35  # of the meter, at which a guard investigates
    alarming_noise: Positive = 32.0  # metres; a sound that carries less fills its share of the meter
    most_from_noise: Share = 0.85  # of the meter, from such sounds and from bodies
    body_range: NonNegative = 18.0  # metres within which a dead teammate is noticed
    call_range: NonNegative = 25.0  # metres within which a teammate's call alerts a guard
    call_delay: NonNegative = 0.6  # seconds from being alerted to raising the alarm
    stare: NonNegative = 1.5  # seconds for which a suspicious guard looks before it goes to see
    look_round: NonNegative = 3.0  # seconds that it spends there
    give_up: Positive = 25.0  # seconds with no evidence, after which it goes back wherever it has got to
    calm_after: Positive = 30.0  # seconds with no evidence, after which an alerted guard stands down
    beat_reach: NonNegative = 4.0  # metres from a patrol route or area within which a guard walks it


@dataclass(frozen=True, slots=True)
class CompanionSettings:
    gap: Positive = 3.0  # metres from the player at which they follow
    leash: Positive = 14.0  # metres from the player beyond which followers leave a fight to catch up
    point_range: Positive = 60.0  # metres that the player can point
    fight_lasts: NonNegative = 8.0  # seconds after the last shot or sight of a fight, before they sneak again
    throw_time: Positive = 6.0  # seconds to find a throw
