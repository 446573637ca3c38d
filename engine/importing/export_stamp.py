"""What the Blender extension records about an export, and the warnings that follow from it."""

from collections.abc import Iterator, Mapping
from typing import Any

from defilade.engine.errors import Problem
from defilade.engine.importing.level_files import listed, printable
from defilade.engine.importing.source import Properties

STAMP = "defilade_export"

_LOSSES = {
    "lost_properties": (
        "Custom properties were not exported, so the markup on {} is lost. "
        "Tick Include > Custom Properties when exporting, or use the Defilade panel's button."
    ),
    "lost_modifiers": (
        "Modifiers were not applied, so the shape of {} is not what Blender shows. "
        "Tick Data > Mesh > Apply Modifiers when exporting, or use the Defilade panel's button."
    ),
    "hidden": (
        "Objects that Blender hides were exported, and count as part of the level: {}. "
        "Tick Include > Visible Objects when exporting, or use the Defilade panel's button."
    ),
}


def _stamp(properties: Properties) -> Mapping[str, Any]:
    stamp = properties.get(STAMP)
    return stamp if isinstance(stamp, dict) else {}


def was_exported_z_up(properties: Properties) -> bool:
    return _stamp(properties).get("y_up") in (False, 0)


def stamp_problems(properties: Properties, scale: float, paths: Mapping[str, str]) -> Iterator[Problem]:
    """Warn of what the export's settings lost. `paths` gives the path of each object's name."""
    stamp = _stamp(properties)
    for key, message in _LOSSES.items():
        if isinstance(lost := stamp.get(key), list) and lost:
            names = [printable(str(name)) for name in lost]
            yield Problem("warning", message.format(listed([f'"{n}"' for n in names])), paths.get(names[0]))
    unit = stamp.get("unit_scale")
    if isinstance(unit, int | float) and 0 < unit < 1e9 and scale == 1 and round(unit, 4) != 1:
        yield Problem(
            "warning",
            f"The scene's Unit Scale is {unit:.4g}, which Blender's export ignores. "
            f"Use --scale {unit:.4g} to get the sizes that Blender shows.",
        )


def left_out_problems(properties: Properties) -> Iterator[Problem]:
    """List what the export dropped on purpose, for an author who has no Blender panel to show it."""
    dropped = _stamp(properties).get("left_out")
    entries = [entry for entry in dropped if isinstance(entry, dict)] if isinstance(dropped, list) else []
    if entries:
        shown = listed([printable(f'"{entry.get("name")}" ({entry.get("reason")})') for entry in entries])
        yield Problem("warning", f"Left out of the level: {shown}. Show any that belong in it, and save.")
