"""glTF cannot hold shear, so the Blender exporter splits a sheared object into two nodes. This joins them."""

from collections.abc import Sequence
from dataclasses import replace

from defilade.engine.importing.source import SourceNode

SHEAR_KEY = "defilade_shear"  # on the outer node, which has the object's location and its animation


def with_shear_joined(nodes: Sequence[SourceNode]) -> tuple[SourceNode, ...]:
    if not any(SHEAR_KEY in node.properties for node in nodes):
        return tuple(nodes)
    joined: list[SourceNode] = []
    places = {-1: -1}
    outers: dict[int, SourceNode] = {}
    for index, node in enumerate(nodes):
        if outer := outers.get(node.parent):
            matrix, animated = outer.matrix @ node.matrix, outer.animated or node.animated
            node = replace(node, parent=outer.parent, matrix=matrix, animated=animated, track=outer.track)
            node = replace(node, channels=tuple(c for c in outer.channels if c.target == "translation"))
        if SHEAR_KEY in node.properties and node.mesh is None:
            outers[index] = node
        else:
            places[index] = len(joined)
            joined.append(replace(node, parent=places[node.parent]))
    return tuple(joined)
