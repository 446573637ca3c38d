"""Noticing that a file's custom properties were probably not exported. Blender's default drops them."""

from collections.abc import Iterator, Mapping

from defilade.engine.errors import Problem
from defilade.engine.importing.export_stamp import STAMP
from defilade.engine.importing.markup.names import MarkerName, split_copy_number, words_of
from defilade.engine.importing.outline import Item
from defilade.engine.importing.source import SourceScene

_MARKER_WORDS = frozenset({
    "empty", "marker", "start", "spawn", "spawns", "spawner", "player", "team", "red", "blue", "waypoint",
    "bomb", "objective", "attacker", "attackers", "defender", "defenders",
})  # fmt: skip
_SURFACE_WORDS = frozenset({"bush", "hedge", "fence", "explosive", "destructible", "breakable", "movable"})
_CURE = "Tick Include > Custom Properties when exporting, or use the Defilade panel's button."


def lost_property_problems(
    source: SourceScene, items: list[Item], markers: Mapping[Item, MarkerName]
) -> Iterator[Problem]:
    """With no property anywhere in the file, look for an object that makes sense only with one."""
    if STAMP in source.properties or source.generator == "Defilade" or any(map(_has_properties, items)):
        return
    for item in items:
        if reason := _reason(item, markers, from_blender="Blender" in source.generator):
            yield item.warning(
                f"{reason}, and the file has no custom properties at all: "
                f"they were probably not exported. {_CURE}"
            )
            return


def _has_properties(item: Item) -> bool:
    mesh = item.source.mesh
    return bool(
        item.source.properties
        or (mesh and (mesh.properties or any(p.material_properties for p in mesh.primitives)))
    )


def _reason(item: Item, markers: Mapping[Item, MarkerName], *, from_blender: bool) -> str:
    words = set(words_of(split_copy_number(item.source.name)[0].casefold()))
    if marker := markers.get(item):
        is_bare = (marker.kind == "spawn" and not marker.team) or (marker.kind == "area" and from_blender)
        return f"has no {'team' if marker.kind == 'spawn' else 'cost'}" if is_bare else ""
    if item.holds_meshes:
        is_unmarked = markers and from_blender and words & _SURFACE_WORDS and not item.suffixes
        return "is plain solid despite its name" if is_unmarked else ""
    is_stray = not (item.children or item.source.is_device or item.suffixes or item.parent in markers)
    is_top_level_in_blender = from_blender and item.parent is None and not markers
    is_lamp = bool(words & {"light", "lamp", "sun", "area", "point", "spot", "camera"})
    if is_stray and (words & _MARKER_WORDS or (is_top_level_in_blender and not is_lamp)):
        return "is an Empty that marks nothing"
    return ""
