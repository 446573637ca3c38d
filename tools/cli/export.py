"""`defilade export`: the bake, for another engine."""

from pathlib import Path
from typing import Annotated, Any

import typer

from defilade.engine.errors import UnplayableLevel
from defilade.engine.wording import counted
from defilade.tools.cli.console import print_json, say
from defilade.tools.cli.options import (
    JsonOption,
    LevelArgument,
    ScaleOption,
    SetOption,
    SettingsOption,
    build_settings,
    open_level,
)


def export(
    level: LevelArgument,
    out: Annotated[Path, typer.Option(metavar="OUT.json|OUT.glb", help="Where to write it.")],
    scale: ScaleOption = 1.0,
    assignments: SetOption = None,
    settings_file: SettingsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the navmesh, cover spots, regions, sites, orders and throws as JSON or glTF."""
    from defilade.systems.retake.briefing import team_bases
    from defilade.systems.retake.planning import plan_retake
    from defilade.tools.export import describe_level, write_export
    from defilade.tools.export.files import check_suffix

    check_suffix(out)
    settings = build_settings(settings_file, assignments)
    baked = open_level(level, settings, scale)
    try:
        plan = plan_retake(
            baked, settings.retake, team_bases(baked, settings) if settings.mode == "bomb" else None
        )
    except UnplayableLevel as error:  # the rest is still of use, not least to see why
        plan = None
        say(f"warning: no sites or orders are exported. {error}", error=True)
    document = describe_level(baked, plan, settings.utility)
    write_export(document, out)
    summary = _summary(document)
    if as_json:
        print_json({"out": str(out), **summary})
        return
    say(
        f"Wrote {out}: {counted(summary['triangles'], 'triangle')}, {counted(summary['links'], 'link')}, "
        f"{counted(summary['cover_spots'], 'cover spot')} and {counted(summary['chokes'], 'choke')}."
    )
    say(f"Regions: {', '.join(summary['regions'])}")
    for site, orders in summary["orders"].items():
        say(f"Orders for site {site}: {', '.join(orders)}")


def _summary(document: dict[str, Any]) -> dict[str, Any]:
    return {
        **{name: len(document["navmesh"][name]) for name in ("triangles", "links")},
        **{name: len(document[name]) for name in ("cover_spots", "chokes")},
        "regions": [region["name"] for region in document["regions"]],
        "orders": {site["name"]: [order["name"] for order in site["orders"]] for site in document["sites"]},
    }
