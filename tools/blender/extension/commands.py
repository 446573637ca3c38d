"""Runs the `defilade` command without freezing Blender. Arguments go as a list, never through a shell."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import bpy

from .settings import chosen_program

POLL_SECONDS = 0.2
COMPLAINT_LINES = 4  # from the end of standard error


class CommandError(Exception):
    """Shown to the author as a message."""


@dataclass(frozen=True)
class CommandResult:
    status: int
    output: str
    complaint: str


@dataclass(frozen=True)
class _RunningCommand:
    arguments: list[str]
    process: subprocess.Popen[bytes]
    output: IO[bytes]  # files, since a pipe that nobody reads would fill and stall the command
    errors: IO[bytes]
    on_done: Callable[[CommandResult], None]

    def close(self) -> CommandResult:
        status = self.process.wait()
        output, errors = _drain(self.output), _drain(self.errors)
        complaint = " ".join(errors.strip().splitlines()[-COMPLAINT_LINES:])
        return CommandResult(status, output, complaint or f"defilade stopped with status {status}.")


_running: dict[str, _RunningCommand] = {}  # by subcommand


def _drain(stream: IO[bytes]) -> str:
    with stream:
        stream.seek(0)
        return stream.read().decode(errors="replace")


def _program() -> list[str]:
    if chosen := chosen_program():
        return [shutil.which(chosen) or bpy.path.abspath(chosen)]
    python = json.loads(Path(__file__).with_name("installation.json").read_bytes())["python"]
    if Path(python).is_file():
        return [python, "-P", "-m", "defilade"]  # -P: the current folder is not to be imported from
    return [shutil.which("defilade") or "defilade"]


def start(arguments: list[str], on_done: Callable[[CommandResult], None]) -> None:
    """Start a subcommand, in place of any earlier run of it."""
    cancel(arguments[0])
    program = _program()
    # Blender's own Python must not leak into Defilade's.
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONHOME"}
    output, errors = tempfile.TemporaryFile(), tempfile.TemporaryFile()  # noqa: SIM115
    try:
        process = subprocess.Popen(
            [*program, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            env=environment | {"PYTHONIOENCODING": "utf-8"},
        )
    except OSError as error:
        output.close()
        errors.close()
        raise CommandError(
            f'Could not run "{program[0]}" ({error.strerror or error}). '
            "Set the Defilade command in Preferences > Add-ons > Defilade."
        ) from error
    _running[arguments[0]] = _RunningCommand(arguments, process, output, errors, on_done)
    if not bpy.app.timers.is_registered(poll):
        bpy.app.timers.register(poll, first_interval=POLL_SECONDS, persistent=True)


def running(subcommand: str) -> list[str] | None:
    """The arguments of the run of a subcommand that is under way, if one is."""
    run = _running.get(subcommand)
    return run.arguments if run and run.process.poll() is None else None


def poll() -> float | None:
    """Hand over finished runs. Returns the seconds until Blender should call again."""
    for subcommand, run in list(_running.items()):
        if run.process.poll() is not None:
            del _running[subcommand]
            run.on_done(run.close())
            _redraw()
    return POLL_SECONDS if _running else None


def _redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()


def cancel(subcommand: str) -> None:
    if run := _running.pop(subcommand, None):
        run.process.kill()
        run.close()


def cancel_all() -> None:
    for subcommand in list(_running):
        cancel(subcommand)
    if bpy.app.timers.is_registered(poll):
        bpy.app.timers.unregister(poll)
