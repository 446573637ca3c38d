"""Readers for the kinds of value that custom properties hold. A ValueError says what was wanted instead."""

import math
import re
from collections.abc import Callable, Iterable
from typing import Any

from defilade.engine import parsing
from defilade.engine.arrays import Vec3
from defilade.engine.importing.level_files import printable


def _bare(value: object) -> str:
    return str(value).strip().strip("\"'“”‘’").strip()


def number(value: object) -> float:
    """Read 0.4, "0.4", "0,4", "40%" or "2 m", in quotes or not."""
    return parsing.quantity(_bare(value))


def between(least: float, most: float = math.inf) -> Callable[[object], float]:
    # Rounded, because Blender's 0.4 is a float32 and arrives as 0.4000000059.
    return lambda value: parsing.within(round(number(value), 6), least, most)


def count(value: object) -> int:
    return round(between(0)(value))


def flag(value: object) -> bool:
    """Any number but 0 is true, since Blender makes a new property a float."""
    try:
        return number(value) != 0
    except ValueError:
        raise ValueError("should be true or false.") from None


def text(value: object) -> str:
    if isinstance(value, list | dict):
        raise ValueError("should be a name.")
    return printable(_bare(value))


def one_of(choices: Iterable[str]) -> Callable[[object], str]:
    options = {name: name for name in choices}
    return lambda value: parsing.choice(text(value), options, parsing.name_key)


def words(value: object) -> tuple[str, ...]:
    """Read a list, or names separated by commas or semicolons."""
    items = value if isinstance(value, list) else re.split("[,;]", str(value).strip("[] "))
    return tuple(word for item in items if (word := text(item)))


def numbers(value: object) -> tuple[float, ...]:
    """Read a list, or "1, 2.5", "1 2,5" or "1; 2,5"."""
    if isinstance(value, list):
        rows = (item if isinstance(item, list) else [item] for item in value)
        return tuple(number(item) for row in rows for item in row)
    written = _bare(value).strip("[]()")
    items = re.split(r",\s+|[;x×\s]+", written)
    if len(items) == 1 and written.count(",") > 1:
        items = written.split(",")
    return tuple(number(item) for item in items if item)


def waits(value: object) -> tuple[float, ...]:
    return tuple(map(between(0), numbers(value)))


def size(value: object) -> Vec3:
    """Read one length for every axis, two for the ground plan, or three."""
    lengths = numbers(value)
    if not 1 <= len(lengths) <= 3 or min(lengths) < 0 or max(lengths) == 0:
        raise ValueError("should be one, two or three lengths in metres.")
    x, y, z = lengths * 3 if len(lengths) == 1 else (*lengths, max(lengths))[:3]
    return x, y, z


def points(value: object) -> tuple[Vec3, ...]:
    flat = numbers(value)
    if not flat or len(flat) % 3:
        raise ValueError("should be points of three numbers each.")
    return tuple(zip(flat[0::3], flat[1::3], flat[2::3], strict=True))


def point_or_name(value: Any) -> Vec3 | str:
    try:
        (point,) = points(value)
    except ValueError:
        return text(value)
    return point
