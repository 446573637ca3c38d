"""The generators, tests and terms that cover queries are made of."""

from collections.abc import Callable

import numpy as np

from defilade.components import NO_SPOT
from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.behaviour import Candidates, costly
from defilade.engine.kernels import cosines_towards
from defilade.engine.streams import Stream
from defilade.engine.tactical import CoverSpots
from defilade.engine.vectors import flat_distance
from defilade.systems.bot import Bot
from defilade.systems.cover.claims import are_free
from defilade.systems.cover.places import crowding, distances
from defilade.systems.cover.places import reachable as reachable
from defilade.systems.cover.search import CoverSearch
from defilade.systems.cover.shelter import sheltered

SOLID = 0.9  # the weight from which a spot counts as real cover
LAST_RESORT = 0.1  # the weight below which a spot is worse than a bush
_FIRST_RING = 11.0  # metres
_PLENTY = 20  # spots of real cover, with which a search need look no further
# Cosines of the widest angle between a spot's obstacle and the enemy: to hide at all, and to fight from.
FACING, SQUARELY = 0.2, 0.6
_HUDDLE = 7.0  # metres
RUN_SCALE = 25.0  # metres of running that cost one point


def cover_spots(within: float | None = None) -> Callable[[CoverSearch], Candidates]:
    """Every spot within that many metres, by default the search radius."""

    def generate(search: CoverSearch) -> Candidates:
        radius = within or search.bot.settings.cover.search_radius
        return spots_as_candidates(search, search.bot.level.cover.near(search.position, radius))

    return generate


def nearest_cover_spots(search: CoverSearch) -> Candidates:
    """Spots in a ring that widens, up to the search radius, until it holds plenty of real cover."""
    cover, most = search.bot.level.cover, search.bot.settings.cover.search_radius
    radius = min(_FIRST_RING, most)
    while True:
        spots = cover.near(search.position, radius)
        if radius >= most or np.count_nonzero(cover.weight[spots] >= SOLID) >= _PLENTY:
            return spots_as_candidates(search, spots)
        radius = min(radius * 2, most)


def spots_as_candidates(search: CoverSearch, spots: Ints) -> Candidates:
    """With the notes that the tests and terms below read."""
    places = Candidates(spots, search.bot.level.cover.position.take(spots, 0))
    places.notes = {
        "weight": believed_weights(search.bot, spots),
        "range": distances(places, search.threats[0].tolist(), flat=True),
        "run": distances(places, search.position.tolist()),
    }
    return places


def believed_weights(bot: Bot, spots: Ints) -> Floats:
    """A poor judge takes some flimsy things for solid; each bot is always wrong about the same ones."""
    cover = bot.level.cover
    weights = cover.weight[spots]
    if bot.skill.cover_judgement < 1 and len(flimsy := (weights < SOLID).nonzero()[0]):
        doubtful = spots[flimsy]
        flimsy = flimsy[(weights[flimsy] > 0) & (cover.protection[doubtful] < 1) & ~cover.marked[doubtful]]
        nodes = cover.node[spots[flimsy]]
        for node in set(nodes.tolist()):
            if misjudges(bot, node):
                weights[flimsy[nodes == node]] = 1.0
    return weights


def misjudges(bot: Bot, node: int) -> bool:
    name = f"judgement/{bot.team}/{bot.soldier.number}/{node}"
    return Stream.named(bot.settings.seed, name).random() >= bot.skill.cover_judgement


def facing_cosines(cover: CoverSpots, spots: Ints, positions: Floats, target: Vec3 | Floats) -> Floats:
    """For each spot, the cosine of the angle between its obstacle and the way from there to `target`.

    `spots` may have a row for each of several targets.
    """
    normals, cosines = cover.normal.take(spots.ravel(), 0), np.empty(spots.size)
    cosines_towards(positions.reshape(-1, 3), normals, np.asarray(target).reshape(-1, 3), cosines)
    return cosines.reshape(spots.shape)


def allowed(search: CoverSearch, spots: Candidates) -> Flags:
    return np.asarray(spots.notes["weight"] > 0)


def not_a_last_resort(search: CoverSearch, spots: Candidates) -> Flags:
    return np.asarray(spots.notes["weight"] >= LAST_RESORT)


def faces_threat(search: CoverSearch, spots: Candidates) -> Flags:
    """The obstacle lies towards the enemy, who is not on top of the spot."""
    facing = facing_cosines(search.bot.level.cover, spots.ids, spots.positions, search.threats[0])
    return np.asarray((facing > FACING) & (spots.notes["range"] > search.bot.settings.cover.too_close))


@costly
def unclaimed(search: CoverSearch, spots: Candidates) -> Flags:
    """No teammate holds it, or one within elbow room."""
    return are_free(search.bot.side, spots, besides=search.bot)


def apart_from_teammates(search: CoverSearch, spots: Candidates) -> Floats:
    """Less for each teammate's spot nearby: those behind one box share one angle, and one grenade."""
    bot = search.bot
    places = bot.side.claims(besides=bot)[1]
    if not (len(places) and bot.side.options.teamwork and bot.may("keeping_apart")):
        return np.zeros(len(spots))
    return crowding(spots, places, _HUDDLE) / -_HUDDLE


@costly
def hides_from_threat(search: CoverSearch, spots: Candidates) -> Flags:
    hidden = sheltered(search.bot, spots.positions, search.threats)
    spots.notes["hidden_from"] = hidden.sum(axis=0) / len(hidden)
    return np.asarray(hidden[0])


def safer_than_now(search: CoverSearch, spots: Candidates) -> Flags:
    bot = search.bot
    held = bot.claim.weight if bot.claim.spot != NO_SPOT else 0.0
    return np.asarray(spots.notes["weight"] >= held + bot.settings.cover.better_by)


def as_safe_as_now(search: CoverSearch, spots: Candidates) -> Flags:
    held = search.bot.claim
    return np.asarray((spots.notes["weight"] >= held.weight) & (spots.ids != held.spot))


def protection(search: CoverSearch, spots: Candidates) -> Floats:
    return np.asarray(spots.notes["weight"])


def short_run(search: CoverSearch, spots: Candidates) -> Floats:
    return np.asarray(1 - spots.notes["run"] / RUN_SCALE)


@costly
def direct_path(search: CoverSearch, spots: Candidates) -> Floats:
    """What the real path adds to the straight line."""
    return np.asarray(spots.notes["detour"] / -RUN_SCALE if "detour" in spots.notes else np.zeros(len(spots)))


def at_weapon_range(search: CoverSearch, spots: Candidates) -> Floats:
    best = search.bot.gun.best_range
    return np.asarray(best / (best + np.abs(spots.notes["range"] - best)))


def away_from_threat(search: CoverSearch, spots: Candidates) -> Floats:
    """Less for each metre by which the spot is nearer to the enemy than the bot is."""
    now = flat_distance(search.position.tolist(), search.threats[0].tolist())
    return np.asarray(np.minimum(spots.notes["range"] - now, 0) / RUN_SCALE)


@costly
def hides_from_the_others(search: CoverSearch, spots: Candidates) -> Floats:
    if "hidden_from" not in spots.notes:
        hides_from_threat(search, spots)
    return np.asarray(spots.notes["hidden_from"])


@costly
def can_return_fire(search: CoverSearch, spots: Candidates) -> Floats:
    """1 where the bot can fire over the top, which shows least of it, and a little less round the side."""
    if "shot" not in spots.notes:
        eyes = search.bot.level.cover.fire.take(spots.ids, axis=0)
        eyes[:, :, 2] += search.bot.standing_eye_height
        clear = ~np.isnan(eyes[:, :, 0])
        clear[clear] = search.bot.sight.has_shots(eyes[clear], search.threats[0])
        spots.notes["shot"] = (clear * (1.0, 0.8, 0.8)).max(axis=1)
    return np.asarray(spots.notes["shot"])


@costly
def has_a_shot(search: CoverSearch, spots: Candidates) -> Flags:
    return can_return_fire(search, spots) > 0
