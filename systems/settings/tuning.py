"""The numbers behind sensing, shooting, taking cover and getting about."""

from dataclasses import dataclass
from typing import Annotated

from defilade.engine.limits import Limits, NonNegative, Positive, PositiveCount, Share


@dataclass(frozen=True, slots=True)
class SenseSettings:
    think_rate: Positive = 10.0  # times a second that each bot looks, and decides if it has news
    calm_think_interval: NonNegative = 0.2  # seconds between decisions while nothing changes
    touch_range: NonNegative = 1.3  # metres within which an enemy is noticed in any direction
    close_range: NonNegative = 15.0  # metres within which every point of a body is tested on every look
    memory: NonNegative = 2.5  # seconds for which an enemy is remembered
    search_time: NonNegative = 15.0  # seconds for which a lost enemy's last place is worth searching
    radio_delay: NonNegative = 0.3  # seconds
    radio_memory: NonNegative = 1.0  # seconds for which a sighting is shared
    radio_interval: Positive = 0.5  # seconds between a bot's reports of one enemy
    footsteps: NonNegative = 12.0  # metres at which running is heard
    quiet_pace: Share = 0.62  # of the run speed; slower feet are silent
    muffling: Share = 0.6  # of a sound's reach that is left behind a wall
    sound_error: NonNegative = 0.12  # the most that a sound is misplaced, as a share of its distance
    sound_interval: Positive = 0.5  # seconds for which a sound lasts, and between two that a bot places
    guessed_range: Positive = 18.0  # metres at which an unseen shooter is imagined
    warning_range: NonNegative = 36.0  # metres within which a bot is warned of an enemy behind it
    lull: NonNegative = 0.5  # seconds between decisions, at most, for a bot that only waits or walks on
    most_tracked: PositiveCount = 4  # enemies in sight that a bot keeps track of


@dataclass(frozen=True, slots=True)
class AimSettings:
    damping: Annotated[float, Limits(0.05, 5)] = 0.76  # the aim controller's ζ
    response: Annotated[float, Limits(-5, 5)] = 0.5  # and its r
    variety: Annotated[float, Limits(0, 0.9)] = 0.1  # how much its frequency differs between bots
    calm_haste: Positive = 0.65  # multiplies the frequency while looking about
    flick_haste: Positive = 1.25  # and when surprised
    flick_angle: NonNegative = 20.0  # degrees off the look at which an enemy is a surprise
    tolerance: Positive = 0.35  # metres from the mark within which a burst starts
    spray_range: NonNegative = 15.0  # metres
    burst_range: NonNegative = 30.0  # metres; single shots beyond
    tap_care: NonNegative = 0.5  # multiplies the aim error of single shots, which are taken with more care
    settling: Share = 0.7  # of the aim error that is left after each burst at a target that stays in sight
    settled: Share = 0.45  # and the least that is left
    spray_rounds: tuple[PositiveCount, PositiveCount] = (7, 12)
    burst_rounds: tuple[PositiveCount, PositiveCount] = (3, 5)
    pause: tuple[NonNegative, NonNegative] = (0.25, 0.5)  # seconds between bursts or taps
    point_blank: NonNegative = 4.0  # metres within which a bot shoots on the move
    steady_speed: Positive = 1.2  # m/s below which a bot counts as standing
    recoil_recovery: Positive = 0.3  # seconds for recoil to fall to a third
    follow_through: NonNegative = 0.0  # seconds that a burst goes on after its target has fallen or hidden


@dataclass(frozen=True, slots=True)
class CombatSettings:
    friendly_fire: bool = False  # of bullets; blasts spare nobody
    heal_delay: NonNegative = 3.5  # seconds unhurt
    heal_rate: NonNegative = 12.0  # health a second
    near_miss: NonNegative = 1.5  # metres
    suppression_per_round: Share = 0.12
    suppression_recovery: Positive = 0.45  # a second
    suppression_error: NonNegative = 1.2  # more aim error, as a multiple, when fully suppressed
    under_fire: NonNegative = 1.2  # seconds for which a near miss counts
    barrel_damage: NonNegative = 130.0  # at the centre
    barrel_radius: Positive = 5.0  # metres
    blast_loudness: NonNegative = 70.0  # metres
    ammunition_life: NonNegative = 40.0  # seconds before dropped ammunition goes, or a marker's returns
    ammunition_search: NonNegative = 30.0  # metres
    reach: Positive = 1.3  # metres within which a thing can be used


@dataclass(frozen=True, slots=True)
class CoverSettings:
    search_radius: Positive = 100.0  # metres
    hurt_below: Share = 0.5  # of full health
    recovered_at: Share = 0.65  # of full health, at which a wounded bot comes out again
    too_close: NonNegative = 4.0  # metres from an enemy within which cover is no use
    elbow_room: NonNegative = 1.1  # metres between teammates' spots
    retry: NonNegative = 0.8  # seconds after a search that found nothing
    review: Positive = 2.0  # seconds between looks for better cover
    better_by: NonNegative = 0.2  # weight that a spot must gain to be worth moving up to
    linger: NonNegative = 3.0  # seconds in cover after the last sight of an enemy, or shot from one
    patience: Positive = 5.0  # seconds in one spot, after which a bot looks for one nearer to the enemy
    hide: tuple[NonNegative, NonNegative] = (0.4, 0.9)  # seconds between peeks
    hide_hurt: tuple[NonNegative, NonNegative] = (1.8, 3.0)
    peek: tuple[NonNegative, NonNegative] = (1.6, 2.6)  # seconds
    pinned: Share = 0.7  # suppression at which a bot keeps its head down
    dash: NonNegative = 7.0  # metres that a bot runs for cover without stopping to shoot
    follow: NonNegative = 3.0  # metres that cover may jump before it is given up
    fan_reach: Positive = 30.0  # metres, for cover from sight
    fan_step: Positive = 5.0  # metres of distance to the enemy for each further ray
    searches_per_bot: Positive = 0.016  # a team's cover searches in one tick, for each of its bots
    beset: PositiveCount = 3  # enemies in mind, with which a bot keeps to the cover that it has


@dataclass(frozen=True, slots=True)
class PatrolSettings:
    pace: Share = 0.8  # of the run speed
    guard_pace: Share = 0.45  # on a designer's route or area
    search_pace: Share = 0.6
    caution: NonNegative = 12.0  # metres from where an enemy may be within which a bot slows to that
    leg: tuple[Positive, Positive] = (12.0, 55.0)  # metres
    wait: tuple[NonNegative, NonNegative] = (0.4, 1.4)  # seconds at the end of a leg
    search_wait: NonNegative = 1.5  # seconds spent looking round a searched place
    glance: tuple[Positive, Positive] = (0.9, 1.7)  # seconds
    area_radius: Positive = 8.0  # metres, for a patrol area that has no size


@dataclass(frozen=True, slots=True)
class TraversalSettings:
    door_time: Positive = 0.5  # seconds that a door takes to open or shut
    ready_time: NonNegative = 0.35  # seconds without firing after a vault, a ladder, a door or a blow
    blow: NonNegative = 25.0  # damage to a pane
    door_noise: NonNegative = 18.0  # metres at which it is heard
    vault_noise: NonNegative = 16.0  # metres
    ladder_noise: NonNegative = 12.0  # metres
    lift_noise: NonNegative = 14.0  # metres, while it moves with somebody on it
    glass_noise: NonNegative = 30.0  # metres
    behind_door: NonNegative = 12.0  # metres from a door within which an enemy is worth stacking up for
    stack_wait: tuple[NonNegative, NonNegative] = (0.7, 3.5)  # seconds: alone, and at most for teammates
