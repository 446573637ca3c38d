"""Adds up the routes and holds of many matches."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from defilade.engine.arrays import Floats, Ints
from defilade.engine.vectors import as_vec3
from defilade.tools.playtest.observing import Observation
from defilade.tools.playtest.records import Hold, Route
from defilade.tools.playtest.site_watching import AT_HOLD


def clusters(points: Floats, radius: float) -> Iterator[Ints]:
    """The points in groups, each within `radius` of its first. The densest place comes first."""
    if not len(points):
        return
    # Points that nearly coincide are counted together, so that a spawn's thousands of deaths stay cheap.
    _, first, place_of, counts = np.unique(
        (points * 4 / radius).round(), axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    tree = KDTree(points[first])
    pairs = tree.sparse_distance_matrix(tree, radius, output_type="ndarray")
    near, place_of = csr_array((np.ones(len(pairs)), (pairs["i"], pairs["j"]))), place_of.ravel()
    while counts.any():
        centre = int(((near @ counts) * (counts > 0)).argmax())
        taken = (near[[centre]].toarray()[0] > 0) & (counts > 0)
        members = np.flatnonzero(taken[place_of])
        yield members[np.argsort(members != first[centre], kind="stable")]
        counts[taken] = 0


def tally_routes(matches: dict[int, Observation]) -> list[Route]:
    """By team and site, the most taken first."""
    groups = defaultdict(list)
    for taken in _in_finished_rounds(matches, "routes"):
        groups[taken["team"], taken["site"], taken["order"]].append(taken)
    routes = [
        Route(*key, len(all_), sum(each["won"] for each in all_), tuple(map(as_vec3, all_[0]["path"])))
        for key, all_ in groups.items()
    ]
    return sorted(routes, key=lambda route: (route.team, route.site, -route.rounds, route.order))


def tally_holds(matches: dict[int, Observation]) -> list[Hold]:
    """The most kills first. Places within a few steps of each other are one hold."""
    groups = defaultdict(list)
    for held in _in_finished_rounds(matches, "holds"):
        if held["site"] == held["fought_for"] or held["kills"] or held["deaths"]:
            groups[held["team"], held["site"]].append(held)
    holds = [
        _hold([group[index] for index in members])
        for group in groups.values()
        for members in clusters(np.array([held["at"] for held in group]), AT_HOLD)
    ]
    return sorted(holds, key=lambda hold: (-hold.kills, -hold.rounds))


def _hold(spells: list[dict[str, Any]]) -> Hold:
    first, best = spells[0], max(spells, key=lambda held: len(held["kills"]))
    won = {(held["seed"], held["round"]): held["won"] for held in spells}
    return Hold(
        first["team"],
        first["site"],
        Counter(held["order"] for held in spells).most_common(1)[0][0],
        as_vec3(first["at"]),
        len(won),
        sum(won.values()),
        sum(len(held["kills"]) for held in spells),
        sum(held["deaths"] for held in spells),
        best["seed"],
        [*best["kills"], best["time"]][0],
    )


def _in_finished_rounds(matches: dict[int, Observation], what: str) -> Iterator[dict[str, Any]]:
    for seed, match in matches.items():
        for record in getattr(match, what):
            if record["round"] < len(match.rounds):
                played = match.rounds[record["round"]]
                won = played["winner"] == record["team"]
                yield record | {"seed": seed, "won": won, "fought_for": played["site"]}
