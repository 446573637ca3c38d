"""`defilade blender-extension`: the zip that Blender installs."""

from pathlib import Path
from typing import Annotated

import typer

from defilade.tools.blender import ARCHIVE_NAME, build_extension
from defilade.tools.cli.console import print_json, say
from defilade.tools.cli.options import JsonOption


def blender_extension(
    out: Annotated[Path, typer.Option(help="The zip to write, or a folder for it.")] = Path(ARCHIVE_NAME),
    as_json: JsonOption = False,
) -> None:
    """Build the extension for Blender 4.2 and newer."""
    archive = build_extension(out).absolute()
    if as_json:
        print_json({"path": str(archive)})
        return
    say(f"Wrote {archive}")
    say("In Blender: Edit > Preferences > Get Extensions > the menu at the top right > Install from Disk.")
