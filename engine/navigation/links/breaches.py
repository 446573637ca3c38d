"""The ways that would open if something were out of the way: a pane of glass, a locked door or a gate."""

from collections.abc import Collection

import numpy as np

from defilade.engine.affine import IN_PLACE, placed_points
from defilade.engine.arrays import box_round
from defilade.engine.body_shape import BodyShape
from defilade.engine.navigation.links.choice import choose_links
from defilade.engine.navigation.links.ends import is_buried
from defilade.engine.navigation.links.flight import GIRTH, OUTLINE, SOLE, UP
from defilade.engine.navigation.links.leaps import ways_across
from defilade.engine.navigation.mesh import NavMesh
from defilade.engine.navigation.polygons import Edges, LinkKind, Links
from defilade.engine.navigation.settings import BakeSettings
from defilade.engine.physics import Layer, Physics

__all__ = ["glass_links", "ways_through"]

BESIDE = 1.5  # metres from a thing within which a way through it starts


def glass_links(
    mesh: NavMesh,
    panes: Collection[int],
    physics: Physics,
    body: BodyShape,
    settings: BakeSettings,
    edges: Edges | None = None,
) -> Links:
    """The ways through these nodes that save a walk."""
    ways = ways_through(panes, mesh, physics, body, edges)
    links = Links(ways.start, ways.end, np.full(len(ways), LinkKind.GLASS, np.int64))
    return (
        choose_links(mesh, links, np.ones(len(links), np.int8), physics, body, settings)
        if len(links)
        else links
    )


def ways_through(
    nodes: Collection[int], mesh: NavMesh, physics: Physics, body: BodyShape, edges: Edges | None = None
) -> Links:
    """The short ways that a body could take if it were not for these nodes; from any edge, by default."""
    if not nodes:
        return Links.joined()
    edges = mesh.polygons.boundary if edges is None else edges
    low, high = np.minimum(edges.start, edges.end), np.maximum(edges.start, edges.end)
    near = np.zeros(len(edges), np.bool_)
    parts = [part for node in nodes for part in physics.parts_of(node)]
    for part in (physics.parts[part] for part in parts):
        least, most = box_round(placed_points(physics.props.get(part.node) or IN_PLACE, part.vertices))
        near |= ((low < most + BESIDE) & (high > least - BESIDE)).all(axis=1)
    if not near.any():
        return Links.joined()
    links, crests = ways_across(
        mesh, edges[near], physics.changed({**physics.props, **dict.fromkeys(nodes)}), body
    )
    # Part of a wall of panes may be gone already, so the whole width and height of the body is felt for.
    side = np.cross(UP, links.end - links.start)
    side *= body.radius * GIRTH / np.linalg.norm(side, axis=1, keepdims=True)
    across = (
        side[:, None] * OUTLINE[:, :1] + UP * (SOLE + (body.crouch_height - 2 * SOLE) * OUTLINE[:, 1:])
    ).reshape(-1, 3)
    starts, ends = (
        np.column_stack([feet[:, :2], crests]).repeat(len(OUTLINE), axis=0) + across
        for feet in (links.start, links.end)
    )
    barred = np.isin(physics.cast(starts, ends, Layer.MOVEMENT).part, parts).reshape(-1, len(OUTLINE))
    links = links[np.asarray(barred.any(axis=1))]
    return links[~(is_buried(links.start, physics) | is_buried(links.end, physics))]
