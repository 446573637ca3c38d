"""Native batch loops over columns. They hold no tuning numbers and make no choices."""

from defilade.engine.kernels._kernels import (
    bodies_along,
    drain,
    face_looks,
    follow_marks,
    heal,
    measure_misses,
    release_triggers,
    rows_flagged,
    rows_near_boxes,
    rows_unlike,
    rows_within,
    set_eye_heights,
    set_paces,
    settle_weapons,
    spread_times,
    veer_moves,
)

__all__ = [
    "bodies_along",
    "drain",
    "face_looks",
    "follow_marks",
    "heal",
    "measure_misses",
    "release_triggers",
    "rows_flagged",
    "rows_near_boxes",
    "rows_unlike",
    "rows_within",
    "set_eye_heights",
    "set_paces",
    "settle_weapons",
    "spread_times",
    "veer_moves",
]
