"""The retake: ways in that are derived from a level, the bomb, and the tactics that attack and defend it."""
