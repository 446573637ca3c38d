"""The bomb sites of a level, and the orders for taking and holding each."""

from typing import Any

from defilade.engine.level import Level
from defilade.systems import Settings
from defilade.tools.export.numbers import rounded


def describe_sites(level: Level, settings: Settings) -> dict[str, Any]:
    markers = [marker for marker in level.markers if marker.kind == "site"]
    return {"sites": [{"name": m.label, "position": rounded(m.position)} for m in markers], "orders": []}
