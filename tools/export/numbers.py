"""Numbers as an export holds them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

_DECIMALS = 3  # millimetres


def rounded(numbers: ArrayLike) -> Any:
    """A float, or nested lists of them."""
    return (np.round(np.asarray(numbers, np.float64), _DECIMALS) + 0.0).tolist()  # adding 0 mends -0.0
