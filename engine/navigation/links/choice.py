"""Filters candidate links to those that a body fits along, that save a walk, and that are not duplicates."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.body_shape import BodyShape
from defilade.engine.navigation.leap_memo import UNTESTED
from defilade.engine.navigation.links.flight import has_room
from defilade.engine.navigation.mesh import NavMesh, PathStatus
from defilade.engine.navigation.polygons import LinkKind, Links
from defilade.engine.navigation.settings import BakeSettings
from defilade.engine.physics import Physics

__all__ = ["choose_links", "labels", "ranks"]

SAME_WAY = 0.5  # cosine of the angle within which two links count as parallel
TRIES = (1, 4, np.inf)  # how many of a group have been tested after each round, until one passes
LINKS_AT_ONCE = 20_000  # bounds the memory of their rays


def choose_links(
    mesh: NavMesh,
    links: Links,
    room: NDArray[np.int8],
    physics: Physics,
    body: BodyShape,
    settings: BakeSettings,
    under: Ints | None = None,
) -> Links:
    """`room` holds what is known of whether a body fits along each link. What is learnt is added to it.

    Pass `under` if `mesh.polygons_under(links)` is known already.
    """
    under = mesh.polygons_under(links) if under is None else under
    low = mesh.polygons.crouch[under]
    jumps = np.isin(links.kind, (LinkKind.JUMP_UP, LinkKind.GAP))
    possible = (under.min(axis=1) >= 0) & ~(low[:, 0] & jumps)
    spans = (links.end - links.start)[:, :2]
    across = np.linalg.norm(spans, axis=1)
    order = np.lexsort((across.round(1), links.kind == LinkKind.GAP))  # the easiest first
    order = order[possible[order]]
    links, crouched, ways = links[order], low[order].any(axis=1), spans[order] / across[order, None]
    sources, targets = mesh.polygons.island[under[order]].T
    jobs = labels(sources, targets)

    # Clearance tests are costly, so similar links are grouped, and most groups need only one test.
    places = np.floor(links.start / (settings.link_spacing / 2)).T
    bunches = labels(jobs, *places, *(ways * 1.5).round().T)
    turns = ranks(bunches)
    tested, passed = np.zeros(len(links), np.bool_), np.zeros(len(links), np.bool_)
    for tries in TRIES:
        due = (~tested & (turns < tries) & ~np.isin(bunches, bunches[passed])).nonzero()[0]
        tested[due] = True
        unknown = due[room[order[due]] == UNTESTED]
        for first in range(0, len(unknown), LINKS_AT_ONCE):
            rows = unknown[first : first + LINKS_AT_ONCE]
            room[order[rows]] = has_room(links[rows], crouched[rows], physics, body)
        passed[due] = room[order[due]]
    doubtful = passed & (sources == targets)
    passed[doubtful] = _saves_a_walk(mesh, links[doubtful], settings.link_detour)
    links = links[passed]
    return links[_spread_out(links, jobs[passed], ways[passed], settings.link_spacing)]


def labels(*columns: Ints | Floats) -> Ints:
    """A label shared by the rows that agree in every column."""
    order = np.lexsort(columns)
    differs = np.zeros(len(order), np.bool_)
    for column in columns:
        differs[1:] |= np.diff(column[order]) != 0
    found = np.empty(len(order), np.int64)
    found[order] = np.cumsum(differs)
    return found


def ranks(groups: Ints) -> Ints:
    """How many earlier rows have the same label."""
    order = np.argsort(groups, kind="stable")
    found = np.empty_like(groups)
    found[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return found


def _saves_a_walk(mesh: NavMesh, links: Links, detour: float) -> Flags:
    walks = mesh.paths(links.start, links.end)
    flights = np.linalg.norm(links.end - links.start, axis=1)
    return np.asarray((walks.status != PathStatus.COMPLETE) | (walks.length > flights + detour))


def _spread_out(links: Links, jobs: Ints, ways: Floats, spacing: float) -> Flags:
    """Take links in order, each ruling out the later ones that run beside it between the same islands."""
    places = np.c_[links.start, jobs * 2 * spacing]  # a fourth axis keeps different jobs apart
    first, second = cKDTree(places).query_pairs(spacing, output_type="ndarray").T
    rise = links.end[:, 2] - links.start[:, 2]
    alike = ((ways[first] * ways[second]).sum(axis=1) > SAME_WAY) & (
        np.abs(rise[first] - rise[second]) < spacing / 2
    )
    # Vaults lie twice as close, so that bodies cross a long barrier about where they come to it.
    vaults = links.kind == LinkKind.VAULT
    apart = np.linalg.norm(links.start[first] - links.start[second], axis=1)
    alike &= ~(vaults[first] & vaults[second]) | (apart < spacing / 2)
    kept = [True] * len(links)
    pairs = alike.nonzero()[0][np.argsort(first[alike])]
    for earlier, later in zip(first[pairs].tolist(), second[pairs].tolist(), strict=True):
        if kept[earlier]:
            kept[later] = False
    return np.array(kept, np.bool_)
