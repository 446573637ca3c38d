"""`defilade new`: a starter project."""

from pathlib import Path
from typing import Annotated

import typer

from defilade.tools.cli.console import print_json, say
from defilade.tools.cli.options import JsonOption


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="It is made if need be.")],
    template: Annotated[
        str, typer.Option(metavar="NAME", help="bots: a behaviour of your own. mission: a game to play.")
    ] = "bots",
    as_json: JsonOption = False,
) -> None:
    """Start a project: a level, a behaviour or a mission, scenario tests and a CI workflow."""
    from defilade.tools.starter import write_project

    names = write_project(folder, template)
    if as_json:
        print_json({"folder": str(folder), "files": names})
        return
    say(f"Wrote in {folder}:")
    for name in names:
        say(f"  {name}")
    say(f"In that folder, run pytest, or: defilade view {names[0]} --settings settings.toml")
