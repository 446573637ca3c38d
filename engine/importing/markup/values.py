"""Custom properties' values, read as people mean them. A ValueError says what was wanted instead."""

import math
import re
from collections.abc import Callable, Iterable
from typing import Any

from defilade.engine.arrays import Vec3
from defilade.engine.errors import suggestion
from defilade.engine.importing.level_files import printable

_YES, _NO = ("true", "yes", "on", "y"), ("false", "no", "off", "n")
_NUMBER = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?) ?(%|m|s|sec)?")
_THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2},\d{3}")
_LARGEST = 1e9
_LONGEST_NUMBER = 64  # letters


def _bare(value: object) -> str:
    return str(value).strip().strip("\"'“”‘’").strip()


def number(value: object) -> float:
    """Read 0.4, "0.4", "0,4", "40%" or "2 m"."""
    text = _bare(value).lower().replace("−", "-").replace("\xa0", " ")
    if text in _YES + _NO:
        return float(text in _YES)
    found = _NUMBER.fullmatch(text) if len(text) <= _LONGEST_NUMBER else None
    if not found or not abs(result := float(found[1].replace(",", "."))) <= _LARGEST:
        raise ValueError("should be a number.")
    if _THOUSANDS_OR_DECIMAL.fullmatch(found[1]):
        raise ValueError(f"could mean {found[1].replace(',', '')} or {result:g}. Write it without the comma.")
    return result / 100 if found[2] == "%" else result


def between(least: float, most: float = math.inf) -> Callable[[object], float]:
    def read(value: object) -> float:
        result = round(number(value), 6)  # Blender's 0.4 is a float32, and arrives as 0.4000000059
        if not least <= result <= most:
            wanted = f"from {least:g} to {most:g}" if most < math.inf else f"{least:g} or more"
            raise ValueError(f"should be {wanted}.")
        return result

    return read


def count(value: object) -> int:
    return round(between(0)(value))


def flag(value: object) -> bool:
    try:
        return number(value) != 0
    except ValueError:
        raise ValueError("should be true or false.") from None


def text(value: object) -> str:
    if isinstance(value, list | dict):
        raise ValueError("should be a name.")
    return printable(_bare(value))


def key(name: str) -> str:
    """One spelling for "One Way", "one-way" and "one_way"."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def one_of(choices: Iterable[str]) -> Callable[[object], str]:
    known = tuple(choices)

    def read(value: object) -> str:
        word = key(text(value))
        if word not in known:
            raise ValueError(f"should be one of {', '.join(known)}.{suggestion(word, known)}")
        return word

    return read


def words(value: object) -> tuple[str, ...]:
    """Read a list, or names parted by commas or semicolons."""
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
