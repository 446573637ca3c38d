"""What happened in a playtest's matches, one record at a time. Teams go by name, and times are a match's."""

from dataclasses import dataclass

from defilade.engine.arrays import Vec3


@dataclass(frozen=True, slots=True)
class Death:
    seed: int
    time: float
    team: str
    position: Vec3
    age: float  # seconds since it spawned
    spawn: Vec3  # where it did
    hold: Vec3 | None  # that it was at
    killer_team: str | None = None  # these are None if no other player killed it
    killer_position: Vec3 | None = None
    killer_hold: Vec3 | None = None

    @property
    def by_another_team(self) -> bool:
        return self.killer_team not in (None, self.team)


@dataclass(frozen=True, slots=True)
class Burst:
    """Where a throwable went off."""

    seed: int
    time: float
    team: str
    effect: str  # "smoke", "flash", "fire" or "blast"
    position: Vec3


@dataclass(frozen=True, slots=True)
class Route:
    """One way into a site. A round counts for every way that some of the team were sent by."""

    team: str
    site: str
    order: str
    rounds: int
    wins: int
    path: tuple[Vec3, ...]  # its last few steps, up to the site's entrance


@dataclass(frozen=True, slots=True)
class Hold:
    """A place that a site was defended from, in the rounds that came to that site or to a fight there."""

    team: str
    site: str
    order: str  # the way in that it most often watched
    position: Vec3
    rounds: int
    wins: int
    kills: int  # from it
    deaths: int  # at it
    seed: int  # with `time`, a kill from it, or else a moment at which it was held
    time: float
