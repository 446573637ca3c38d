"""Errors and warnings that are the user's to mend. Each names the thing, the cause and the cure."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal


class DefiladeError(Exception):
    """Shown as a message, never as a traceback."""

    exit_status = 2


class InputError(DefiladeError):
    """Bad usage, or a file that is missing or malformed."""


class BadValue(InputError, ValueError):
    """A value that a field or an argument cannot take."""


class NotWritable(InputError, AttributeError):
    """An attribute that only shows what is kept elsewhere."""


class UnplayableLevel(DefiladeError):
    """A well-formed level on which no match can be played."""

    exit_status = 1


class NoFloor(UnplayableLevel):
    """It has nothing to walk on, and can still be looked at."""


@dataclass(frozen=True, slots=True)
class Problem:
    """Something that a level's author should know."""

    severity: Literal["error", "warning"]
    message: str
    node: str | None = None  # a path in the scene tree
    position: tuple[float, float, float] | None = None  # where to look


def suggestion(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """Return ' Did you mean "x"?' for the nearest known word, or nothing if none is near."""
    spelt = {name.casefold(): name for name in known}
    nearest = get_close_matches(word.casefold(), list(spelt), n=1, cutoff=cutoff)
    return f' Did you mean "{spelt[nearest[0]]}"?' if nearest else ""
