"""Where a site ends: the narrowest set of cells round the bomb that shuts it off from the level."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.tactical import TacticalMap
from defilade.systems.retake.planning.walks import reversed_graph, search, weighted
from defilade.systems.settings.retake import PlanSettings

_SITE_SHARE = 0.25  # of a level's cells that a site may take before it looks for chokes
_START_SHARE = 0.6  # of the walk from the attackers' start that may lie within the site, likewise
_STRETCH = 2.0  # times its greater radius that a site may reach, to end at a choke
_START_STRETCH = 0.9  # of the walk from the attackers' start, likewise
_SHRINKING = 1.5  # the power of its nearness that a cell costs; over 1, so that open ground keeps its radius
_GROWING = 1.0  # on top, for a cell at twice the greater radius
_IN_THE_OPEN = 2.0  # on top, for a cell with a free view all round: the steps of a platform are no entrance
_WALLED = 4.0  # metres of view, below which there is a wall that way
_MID_REGION = 0.6  # on top, for a cell in the bomb's region and not on its border
_OUTWARDS = 0.01  # on top for each metre, so that a corridor is shut at the site's end of it
_UNITS = 100  # to a cost of 1, since flows are whole numbers
_ENDLESS = 2**30


def find_boundary(tactical: TacticalMap, bomb: int, start: int, settings: PlanSettings) -> tuple[Flags, Ints]:
    """Flag the cells of the site, and list those just outside it, one of which every walk in must cross."""
    metres = tactical.distances_to(bomb)
    reached = np.isfinite(tactical.distances_from(bomb)) & np.isfinite(metres)
    limit = min(
        float(np.quantile(metres[tactical.usable], _SITE_SHARE, method="lower")), metres[start] * _START_SHARE
    )
    least, most = (max(min(radius, limit), tactical.cell_size) for radius in settings.site_radius)
    far = reached & (metres > min(_STRETCH * most, metres[start] * _START_STRETCH))
    near = reached & ~far
    rim = far & (tactical.graph @ near.astype(np.float64) > 0)
    cells = np.flatnonzero(near | rim)
    walk = np.maximum(metres[cells], tactical.cell_size / 2)
    in_region = tactical.region_of == tactical.region_of[bomb]
    radius = np.where(in_region[cells], most, least)
    costs = np.maximum(radius / walk, 1) ** _SHRINKING + _GROWING * np.maximum(walk / most - 1, 0)
    costs *= 1 + _IN_THE_OPEN * (tactical.sightlines[cells] > _WALLED).mean(axis=1) ** 2
    costs *= 1 + _MID_REGION * (in_region & (tactical.graph @ (~in_region).astype(np.float64) == 0))[cells]
    edge = cheapest_cut(tactical, cells, costs + _OUTWARDS * walk, bomb, rim)
    near[edge] = False
    within = search(weighted(reversed_graph(tactical), np.where(near, 1.0, np.inf)), bomb)[0]
    return np.isfinite(within), edge


def cheapest_cut(tactical: TacticalMap, cells: Ints, costs: Floats, bomb: int, rim: Flags) -> Ints:
    """A minimum cut. Each cell is two nodes with its cost between them. Flow runs from the bomb."""
    count, sink = len(cells), 2 * len(cells)
    outer, inner = tactical.graph[cells][:, cells].nonzero()
    own, ends = np.arange(count), np.flatnonzero(rim[cells])
    tails = np.concatenate([own, inner + count, ends + count])
    heads = np.concatenate([own + count, outer, np.full(len(ends), sink)])
    room = np.append(costs * _UNITS, np.full(len(tails) - count, _ENDLESS)).astype(np.int32)
    network = csr_array((room, (tails.astype(np.int32), heads.astype(np.int32))), shape=(sink + 1, sink + 1))
    source = int(np.searchsorted(cells, bomb)) + count
    left = csr_array(network - maximum_flow(network, source, sink).flow)
    left.eliminate_zeros()
    fed = np.zeros(sink + 1, np.bool_)
    fed[breadth_first_order(left, source, return_predecessors=False)] = True
    return cells[fed[:count] & ~fed[count:sink]]
