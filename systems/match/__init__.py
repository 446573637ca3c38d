"""`Match`, the schedule of a tick, rounds, spawning, saving and the trace."""
