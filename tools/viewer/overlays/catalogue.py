"""Every overlay in one list: the level's, the viewer's own, and each layer that the match registered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from defilade.engine.debug_draw import Colour, DebugLayer
from defilade.systems.recording.frame import TeamView
from defilade.tools.viewer.overlays import markers
from defilade.tools.viewer.overlays.of_level import LEVEL_OVERLAYS
from defilade.tools.viewer.overlays.of_match import MATCH_OVERLAYS
from defilade.tools.viewer.overlays.of_review import REVIEW_OVERLAYS

__all__ = ["OverlayEntry", "overlay_entries"]


@dataclass(frozen=True, slots=True)
class OverlayEntry:
    group: str
    name: str
    title: str
    legend: Mapping[str, Colour]
    needs_bot: bool = False


def overlay_entries(
    layers: Mapping[str, DebugLayer], sides: Sequence[TeamView] = (), *, has_playtest: bool = False
) -> list[OverlayEntry]:
    """A registered layer replaces a built-in overlay of the same name. `sides` go into the legends."""
    reviews = (o for o in REVIEW_OVERLAYS if has_playtest or not o.needs_playtest)
    built_in = [
        *(OverlayEntry("Level", o.name, o.title, o.legend) for o in LEVEL_OVERLAYS),
        OverlayEntry("Level", markers.NAME, "Markers", markers.legend(sides)),
        *(OverlayEntry("Playtest", o.name, o.title, o.legend) for o in reviews),
        *(OverlayEntry("Bots", o.name, o.title, o.legend_for(sides), o.needs_bot) for o in MATCH_OVERLAYS),
    ]
    registered = [
        OverlayEntry("Tactics", layer.name, layer.title, _capitalised(layer.legend))
        for layer in layers.values()
    ]
    return [entry for entry in built_in if entry.name not in layers] + registered


def _capitalised(legend: Mapping[str, Colour]) -> dict[str, Colour]:
    return {meaning[:1].upper() + meaning[1:]: colour for meaning, colour in legend.items()}
