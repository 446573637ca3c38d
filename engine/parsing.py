"""Reads numbers, flags, choices and names as people type them, in settings, markup, files and options."""

import math
import numbers
import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import TypeVar

from defilade.engine.errors import BadValue, suggestion

__all__ = [
    "ParseError",
    "choice",
    "decimal",
    "flag",
    "folded",
    "name_key",
    "number",
    "quantity",
    "whole_number",
    "within",
]

T = TypeVar("T")
N = TypeVar("N", int, float)

_YES, _NO = ("true", "yes", "on", "y"), ("false", "no", "off", "n")
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_QUANTITY = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?) ?(%|m|s|sec)?")
_LARGEST_QUANTITY = 1e9
_LONGEST_QUANTITY = 64  # characters


class ParseError(ValueError):
    """A value is not what was wanted. Both wordings are predicates, to follow the name of what was set.

    `str(error)` is 'should be a number.', and `error.with_value` is 'cannot be "x". Use a number.'
    """

    def __init__(self, brief: str, with_value: str = "") -> None:
        super().__init__(brief)
        self.with_value = with_value


def _refusal(shown: str, wanted: str, hint: str = "") -> ParseError:
    return ParseError(f"should be {wanted}.{hint}", f"cannot be {shown}.{hint} Use {wanted}.")


def folded(name: object) -> str:
    """One spelling for any letter case, either way of encoding an accent, and any spaces at the ends."""
    return unicodedata.normalize("NFC", str(name).strip()).casefold()


def name_key(name: object) -> str:
    """Like `folded`, and also one spelling for "One Way", "one-way" and "one_way"."""
    return re.sub(r"[\s_-]+", "_", folded(name))


def choice(value: object, options: Mapping[str, T], fold: Callable[[object], str] = folded) -> T:
    """The option whose name is the same as `value` once both are folded."""
    wanted = fold(value)
    for name, option in options.items():
        if fold(name) == wanted:
            return option
    raise _refusal(f'"{value}"', f"one of: {', '.join(options)}", suggestion(wanted, options))


def flag(value: object) -> bool:
    """Read true, yes, y, on or 1, or their opposites."""
    if value in (0, 1):
        return bool(value)
    if (word := folded(value)) not in (*_YES, *_NO, "0", "1"):
        raise _refusal(f'"{value}"', "true or false")
    return word in (*_YES, "1")


def decimal(value: object) -> float:
    """Read a finite number, in which a comma can only be a decimal comma."""
    try:
        result = float(_plain_minus(value).replace(",", "."))
    except ValueError:
        result = math.nan
    if not math.isfinite(result):
        raise _refusal(f'"{value}"', "a number")
    return result


def number(value: object) -> float:
    """Read 0.4, "0.4" or "0,4". Refuse "1,500", whose comma could mark thousands or decimals."""
    _refuse_ambiguous(value)
    return decimal(value)


def whole_number(value: object) -> int:
    """Read 3, "3" or "3.0"."""
    _refuse_ambiguous(value)
    text = _plain_minus(value)
    try:
        result = decimal(text)
    except ParseError:
        result = math.nan
    if not result.is_integer():
        raise _refusal(f'"{value}"', "a whole number")
    return int(text if text.lstrip("+-").isdecimal() else result)  # a float would round a long seed


def quantity(value: object) -> float:
    """Read a number that may have a unit, as in "40%", "2 m" or "3 s". Yes is 1, and no is 0."""
    text = _plain_minus(value).lower().replace("\xa0", " ")
    if text in _YES + _NO:
        return float(text in _YES)
    found = _QUANTITY.fullmatch(text) if len(text) <= _LONGEST_QUANTITY else None
    if not found or abs(result := decimal(found[1])) > _LARGEST_QUANTITY:
        raise _refusal(f'"{value}"', "a number")
    if found[1][0] not in "+-":  # a signed quantity is a coordinate, in which nobody marks thousands
        _refuse_ambiguous(found[1])
    return result / 100 if found[2] == "%" else result


def within(value: N, least: float, most: float = math.inf) -> N:
    """Return the number if it is from `least` to `most`."""
    if not least <= value <= most:
        raise _refusal(
            f"{value:g}", f"from {least:g} to {most:g}" if most < math.inf else f"{least:g} or more"
        )
    return value


def is_version(value: object, version: int) -> bool:
    """Whether a file's `format` says that version."""
    try:
        return whole_number(value) == version
    except ParseError:
        return False


def _plain_minus(value: object) -> str:
    return str(value).strip().replace("−", "-")


def _refuse_ambiguous(value: object) -> None:
    if _THOUSANDS_OR_DECIMAL.fullmatch(text := _plain_minus(value)):
        thousands, decimals = text.replace(",", ""), text.replace(",", ".")
        raise ParseError(
            f"could mean {thousands} or {float(decimals):g}. Write it without the comma.",
            f'is "{text}", which could be two numbers. Write {thousands} or {decimals}.',
        )


def finite(value: float, what: str) -> float:
    """A number that a program gave."""
    if not (isinstance(value, numbers.Real) and math.isfinite(value)):
        raise BadValue(f"{what} cannot be {value!r}. Give a finite number.")
    return float(value)
