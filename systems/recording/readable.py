"""Any value as JSON for people to read. It outlives the classes that it came from, but cannot be restored."""

import dataclasses
import enum
from collections import deque
from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np

from defilade.components import NEVER
from defilade.engine.columns import ColumnComponent
from defilade.engine.plain_data import fields_of

_MOST_ITEMS = 24
_DEEPEST = 6
_LARGEST = 1e15


def readable(value: Any, decimals: int = 2, depth: int = 0) -> Any:
    kind = type(value)
    if kind is float:
        if value == NEVER or not abs(value) < _LARGEST:
            return "never" if value == NEVER else str(value)
        return round(value * 10**decimals) / 10**decimals  # thrice as fast as round(value, decimals)
    if value is None or kind in (str, int, bool):
        return value
    if depth >= _DEEPEST:
        return "…"
    if kind in (tuple, list):
        steps = 10**decimals
        shown = [
            round(item * steps) / steps
            if type(item) is float and abs(item) < _LARGEST and item != NEVER
            else readable(item, decimals, depth + 1)
            for item in value[:_MOST_ITEMS]
        ]
        return shown if len(value) <= _MOST_ITEMS else [*shown, "…"]
    if isinstance(value, ColumnComponent) or dataclasses.is_dataclass(kind):
        return {name: readable(item, decimals, depth + 1) for name, item in fields_of(value).items()}
    if isinstance(value, Mapping):
        pairs = islice(value.items(), _MOST_ITEMS if depth else None)
        return {str(key): readable(item, decimals, depth + 1) for key, item in pairs}
    return readable(_simpler(value), decimals, depth)


def _simpler(value: Any) -> Any:
    if isinstance(value, enum.Enum):
        return str(value.name).lower()
    if isinstance(value, np.ndarray):
        return (value[: _MOST_ITEMS + 1] if value.ndim else value).tolist()
    if isinstance(value, np.generic):
        return float(value) if isinstance(value, np.floating) else value.item()
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, list | tuple | deque):
        return value._asdict() if hasattr(value, "_asdict") else list(value)
    return f"<{type(value).__name__}>"
