"""The numbers behind the habits that bots share with players: sneaking, slicing, peeking and trading."""

from dataclasses import dataclass
from typing import Annotated

from defilade.engine.limits import Limits, NonNegative, Positive, PositiveCount, Share


@dataclass(frozen=True, slots=True)
class HabitSettings:
    wounded: Share = 0.5  # of full health, below which a bot avoids a duel that it can put off
    duel_range: Positive = 2.1  # times its gun's best range, beyond which a bot with a job declines a duel
    linger: NonNegative = 0.5  # seconds that such a bot stays in cover after a fight
    given_away: NonNegative = 4.0  # seconds after a fight for which there is no point in being quiet
    line: tuple[Share, Share] = (0.2, 0.8)  # of the way across a corridor; each bot keeps to a share between
    veer: Annotated[float, Limits(0, 40)] = 33.0  # degrees off its path at most; twice that at a corner
    berth: NonNegative = 3.0  # metres that it likes to keep from a corner that threatens it
    sweep: Positive = (
        0.65  # multiplies `aim.calm_haste` on the move, so that the aim passes over all it clears
    )
    slice_range: Positive = 9.0  # metres within which a corner is sliced
    corners_per_tick: PositiveCount = 6  # bots of a team that look for their line and a corner in one tick
    peek_reach: Positive = 5.0  # metres that a bot steps aside to look round something
    jiggle_reach: NonNegative = 1.6  # metres; a shorter peek is made quickly, and more than once
    jiggles: tuple[PositiveCount, PositiveCount] = (1, 3)
    between_peeks: tuple[NonNegative, NonNegative] = (0.5, 1.8)  # seconds; a tenth longer before the plant
    between_corners: tuple[NonNegative, NonNegative] = (1.5, 3.5)  # seconds, for jiggles on the way
    ducking: Share = 0.7  # of a tense holder's peeks, which are in and out of the cover beside it
    stay: tuple[Positive, Positive] = (4.5, 10.0)  # seconds at a quiet hold, before a look at another way in
    swing_reach: Positive = 4.0  # metres that it steps aside to get a shot
    swing_width: NonNegative = 0.9  # metres further, to come out wide of the enemy's aim
    trade_time: NonNegative = 3.0  # seconds after a teammate's death
    trade_range: NonNegative = 20.0  # metres from it
