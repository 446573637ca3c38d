"""Bot behaviour under pytest. The plugin loads in every run, so this file imports nothing until asked."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from defilade.engine.importing import Sketch
    from defilade.tools.testing.scenario import Scenario

__all__ = ["Scenario", "Sketch"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from defilade.tools.testing import scenario

    return getattr(scenario, name)
