"""How like people the bots have been measured to be, and so how far to trust a playtest."""

from dataclasses import dataclass

from defilade.systems import Settings
from defilade.systems.settings.rules import COMPETITIVE

MEASURED_ON = ("foundry", "the depot", "three-lanes", "oasago2")  # the bots were tuned on the first two


@dataclass(frozen=True, slots=True)
class Likeness:
    """Of 5v5 under competitive rules. A test holds docs/performance.md to these figures."""

    measures: int
    within: tuple[int, ...]  # the human range, on each of `MEASURED_ON`
    differences: tuple[tuple[str, str, str], ...]  # the measure, the bots' figure, and people's


_TIME_TO_KILL = ("First hit to kill, 90th percentile", "Up to 1.0 s", "0.5 to 0.8 s")
LIKENESS = {
    "bomb": Likeness(
        27,
        (23, 23, 20, 20),
        (
            ("Retakers standing still, in a bomb round", "23%", "16 to 17%"),
            ("Range of a kill after the plant, in a bomb round", "11 m", "15 to 16 m"),
            _TIME_TO_KILL,
        ),
    ),
    "retake": Likeness(
        14,
        (13, 13, 11, 11),
        (
            _TIME_TO_KILL,
            (
                "View against movement, in a retake that begins with a run from the spawns",
                "25 to 27°",
                "59 to 61°",
            ),
        ),
    ),
}
# These say which match is played, or how it looks, and not how the bots play it.
_NO_MATTER = ("mode", "rules", "seed", "blender", "first_start", "sounds", "round_break")
_NO_MATTER_AT_END = ("site", "colour", "model")
_MOST_NAMED = 4


def likeness_under(settings: Settings) -> Likeness | None:
    """None if the bots have never been compared with people in this mode, under these rules."""
    return LIKENESS.get(settings.mode) if settings.rules == COMPETITIVE else None


def trust(settings: Settings) -> str:
    """What was measured of play like this, or that nothing was."""
    likeness, mode = likeness_under(settings), settings.mode
    if likeness is None:
        return (
            f"In {mode} under {settings.rules} rules, these bots have never been compared with people. "
            f"Only bomb rounds and retakes under {COMPETITIVE} rules have been"
            + (f"; for those, add --set rules={COMPETITIVE}." if mode in LIKENESS else ".")
        )
    told = (
        f"In 5v5 {mode} rounds under {COMPETITIVE} rules, these bots came within the range of "
        f"Counter-Strike 2 players on {min(likeness.within)} to {max(likeness.within)} of "
        f"{likeness.measures} measures of pace, spacing, looking and gunplay. That was on "
        f"{len(MEASURED_ON)} levels, two of which they were tuned on. The people played other levels."
    )
    others = [
        key
        for key in settings.changes()
        if key.partition(".")[0] not in _NO_MATTER and key.rpartition(".")[2] not in _NO_MATTER_AT_END
    ]
    if others:
        named = ", ".join(others[:_MOST_NAMED]) + " and more" * (len(others) > _MOST_NAMED)
        told += f" This playtest changes {named}, and was never compared with people in that form."
    return told
