"""The cover queries. Change them with `plus`, and hand them to a `Brain`."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from defilade.engine.behaviour import PositionQuery
from defilade.engine.behaviour.position_query import Term
from defilade.systems.cover.search import CoverSearch
from defilade.systems.cover.terms import (
    allowed,
    apart_from_teammates,
    as_safe_as_now,
    at_weapon_range,
    away_from_threat,
    can_return_fire,
    cover_spots,
    direct_path,
    faces_threat,
    has_a_shot,
    hides_from_the_others,
    hides_from_threat,
    nearest_cover_spots,
    not_a_last_resort,
    protection,
    reachable,
    safer_than_now,
    short_run,
    unclaimed,
)

CoverQuery = PositionQuery[CoverSearch]

_USABLE: list[Term[CoverSearch]] = [faces_threat, unclaimed, hides_from_threat, reachable]


def _nearest_first(name: str, prefer: Mapping[Term[CoverSearch], float]) -> CoverQuery:
    anywhere = PositionQuery(cover_spots(), [allowed, *_USABLE], prefer, name=f"{name}, as a last resort")
    further = PositionQuery(
        cover_spots(), [not_a_last_resort, *_USABLE], prefer, anywhere, f"{name}, further off"
    )
    return PositionQuery(nearest_cover_spots, [not_a_last_resort, *_USABLE], prefer, further, name, batch=8)


# A bot under fire minds the run as much as the cover, and so dives behind a bush when a rock is far.
firing_cover = _nearest_first(
    "cover to fight from",
    {
        protection: 3,
        short_run: 4,
        direct_path: 4,
        can_return_fire: 0.9,
        at_weapon_range: 0.4,
        hides_from_the_others: 2,
        apart_from_teammates: 0.8,
    },
)
hiding_cover = _nearest_first(
    "cover to hide in",
    {
        protection: 3,
        short_run: 4,
        direct_path: 4,
        away_from_threat: 3,
        can_return_fire: 0.3,
        hides_from_the_others: 2.5,
        apart_from_teammates: 0.8,
    },
)
# In a lull the run matters less.
safer_cover = PositionQuery(
    cover_spots(),
    require=[safer_than_now, *_USABLE],
    prefer={protection: 3, short_run: 0.7, direct_path: 0.7, can_return_fire: 0.6, hides_from_the_others: 1},
    name="safer cover",
)
better_shot = PositionQuery(
    nearest_cover_spots,
    require=[as_safe_as_now, faces_threat, has_a_shot, unclaimed, hides_from_threat, reachable],
    prefer={
        protection: 3,
        short_run: 1.5,
        direct_path: 1.5,
        can_return_fire: 1,
        at_weapon_range: 3.5,
        apart_from_teammates: 0.8,
        hides_from_the_others: 2,
    },
    name="a better shot",
    batch=24,
)


@dataclass(frozen=True)
class CoverQueries:
    fight: CoverQuery = firing_cover
    hide: CoverQuery = hiding_cover
    safer: CoverQuery = safer_cover
    shot: CoverQuery = better_shot

    def plus(
        self,
        require: Sequence[Term[CoverSearch]] = (),
        prefer: Mapping[Term[CoverSearch], float] | None = None,
    ) -> "CoverQueries":
        """All four, with more tests and terms."""
        queries = (getattr(self, field.name) for field in dataclasses.fields(self))
        return CoverQueries(*(query.plus(require, prefer) for query in queries))
