"""Array operations that the bake shares: ragged ranges, grouping and thinning."""

import numpy as np

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.kernels import label_components

__all__ = [
    "along",
    "best_in_groups",
    "compass",
    "components",
    "find",
    "find_rows",
    "fingerprints",
    "lengths",
    "raised",
    "ranges",
    "sums",
    "thin_out",
    "units",
]


def ranges(first: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Lay `range(first[i], first[i] + counts[i])` end to end. Return each item's `i`, and the items."""
    owner = np.arange(len(counts)).repeat(counts)
    return owner, np.arange(len(owner)) + (first + counts - counts.cumsum()).take(owner)


def find(keys: Ints, wanted: Ints) -> Ints:
    """Look up in sorted keys; -1 for those that are missing."""
    at = np.searchsorted(keys, wanted)
    return np.where(np.append(keys, -1)[at] == wanted, at, -1)


def find_rows(rows: Floats, wanted: Floats) -> Ints:
    """Where each wanted row is among `rows`, to the last bit; -1 for those that are missing."""
    whole = f"V{rows.itemsize * rows.shape[1]}"
    have, want = (np.ascontiguousarray(array).view(whole).ravel().tolist() for array in (rows, wanted))
    index = {row: at for at, row in enumerate(have)}
    return np.array([index.get(row, -1) for row in want], np.int64)


def fingerprints(rows: Floats) -> Ints:
    """A 63-bit hash of each row's bits, which is never negative."""
    prints = np.zeros(len(rows), np.uint64)
    for bits in np.asarray(rows, np.float64).view(np.uint64).T:
        prints ^= bits
        prints ^= prints >> np.uint64(32)
        prints *= np.uint64(0x9E3779B97F4A7C15)
        prints ^= prints >> np.uint64(29)
    return (prints >> np.uint64(1)).view(np.int64)


def lengths(vectors: Floats) -> Floats:
    squared: Floats = np.einsum("...i,...i->...", vectors, vectors)
    return np.sqrt(squared)


def units(vectors: Floats) -> Floats:
    """Scale to length 1; zero vectors stay zero."""
    return vectors / np.maximum(lengths(vectors), 1e-12)[..., None]


def raised(points: Floats, height: float) -> Floats:
    higher = points.copy()
    higher[..., 2] += height
    return higher


def compass(count: int) -> Floats:
    """Level unit vectors at even steps of yaw: the first along +Y, then counter-clockwise."""
    yaw = np.arange(count) * (2 * np.pi / count)
    return np.column_stack([-np.sin(yaw), np.cos(yaw), np.zeros(count)])


def along(starts: Floats, ends: Floats, spacing: float) -> tuple[Ints, Floats]:
    """Cut segments into equal bits no longer than `spacing`. Return each bit's segment and middle."""
    spans = ends - starts
    counts = np.maximum(np.ceil(lengths(spans) / spacing), 1).astype(np.int64)
    segment, step = ranges(np.zeros_like(counts), counts)
    shares = (step + 0.5) / counts[segment]
    return segment, starts.take(segment, axis=0) + spans.take(segment, axis=0) * shares[:, None]


def components(count: int, a: Ints, b: Ints) -> Ints:
    """Label items that are joined, directly or not. Labels follow the order of their first items."""
    label_components(a, b, labels := np.empty(count, np.int64))
    return labels


def sums(group: Ints, values: Floats, count: int = 0) -> Floats:
    """The total of the values in each group."""
    return np.bincount(group, values, count).astype(np.float64, copy=False)


def best_in_groups(group: Ints, score: Floats) -> Ints:
    """Return the index of the highest score in each group that occurs, by group. The first wins a tie."""
    order = np.lexsort((-score, group))
    return order[np.flatnonzero(np.diff(group[order], prepend=-1))]


def thin_out(priority: Floats, a: Ints, b: Ints) -> Flags:
    """Keep items greedily, by falling priority, so that no conflicting pair `(a, b)` stays whole."""
    swap = (priority[a] < priority[b]) | ((priority[a] == priority[b]) & (a > b))
    strong, weak = np.where(swap, b, a), np.where(swap, a, b)
    kept, undecided = np.zeros(len(priority), np.bool_), np.ones(len(priority), np.bool_)
    while undecided.any():
        winners = undecided.copy()
        winners[weak] = False
        kept |= winners
        undecided &= ~winners
        undecided[weak[winners[strong]]] = False
        live = undecided[strong] & undecided[weak]
        strong, weak = strong[live], weak[live]
    return kept
