"""The numbers behind the retake mode."""

from dataclasses import dataclass
from typing import Annotated

from defilade.engine.limits import Limits, NonNegative, Positive, PositiveCount, Share


@dataclass(frozen=True, slots=True)
class PlanSettings:
    """How sites, orders and holds are derived from a level."""

    sites: Annotated[int, Limits(1, 26)] = 2  # to choose, where none is marked
    approach: Positive = 50.0  # metres from the attackers' start to a site, where either is not marked
    site_radius: tuple[Positive, Positive] = (7.0, 14.0)  # metres; between them, a site ends with its region
    ways: Annotated[int, Limits(1, 16)] = 8  # into one site, at most; further entrances join the nearest
    ways_apart: Positive = 9.0  # metres of walking round the outside, between two entrances
    detour: NonNegative = 55.0  # metres by which the way that a bot picks may be longer than its shortest
    aggressive_range: Positive = 5.0  # metres from an entrance
    passive_range: Positive = 13.0


@dataclass(frozen=True, slots=True)
class RetakeSettings:
    site: str = ""  # where the bomb is planted; unset, each round draws one
    orders: str = ""  # a TOML file of sites and orders
    clock: Positive = 40.0  # seconds, at least
    defuse_time: Positive = 5.0  # seconds
    keep_progress: bool = True  # false: an interrupted defuse starts again
    defuse_loudness: NonNegative = 40.0  # metres at which defusing is heard
    baiters: Share = 0.4  # of each team; the rest are pushers
    bait_gap: NonNegative = 1.6  # seconds that a baiter keeps behind
    lead_gap: Positive = 3.2  # seconds ahead at which a leader waits
    hurry_margin: NonNegative = 9.0  # seconds to spare, below which attackers stop waiting and hiding
    rush_margin: NonNegative = 2.0  # and below which they stop for nothing
    team_memory: NonNegative = 4.0  # seconds for which a radio report is acted on
    soon_in_view: NonNegative = 1.2  # seconds of running within which a reported enemy could appear
    support_range: NonNegative = 26.0  # metres from the bomb within which defenders go to a teammate's fight
    attention: tuple[Positive, Positive] = (1.7, 2.8)  # seconds spent on one danger cell
    tracked_cells: PositiveCount = 160_000  # a team's sets times the level's cells; further enemies share one
    lookers: PositiveCount = 6  # bots whose view is taken out of the sets in one update
    plan: PlanSettings = PlanSettings()
    longest_wait: NonNegative = 5.0  # seconds for which the first at its start waits for the others
    likely_detour: Positive = 35.0  # metres more than the shortest way, which make one a third as likely
    hold_range: Positive = 32.0  # metres of walking from a site within which it is held
