"""What the Blender extension records about an export, and the warnings that follow from it."""

from collections.abc import Iterator, Mapping
from typing import Any

from defilade.engine.errors import Problem
from defilade.engine.importing.level_files import printable
from defilade.engine.importing.source import Properties

STAMP = "defilade_export"

_NAMES_SHOWN = 5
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
        if isinstance(listed := stamp.get(key), list) and listed:
            names = [printable(str(name)) for name in listed[:_NAMES_SHOWN]]
            more = f" and {len(listed) - len(names)} more" if len(listed) > len(names) else ""
            shown = ", ".join(f'"{name}"' for name in names) + more
            yield Problem("warning", message.format(shown), paths.get(names[0]))
    unit = stamp.get("unit_scale")
    if isinstance(unit, int | float) and 0 < unit < 1e9 and scale == 1 and round(unit, 4) != 1:
        yield Problem(
            "warning",
            f"The scene's Unit Scale is {unit:.4g}, which Blender's export ignores. "
            f"Use --scale {unit:.4g} to get the sizes that Blender shows.",
        )
