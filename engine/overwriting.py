"""Keeps a command's outputs off its inputs, and off each other.

A command names its outputs to `guarding`. Whatever reads a user's file calls `note_input` first.
"""

import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from defilade.engine.errors import DefiladeError
from defilade.engine.parsing import folded

# A match may load these at any moment, and no command writes one.
_LOADED_LATE = {".py": "a module of code", ".wav": "a sound", ".ogg": "a sound"}


class Overwrite(DefiladeError):
    """It is no `InputError`, so that a reader that can do without a file does not pass over it."""


@dataclass(slots=True)
class _Output:
    option: str
    path: Path
    identity: set[object]
    refusal: Overwrite | None = None

    def refuse(self, what: str, spelt: Path) -> None:
        what += "" if spelt == self.path else f" ({spelt})"
        self.refusal = Overwrite(
            f"{self.path} is given as both {what} and {self.option}. Give {self.option} another name."
        )
        raise self.refusal


_outputs: list[_Output] = []


@contextmanager
def guarding(outputs: Mapping[str, Path]) -> Iterator[None]:
    """Within the block, it is an error to read one of these files, which are given by their options."""
    before = len(_outputs)
    try:
        for option, path in outputs.items():
            output = _Output(option, path, _identity(path))
            for other in _outputs:
                if other.identity & output.identity:
                    output.refuse(other.option, other.path)
            real = Path(os.path.realpath(path))
            if (what := _LOADED_LATE.get(real.suffix.lower())) and _exists_in_any_case(real):
                output.refuse(what, path)
            _outputs.append(output)
        yield
    finally:
        del _outputs[before:]


def is_guarding() -> bool:
    """Whether there is any point in looking for inputs that have not been read."""
    return bool(_outputs)


def note_input(path: str | Path, what: str = "an input") -> None:
    """Raise if the running command would replace this file."""
    for output in _outputs:
        if output.identity & _identity(path):
            output.refuse(what, Path(path))


def check_output(path: Path) -> None:
    """Raise again if the file turned out to be an input, in case a user's code caught the first error."""
    for output in _outputs:
        if output.refusal and output.identity & _identity(path):
            raise output.refusal


def _identity(path: str | Path) -> set[object]:
    """Two names of one file share an item, as do two that would be one file on Windows or macOS."""
    identity: set[object] = set()
    with suppress(OSError, ValueError):
        real = os.path.realpath(path)
        identity.add(folded(real))
        status = Path(path if os.path.exists(path) else real).stat()  # noqa: PTH110 (it never raises)
        if not stat.S_ISREG(status.st_mode):  # a device or a pipe is not replaced
            return set()
        if status.st_ino:  # some file systems do not number their files
            identity.add((status.st_dev, status.st_ino))
    return identity


def _exists_in_any_case(path: Path) -> bool:
    with suppress(OSError):
        return any(folded(entry.name) == folded(path.name) for entry in path.parent.iterdir())
    return False
