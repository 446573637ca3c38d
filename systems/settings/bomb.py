"""The numbers behind a whole bomb round, up to the plant. What follows it is set under `retake`."""

from dataclasses import dataclass

from defilade.engine.limits import NonNegative, Positive, PositiveCount


@dataclass(frozen=True, slots=True)
class BombSettings:
    time: Positive = 115.0  # seconds in which to plant, at least
    plant_time: Positive = 3.0  # seconds
    plant_radius: Positive = 5.0  # metres of walking from a site's middle, unless its marker is larger
    plant_loudness: NonNegative = 25.0  # metres
    site: str = ""  # the one that red goes for; unset, it chooses
    tactics: tuple[str, ...] = ("default", "split", "fake", "rush")  # or module:name; each round draws one
    control: tuple[NonNegative, NonNegative] = (20.0, 38.0)  # seconds for which red takes map control
    pause: tuple[NonNegative, NonNegative] = (0.7, 2.5)  # seconds at each place on the way
    evidence: Positive = 10.0  # seconds for which blue acts on an enemy placed near a site
    near_site: Positive = 40.0  # metres of walking
    hopeless: PositiveCount = 3  # enemies more than its own number, at which a team gives up a retake
