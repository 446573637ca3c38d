"""The `defilade` command."""

import os
import sys

import typer

from defilade.engine.errors import DefiladeError
from defilade.tools.cli.bench import bench
from defilade.tools.cli.blender import blender_extension
from defilade.tools.cli.check import check
from defilade.tools.cli.console import say
from defilade.tools.cli.dataset import dataset
from defilade.tools.cli.export import export
from defilade.tools.cli.files import GuardedCommand
from defilade.tools.cli.new import new
from defilade.tools.cli.playtest import playtest
from defilade.tools.cli.replay import replay
from defilade.tools.cli.run import run
from defilade.tools.cli.settings import settings
from defilade.tools.cli.soak import soak
from defilade.tools.cli.view import first_run, view

app = typer.Typer(
    help="Tactical shooter bots on any level. With no command, opens the viewer on a match.",
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.callback(invoke_without_command=True)(first_run)
_PLAYING = (view, run, replay, playtest, dataset)
for command in (*_PLAYING, check, export, new, settings, bench, soak, blender_extension):
    app.command(cls=GuardedCommand)(command)


def main() -> None:
    try:
        app(prog_name="defilade")
    except DefiladeError as error:
        say(str(error), error=True)
        sys.exit(error.exit_status)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
