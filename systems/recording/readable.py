"""Any value as JSON for people to read. It outlives the classes that it came from, but cannot be restored."""

import dataclasses
import enum
import math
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


def readable(value: Any, decimals: int = 2, depth: int = 0) -> Any:
    kind = type(value)
    if value is None or kind in (str, int, bool):
        return value
    if kind is float:
        if value == NEVER or not math.isfinite(value):
            return "never" if value == NEVER else str(value)
        return round(value, decimals) + 0.0
    if isinstance(value, enum.Enum):
        return value.name.lower()
    if depth >= _DEEPEST:
        return "…"
    if isinstance(value, np.ndarray | np.generic):
        return readable((value[: _MOST_ITEMS + 1] if np.ndim(value) else value).tolist(), decimals, depth)  # type: ignore[index]
    if hasattr(value, "_asdict"):
        value = value._asdict()
    elif isinstance(value, list | tuple | deque | set | frozenset):
        items = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
        shown = [readable(item, decimals, depth + 1) for item in islice(items, _MOST_ITEMS)]
        return shown if len(items) <= _MOST_ITEMS else [*shown, "…"]
    elif isinstance(value, ColumnComponent) or dataclasses.is_dataclass(kind):
        return {name: readable(item, decimals, depth + 1) for name, item in fields_of(value).items()}
    if isinstance(value, Mapping):
        pairs = islice(value.items(), _MOST_ITEMS if depth else None)
        return {str(key): readable(item, decimals, depth + 1) for key, item in pairs}
    return f"<{kind.__name__}>"
