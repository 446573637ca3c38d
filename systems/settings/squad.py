"""The numbers behind squads, grenades and the assault mode."""

from dataclasses import dataclass, replace
from typing import Annotated

from defilade.components.grenades import Effect
from defilade.engine.limits import Limits, NonNegative, Positive, PositiveCount, Share


@dataclass(frozen=True, slots=True)
class GrenadeSettings:
    """One kind of throwable."""

    speed: Annotated[float, Limits(1, 100)] = 21.0  # m/s, of the hardest throw
    fuse: Annotated[float, Limits(0.2, 20)] = 2.6  # seconds from the throw
    damage: NonNegative = 140.0  # at a blast's centre, or for each second in a fire
    radius: Annotated[float, Limits(0.5, 30)] = 5.0  # metres
    bounce: Share = 0.25  # of the speed into a surface that comes back
    slide: Share = 0.35  # of the speed along a surface that is kept
    clatter: NonNegative = 9.0  # metres at which a bounce is heard
    margin: NonNegative = 1.5  # metres beyond the blast that bots keep clear
    warning: NonNegative = 0.7  # seconds between a bot's warning and its throw
    recovery: NonNegative = 0.5  # seconds after a throw before the thrower can fire or throw again
    effect: Effect = "blast"
    lasts: NonNegative = 5.0  # seconds of smoke or fire, or of blindness at the worst
    impact: bool = False  # it bursts as soon as it lands on a floor

    @property
    def reach(self) -> float:
        """Metres from the burst that bots keep clear."""
        return self.radius + self.margin


_QUICK = GrenadeSettings(fuse=4.0, damage=0.0, margin=0.0, warning=0.0, recovery=0.4, impact=True)
_SMOKE = replace(_QUICK, effect="smoke", radius=3.7, lasts=18.0)
_FLASH = replace(_QUICK, effect="flash", radius=28.0, lasts=3.5, fuse=1.5, impact=False)
_FIRE = replace(_QUICK, effect="fire", radius=3.0, lasts=7.0, damage=40.0, margin=1.0)


@dataclass(frozen=True, slots=True)
class UtilitySettings:
    """The built-in throwables beside the frag, and when bots use them."""

    smoke: GrenadeSettings = _SMOKE
    flash: GrenadeSettings = _FLASH
    fire: GrenadeSettings = _FIRE
    long_sightline: Positive = 18.0  # metres; a shorter one is flashed, and not smoked
    left_after_plant: Share = 1.0  # the chance that a bot still has each, in a round that opens with a plant


@dataclass(frozen=True, slots=True)
class SquadSettings:
    size: Annotated[int, Limits(2, 8)] = 5  # at most; a team is split into squads that are as even as can be
    rate: Annotated[float, Limits(0.5, 60)] = 4.0  # times a second that each squad thinks
    bots_per_tick: PositiveCount = 70  # the most of a team whose squads think in one tick
    join_range: Positive = 20.0  # metres within which bots band together; twice as far, they part
    spacing: NonNegative = 6.0  # metres between members who advance abreast
    straggle: Positive = 5.0  # metres ahead of the last at which a bot slows down

    plan_range: tuple[NonNegative, Positive] = (8.0, 45.0)  # metres from a target that is worth a plan
    settled: NonNegative = 1.5  # seconds for which it must have stayed put
    area: Positive = 5.0  # metres that a target can move before the ring is cast again
    ring_radius: Positive = 12.0  # metres
    too_close: NonNegative = 4.0  # metres from the target within which no post is taken
    least_angle: Annotated[float, Limits(0, 180)] = 45.0  # degrees between a post and the base of fire
    apart: Annotated[float, Limits(0, 180)] = 95.0  # degrees between the first two posts, at least
    longest_flank: Positive = 60.0  # metres that a flank may add to the direct walk
    exposure_cost: NonNegative = 4.0  # more for each metre of a route that the target can see
    crowding_cost: NonNegative = 2.0  # and for each beside another's route
    staging_wait: NonNegative = 6.0  # seconds for which a flanker that is ready waits for the rest
    duck: NonNegative = 1.5  # seconds for which a flanker stays in cover after a shot at it
    regroup: NonNegative = 1.5  # seconds in cover before planning again

    rest: tuple[Share, Share] = (0.8, 0.95)  # of its health: where a bot drops out of a fight, and rejoins
    too_many_hurt: Positive = 0.5  # of a squad, at which the rest stop pressing on and stand by them
    line: Share = 0.33  # of the way between the bases, beyond which a strong enemy is not pursued
    hold_range: Positive = 13.0  # metres from the target at which holders stop
    bound: Positive = 10.0  # metres of one bound
    suppress_for: NonNegative = 8.0  # seconds after the last news of a target
    flush_after: NonNegative = 4.0  # seconds in one spot
    badly_hurt: Share = 0.6  # of its health that a target is believed to have lost
    outnumbered: Positive = 3.0  # to one
    swarm_time: Positive = 8.0  # seconds, at most
    search_time: NonNegative = 8.0  # seconds spent round the place where a target was lost
    stand_off: NonNegative = 20.0  # seconds with no kill on either side, after which a squad forces the fight
    fall_back: NonNegative = 20.0  # metres from known enemies to which a wounded bot falls back


@dataclass(frozen=True, slots=True)
class AssaultSettings:
    time: Positive = 90.0  # seconds a round, on top of the attackers' walk
    approach: tuple[Positive, Positive] = (30.0, 70.0)  # metres of walking to a position that is not marked
    post_radius: Positive = 3.5  # metres that one guard patrols; more guards spread wider
    leash: Positive = 14.0  # metres from its post that a guard goes to check something
