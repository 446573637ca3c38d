"""Times are simulated seconds since the match began."""

NEVER = -1e9  # seconds; the time of something that has not happened
NOBODY = -1  # in place of an entity
UNKNOWN = -2  # in place of an attacker that is no entity, such as a trap
ROUNDING = 1e-6  # seconds by which two sums of ticks may differ and still be the same time
