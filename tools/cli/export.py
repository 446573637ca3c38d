"""`defilade export`: the bake, for another engine."""

from pathlib import Path
from typing import Annotated

import typer

from defilade.tools.cli.options import (
    JsonOption,
    LevelArgument,
    ScaleOption,
    SetOption,
    SettingsOption,
    build_settings,
    open_level,
    print_json,
    say,
)
from defilade.tools.cli.run import refuse_overwriting


def export(
    level: LevelArgument,
    out: Annotated[Path, typer.Option(metavar="FILE.json|FILE.glb", help="Where to write it.")],
    scale: ScaleOption = 1.0,
    assignments: SetOption = None,
    settings_file: SettingsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the navmesh, cover spots, regions, sites and orders as JSON or glTF."""
    from defilade.levels import find_level
    from defilade.tools.export import describe_level, write_export
    from defilade.tools.export.files import check_suffix

    check_suffix(out)
    refuse_overwriting({"LEVEL": find_level(level), "--out": out})
    settings = build_settings(settings_file, assignments)
    document = describe_level(open_level(level, settings, scale), settings)
    write_export(document, out)
    counts = {name: len(document["navmesh"][name]) for name in ("triangles", "links")}
    counts |= {name: len(document[name]) for name in ("cover_spots", "regions", "chokes", "sites", "orders")}
    if as_json:
        print_json({"out": str(out), **counts})
    else:
        listed = ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in counts.items())
        say(f"Wrote {out}: {listed}.")
