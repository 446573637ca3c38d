"""What commands print: text, warnings, progress and JSON."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import Any

from defilade.engine.errors import Problem
from defilade.engine.files import write_error

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Yield a function of a stage's name and the share done. Away from a terminal, it shows nothing."""
    if not sys.stderr.isatty():
        yield lambda stage, share: None
        return
    from rich.console import Console  # slow to import, for a script that runs many matches
    from rich.progress import BarColumn, Progress, TextColumn

    console = Console(stderr=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1.0)
        yield lambda stage, share: bar.update(task, description=stage, completed=share)


def say(text: str, *, error: bool = False) -> None:
    """Print text that may come from a user's file: it cannot steer the terminal, nor fail to encode."""
    stream = sys.stderr if error else sys.stdout
    encoding = stream.encoding or "utf-8"
    try:
        print(_CONTROL_CHARACTERS.sub("?", text).encode(encoding, "replace").decode(encoding), file=stream)
        stream.flush()
    except BrokenPipeError:
        raise
    except OSError as failure:
        # Otherwise Python would try again on its way out, and complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not error:
            raise write_error(Path("standard output"), failure) from failure


def warn(problems: Sequence[Problem]) -> None:
    for problem in problems:
        say(f"{problem.severity}: {problem.message}", error=True)


def reserved_for_json(as_json: bool) -> AbstractContextManager[object]:
    """With `--json`, whatever a user's own code prints meanwhile goes to standard error."""
    return redirect_stdout(sys.stderr) if as_json else nullcontext()


def print_json(result: dict[str, Any]) -> None:
    say(json.dumps(result, allow_nan=False))
