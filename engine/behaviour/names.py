"""What to call a user's function in an explanation."""

from functools import partial


def name_of(function: object) -> str:
    while isinstance(function, partial):
        function = function.func
    name = getattr(function, "__name__", None) or getattr(function, "name", None)
    return str(name or type(function).__name__)
