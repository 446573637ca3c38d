"""Every overlay in one list: the level's, the viewer's own, and each layer that the match registered."""

from collections.abc import Mapping
from dataclasses import dataclass

from defilade.engine.debug_draw import Colour, DebugLayer
from defilade.tools.viewer.overlays.of_level import LEVEL_OVERLAYS
from defilade.tools.viewer.overlays.of_match import MATCH_OVERLAYS

__all__ = ["Entry", "overlay_entries"]


@dataclass(frozen=True, slots=True)
class Entry:
    group: str
    name: str
    title: str
    legend: Mapping[str, Colour]
    needs_bot: bool = False


def overlay_entries(layers: Mapping[str, DebugLayer]) -> list[Entry]:
    """A registered layer replaces a built-in overlay of the same name."""
    built_in = [
        *(Entry("Level", o.name, o.title, o.legend) for o in LEVEL_OVERLAYS),
        *(Entry("Bots", o.name, o.title, o.legend, o.needs_bot) for o in MATCH_OVERLAYS),
    ]
    registered = [
        Entry("Tactics", layer.name, layer.title, _capitalised(layer.legend)) for layer in layers.values()
    ]
    return [entry for entry in built_in if entry.name not in layers] + registered


def _capitalised(legend: Mapping[str, Colour]) -> dict[str, Colour]:
    return {meaning[:1].upper() + meaning[1:]: colour for meaning, colour in legend.items()}
