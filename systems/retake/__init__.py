"""The retake: orders derived from a level, the bomb, and the trees that attack and defend it."""
