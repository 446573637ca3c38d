"""Times are simulated seconds since the match began."""

NEVER = -1e9  # seconds; the time of something that has not happened
NOBODY = -1  # in place of an entity
